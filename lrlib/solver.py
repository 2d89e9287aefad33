"""Solve least-squares problems to the last digit, in plain float64.

QR alone loses digits when columns are nearly dependent, and twice as many when the residuals are
large too. So its answer is refined: find by how much theta misses the normal equations
AᵀA theta = Aᵀy, solve for a correction with RᵀR standing in for AᵀA, and repeat.

The miss is a tiny difference of large sums, so it needs about twice the precision of a float.
`_split` supplies that. It cuts numbers into slices of so few bits that their products, and the
sums of those, fit in a float, which makes an ordinary matrix product of slices exact.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lrlib.inputs import Floats

EPSILON = 2.0**-52
N_SLICES = 4
# Few enough rows that a block stays in the processor's cache while it is sliced and factorised.
BLOCK_ROWS = 2048
# Columns that cancel to 12 digits count as dependent: the rest could be the data's own rounding.
MAX_CONDITION = 1e12
# Each step gains 16 − log10(condition) digits, so at least 4.
MAX_STEPS = 12


class Solution(NamedTuple):
    theta: Floats
    unit_errors: Floats  # the standard errors of theta, if the noise had a standard deviation of 1


class DependentColumnError(ValueError):
    """`column` is a linear combination of the earlier columns `partners`."""

    def __init__(self, column: int, partners: list[int]) -> None:
        super().__init__(column, partners)
        self.column = column
        self.partners = partners


def solve(columns: list[Floats]) -> Solution:
    """Return the combination of all the other columns that comes closest to the last."""
    # Powers of two bring every column below 1 without changing a digit.
    exponents = np.array([math.frexp(max(column.max(), -column.min()))[1] for column in columns])
    triangle, gram = _reduce(columns, exponents.astype(np.intc))
    inverse = _invert(triangle[: len(columns) - 1, :-1])
    theta = _refine(inverse @ triangle[: len(inverse), -1], inverse, gram)
    with np.errstate(over="ignore"):
        return Solution(
            np.ldexp(theta, exponents[-1] - exponents[:-1]),
            np.ldexp(np.sqrt((inverse**2).sum(axis=1)), -exponents[:-1]),
        )


def _reduce(columns: list[Floats], exponents: NDArray[np.intc]) -> tuple[Floats, Floats]:
    """Pass over the rows once; return R of the scaled [A y], and Aᵀ[A y] in slices."""
    n, width = len(columns[0]), len(columns)
    triangles = []
    products = np.zeros((N_SLICES * width, N_SLICES * width))
    for start in range(0, n, BLOCK_ROWS):
        block = np.array([column[start : start + BLOCK_ROWS] for column in columns])
        np.ldexp(block, -exponents[:, np.newaxis], out=block)
        triangles.append(np.linalg.qr(block.T, mode="r"))
        slices = _split(block, largest=1, n_terms=n).reshape(len(products), -1)
        products += slices @ slices.T
    triangle = np.linalg.qr(np.vstack(triangles), mode="r") if n > BLOCK_ROWS else triangles[0]
    # An entry of Aᵀ[A y] is a sum over all pairs of slices. Slicing again makes that sum exact.
    pairs = products.reshape(N_SLICES, width, N_SLICES, width).swapaxes(1, 2)[:, :, :-1]
    gram = _split(pairs, largest=n, n_terms=N_SLICES**2 * width).sum(axis=(1, 2))
    return triangle, gram


def _invert(triangle: Floats) -> Floats:
    """Return R⁻¹, unless some column depends on those before it."""
    lengths = np.sqrt((triangle**2).sum(axis=0))
    lengths[lengths == 0] = 1
    unit = triangle / lengths
    np.fill_diagonal(unit, np.where(abs(unit.diagonal()) < EPSILON, EPSILON, unit.diagonal()))
    inverse = np.linalg.inv(unit)
    # Column j of R⁻¹ combines columns 0 to j into a unit vector. Huge weights mean they cancel.
    largest = abs(inverse).max(axis=0)
    if not largest.max() < MAX_CONDITION:
        column = int(np.argmin(largest < MAX_CONDITION))
        involved = abs(inverse[:column, column]) > 1e-6 * largest[column]
        raise DependentColumnError(column, np.flatnonzero(involved).tolist())
    scaled: Floats = inverse / lengths[:, np.newaxis]
    return scaled


def _refine(theta: Floats, inverse: Floats, gram: Floats) -> Floats:
    """Correct theta until no digit changes."""
    # The miss Aᵀy − AᵀA theta is kept as a list of terms per equation, and only its sum is rounded.
    terms, steps = gram[:, :, -1].T, [theta]
    for _ in range(MAX_STEPS):
        slices = _split(-steps[-1], abs(steps[-1]).max(), n_terms=N_SLICES**2 * gram.shape[2])
        terms = np.concatenate([terms, *(gram[:, :, :-1] @ slices.T)], axis=1)
        steps.append(inverse @ (_sum_rows(terms) @ inverse))
        theta = _sum_rows(np.transpose(steps))
        if (abs(steps[-1]) <= EPSILON * abs(theta) + EPSILON**2).all():
            break
    # A coefficient that should be 0 only ever approaches it.
    return np.where(abs(theta) < EPSILON**2, 0.0, theta)


def _sum_rows(terms: Floats) -> Floats:
    return np.array([math.fsum(row) for row in terms.tolist()])


def _split(values: Floats, largest: float, n_terms: int) -> Floats:
    """Return slices that add up to `values`, so short that `n_terms` products sum exactly.

    The last slice is whatever remains. Its products do round, but far below the digits needed.
    """
    bits = (53 - n_terms.bit_length()) // 2
    shifter = math.ldexp(1.5, 52 + math.frexp(largest)[1])
    slices = np.empty((N_SLICES, *values.shape))
    for piece in slices[:-1]:
        # Adding a huge number pushes the low bits off the end; subtracting it leaves the high ones.
        shifter /= 2**bits
        np.add(values, shifter, out=piece)
        piece -= shifter
        values = np.subtract(values, piece, out=slices[-1])
    return slices
