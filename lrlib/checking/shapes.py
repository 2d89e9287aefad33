"""Recognise the slips that can happen in any exercise, from the shape of the error."""

import re
from collections.abc import Sequence
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from lrlib.checking.outcome import CRASH, TIMEOUT
from lrlib.checking.trial import Trial, close
from lrlib.checking.values import as_items, as_numbers
from lrlib.inputs import Floats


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
    "UnboundLocalError": Slip(
        "undefined_name", "A variable gets its value only in a loop or an `if` that has not run."
    ),
    "NameError": Slip(
        "undefined_name",
        "Your function uses a name that does not exist when the notebook runs from the top.",
    ),
}
_SWAPPED = Slip("swapped_results", "The right numbers are in the wrong order.")
_PARTS = [
    (np.s_[1:], "Only the first entry is wrong."),
    (np.s_[:-1], "Only the last entry is wrong."),
    (np.s_[:1], "The first entry is right, so look at how you get the later ones."),
]
_BY_MESSAGE = {
    r"bitwise_xor|for \^": "In Python, ^ is not a power. That is written **.",
    "matmul|not aligned": "In A @ b, A needs a column for each entry of b. Print both shapes.",
    "broadcast": "Arrays of different shapes meet. Print each. Is one not from the arguments?",
    "inhomogeneous|with a sequence|to Python scalars": "An array stands where one number should.",
    "out of (bounds|range)": "An index goes past the end. What does it count, and from where?",
    "is not callable": "A value is followed by brackets, as if it were a function. Is a * missing?",
    "positional argument": "A function gets too many arguments, or too few. Does it want a list?",
    "must be square": "Only a square matrix can be inverted or solved with. Which one is square?",
    "truth value": "A test or a routine that takes one number is given a whole array.",
    "Singular matrix": "Your matrix has no inverse. Check its factors' order, and its columns.",
    "(Mul|Add|Pow|Indexed)' object is not iterable": "Python's sum and loops cannot take symbols.",
}
_ANY_ERROR = "Your function stopped with an error. Try this call yourself."


def general_slip(failures: Sequence[Trial]) -> Slip:
    """Name what the failed trials have in common."""
    case, outcome = failures[0].case, failures[0].outcome
    if outcome.raised:
        advice = (hint for sign, hint in _BY_MESSAGE.items() if re.search(sign, outcome.error))
        other = Slip("raises_error", next(advice, _ANY_ERROR))
        return next((_BY_ERROR[kind] for kind in outcome.raised if kind in _BY_ERROR), other)
    if case.raises:
        return Slip("no_error", f"This input has no answer, so it calls for a {case.raises}.")
    if failures[0].right_result:
        hint = "The result is right, but an input was altered, as -=, .sort() and x[i] = … do."
        return Slip("changes_argument", hint)
    if all(each.value is None for each in failures[0].outcomes):
        return Slip("returns_none", "Nothing came back. Printing a value does not return it.")
    if case.measure:
        return UNNAMED
    with np.errstate(all="ignore"):
        return _value_slip([_Miss(t.outcome.value, t.case.returns, _rows(t)) for t in failures])


class _Miss(NamedTuple):
    got: Any
    expected: Any
    rows: int  # Of data in the call.


def _rows(trial: Trial) -> int:
    return max((len(as_items(argument)) for argument in trial.case.calls[0]), default=0)


def _value_slip(misses: list[_Miss]) -> Slip:
    """Look at the result as a whole and, failing that, at each of its items."""
    got, expected, _ = misses[0]
    several = isinstance(expected, tuple)
    if several and len(as_items(got)) != len(expected):
        return Slip("wrong_shape", f"The exercise asks for {len(expected)} results, as a tuple.")
    if several and any(close(got, order) for order in permutations(expected[:4])):
        return _SWAPPED
    slip = _array_slip(misses)
    if not several or slip.name not in {"", "not_numbers"}:
        return slip
    if any(len(as_items(miss.got)) != len(expected) for miss in misses):
        return UNNAMED
    slips = {
        place: _array_slip([_Miss(m.got[place], m.expected[place], m.rows) for m in misses])
        for place, item in enumerate(expected)
        if not close(got[place], item)
    }
    place = next((place for place in slips if slips[place].name), min(slips, default=0))
    if len(slips) != 1 and not slips.get(place, UNNAMED).name:
        return UNNAMED
    slip = slips[place]
    return Slip(slip.name, f"Item {place + 1} of your {len(expected)} is wrong. {slip.hint}")


def _array_slip(misses: list[_Miss]) -> Slip:
    arrays = [_Miss(as_numbers(m.got), as_numbers(m.expected), m.rows) for m in misses]
    got, expected, _ = arrays[0]
    if expected is None:
        return UNNAMED
    if got is None:
        return Slip("not_numbers", f"The result should be {_in_words(expected)}, and nothing else.")
    if got.shape != expected.shape:
        return Slip("wrong_shape", f"You return {_in_words(got)}, not {_in_words(expected)}.")
    if not np.isfinite(got).all():
        return Slip("not_finite", "Look for a division by zero, or a root of a negative number.")
    if any(m.got is None or m.expected is None or m.got.shape != m.expected.shape for m in arrays):
        return UNNAMED
    if all(close(np.sort(m.got, axis=None), np.sort(m.expected, axis=None)) for m in arrays):
        return _SWAPPED
    slip = _numerical_slip(
        np.concatenate([miss.got.ravel() for miss in arrays]),
        np.concatenate([miss.expected.ravel() for miss in arrays]),
        np.concatenate([np.full(miss.got.size, float(miss.rows)) for miss in arrays]),
    )
    if not slip.name and got.ndim == 1 and len(got) > 1:
        for part, words in _PARTS:
            if all(close(miss.got[part], miss.expected[part]) for miss in arrays):
                return Slip("", f"{words} {slip.hint}")
    return slip


def _numerical_slip(got: Floats, expected: Floats, n: Floats) -> Slip:
    if close(got, -expected):
        return Slip("flipped_sign", "The size is right but the sign is not. What comes off what?")
    if close(got, 0 * got):
        return Slip("cancels_out", "Your result is zero, or only rounding noise. What cancels?")
    for decimals in range(9):
        half_step = 0.5000001 * 10.0**-decimals  # A tie may go either way.
        if (got == got.round(decimals)).all() and (abs(got - expected) <= half_step).all():
            return Slip("rounds_result", "Digits are missing. Round only what you display.")
    factor = 0.0
    if len({*expected}) > 1:  # Any single number is some multiple of any other.
        largest = abs(expected).argmax()
        factor, offset = got[largest] / expected[largest], got[0] - expected[0]
        if close(got, expected + offset):
            return Slip("constant_offset", f"Each result is off by the same {offset:.4g}.")
    for wrong, name, hint in [
        (np.trunc(expected), "drops_fractions", "The fractions are cut off. Are you using ints?"),
        (abs(expected), "loses_the_sign", "The sizes are right, but nothing is ever negative."),
        (expected * n, "n_times_too_large", "It is n times too large. A sum for a mean?"),
        (expected / n, "n_times_too_small", "It is n times too small. A mean for a sum?"),
        (expected * n / (n - 1), "n_minus_1_for_n", "It is n / (n − 1) times the right result."),
        (expected**2, "result_is_squared", "This is the square of the right result."),
        (np.sqrt(expected), "result_is_a_root", "This is the square root of the right result."),
        (1 / expected, "upside_down", "This is one over the right result."),
        (factor * expected, "constant_factor", f"Each result is {factor:.4g} times the right one."),
    ]:
        if np.isfinite(wrong).all() and close(got, wrong):
            return Slip(name, hint)
    return UNNAMED


def _in_words(array: Floats) -> str:
    if array.ndim == 0:
        return "a single number"
    if array.ndim == 1:
        return f"a sequence of length {len(array)}"
    return f"an array of shape {array.shape}"
