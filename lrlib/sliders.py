"""Put sliders and menus above a figure, and redraw it as they move."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from lrlib.plots import Picture

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DPI = 110  # Lower than a still figure's, so that the picture keeps up with the slider.


class Slider(NamedTuple):
    description: str
    value: float
    min: float
    max: float
    step: float

    @property
    def digits(self) -> str:
        return f".{len(f'{self.step:g}'.partition('.')[2])}f"


class Menu(NamedTuple):
    description: str
    options: Sequence[str]


def interact(figure: Figure, move: Callable[..., None], *inputs: Slider | Menu) -> None:
    """Display the sliders above the figure, and redraw it whenever one of them moves."""
    from IPython.display import DisplayHandle, display
    from ipywidgets import Dropdown, FloatSlider, VBox

    look = {"style": {"description_width": "130px"}, "layout": {"width": "520px"}}
    controls = [
        FloatSlider(**each._asdict(), **look, readout_format=each.digits)
        if isinstance(each, Slider)
        else Dropdown(**each._asdict(), **look)
        for each in inputs
    ]
    bundle = VBox(controls)._repr_mimebundle_()
    display({**bundle, "text/plain": "Run this cell in JupyterLab to get the sliders."}, raw=True)

    # The picture is an ordinary output, outside the widget, so it survives where widgets do not.
    output = DisplayHandle()
    move(*(control.value for control in controls))
    output.display(Picture(figure, _DPI))
    figure.set_layout_engine(None)  # Laying out again would slow each redraw.

    def redraw(_change: object) -> None:
        move(*(control.value for control in controls))
        output.update(Picture(figure, _DPI))

    for control in controls:
        control.observe(redraw, "value")
