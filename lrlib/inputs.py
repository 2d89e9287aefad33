"""Turn what the caller passed into named columns of finite floats, or say what is wrong."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]


class Columns(NamedTuple):
    """Data in which `values[j]` is the whole column called `names[j]`."""

    values: Floats
    names: tuple[str, ...]
    labelled: bool  # whether the names came with the data


def read_vector(data: ArrayLike, default_name: str) -> Columns:
    """Read 1-D data as a single column."""
    array = _as_array(data, default_name)
    if array.ndim != 1:
        raise ValueError(f"{default_name} must be 1-D, but has shape {array.shape}")
    return _read(array[np.newaxis], _labels(data), (default_name,))


def read_predictors(X: ArrayLike) -> Columns:
    """Read 1-D data as the column x, or n × p data as the columns x1 to xp."""
    array = _as_array(X, "X")
    if array.ndim == 1:
        return _read(array[np.newaxis], _labels(X), ("x",))
    if array.ndim != 2:
        raise ValueError(f"X must be 1-D or 2-D, but has shape {array.shape}")
    return _read(array.T, _labels(X), tuple(f"x{j + 1}" for j in range(array.shape[1])))


def read_problem(X: ArrayLike, y: ArrayLike) -> tuple[Columns, Columns]:
    """Read the predictors and the response of one regression."""
    predictors, response = read_predictors(X), read_vector(y, "y")
    require_same_rows(
        (X, y), ("X", *response.names), (predictors.values.shape[1], response.values.shape[1])
    )
    return predictors, response


def require_same_rows(
    data: Sequence[ArrayLike], names: Sequence[str], lengths: Sequence[int]
) -> None:
    """Refuse data whose rows cannot be paired by position."""
    for name, length in zip(names, lengths, strict=True):
        if length != lengths[0]:
            raise ValueError(
                f"unequal lengths: {names[0]} has {lengths[0]} rows, but {name} has {length}"
            )
    # Sorting one pandas object but not the other would otherwise pair the wrong rows in silence.
    indexes: list[Any] = [getattr(item, "index", None) for item in data]
    labelled = [pair for pair in zip(names, indexes, strict=True) if hasattr(pair[1], "equals")]
    for name, index in labelled[1:]:
        if not index.equals(labelled[0][1]):
            raise ValueError(
                f"{labelled[0][0]} and {name} have different row labels: align them, "
                "or use .to_numpy() to pair the rows by position"
            )


def _labels(data: object) -> tuple[str, ...]:
    """Return the column names that a pandas object carries, or none."""
    # The class is asked first because pandas also offers every label as an attribute.
    if hasattr(type(data), "columns"):
        return tuple(map(str, getattr(data, "columns", ())))
    name = getattr(data, "name", None)
    return (name,) if isinstance(name, str) else ()


def _as_array(data: ArrayLike, name: str) -> NDArray[Any]:
    if type(data) is np.ndarray:
        return data
    if isinstance(data, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(data), np.nan, np.asarray(data))
    try:
        return np.asarray(data)
    except ValueError:
        raise ValueError(f"the rows of {name} have unequal lengths") from None


def _read(columns: NDArray[Any], labels: tuple[str, ...], defaults: tuple[str, ...]) -> Columns:
    names = labels or defaults
    if columns.dtype.kind in "biuf":
        values = columns.astype(np.float64, copy=False)
    else:
        values = np.empty(columns.shape)
        for j, name in enumerate(names):
            values[j] = _parse(columns[j], name)
    finite = np.isfinite(values)
    if not finite.all():
        column, row = np.argwhere(~finite)[0]
        cause = "a missing value (NaN)" if np.isnan(values[column, row]) else "an infinite value"
        raise ValueError(f"{names[column]} has {cause} in row {row}, counting from 0")
    return Columns(values, names, labelled=bool(labels))


def _parse(column: NDArray[Any], name: str) -> Floats:
    """Convert entry by entry, to be able to point at the one that is not a number."""
    if column.dtype.kind in "cmM":
        raise ValueError(f"{name} must hold real numbers, not {column.dtype}")
    numbers = np.empty(len(column))
    for row, entry in enumerate(column.tolist()):
        try:
            numbers[row] = np.nan if entry is None else float(entry)
        except (TypeError, ValueError, OverflowError):
            raise ValueError(
                f"{name} must hold real numbers, but has {entry!r} in row {row}, counting from 0"
            ) from None
    return numbers
