"""A notebook's program, kept running so that its answers can be called."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from lrcourse.errors import SetAside
from lrcourse.intake.program import Program, Statement
from lrcourse.sandbox.launcher import Launcher
from lrcourse.sandbox.process import Process, Stopped
from lrlib.checking.outcome import Outcome
from lrlib.checking.values import decode, encode

# In multiples of the time limit: for a statement that no answer needs, and for a whole notebook.
_TRIAL_SHARE = 0.1
_NOTEBOOK_SHARE = 15

StandIn = Callable[[str, tuple[Any, ...]], Outcome]


class Found(NamedTuple):
    """What the process says of an answer."""

    block: int
    overruled: bool  # It is defined again further down, outside its own cell.
    names_changed: bool  # A later cell gave a new value to a name that it could see.


class Session:
    """If a statement or call takes the process down, a new one carries on without it."""

    def __init__(self, launcher: Launcher, program: Program, seconds: float, seed: int) -> None:
        self.launcher, self.program, self.seconds, self.seed = launcher, program, seconds, seed
        self.process: Process | None = None
        self.errors: dict[Statement, Outcome] = {}
        self.needed = program.needed()
        self.left_out: set[Statement] = set()
        self.answers: dict[str, Found] = {}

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
        adapter: str = "",
        ruled_out: Sequence[str] = (),
        replaced: Sequence[str] = (),
        stand_in: StandIn | None = None,
        at_end: bool = False,
        source: str = "",
    ) -> Outcome:
        """Call an answer, or the edited `source` of it.

        If it calls an exercise in `replaced`, `stand_in` answers for that.
        """

        def answer(asked: str, data: Any) -> list[Any]:
            given = decode(data)
            if not stand_in or asked not in replaced or not isinstance(given, tuple):
                raise ValueError("not a question that this call may ask")
            return stand_in(asked, given).to_data()

        request = ["call", name, encode(arguments), adapter, ruled_out, replaced, at_end, source]
        try:
            outcome: Outcome = self.start().ask(request, self.seconds, Outcome.from_data, answer)
        except Stopped as stop:
            outcome = stop.outcome
        except SetAside:
            self.close()  # It is still in the middle of this call.
            raise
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
        seconds = self.seconds * (1 if statement in self.needed else _TRIAL_SHARE)
        request = ["run", statement.block, statement.index]
        try:
            error = process.ask(
                request, seconds, lambda r: None if r is None else Outcome.from_data(r)
            )
        except Stopped as stop:
            error = stop.outcome
        if error is None:
            return True
        self.errors[statement] = error
        return not _fatal(error)

    def _note_answers(self, reply: Any) -> None:
        if not isinstance(reply, dict):
            raise ValueError("not a table of answers")
        for name, facts in reply.items():
            match facts:
                case [int(block), bool(), bool()] if 0 <= block < len(self.program.blocks):
                    self.answers[name] = Found(*facts)
                case _:
                    raise ValueError("not an answer")


def _fatal(outcome: Outcome) -> bool:
    # Whatever filled the memory may still hold it.
    return outcome.stopped or "MemoryError" in outcome.raised
