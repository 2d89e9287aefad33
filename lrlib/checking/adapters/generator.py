"""Call `f(x, numbers..., rng)`, given a seed in place of the Generator.

A long x is given as the list [start, stop, n], which keeps the call short enough to read.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from lrcheck.values import show
from lrlib.inputs import Floats


def call(function: Callable[..., object], x: Floats | list[Any], *rest: Any) -> object:
    *numbers, seed = rest
    return function(spread_out(x), *numbers, np.random.default_rng(seed))


def spell(name: str, x: Floats | list[Any], *rest: Any) -> str:
    *numbers, seed = (show(value, digits=17) for value in rest)
    written = show(x, digits=17, most=100)
    if isinstance(x, list):
        written = f"np.linspace({written[1:-1]})"
    return f"{name}({written}, {', '.join(numbers)}, np.random.default_rng({seed}))"


def spread_out(x: Floats | list[Any]) -> Floats:
    """Return the array that the answer is given for `x`."""
    if isinstance(x, list):
        start, stop, n = x
        return np.linspace(float(start), float(stop), int(n))
    return x
