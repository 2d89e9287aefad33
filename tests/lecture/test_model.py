"""The figures and sliders of notebook 1 draw what its text says they do."""

import numpy as np
import pytest

import lrlib
from lrlib.checking import table_measures
from lrlib.figures import model, model_sliders

X = np.array([4.0, 1.0, 2.0])
Y = np.array([16.0, 5.0, 10.0])


def test_the_simulated_shop_has_the_line_and_the_plane_that_the_text_quotes() -> None:
    distances, lights, times = model.deliveries(50_000, seed=0)
    assert lrlib.fit(distances, times).theta == pytest.approx(model.POPULATION_LINE, abs=0.1)
    plane = lrlib.fit(np.column_stack([distances, lights]), times)
    assert plane.theta == pytest.approx([8, 2, 1], abs=0.1)


def test_the_stems_are_the_students_even_when_they_are_wrong() -> None:
    (ax,) = model.misses(X, Y, (5, 2), lambda y, y_hat: y_hat - y).axes
    _, positive, negative = ax.collections
    assert [stem.tolist() for stem in positive.get_segments()] == [[[1, 7], [1, 9]]]
    assert len(negative.get_segments()) == 2


def test_the_misses_of_a_balanced_line_cancel() -> None:
    (ax,) = model.balanced_lines(X, np.array([16.0, 4.0, 10.0]), [0]).axes
    assert ax.get_title() == "Above: +6.0 minutes    Below: −6.0 minutes"


def test_the_squares_are_square_on_the_page_and_add_up_to_the_error() -> None:
    figure, move = model_sliders._line_scene(X, Y)
    move(5, 2)
    figure.draw_without_rendering()
    (ax,) = figure.axes
    boxes = [path.get_extents() for path in ax.collections[1].get_paths()]
    assert [box.height for box in boxes] == [3, 2, 1]
    on_page = [box.transformed(ax.transData) for box in boxes]
    assert [box.width for box in on_page] == pytest.approx([box.height for box in on_page])
    assert ax.get_title().startswith("E = 14.0 ")


def test_the_map_marks_the_lowest_score_and_keeps_stray_prints_quiet(capsys) -> None:
    def score(x, y, theta0, theta1):
        print("debugging")
        return 100 * ((theta0 - 8) ** 2 + (theta1 - 2) ** 2)

    (ax,) = model.error_map(X, Y, score).axes
    assert ax.lines[0].get_xydata()[0] == pytest.approx([8, 2])
    assert capsys.readouterr().out == ""


def test_lines_through_the_middle_of_a_stack_tie() -> None:
    labels = model.tied_lines().axes[0].get_legend_handles_labels()[1]
    assert [label.split()[-1] for label in labels] == ["34"] * 3


def test_the_least_squares_plane_reaches_the_lowest_error() -> None:
    distances, lights, times = model.deliveries(15, seed=420)
    trips = np.column_stack([distances, lights])
    best = lrlib.fit(trips, times)
    figure, move = model_sliders._plane_scene(trips, times)
    move(*best.theta, 30)
    assert figure.texts[0].get_text() == "E = 25.8 minutes²    (the lowest possible is 25.8)"
    _, above, _ = figure.axes[0].lines
    assert above.get_data_3d()[2].tolist() == times[best.residuals > 0].tolist()


@pytest.mark.parametrize(
    ("table", "wider", "complete"),
    [
        ([[2, 5, 1], [4, 3, 1]], True, True),
        ([[0, 2, 5], [0, 4, 3]], True, False),
        ([[1, 1], [2, 5], [4, 3]], False, False),
    ],
)
def test_a_nearly_right_design_matrix_is_credited_for_what_it_has(table, wider, complete) -> None:
    calls = [(np.array([[2.0, 5.0], [4.0, 3.0]]),)]
    assert table_measures.one_column_wider([table], calls)[0] == wider
    assert table_measures.columns_and_ones([table], calls)[0] == complete
