"""Solve least-squares problems to the last digit, in plain float64.

QR alone loses digits when columns are nearly dependent, and twice as many when the residuals are
large too. So its answer is refined: find by how much theta misses the normal equations
AᵀA theta = Aᵀy, solve for a correction with RᵀR standing in for AᵀA, and repeat.

The miss is a tiny difference of large sums, so it needs over twice the precision of a float.
`_split` supplies that. It cuts numbers into slices of so few bits that their products, and the
sums of those, fit in a float, which makes an ordinary matrix product of slices exact.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lrlib.inputs import Floats

EPSILON = 2.0**-52
# Few enough rows that a block stays in the processor's cache while it is worked on.
BLOCK_ROWS = 8192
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


def solve(columns: Floats) -> Solution:
    """Return the least-squares solution, given the columns of A and then y, one to a row."""
    # Powers of two bring every column below 1 without changing a digit.
    largest = np.maximum(columns.max(axis=1), -columns.min(axis=1))
    exponents = np.maximum(np.frexp(largest)[1], -1022)
    scales = np.ldexp(1.0, -exponents)[:, np.newaxis]
    triangle = _factorise(columns, scales)[: len(columns) - 1]
    inverse = _invert(triangle[:, :-1])
    condition = float(np.linalg.norm(triangle[:, :-1]) * np.linalg.norm(inverse))
    # The normal equations square the condition number, and each slice holds some 7 digits.
    gram = _sliced_gram(columns, scales, n_slices=4 + int(math.log10(1 + condition) / 4))
    theta = _refine(inverse @ triangle[:, -1], inverse, gram, condition)
    with np.errstate(over="ignore"):
        return Solution(
            np.ldexp(theta, exponents[-1] - exponents[:-1]),
            np.ldexp(np.sqrt((inverse**2).sum(axis=1)), -exponents[:-1]),
        )


def _blocks(columns: Floats, scales: Floats, height: int) -> Iterator[Floats]:
    for start in range(0, columns.shape[1], height):
        yield columns[:, start : start + height] * scales


def _factorise(columns: Floats, scales: Floats) -> Floats:
    """Return the R of a QR factorisation of [A y]. Its last column is Qᵀy, so Q is not needed."""
    # Blocks too small for BLAS to share among threads, which stall one another on a busy machine.
    height = max(BLOCK_ROWS // len(columns), 16 * len(columns))
    triangles = [np.linalg.qr(block.T, mode="r") for block in _blocks(columns, scales, height)]
    stacked = np.vstack(triangles)
    return stacked if len(triangles) == 1 else np.asarray(np.linalg.qr(stacked, mode="r"))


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


def _sliced_gram(columns: Floats, scales: Floats, n_slices: int) -> Floats:
    """Return slices that add up to Aᵀ[A y], both sides of the normal equations."""
    width, n = columns.shape
    products = np.zeros((n_slices * width, n_slices * width))
    for block in _blocks(columns, scales, BLOCK_ROWS):
        slices = _split(block, n_slices, largest=1, n_terms=n).reshape(len(products), -1)
        products += slices @ slices.T
    # Each entry is a sum over all pairs of slices. Slicing again makes that sum exact.
    pairs = products.reshape(n_slices, width, n_slices, width).swapaxes(1, 2)[:, :, :-1]
    slices = _split(pairs, n_slices, largest=n, n_terms=n_slices**2 * width)
    return np.asarray(slices.sum(axis=(1, 2)))


def _refine(theta: Floats, inverse: Floats, gram: Floats, condition: float) -> Floats:
    """Correct theta until a further step could change no digit."""
    # A step is wrong by at most about EPSILON × condition² of itself, so one is usually enough.
    doubt = min(1.0, 16 * len(theta) * EPSILON * condition**2)
    n_slices, _, width = gram.shape
    # The miss Aᵀy − AᵀA theta is kept as a list of terms per equation, and only its sum is rounded.
    terms, steps = gram[:, :, -1].T, [theta]
    for _ in range(MAX_STEPS):
        slices = _split(-steps[-1], n_slices, abs(steps[-1]).max(), n_terms=n_slices**2 * width)
        terms = np.concatenate([terms, *(gram[:, :, :-1] @ slices.T)], axis=1)
        steps.append(inverse @ (_sum_rows(terms) @ inverse))
        theta = _sum_rows(np.transpose(steps))
        if doubt * abs(steps[-1]).max() <= EPSILON * max(abs(theta).min(), EPSILON) / 4:
            break
    # A coefficient that should be 0 only ever approaches it.
    return np.where(abs(theta) < EPSILON**2, 0.0, theta)


def _sum_rows(terms: Floats) -> Floats:
    return np.array([math.fsum(row) for row in terms.tolist()])


def _split(values: Floats, n_slices: int, largest: float, n_terms: int) -> Floats:
    """Return slices that add up to `values`, so short that `n_terms` products sum exactly.

    The last slice is whatever remains. Its products do round, but far below the digits needed.
    """
    bits = (53 - n_terms.bit_length()) // 2
    shifter = math.ldexp(1.5, 52 + math.frexp(largest)[1])
    slices = np.empty((n_slices, *values.shape))
    for piece in slices[:-1]:
        # Adding a huge number pushes the low bits off the end; subtracting it leaves the high ones.
        shifter /= 2**bits
        np.add(values, shifter, out=piece)
        piece -= shifter
        values = np.subtract(values, piece, out=slices[-1])
    return slices
