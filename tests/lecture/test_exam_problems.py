"""The boxed answers are checked against NumPy, from the numbers that the question prints."""

import re
from fractions import Fraction

import numpy as np
import pytest

from lrlib.exam import problem


def numbers(pattern: str, text: str) -> list[float]:
    return [float(Fraction(found)) for found in re.findall(pattern, text)]


def givens(number: int) -> list[float]:
    return numbers(r"= (-?[\d.]+)\$", problem(number).question)


def answers(number: int) -> list[float]:
    return numbers(r"\\boxed\{(.*?)\}", problem(number).solution)


def test_a_table_of_points_is_answered_by_its_least_squares_line() -> None:
    for number in range(1, 600, 3):
        *_, x_row, _, y_row = problem(number).question.splitlines()
        line = np.polyfit(numbers(r"\d+", x_row), numbers(r"\d+", y_row), 1)
        expected = [*line, np.polyval(line, givens(number)[0])]
        assert answers(number) == pytest.approx(expected, abs=1e-9), number


def test_a_list_of_sums_is_answered_by_both_normal_equations() -> None:
    for number in range(2, 600, 3):
        n, sx, sy, sxx, syy, sxy = givens(number)
        b_yx = np.linalg.solve([[sxx, sx], [sx, n]], [sxy, sy])[0]
        b_xy = np.linalg.solve([[syy, sy], [sy, n]], [sxy, sx])[0]
        r = np.sign(b_yx) * np.sqrt(b_yx * b_xy)
        assert answers(number)[:2] == pytest.approx([b_yx, b_xy]), number
        assert answers(number)[2] == pytest.approx(r, abs=5.1e-4), number


def test_each_prediction_from_a_summary_is_r_times_as_many_deviations_out() -> None:
    for number in range(3, 600, 3):
        x_bar, y_bar, sd_x, sd_y, r, x, y = givens(number)
        y_hat, x_hat = answers(number)
        assert (y_hat - y_bar) / sd_y == pytest.approx(r * (x - x_bar) / sd_x), number
        assert (x_hat - x_bar) / sd_x == pytest.approx(r * (y - y_bar) / sd_y), number


def test_problems_seldom_repeat() -> None:
    assert len({problem(number).question for number in range(1, 301)}) > 290


def test_no_answer_shows_until_the_solution_is_opened() -> None:
    visible, folded = problem(1)._repr_markdown_().split("<details>")
    assert "boxed" not in visible
    assert "boxed" in folded


def test_numbering_starts_at_one() -> None:
    with pytest.raises(ValueError, match="no problem 0"):
        problem(0)
