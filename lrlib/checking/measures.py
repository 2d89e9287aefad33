"""Measure results that cannot be compared digit for digit.

A measure takes `(results, calls, *context)` to a number, which a check holds against a range, and
the words that tell the student what was found. A measure that finds faults rather than an amount
gives 0 for none, and another whole number for each kind, so that each can have its own hint.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, NamedTuple

import numpy as np

from lrcheck.values import as_numbers, show
from lrlib.checking.adapters.generator import spread_out
from lrlib.inputs import Floats
from lrlib.violations import VERDICTS

Reading = tuple[float, str]
Results = Sequence[Any]
Calls = Sequence[Sequence[Any]]

# Readings within a range's width of each other count as the same mistake, so this is under 1 wide.
NO_FAULT = (-0.25, 0.25)


def change(results: Results, _: Calls, expected: float) -> Reading:
    """The step from the first result to the second, as a multiple of the right step."""
    first, second = map(float, results)
    return (second - first) / expected, f"a change of {second - first:.6g} between the two calls"


# Simulated lines. Each call is (x, theta0, theta1, sigma, seed).


class _Noise(NamedTuple):
    errors: Floats  # From the line that was asked for.
    scatter: Floats  # From the points' own line, so that a wrong line is not blamed on the noise.
    sigma: float


def _noise(result: object, call: Sequence[Any]) -> _Noise:
    x, (theta0, theta1, sigma, _) = spread_out(call[0]), call[1:]
    y = as_numbers(result)
    if y is None or y.shape != x.shape or not np.isfinite(y).all():
        raise ValueError("not one number for each x")
    errors, dx = y - (theta0 + theta1 * x), x - x.mean()
    return _Noise(errors, errors - errors.mean() - dx * (dx @ errors) / (dx @ dx), sigma)


def _of_noise(measure: Callable[..., Reading]) -> Callable[[Results, Calls], Reading]:
    """Hand `measure` the noise of each call, unless there is none to measure."""

    @wraps(measure)
    def measured(results: Results, calls: Calls) -> Reading:
        first, *others = map(_noise, results, calls)
        # These two numbers lie far outside the range of any measure.
        if abs(first.errors).max() < 1e-9:
            return -100, "points exactly on the line, with no noise"
        if abs(first.scatter).max() < 1e-9:
            return -200, "points exactly on another line, with no scatter about it"
        return measure(first, *others)

    return measured


@_of_noise
def noise_memory(noise: _Noise) -> Reading:
    """The correlation of each error with the next."""
    r = float(noise.scatter[1:] @ noise.scatter[:-1] / (noise.scatter @ noise.scatter))
    return r, f"neighbouring errors with a correlation of {r:.2f}"


@_of_noise
def noise_mean(noise: _Noise) -> Reading:
    """The mean error, in units of the errors' own spread."""
    mean = float(noise.errors.mean())
    return mean / float(noise.scatter.std()), f"errors with a mean of {mean:.3g}"


@_of_noise
def noise_shape(noise: _Noise) -> Reading:
    """The Kolmogorov-Smirnov distance from the normal distribution of the same spread."""
    z = np.sort(noise.scatter) / noise.scatter.std()
    normal = np.array([math.erfc(-value / math.sqrt(2)) / 2 for value in z.tolist()])
    gap = abs(normal - (np.arange(len(z)) + 0.5) / len(z)).max() + 0.5 / len(z)
    shares = f"{np.mean(abs(z) < 1):.0%} within one standard deviation of their mean"
    return float(gap), f"errors with {shares}, and {np.mean(z > 0):.0%} above it"


@_of_noise
def noise_spread(noise: _Noise) -> Reading:
    """The errors' standard deviation, as a multiple of sigma."""
    spread = float(noise.scatter.std())
    return spread / noise.sigma, f"errors with a standard deviation of {spread:.3g}"


@_of_noise
def seed_fault(first: _Noise, same_seed: _Noise, other_seed: _Noise) -> Reading:
    if not np.array_equal(first.errors, same_seed.errors):
        return 1, "different values from two generators with the same seed"
    if np.array_equal(first.errors, other_seed.errors):
        return 2, "the same values from generators with different seeds"
    return 0, "values that follow the seed"


# Plots. Each call is (x, e).


class Drawing(NamedTuple):
    """What is on an Axes, in the units of the data."""

    points: Floats  # A row for each marker.
    lines: list[Floats]  # The vertices of each.
    x_label: str
    y_label: str
    elsewhere: str  # Which other Axes was used, if one was.
    untouched: bool  # Whether the arguments are as they were.


def _of_drawings(fault: Callable[..., Reading]) -> Callable[[Results, Calls], Reading]:
    """Give the first fault in any call's drawing."""

    @wraps(fault)
    def measured(results: Results, calls: Calls) -> Reading:
        readings = [fault(Drawing(*r), *call) for r, call in zip(results, calls, strict=True)]
        return next((reading for reading in readings if reading[0]), readings[0])

    return measured


def _marks(points: Floats, across: Floats, up: Floats) -> bool:
    wanted = np.column_stack([across, up])[:, np.newaxis]
    distances = abs(wanted - points).max(axis=2)
    return bool(np.all(np.any(distances < 1e-6, axis=1)))


def _covered(across: Floats, lines: list[Floats]) -> float:
    """Return how much of the range of `across` the lines run over."""
    return float(sum(np.ptp(ends.clip(across.min(), across.max())) for ends in lines))


def _astray(drawing: Drawing) -> str:
    return f"; something went to {drawing.elsewhere} instead" if drawing.elsewhere else ""


@_of_drawings
def marker_fault(drawing: Drawing, x: Floats, e: Floats) -> Reading:
    words = f"{len(drawing.points)} markers on ax for {len(x)} rows"
    if len(drawing.points) >= len(x):
        return 0, words
    if any(_marks(line, x, e) for line in drawing.lines):
        return 1, "a line that joins the points, with no markers"
    kind = {"the current Axes": 2, "a new Axes": 3}.get(drawing.elsewhere, 4)
    return kind, words + _astray(drawing)


@_of_drawings
def position_fault(drawing: Drawing, x: Floats, e: Floats) -> Reading:
    if _marks(drawing.points, x, e):
        return 0, "a marker at each (x, e)"
    if _marks(drawing.points, e, x):
        return 1, "e across and x up"
    places = [tuple(point) for point in drawing.points.tolist()]
    return 2, f"markers at {show(places, most=5)}" if places else "no markers on ax"


@_of_drawings
def zero_line_fault(drawing: Drawing, x: Floats, _: Floats) -> Reading:
    level = [line[:, 0] for line in drawing.lines if (abs(line[:, 1]) < 1e-6).all()]
    # Markers in the wrong place are another check's business, so their own range will do too.
    for across in (x, drawing.points[:, 0]):
        if len(across) and _covered(across, level) > 0.75 * np.ptp(across):
            return 0, "a horizontal line at 0"
    if level:
        return 1, "a line at 0 that misses some or all of the range of x"
    if any((abs(line[:, 0]) < 1e-6).all() for line in drawing.lines):
        return 2, "a vertical line at x = 0, and no horizontal one"
    return 3, "no horizontal line at 0 on ax" + _astray(drawing)


@_of_drawings
def label_fault(drawing: Drawing, *_: Floats) -> Reading:
    labels = {"horizontal": drawing.x_label, "vertical": drawing.y_label}
    # An array that is given as a label becomes its text, such as "[1.5e-03 2.0e+00]".
    bare = [axis for axis, label in labels.items() if re.fullmatch(r"([\W\d]|e[-+]\d)*", label)]
    if bare:
        return 1, f"no label in words on the {' or the '.join(bare)} axis of ax" + _astray(drawing)
    return 0, "a label on each axis"


@_of_drawings
def argument_fault(drawing: Drawing, *_: Floats) -> Reading:
    if not len(drawing.points):  # Doing nothing changes nothing, but earns nothing either.
        return 1, "no markers on ax"
    return (0, "x and e as they were") if drawing.untouched else (2, "a plot, but x or e changed")


# Verdicts on data sets.


def hit_rate(results: Results, _: Calls, truths: Sequence[str], kind: str) -> Reading:
    """The share of the sets of one kind that were called by its name."""
    said = Counter(
        repr(str(result)) if isinstance(result, str) else show(result, most=3)
        for result, truth in zip(results, truths, strict=True)
        if truth == kind
    )
    total, hits = said.total(), said.pop(repr(kind), 0)
    words = f"{kind!r} for {hits} of the {total} such sets"
    if said:
        others = [f"{word[:40]} for {count}" for word, count in said.most_common(4)]
        words += f"; instead {', '.join(others)}"
    if said.keys() - map(repr, VERDICTS):
        words += ". Only the five verdicts count, spelt as in the exercise"
    return hits / total, words
