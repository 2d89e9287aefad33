"""Give an answer a function to differentiate: weighted cubes, plus the coordinates' product.

The cubes tell a central difference from a one-sided one and from the exact derivative. The product
shows whether the other coordinates were held still.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from lrcheck.values import show
from lrlib.inputs import Floats


def call(function: Callable[..., object], weights: Floats, point: Floats, h: float) -> object:
    def f(p: ArrayLike) -> np.float64:
        p = np.asarray(p, dtype=np.float64)
        if p.shape != weights.shape:
            raise ValueError(f"f takes one whole point, of shape {weights.shape}, not {p.shape}")
        return np.float64(weights @ p**3 + p.prod())

    return function(f, point, h)


def spell(name: str, weights: Floats, point: Floats, h: float) -> str:
    cubes = [f"{show(weight, 17)} * p[{j}]**3" for j, weight in enumerate(weights)]
    product = " * ".join(f"p[{j}]" for j in range(len(weights)))
    formula = " + ".join([*cubes, product]).replace("+ -", "- ")
    return f"{name}(lambda p: {formula}, {show(point, 17, 100)}, {show(h, 17)})"
