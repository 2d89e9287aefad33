"""What is asked of an answer, beside what it did."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from lrlib.checking.outcome import Outcome
from lrlib.checking.values import as_numbers

# Loose enough for any sound formula on ordinary data; tight enough to see rounding.
RELATIVE_TOLERANCE = 1e-8
ABSOLUTE_TOLERANCE = 1e-9


def close(got: object, expected: object, rtol: float = RELATIVE_TOLERANCE) -> bool:
    """Tell whether two decoded values have the same shape and nearly the same numbers."""
    if expected is None or isinstance(expected, str | bool):
        return type(got) is type(expected) and got == expected
    ours, theirs = as_numbers(expected), as_numbers(got)
    if ours is None or theirs is None or ours.shape != theirs.shape:
        return False
    with np.errstate(all="ignore"):
        return bool((abs(theirs - ours) <= ABSOLUTE_TOLERANCE + rtol * abs(ours)).all())


@dataclass(frozen=True, eq=False)
class Case:
    """One call, with what it should return or raise."""

    arguments: tuple[Any, ...]
    returns: Any = None
    raises: str = ""
    rtol: float = RELATIVE_TOLERANCE
    keeps_arguments: bool = False
    part: int | None = None  # Judge only this item of the result.


@dataclass(frozen=True)
class Trial:
    """A case, as one answer met it."""

    case: Case
    outcome: Outcome

    @cached_property
    def right_result(self) -> bool:
        if self.case.raises:
            return self.case.raises in self.outcome.raised
        got, expected, part = self.outcome.value, self.case.returns, self.case.part
        if part is not None:
            numbers = as_numbers(got)
            if numbers is None or numbers.shape != np.shape(expected):
                return False
            got, expected = numbers[part], expected[part]
        return not self.outcome.raised and close(got, expected, self.case.rtol)

    @property
    def passed(self) -> bool:
        spoiled = self.case.keeps_arguments and self.outcome.changed_arguments
        return self.right_result and not spoiled


@dataclass
class CheckResult:
    """One check's trials, and the one that failed it, if any did."""

    title: str
    trials: list[Trial] = field(default_factory=list)
    failure: Trial | None = None
