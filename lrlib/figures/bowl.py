"""The sum of squared errors as a surface over the slope m and the intercept c."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

import lrlib
from lrlib.inputs import Floats
from lrlib.style import GREY, INK

if TYPE_CHECKING:
    from matplotlib.axes import Axes

REACH = 3.0  # How far a map goes from its centre, in m and in c.
_LEVELS = np.array([0.5, 1.25, 2.5, 5, 10, 20, 30])  # The contours, as values of E / n.


class Bowl:
    """E(m, c) for one data set, with its square completed about the least-squares line."""

    def __init__(self, x: Floats, y: Floats) -> None:
        best, spread = lrlib.fit(x, y), lrlib.moments(x)
        self.c, self.m = best.theta
        self.floor = float(best.residuals @ best.residuals)
        self.n, self.mean, self.variance = spread.n, spread.mean.item(), spread.variance.item()
        self.m_ends = round(self.m) + np.array([-REACH, REACH])
        self.c_ends = round(self.c) + np.array([-REACH, REACH])

    def height(self, m: Any, c: Any) -> Any:
        tilt, lift = self._offsets(m, c)
        return self.floor + self.n * (self.variance * tilt**2 + lift**2)

    def uphill(self, m: float, c: float) -> Floats:
        tilt, lift = self._offsets(m, c)
        rates: Floats = 2 * self.n * np.array([self.variance * tilt + self.mean * lift, lift])
        return rates

    def grid(self, size: int = 81) -> tuple[Floats, Floats]:
        m, c = np.meshgrid(
            *(np.linspace(low, high, size) for low, high in (self.m_ends, self.c_ends))
        )
        return m, c

    def draw_map(self, ax: Axes, *, heights: bool = True) -> None:
        """Draw contours on equal scales, so that a gradient crosses them at right angles."""
        m, c = self.grid()
        levels = self.n * _LEVELS[self.n * _LEVELS > self.floor]
        contours = ax.contour(m, c, self.height(m, c), levels, colors=GREY, linewidths=0.7)
        ax.set(xlim=self.m_ends, ylim=self.c_ends, aspect="equal")
        ax.grid(False)
        if heights:
            # Up the steep side of the bowl, where the labels line up and stay clear of the edge.
            rise = self.height(self.m + 1, self.c + 1) - self.floor
            along = np.sqrt((levels[1:-1] - self.floor) / rise)
            spots = [(self.m + step, self.c + step) for step in along]
            ax.clabel(contours, manual=spots, fontsize=8, fmt="%g", inline_spacing=2)

    def mark_bottom(self, ax: Axes) -> None:
        ax.plot(self.m, self.c, "*", color=INK, markersize=10, zorder=4, label="lowest point")

    def _offsets(self, m: Any, c: Any) -> tuple[Any, Any]:
        """How much steeper than the best line this one is, and how much higher at the mean of x."""
        return m - self.m, (m - self.m) * self.mean + c - self.c
