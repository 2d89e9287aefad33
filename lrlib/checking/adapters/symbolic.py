"""Work out a step of the derivation at a sample point, so that any equivalent form passes."""

from typing import Any

from lrcheck.values import show
from lrlib import symbols
from lrlib.inputs import Floats


def call(function: symbols.Step, x: Floats, y: Floats, *line: float) -> float | None:
    """`line` holds the values of m and c, as far as the step takes them."""
    result = symbols.run(function, len(line))
    if result is None:  # A missing `return` has a hint of its own.
        return None
    return symbols.evaluate(symbols.as_expression(result), x, y, *line)


def spell(name: str, *arguments: object) -> str:
    pairs = zip("xymc", arguments, strict=False)
    return f"value_of({name}, {', '.join(f'{key}={show(each, 17, 100)}' for key, each in pairs)})"


def _warm_up(x: Any, y: Any, m: Any, c: Any, i: Any, n: Any) -> Any:
    """Use the pieces that answers are made of."""
    total, squares = symbols.sum_i(x[i]), symbols.sum_i(x[i] ** 2)
    spreads = [n * squares - total**2, squares - total**2 / n, squares / n - (total / n) ** 2]
    terms = [y[i], x[i] * y[i], (y[i] - m * x[i] - c) ** 2]
    return [-2 * m * symbols.sum_i(term) / spread for term in terms for spread in spreads]


# SymPy's first sums take some 100 ms. The warm server pays that here, once for the whole class.
symbols.run(_warm_up, 2)
