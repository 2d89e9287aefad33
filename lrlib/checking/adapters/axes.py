"""Call `f(arrays..., ax)`, and describe what it drew as a `measures.Drawing`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.transforms import Transform

from lrcheck.values import show
from lrlib.checking.measures import Drawing
from lrlib.inputs import Floats

_NO_STYLE = ("None", "none", "", " ", None)


def call(function: Callable[..., object], *arrays: Floats) -> Drawing:
    given = [array.copy() for array in arrays]
    with private_pyplot():
        figure, ax = plt.subplots()
        # Another figure is current, as it is when `ax` is one panel among several.
        current = plt.figure()
        known = plt.get_fignums()
        function(*given, ax)
        opened = plt.get_fignums() != known or len(figure.axes) > 1
        elsewhere = "the current Axes" if current.axes else "a new Axes" if opened else ""
        ax.get_xlim()  # Settles the limits, on which a line across the whole Axes depends.
        points = np.concatenate([np.empty((0, 2)), *_markers(ax)])
        lines = [line for line in _lines(ax) if len(line) > 1]
    untouched = all(map(np.array_equal, given, arrays))
    return Drawing(points, lines, ax.get_xlabel(), ax.get_ylabel(), elsewhere, untouched)


def spell(name: str, *arrays: Floats) -> str:
    written = ", ".join(show(array, digits=17, most=100) for array in arrays)
    return f"{name}({written}, plt.subplots()[1])"


@contextmanager
def private_pyplot() -> Iterator[None]:
    """Keep the figures opened inside from being displayed, and close them at the end."""
    before, real_show = set(plt.get_fignums()), plt.show
    plt.show = lambda *_, **__: None
    try:
        yield
    finally:
        plt.show = real_show
        for number in set(plt.get_fignums()) - before:
            plt.close(number)


def _markers(ax: Axes) -> Iterator[Floats]:
    for line in ax.lines:
        if line.get_visible() and line.get_marker() not in _NO_STYLE:
            yield _as_data(ax, line.get_xydata(), line.get_transform())
    for group in ax.collections:
        if group.get_visible() and isinstance(group, PathCollection):
            yield _as_data(ax, group.get_offsets(), group.get_offset_transform())


def _lines(ax: Axes) -> Iterator[Floats]:
    for line in ax.lines:
        if line.get_visible() and line.get_linestyle() not in _NO_STYLE:
            yield _as_data(ax, line.get_xydata(), line.get_transform())
    for group in ax.collections:
        if group.get_visible() and isinstance(group, LineCollection):
            yield from (_as_data(ax, part, group.get_transform()) for part in group.get_segments())
    for spine in (ax.spines["bottom"], ax.spines["top"]):
        if spine.get_visible() and spine.get_position() in ("zero", ("data", 0)):
            yield np.column_stack([ax.get_xlim(), [0, 0]])


def _as_data(ax: Axes, vertices: Any, transform: Transform) -> Floats:
    """Bring vertices into the data's units: axhline, for one, gives x as a share of the width."""
    pairs = np.asarray(vertices, dtype=np.float64).reshape(-1, 2)
    return np.asarray((transform - ax.transData).transform(pairs), dtype=np.float64)
