"""Means, covariances and correlations."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lrlib

seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)


@seeded
@given(st.integers(0, 2**32), st.integers(2, 40), st.sampled_from([0, 1e8, -1e12]))
def test_moments_match_exact_fractions_however_far_the_data_are_from_zero(seed, n, offset):
    data = np.random.default_rng(seed).normal(size=(3, n)) + offset
    exact = np.frompyfunc(Fraction, 1, 1)(data)
    mean = exact.sum(axis=1) / n
    covariance = (exact @ exact.T / n - np.outer(mean, mean)).astype(float)
    sd = np.sqrt(covariance.diagonal())
    summary = lrlib.moments(*data)
    for got, expected in [
        (summary.mean, mean.astype(float)),
        (summary.covariance, covariance),
        (summary.variance, covariance.diagonal()),
        (summary.sd, sd),
        (summary.correlation, covariance / np.outer(sd, sd)),
    ]:
        np.testing.assert_allclose(got, expected, rtol=2e-15, atol=2e-15)
    assert abs(summary.correlation).max() <= 1


@seeded
@given(st.floats(-1e300, 1e300), st.integers(2, 60))
def test_a_constant_column_has_no_variance_and_no_correlation(value, n):
    summary = lrlib.moments(range(n), [value] * n)
    assert (summary.mean[1], summary.variance[1], summary.covariance[0, 1]) == (value, 0, 0)
    with pytest.raises(ValueError, match="column 2 is constant"):
        _ = summary.correlation


def test_correlation_survives_data_whose_squares_do_not_fit_in_a_float():
    summary = lrlib.moments([1e200, 2e200, 3e200], [1e-200, 3e-200, 2e-200])
    assert summary.correlation[0, 1] == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ([], "at least one column"),
        ([[]], "column 1 is empty"),
        ([[1, 2], [1, 2, 3]], "column 1 has 2 rows, but column 2 has 3"),
        ([[1, 2], [1, np.nan]], "column 2 has a missing value"),
        ([np.eye(2)], "column 1 must be 1-D"),
    ],
)
def test_bad_columns_are_named(columns, message):
    with pytest.raises(ValueError, match=message):
        lrlib.moments(*columns)
