"""Theta against the exact solution of the same float inputs, worked out in fractions."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lrlib
from lrlib.solver import BLOCK_ROWS

seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)
seeds = st.integers(0, 2**32)
to_fractions = np.frompyfunc(Fraction, 1, 1)


def exact_theta(X, y, intercept=True):
    ones = [np.ones(len(y))] if intercept else []
    table = to_fractions(np.column_stack([*ones, X, y]))
    system = table[:, :-1].T @ table
    for j in range(len(system)):
        pivot_row = system[j] / system[j, j]
        system -= np.outer(system[:, j], pivot_row)
        system[j] = pivot_row
    return system[:, -1]


def assert_exact(X, y, intercept=True):
    theta = lrlib.fit(X, y, intercept=intercept).theta
    np.testing.assert_array_max_ulp(theta, exact_theta(X, y, intercept).astype(float), maxulp=1)


@seeded
@given(seeds, st.integers(1, 5), st.integers(0, 30), st.booleans())
def test_columns_of_very_different_sizes(seed, p, spare_rows, intercept):
    rng = np.random.default_rng(seed)
    n = p + intercept + spare_rows
    X = rng.normal(size=(n, p)) * 10.0 ** rng.integers(-100, 100, size=p)
    assert_exact(X, rng.normal(size=n), intercept)


@seeded
@given(seeds, st.integers(2, 10), st.sampled_from([1e-8, 1, 1e8]))
def test_polynomials_up_to_degree_ten_with_any_size_of_residual(seed, degree, noise):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-9, -3, size=(40, 1)) ** np.arange(1, degree + 1)
    assert_exact(X, X.sum(axis=1) + rng.normal(0, noise, size=40))


@seeded
@given(seeds, st.integers(0, 11))
def test_x_far_from_zero(seed, power):
    x, y = lrlib.noisy_line(20, 1, 2, sigma=1, seed=seed)
    assert_exact(x + 10.0**power, y)


@seeded
@given(seeds, st.integers(1, 9))
def test_nearly_collinear_columns(seed, power):
    first, gap, y = np.random.default_rng(seed).normal(size=(3, 25))
    assert_exact(np.column_stack([first, first + gap / 10**power]), y)


@pytest.mark.parametrize("n", [BLOCK_ROWS, BLOCK_ROWS + 1, 3 * BLOCK_ROWS - 7])
def test_rows_that_span_several_blocks(n):
    x, y = lrlib.noisy_line(n, 1, 2, sigma=1, seed=n)
    assert_exact(np.sort(x) + 1e8, y)


def test_a_coefficient_that_should_be_zero_is_zero():
    x = np.arange(21)
    theta = lrlib.fit(np.column_stack([x, x**2, x**3]), 3 * x**2).theta
    assert theta.tolist() == [0, 0, 3, 0]


@pytest.mark.parametrize("size", [1e-310, 1e-200, 1e200, 1e307])
def test_data_whose_squares_do_not_fit_in_a_float(size):
    assert_exact(size * np.array([1, 2, 3, 4, 5]), size * np.array([2, 4, 5, 4, 5]), False)


def test_residuals_keep_their_digits_when_x_is_near_1e8():
    x, y = lrlib.noisy_line(20, 1, 2, sigma=1, seed=0)
    x += 1e8
    theta0, theta1 = exact_theta(x, y)
    exact = to_fractions(y) - theta0 - theta1 * to_fractions(x)
    assert lrlib.fit(x, y).residuals == pytest.approx(exact.astype(float), abs=1e-13)


@seeded
@given(seeds, st.permutations(range(12)))
def test_row_order_does_not_matter(seed, order):
    X, y = lrlib.noisy_plane(12, [1, 2, 3], sigma=1, x_range=(1e6, 1e6 + 1), seed=seed)
    np.testing.assert_array_max_ulp(lrlib.fit(X[order], y[order]).theta, lrlib.fit(X, y).theta)


@seeded
@given(seeds, st.integers(-(10**9), 10**9), st.integers(-(10**9), 10**9))
def test_shifting_moves_only_the_intercept(seed, x_shift, y_shift):
    # Whole numbers shift without rounding, so the slope may not change at all.
    x, y = np.random.default_rng(seed).integers(-100, 100, size=(2, 15))
    before, after = lrlib.fit(x, y).theta, lrlib.fit(x + x_shift, y + y_shift).theta
    np.testing.assert_array_max_ulp(after[1], before[1])
    assert after[0] == pytest.approx(before[0] + y_shift - before[1] * x_shift, abs=1e-6)


@seeded
@given(seeds, st.floats(1e-50, 1e50), st.floats(-1e50, -1e-50))
def test_changing_units_rescales_theta_and_leaves_r_squared(seed, x_scale, y_scale):
    x, y = lrlib.noisy_line(15, 5, 2, sigma=1, seed=seed)
    before, after = lrlib.fit(x, y), lrlib.fit(x * x_scale, y * y_scale)
    assert after.theta / y_scale * [1, x_scale] == pytest.approx(before.theta, rel=1e-13)
    assert after.r_squared == pytest.approx(before.r_squared, rel=1e-13)
