"""The look shared by the course's figures."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Hues from Okabe and Ito's palette, which stay distinct under colour blindness.
BLUE = "#0072B2"
VERMILION = "#D55E00"
GREEN = "#009E73"
ORANGE = "#E69F00"
SKY = "#56B4E9"
PURPLE = "#CC79A7"
PALETTE = (BLUE, VERMILION, GREEN, ORANGE, SKY, PURPLE)

INK = "#222222"
GREY = "#767676"
LIGHT_GREY = "#E6E6E6"


def new_figure(
    columns: int = 1, *, size: tuple[float, float] = (6.4, 3.8)
) -> tuple[Figure, list[Axes]]:
    """Return a figure with one row of styled panels.

    The figure is not registered with pyplot, so it needs no backend and no closing.

    Parameters
    ----------
    columns : int
        Number of panels.
    size : tuple of float
        Width and height in inches.

    Examples
    --------
    >>> figure, (left, right) = new_figure(2)
    >>> left.spines["top"].get_visible()
    False
    """
    from matplotlib.figure import Figure

    figure = Figure(figsize=size, dpi=100, layout="constrained", facecolor="white")
    return figure, [style_axes(figure.add_subplot(1, columns, i + 1)) for i in range(columns)]


def style_axes(ax: Axes) -> Axes:
    """Give `ax` the course's look and return it, leaving Matplotlib's global settings alone."""
    ax.set_facecolor("white")
    ax.set_prop_cycle(color=PALETTE)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(GREY)
    ax.tick_params(color=GREY, labelcolor=INK, labelsize=9)
    ax.grid(color=LIGHT_GREY, linewidth=0.6)
    ax.set_axisbelow(True)
    return ax
