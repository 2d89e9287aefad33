"""What a module in `autograde_tests/` is written with."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pytest

from lrlib.checking.outcome import Outcome, observe
from lrlib.checking.shapes import Slip
from lrlib.checking.trial import RELATIVE_TOLERANCE, Case, CheckResult, Trial, close
from lrlib.checking.values import as_numbers, decode, encode
from lrlib.checking.verdict import KnownMistake

Function = TypeVar("Function", bound=Callable[..., object])
Answer = Callable[[tuple[Any, ...]], Outcome]


@dataclass(eq=False)
class Exercise:
    """A function for students to write.

    `reference` gives the right result, and `draw(rng, n)` the arguments for `n` ordinary rows.
    `ruled_out` lists ready-made routines, as "numpy.polyfit" or "sklearn.*".
    """

    name: str
    reference: Callable[..., object]
    draw: Callable[[np.random.Generator, int], tuple[Any, ...]]
    ruled_out: Sequence[str] = ()
    mistakes: list[KnownMistake] = field(default_factory=list)
    wrong_answers: dict[str, Callable[..., object]] = field(default_factory=dict)

    def mistake(
        self, only_fails: Callable[..., None] | None = None
    ) -> Callable[[Function], Function]:
        """Register a wrong answer. Its name names the mistake, and its docstring is the hint.

        A mistake is recognised by its results or, given `only_fails`, by failing that check.
        """

        def register(function: Function) -> Function:
            slip = Slip(function.__name__, " ".join((inspect.getdoc(function) or "").split()))
            if not slip.hint:
                raise ValueError(f"the mistake {slip.name} needs a docstring, which is its hint")
            title = title_of(only_fails.__name__) if only_fails else ""
            self.mistakes.append(KnownMistake(slip, partial(_run_mistake, function), title))
            self.wrong_answers[slip.name] = function
            return function

        return register


def _run_mistake(function: Callable[..., object], case: Case) -> Outcome:
    with np.errstate(all="ignore"):
        return observe(function, case.arguments)


def title_of(test_name: str) -> str:
    return test_name.removeprefix("test_").replace("_", " ")


def checks(*exercises: Exercise, visible: bool = False) -> pytest.MarkDecorator:
    """Make a test a check of each of `exercises`. A visible one is also a practice check."""
    pairs = [(exercise, visible) for exercise in exercises]
    names = [exercise.name for exercise in exercises]
    return pytest.mark.parametrize("student", pairs, ids=names, indirect=True)


class CheckFailed(AssertionError):
    """The answer is wrong. Any other exception in a check is a fault of the check."""


@dataclass
class Student:
    """The `student` fixture: one answer, as a check sees it. Draw all data from `rng`."""

    exercise: Exercise
    answer: Answer
    rng: np.random.Generator
    result: CheckResult

    def draw(self, n: int) -> tuple[Any, ...]:
        return self.exercise.draw(self.rng, n)

    def expect(
        self,
        *arguments: object,
        raises: type[Exception] | None = None,
        rtol: float = RELATIVE_TOLERANCE,
        keeps_arguments: bool = False,
        part: int | None = None,
    ) -> None:
        """Fail unless the answer gives the reference's result on `arguments`, or `raises`."""
        if raises:
            case = Case(arguments, raises=raises.__name__)
        else:
            case = Case(arguments, self._right(arguments), "", rtol, keeps_arguments, part)
        trial = self._try(case)
        if not trial.passed:
            self._fail(trial)

    def expect_in_proportion(self, *calls: tuple[Any, ...]) -> None:
        """Fail unless the result changes from call to call by the same factor as the right one.

        This credits an answer that has the right form but a wrong divisor.
        """
        trials = [self._try(Case(arguments, self._right(arguments))) for arguments in calls]
        if all(trial.passed for trial in trials):
            return
        ratios = [_ratio(trial) for trial in trials]
        if any(ratio is None or not close(ratio, ratios[0], rtol=1e-6) for ratio in ratios):
            self._fail(next(trial for trial in trials if not trial.passed))

    def _right(self, arguments: tuple[Any, ...]) -> Any:
        right = decode(encode(self.exercise.reference(*arguments)))
        if not close(right, right):
            raise ValueError(f"the reference of {self.exercise.name} gave {right!r}")
        return right

    def _try(self, case: Case) -> Trial:
        self.result.trials.append(trial := Trial(case, self.answer(case.arguments)))
        return trial

    def _fail(self, trial: Trial) -> None:
        self.result.failure = trial
        raise CheckFailed(trial)


def _ratio(trial: Trial) -> Any:
    got, right = as_numbers(trial.outcome.value), as_numbers(trial.case.returns)
    if got is None or right is None or got.shape != right.shape:
        return None
    with np.errstate(all="ignore"):
        ratio = got / right
    # Zero is in proportion to everything, and so is rounding noise around it.
    return ratio if (abs(ratio) > 1e-6).all() else None
