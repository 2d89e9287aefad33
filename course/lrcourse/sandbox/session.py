"""A notebook's program, kept running so that its answers can be called."""

from collections.abc import Callable, Sequence
from typing import Any

from lrcourse.errors import SetAside
from lrcourse.intake.program import Program, Statement
from lrcourse.sandbox.launcher import Launcher
from lrcourse.sandbox.process import Process, Stopped
from lrlib.checking.outcome import Outcome
from lrlib.checking.values import decode, encode

# In multiples of the time limit: for one statement that binds no name, and for the whole notebook.
_TRIAL_SHARE = 0.1
_NOTEBOOK_SHARE = 15

StandIn = Callable[[str, tuple[Any, ...]], Outcome]


class Session:
    """If a statement or call takes the process down, a new one carries on without it."""

    def __init__(self, launcher: Launcher, program: Program, seconds: float, seed: int) -> None:
        self.launcher, self.program, self.seconds, self.seed = launcher, program, seconds, seed
        self.process: Process | None = None
        self.errors: dict[Statement, Outcome] = {}
        self.left_out: set[Statement] = set()
        self.homes: dict[str, int] = {}  # The block that holds each answer.
        self.overruled: list[str] = []  # Answers defined again outside their own cell.

    def start(self) -> Process:
        spent = 0.0
        while self.process is None:
            process = self.process = self.launcher.start()
            if not self._run_program(process, self.seconds * _NOTEBOOK_SHARE - spent):
                spent += process.spent + self.seconds * _TRIAL_SHARE / 4  # Restarts are not free.
                self.close()
        return self.process

    def call(
        self,
        name: str,
        arguments: tuple[Any, ...],
        ruled_out: Sequence[str] = (),
        replaced: Sequence[str] = (),
        stand_in: StandIn | None = None,
    ) -> Outcome:
        """Call an answer. If it calls an exercise in `replaced`, `stand_in` answers for that."""

        def answer(asked: str, data: Any) -> list[Any]:
            given = decode(data)
            if not stand_in or asked not in replaced or not isinstance(given, tuple):
                raise ValueError("not a question that this call may ask")
            return stand_in(asked, given).to_data()

        request = ["call", name, encode(arguments), ruled_out, replaced]
        try:
            outcome: Outcome = self.start().ask(request, self.seconds, Outcome.from_data, answer)
        except Stopped as stop:
            outcome = stop.outcome
        if _fatal(outcome):
            self.close()
        return outcome

    def close(self) -> None:
        if self.process:
            self.process.close()
        self.process = None

    def _run_program(self, process: Process, allowance: float) -> bool:
        """Return False if the process was lost on the way."""
        blocks = [(block.python, block.answers) for block in self.program.blocks]
        try:
            process.ask(["load", self.program.exercises, blocks, self.seed], self.seconds)
            for statement in self.program.statements:
                if process.spent > allowance:
                    raise SetAside(
                        "The notebook's own cells take too long to run, or keep crashing."
                    )
                if statement not in self.left_out and not self._run(process, statement):
                    self.left_out.add(statement)
                    return False
            process.ask(["finish"], self.seconds, self._note_answers)
        except Stopped as stop:
            raise SetAside(f"The notebook could not be run ({stop.outcome.error}).") from None
        return True

    def _run(self, process: Process, statement: Statement) -> bool:
        seconds = self.seconds * (1 if statement.binds else _TRIAL_SHARE)
        request = ["run", statement.block, statement.index]
        try:
            error = process.ask(
                request, seconds, lambda r: None if r is None else Outcome.from_data(r)
            )
        except Stopped as stop:
            error = stop.outcome
        if error is None:
            return True
        if self.program.blocks[statement.block].from_course and statement.binds - {"*"}:
            raise SetAside(f"One of the course's own cells fails: {error.error}.")
        self.errors[statement] = error
        return not _fatal(error)

    def _note_answers(self, reply: Any) -> None:
        blocks = range(len(self.program.blocks))
        match reply:
            case [dict(homes), list(overruled)] if all(
                type(home) is int and home in blocks for home in homes.values()
            ):
                self.homes, self.overruled = homes, overruled
            case _:
                raise ValueError("not a list of answers")


def _fatal(outcome: Outcome) -> bool:
    # Whatever filled the memory may still hold it.
    return outcome.stopped or "MemoryError" in outcome.raised
