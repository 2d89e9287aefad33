"""Mark each exercise of one running notebook, so that a slip costs once."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from lrcourse.authoring.exercise import Exercise
from lrcourse.errors import SetAside
from lrcourse.marking.checks import Checks
from lrcourse.sandbox.session import Session, StandIn
from lrlib.checking.outcome import TIMEOUT, Outcome
from lrlib.checking.refine_hint import refine_hint
from lrlib.checking.trial import CheckResult
from lrlib.checking.verdict import Loss, Verdict, judge

_NOT_TRIED = Outcome(raised=(TIMEOUT,), error="not tried, as an earlier call never finished")


@dataclass
class _Attempt:
    """One pass through an exercise's checks, with the exercises in `replaced` put right."""

    session: Session
    exercise: Exercise
    replaced: list[str]
    solution: StandIn
    at_end: bool  # Whether it sees names as the whole notebook left them, not as its own cell did.
    borrowed: set[str] = field(default_factory=set)
    called: set[str] = field(default_factory=set)
    errors: list[Outcome] = field(default_factory=list)
    results: list[CheckResult] = field(default_factory=list)

    @property
    def timed_out(self) -> bool:
        return any(TIMEOUT in error.raised for error in self.errors)

    def __call__(self, arguments: tuple[Any, ...], source: str = "") -> Outcome:
        if self.timed_out:
            return _NOT_TRIED
        name, adapter, ruled_out = (
            self.exercise.name,
            self.exercise.adapter,
            self.exercise.ruled_out,
        )
        outcome = self.session.call(
            name, arguments, adapter, ruled_out, self.replaced, self._borrow, self.at_end, source
        )
        # A process that was lost cannot say what it had called.
        self.called.update(self.session.program.exercises if outcome.stopped else outcome.called)
        if outcome.raised:
            self.errors.append(outcome)
        return outcome

    def _borrow(self, name: str, arguments: tuple[Any, ...]) -> Outcome:
        self.borrowed.add(name)
        return self.solution(name, arguments)


def mark_exercises(
    session: Session, checks: Checks, solution: StandIn, seed: str
) -> dict[str, Verdict]:
    """Return each exercise's verdict. `solution` answers for earlier exercises that failed."""
    failed: list[str] = []
    endless: list[str] = []
    # Only plain data reach a solution, so it cannot answer for a failure that needs an adapter.
    irreplaceable: set[str] = set()
    attempts: dict[str, _Attempt] = {}

    def attempt(exercise: Exercise, replaced: list[str], at_end: bool) -> tuple[Verdict, _Attempt]:
        answer = _Attempt(session, exercise, [*replaced], solution, at_end)
        answer.results = checks.run(exercise, answer, seed)
        return judge(exercise.name, answer.results, exercise.mistakes), answer

    def best_attempt(exercise: Exercise, at_end: bool) -> tuple[Verdict, _Attempt]:
        # There is no need to wait again for a function that is known never to finish.
        verdict, tried = attempt(exercise, endless, at_end)
        if verdict.status != "correct" and not tried.timed_out and tried.called & {*failed}:
            second, retried = attempt(exercise, failed, at_end)
            if retried.borrowed and second.passed >= verdict.passed:
                return second, retried
        return verdict, tried

    def mark(exercise: Exercise) -> Verdict:
        found = session.answers[exercise.name]
        verdict, tried = best_attempt(exercise, at_end=False)
        if tried.timed_out and not exercise.adapter:
            endless.append(exercise.name)
        elif verdict.status != "correct" and found.names_changed and not tried.timed_out:
            # A later cell may have mended a helper, where it more often only reuses a name.
            both = (verdict, tried), best_attempt(exercise, at_end=True)
            verdict, tried = max(both, key=lambda pair: pair[0].passed)
        if verdict.status != "correct":
            _set_aside_if_import_failed(session, tried.errors)
            stopped = any(error.stopped for error in tried.errors)
            if not stopped and (blamed := tried.called & irreplaceable):
                raise SetAside(
                    f"It fails, but it calls {min(blamed)}, which may be the only cause."
                )
        if tried.borrowed:
            names = ", ".join(name for name in failed if name in tried.borrowed)
            those = "each" if len(tried.borrowed) > 1 else "that"
            verdict.note = (
                f"This calls your {names}, so it was graded with a right version of {those}. "
            )
        if found.overruled:
            verdict.note += "You define this again further down. The answer cell was graded."
        attempts[exercise.name] = tried
        return verdict

    session.start()
    verdicts = {}
    for name in session.program.exercises:
        try:
            answered = name in session.answers
            verdict = mark(checks.exercises[name]) if answered else _unanswered(session, name)
        except SetAside as cause:
            verdict = Verdict("review", note=str(cause))
        if verdict.status != "correct":
            (irreplaceable.add if checks.exercises[name].adapter else failed.append)(name)
        verdicts[name] = verdict
    # Only now, as these further calls could disturb what a later answer relies on.
    for name, tried in attempts.items():
        if verdicts[name].losses and not tried.exercise.letters:
            with suppress(SetAside):
                _look_further(verdicts[name], tried, checks)
    return verdicts


def _look_further(verdict: Verdict, tried: _Attempt, checks: Checks) -> None:
    exercise, blocks = tried.exercise, tried.session.program.blocks
    stub = next(block.python for block in blocks if block.answers == exercise.name)
    source = blocks[tried.session.answers[exercise.name].block].python
    probes = partial(exercise.probes, tried.results, stub)
    refine_hint(exercise.name, source, verdict, tried.results, probes, tried, exercise.mistakes)
    if not verdict.mistake:
        for loss in judge(exercise.name, checks.run(exercise, tried, "specimen"), []).losses[:1]:
            verdict.specimen = [loss.call, loss.got, loss.expected]


def _unanswered(session: Session, name: str) -> Verdict:
    """Say why there is no function to call."""
    for statement, error in session.errors.items():
        if statement.binds & {name, "*"}:
            _set_aside_if_import_failed(session, [error])
            if name in statement.binds and "NotImplementedError" not in error.raised:
                return _not_defined("not_defined", error.error)
    meant = [session.program.blocks[number] for number in session.program.blocks_meant_for(name)]
    for block in meant:
        if block.syntax_error:
            return _not_defined("syntax_error", block.syntax_error)
    if not meant:
        return Verdict("blank")
    if any(f"def {name}(" in block.python for block in meant):
        return Verdict("blank", note="The placeholder `raise` line runs before anything else.")
    return Verdict("blank", note=f"No function is called {name}. Was it renamed?")


def _not_defined(mistake: str, error: str) -> Verdict:
    hint = "Python could not run this cell, so the function does not exist. Run it and see."
    return Verdict("wrong", losses=[Loss("the cell runs", "", error, "", mistake, hint)])


def _set_aside_if_import_failed(session: Session, errors: list[Outcome]) -> None:
    """A package that the student has and the grader lacks is not the student's mistake."""
    causes = list(errors)
    for error in errors:
        if "NameError" in error.raised:
            causes += [
                failure
                for statement, failure in session.errors.items()
                if any(name == "*" or f"'{name}'" in error.error for name in statement.binds)
            ]
    for cause in causes:
        if "ImportError" in cause.raised:
            raise SetAside(f"The answer imports something that the grader lacks: {cause.error}.")
