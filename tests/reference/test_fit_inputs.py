"""What `fit` accepts, and what it says about the rest."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import lrlib

x, y = np.array([1, 2, 3, 4, 5]), np.array([2, 4, 5, 4, 5])
other = np.array([0.3, -1.7, 2.2, 0.9, 0.1])


@pytest.mark.parametrize(
    "X",
    [
        x.tolist(),
        range(1, 6),
        x.astype(np.uint8),
        x.astype(np.float32),
        x[:, np.newaxis],
        [Fraction(int(value)) for value in x],
        pd.Series(x, dtype="Int64"),
        pd.DataFrame({"name": x}),
    ],
)
def test_any_container_of_numbers_gives_the_same_line(X):
    assert lrlib.fit(X, pd.Series(y)).theta.tolist() == [2.2, 0.6]


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([1, np.nan, 3], [1, 2, 3], r"x has a missing value \(NaN\) in row 1"),
        ([1, None, 3], [1, 2, 3], "x has a missing value"),
        (np.ma.masked_equal(x, 4), y, "x has a missing value .* row 3"),
        ([1, 2, 3], [1, 2, np.inf], "y has an infinite value in row 2"),
        (np.c_[x, [1, 2, -np.inf, 0, 0]], y, "x2 has an infinite value in row 2"),
        (pd.DataFrame({"a": x, "b": pd.array([1, 2, None, 3, 1])}), y, "b .*in row 2"),
        (pd.DataFrame({"a": x, "kind": list("uvwxy")}), y, "kind must hold real numbers.*'u'"),
        (x * 1j, y, "x must hold real numbers"),
        (x.astype("datetime64[D]"), y, "x must hold real numbers"),
        ([[1, 2], [3]], [1, 2], "rows of X have unequal lengths"),
        (x, y[:4], "X has 5 rows, but y has 4"),
        (x, y[:, np.newaxis], r"y must be 1-D, but has shape \(5, 1\)"),
        (np.ones((5, 1, 1)), y, "X must be 1-D or 2-D"),
        (pd.Series(x).sort_values(ascending=False), pd.Series(y), "different row labels"),
        ([], [], "too few rows"),
        ([[1, 2], [3, 5]], [1, 2], "too few rows: fitting intercept, x1, x2 takes at least 3"),
        ([3, 3, 3], [1, 2, 3], "x is constant"),
        ([0.3, 0.1 + 0.2, 0.3], [1, 2, 3], "x is constant"),
        (np.c_[x, 0 * x], y, "x2 is constant at 0"),
        (np.c_[np.ones(5), x], y, "x1 is constant"),
        (np.c_[x, other, x / 7], y, r"x3 is a linear combination of x1 \("),
        (np.c_[x, other, x + other], y, r"x3 is a linear combination of x1, x2 \("),
        (pd.DataFrame({"C": other, "F": 1.8 * other + 32}), y, "F is a .* of intercept, C"),
        (np.c_[x > 2, x <= 2], y, "x2 is a linear combination of intercept, x1"),
        (np.c_[other + 1e8, x, other], y, "x3 is a linear combination of intercept, x1"),
        (x * 1e-200, y * 1e200, "coefficient of x is too large"),
    ],
)
def test_bad_data_is_refused_with_its_cause_and_column(X, y, message):
    with pytest.raises(ValueError, match=message):
        lrlib.fit(X, y)


def test_collinearity_is_still_seen_in_many_rows():
    X, y = lrlib.noisy_plane(100_000, [1, 2, 3], sigma=1, seed=0)
    with pytest.raises(ValueError, match="x3 is a linear combination of x1, x2"):
        lrlib.fit(np.c_[X, X @ [0.1, 0.7]], y)


def test_the_first_of_many_copies_is_named():
    x, y = lrlib.noisy_line(60, 1, 2, sigma=1, seed=0)
    with pytest.raises(ValueError, match="x2 is a linear combination of x1"):
        lrlib.fit(np.column_stack([x] * 50), y)


def test_a_constant_column_is_fine_without_an_intercept():
    assert lrlib.fit([2, 2, 2], [1, 2, 6], intercept=False).theta.tolist() == [1.5]


def test_predict_refuses_columns_other_than_those_fitted():
    frame = pd.DataFrame({"a": x, "b": other})
    plane = lrlib.fit(frame, y)
    with pytest.raises(ValueError, match="columns a, b, not b, a"):
        plane.predict(frame[["b", "a"]])
    with pytest.raises(ValueError, match="one column for each of a, b"):
        plane.predict([1, 2])


def test_a_confidence_level_is_not_a_percentage():
    with pytest.raises(ValueError, match="between 0 and 1"):
        lrlib.fit(x, y).confidence_intervals(95)
