"""Summarise columns by their first and second moments."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lrlib.inputs import Floats, read_vector, require_same_rows
from lrlib.table import Table, format_number


def moments(*columns: ArrayLike) -> "Moments":
    """Return the means, spreads and correlations of k columns of equal length.

    Examples
    --------
    >>> summary = moments([1, 2, 3, 4, 5], [2, 4, 5, 4, 5])
    >>> summary.covariance
    array([[2. , 1.2],
           [1.2, 1.2]])
    >>> summary
    Moments
              mean  variance       sd
    column 1     3         2  1.41421
    column 2     4       1.2  1.09545
    n = 5; variances divide by n
    """
    if not columns:
        raise ValueError("moments needs at least one column")
    read = [read_vector(column, f"column {j + 1}") for j, column in enumerate(columns)]
    names = tuple(column.names[0] for column in read)
    require_same_rows(columns, names, [column.values.size for column in read])
    if read[0].values.size == 0:
        raise ValueError(f"too few rows: {names[0]} is empty")
    return Moments(np.concatenate([column.values for column in read]), names)


class Moments:
    """The moments of k columns, as `moments` returns them. All divide by n."""

    def __init__(self, values: Floats, names: tuple[str, ...]) -> None:
        self.names = names
        self.n: int = values.shape[1]
        # Scaling by powers of two is exact, and keeps squares from overflowing or vanishing.
        self._exponents: NDArray[np.intc] = np.frexp(abs(values).max(axis=1))[1]
        self._scaled: Floats = np.ldexp(values, -self._exponents[:, np.newaxis])

    @cached_property
    def mean(self) -> Floats:
        """Shape (k,)."""
        rough = self._scaled.mean(axis=1)
        remainder = (self._scaled - rough[:, np.newaxis]).mean(axis=1)
        mean: Floats = np.ldexp(rough + remainder, self._exponents)
        return mean

    @cached_property
    def covariance(self) -> Floats:
        """Shape (k, k)."""
        return np.ldexp(self._products, np.add.outer(self._exponents, self._exponents))

    @cached_property
    def variance(self) -> Floats:
        """Shape (k,). Exactly 0 for a constant column."""
        return np.ldexp(self._products.diagonal(), 2 * self._exponents)

    @cached_property
    def sd(self) -> Floats:
        """The standard deviations, of shape (k,)."""
        return np.ldexp(np.sqrt(self._products.diagonal()), self._exponents)

    @cached_property
    def correlation(self) -> Floats:
        """Shape (k, k). Raises ValueError if a column is constant."""
        squares = self._products.diagonal()
        if not squares.all():
            name = self.names[squares.argmin()]
            raise ValueError(f"the correlation is undefined: {name} is constant")
        return np.clip(self._products / np.sqrt(np.outer(squares, squares)), -1, 1)

    @cached_property
    def _products(self) -> Floats:
        deviations = centre(self._scaled)
        return deviations @ deviations.T / self.n

    def __repr__(self) -> str:
        return self._table().text()

    def _repr_html_(self) -> str:
        return self._table().html()

    def _table(self) -> Table:
        rows = [
            [name, format_number(mean, sd), f"{variance:.6g}", f"{sd:.6g}"]
            for name, mean, variance, sd in zip(
                self.names, self.mean, self.variance, self.sd, strict=True
            )
        ]
        footer = f"n = {self.n}; variances divide by n"
        return Table("Moments", ["", "mean", "variance", "sd"], rows, footer)


def centre(values: Floats) -> Floats:
    """Return the values less their mean along the last axis."""
    # The mean of data near 1e8 is rounded at 1e-8. The second pass takes that error out.
    for _ in range(2):
        values = values - values.sum(axis=-1, keepdims=True) / values.shape[-1]
    return values
