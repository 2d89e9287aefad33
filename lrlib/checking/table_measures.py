"""Measures that give a nearly right design matrix part of the marks. Each gives 1 or 0."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lrcheck.values import show


def one_column_wider(results: Sequence[Any], calls: Sequence[Any]) -> tuple[float, str]:
    """Tell whether the one result has the shape of its argument, plus a column."""
    (table,), ((X,),) = results, calls
    n, p = np.shape(X)
    return np.shape(table) == (n, p + 1), f"a result of shape {np.shape(table)}"


def columns_and_ones(results: Sequence[Any], calls: Sequence[Any]) -> tuple[float, str]:
    """Tell whether the one result has its argument's columns and one of ones, in any order."""
    (table,), ((X,),) = results, calls
    wanted = sorted([[1.0] * len(X), *np.transpose(X).tolist()])
    got = np.array(sorted(np.transpose(table).tolist()))
    return got.shape == np.shape(wanted) and np.allclose(got, wanted), show(table)
