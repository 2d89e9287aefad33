"""Hold named columns with their units."""

import csv
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lrlib.inputs import Floats
from lrlib.table import Table


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Columns of one length. `data["name"]` gives a copy, so no edit can spoil a later lesson.

    Attributes
    ----------
    credit : str
        Whose data these are, and their licence.
    """

    credit: str
    _values: Mapping[str, NDArray[Any]]
    _meanings: Mapping[str, tuple[str, str]]

    @property
    def names(self) -> tuple[str, ...]:
        """The name of each column."""
        return tuple(self._values)

    @property
    def units(self) -> dict[str, str]:
        """The unit of each column, which is empty where it has none."""
        return {name: unit for name, (_, unit) in self._meanings.items()}

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._values[self._known(name)].copy()

    def __contains__(self, name: object) -> bool:
        return name in self._values

    def __len__(self) -> int:
        return len(self._values[self.names[0]])

    def columns(self, *names: str) -> Floats:
        """Return the named columns side by side, as an `X` of shape (n, p)."""
        if not names:
            raise ValueError(f"name at least one of the columns {', '.join(self.names)}")
        for name in names:
            if self._values[self._known(name)].dtype != np.float64:
                raise ValueError(f"{name} holds words, not numbers: make indicator columns of it")
        return np.column_stack([self._values[name] for name in names])

    def label(self, name: str) -> str:
        """Return a column's meaning and unit, as they would stand on an axis."""
        meaning, unit = self._meanings[self._known(name)]
        return f"{meaning} ({unit})" if unit else meaning

    def __repr__(self) -> str:
        return self._table().text()

    def _repr_html_(self) -> str:
        return self._table().html()

    def _table(self) -> Table:
        rows = [[name, *meaning] for name, meaning in self._meanings.items()]
        return Table(self.credit, ["column", "meaning", "unit"], rows, f"{len(self)} rows")

    def _known(self, name: str) -> str:
        if name not in self._values:
            raise KeyError(f"no column is called {name!r}: there are {', '.join(self.names)}")
        return name


def read(
    file_name: str, credit: str, meanings: Mapping[str, tuple[str, str]], text: Collection[str] = ()
) -> Dataset:
    """Read a CSV file in this folder. Its columns are floats, except those named in `text`."""
    with Path(__file__).with_name(file_name).open(encoding="utf-8", newline="") as file:
        values = {
            name: np.array(cells, dtype=str if name in text else np.float64)
            for name, *cells in zip(*csv.reader(file), strict=True)
        }
    return Dataset(credit, values, meanings)
