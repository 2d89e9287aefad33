"""Recognise the slips that can happen in any exercise, from the shape of the error."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lrlib.checking.outcome import CRASH, TIMEOUT
from lrlib.checking.trial import Trial, close
from lrlib.checking.values import as_numbers


class Slip(NamedTuple):
    name: str
    hint: str


UNNAMED = Slip("", "Try this call, print each step, and hold it against the formula.")

_BY_ERROR = {
    TIMEOUT: Slip("never_finishes", "The call did not finish. Does every loop reach its end?"),
    CRASH: Slip("ends_python", "The call brought Python itself down, so nothing came back."),
    "RecursionError": Slip("endless_recursion", "A function keeps calling itself with no way out."),
    "MemoryError": Slip("out_of_memory", "Something in your function grows far beyond the data."),
    "NotImplementedError": Slip("stub_left_in", "The placeholder line with `raise` still runs."),
    "NameError": Slip(
        "undefined_name",
        "Your function uses a name that does not exist when the notebook runs from the top.",
    ),
}
_ANY_ERROR = Slip("raises_error", "Your function stopped with an error. Try this call yourself.")


def general_slip(failures: Sequence[Trial]) -> Slip:
    """Name what the failed trials have in common."""
    case, outcome = failures[0].case, failures[0].outcome
    if outcome.raised:
        return next((_BY_ERROR[kind] for kind in outcome.raised if kind in _BY_ERROR), _ANY_ERROR)
    if case.raises:
        return Slip("no_error", f"This input has no answer, so it calls for a {case.raises}.")
    if failures[0].right_result:
        return Slip("changes_argument", "The result is right, but -= or the like altered an input.")
    if outcome.value is None:
        return Slip("returns_none", "Nothing came back. Printing a value does not return it.")
    got, expected = as_numbers(outcome.value), as_numbers(case.returns)
    if expected is None:
        return UNNAMED
    if got is None:
        return Slip("not_numbers", f"The result should be {_in_words(expected)}, and nothing else.")
    if got.shape != expected.shape:
        return Slip("wrong_shape", f"You return {_in_words(got)}, not {_in_words(expected)}.")
    if not np.isfinite(got).all():
        return Slip("not_finite", "Look for a division by zero, or a root of a negative number.")
    pairs = [
        (theirs, ours)
        for trial in failures
        if (theirs := as_numbers(trial.outcome.value)) is not None
        and (ours := as_numbers(trial.case.returns)) is not None
        and theirs.shape == ours.shape
    ]
    with np.errstate(all="ignore"):
        return _numerical_slip(pairs) if len(pairs) == len(failures) else UNNAMED


def _numerical_slip(pairs: list[tuple[NDArray[np.float64], NDArray[np.float64]]]) -> Slip:
    if all(close(got, np.flip(expected)) for got, expected in pairs):
        return Slip("swapped_results", "The right numbers are in the wrong order.")
    got, expected = (
        np.concatenate([array.ravel() for array in side]) for side in zip(*pairs, strict=True)
    )
    if close(got, -expected):
        return Slip("flipped_sign", "The size is right but the sign is not. What comes off what?")
    for decimals in range(9):
        half_step = 0.5000001 * 10.0**-decimals  # A tie may go either way.
        if (got == got.round(decimals)).all() and (abs(got - expected) <= half_step).all():
            return Slip("rounds_result", "Digits are missing. Round only what you display.")
    if len(pairs) > 1:  # Any single number is some multiple of any other.
        factor, offset = got[0] / expected[0], got[0] - expected[0]
        if factor and close(got, factor * expected):
            return Slip("constant_factor", f"Each result is {factor:.4g} times the right one.")
        if close(got, expected + offset):
            return Slip("constant_offset", f"Each result is off by the same {offset:.4g}.")
    return UNNAMED


def _in_words(array: NDArray[np.float64]) -> str:
    if array.ndim == 0:
        return "a single number"
    if array.ndim == 1:
        return f"a sequence of length {len(array)}"
    return f"an array of shape {array.shape}"
