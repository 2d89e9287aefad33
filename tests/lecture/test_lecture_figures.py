"""The figures draw what the lecture says they do."""

import subprocess
import sys

import matplotlib
import numpy as np
import pytest

from lrlib import plots
from lrlib.figures import closed_form

X = np.array([1.0, 2.0, 3.0, 4.0, 5.0])
Y = np.array([2.0, 6.0, 4.0, 10.0, 8.0])
LABELS = ("x", "y")


def slope_of(line) -> float:
    (x0, y0), (x1, y1) = line.get_xydata()
    return (y1 - y0) / (x1 - x0)


def legend_of(owner) -> list[str]:
    return owner.get_legend_handles_labels()[1]


def test_importing_the_lecture_modules_loads_no_drawing_library() -> None:
    modules = "lrlib.exam, lrlib.figures.closed_form_sliders, lrlib.figures.model_sliders"
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "lrlib.figures.closed_form" in loaded
    assert not {"matplotlib", "ipywidgets", "IPython"} & set(loaded)


def test_drawing_leaves_the_global_settings_alone() -> None:
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        before = matplotlib.rcParams.copy()
        plots.Picture(plots.scatter(X, Y, LABELS))
        changed = [
            key for key in before if key != "backend" and before[key] != matplotlib.rcParams[key]
        ]
    assert changed == []


def test_the_line_drawn_is_the_students_even_when_it_is_wrong() -> None:
    (ax,) = closed_form.residuals(X, Y, LABELS, lambda x, y: -1, lambda x, y, slope: 8 - slope).axes
    assert ax.lines[0].get_xydata().tolist() == [[1, 8], [5, 4]]
    assert "ŷ = 9.0 − 1.00 x" in legend_of(ax)


def test_lines_of_any_slope_cross_at_the_means_and_show_their_error() -> None:
    (ax,) = closed_form.lines_through_means(X, Y, LABELS, [0, 1.6]).axes
    assert [np.interp(3, *line.get_data()) for line in ax.lines[:2]] == pytest.approx([6, 6])
    assert legend_of(ax)[:2] == ["slope 0.00,  E = 40", "slope 1.60,  E = 14"]


def test_points_are_counted_by_the_sign_of_their_product() -> None:
    (ax,) = closed_form.quadrants(X, np.array([1.0, 5.0, 3.0, 4.5, 6.5]), LABELS).axes
    assert legend_of(ax)[:2] == ["positive product (3 of 5)", "negative product (1 of 5)"]


def test_x_on_y_is_drawn_with_the_reciprocal_of_its_coefficient() -> None:
    y_on_x, x_on_y, _ = closed_form.two_regressions(X, Y, LABELS).axes[0].lines
    assert [slope_of(y_on_x), slope_of(x_on_y)] == pytest.approx([1.6, 1 / 0.4])


def test_the_titles_give_both_sums_of_squares() -> None:
    titles = [ax.get_title() for ax in closed_form.mean_against_line(X, Y, LABELS).axes]
    assert [title.split()[-1] for title in titles] == ["40", "14"]


@pytest.mark.parametrize("number", [float, np.float64])
def test_a_denominator_that_cancels_to_zero_is_reported_in_the_title(number) -> None:
    figure = closed_form.shifted_slopes(X, Y, 1e8, lambda x, y: number(1) / number(x[0] < 10))
    assert figure.axes[0].get_title().endswith("1.000")
    assert figure.axes[1].get_title().endswith("division by zero")


def test_a_slope_wrong_by_one_part_in_a_thousand_has_three_correct_digits() -> None:
    (ax,) = closed_form.digits_kept(X, Y, lambda x, y: 1.6016, lambda x, y: (0, np.nan)).axes
    no_answer, nearly = (line.get_ydata() for line in ax.lines)
    assert nearly == pytest.approx(3, abs=1e-3)
    assert no_answer == pytest.approx(0)


def test_a_cloud_cannot_have_a_correlation_above_one() -> None:
    with pytest.raises(ValueError, match=r"not 1\.5"):
        closed_form.cloud(1.5)
