"""The sliders move the picture, and the picture outlives them."""

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from ipywidgets import Widget, widget_serialization

from lrlib.figures import closed_form_sliders

WIDGET = "application/vnd.jupyter.widget-view+json"


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    shell = InteractiveShell.instance()
    shell.display_formatter.active_types = shell.display_formatter.format_types
    yield shell
    Widget.close_all()
    InteractiveShell.clear_instance()


def slope_of(line) -> float:
    (x0, y0), (x1, y1) = line.get_xydata()
    return (y1 - y0) / (x1 - x0)


@pytest.mark.parametrize(
    "exploration", [closed_form_sliders.two_lines, closed_form_sliders.outlier]
)
def test_every_slider_redraws_a_picture_inside_the_widget(shell, exploration) -> None:
    with capture_output() as shown:
        exploration()
    model = shown.outputs[0].data[WIDGET]["model_id"]
    *sliders, image, _ = widget_serialization["from_json"](f"IPY_MODEL_{model}", None).children
    assert sliders
    for slider in sliders:
        previous = bytes(image.value)
        slider.value = slider.min
        assert bytes(image.value) != previous


def test_a_still_picture_and_what_to_run_stand_outside_the_widget(shell) -> None:
    with capture_output() as shown:
        closed_form_sliders.two_lines()
    _, still = shown.outputs
    assert '<img src="data:image/png;base64,iVBOR' in still.data["text/html"]
    assert "Run All Cells" in still.data["text/html"]


@pytest.mark.parametrize("r", [-1, -0.35, 0.8])
def test_the_two_lines_are_the_regressions_of_the_points_drawn(r) -> None:
    figure, move = closed_form_sliders._two_lines_scene()
    move(r)
    points, y_on_x, x_on_y = figure.axes[0].lines
    x, y = points.get_data()
    assert slope_of(y_on_x) == pytest.approx(np.polyfit(x, y, 1)[0])
    assert 1 / slope_of(x_on_y) == pytest.approx(np.polyfit(y, x, 1)[0])


def test_an_outlier_tilts_the_line_from_afar_but_not_from_the_mean_of_x() -> None:
    figure, move = closed_form_sliders._outlier_scene()
    _, without, with_it, _ = figure.axes[0].lines
    move(5, 20)
    assert slope_of(with_it) == pytest.approx(slope_of(without))
    move(18, 2)
    assert abs(slope_of(with_it)) < 0.1 < slope_of(without)
