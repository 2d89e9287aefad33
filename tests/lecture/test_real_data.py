"""The figures on real data show what the notebook says that they show."""

import numpy as np
import pytest

from lrlib import datasets
from lrlib.figures import real_data


def slope_of(line) -> float:
    (x0, y0), (x1, y1) = line.get_xydata()
    return (y1 - y0) / (x1 - x0)


def test_the_residuals_drawn_are_those_of_the_curve_drawn() -> None:
    x, y = np.array([3.0, 1.0, 4.0, 2.0, 6.0]), np.array([8.0, 2.0, 17.0, 3.0, 35.0])
    left, right = real_data.fit_and_residuals(x, np.column_stack([x, x**2]), y, "xye").axes
    parabola = np.poly1d(np.polyfit(x, y, 2))
    assert left.lines[1].get_ydata() == pytest.approx(parabola(np.sort(x)))
    assert right.lines[0].get_ydata() == pytest.approx(y - parabola(x))


def test_co2_is_highest_in_may_and_lowest_in_october() -> None:
    months, means = real_data.seasons().axes[0].lines[1].get_data()
    assert (months[means.argmax()], months[means.argmin()]) == (5, 10)
    assert [means.max(), means.min()] == pytest.approx([3, -3], abs=0.25)


@pytest.mark.parametrize(
    ("scale", "resampled", "formula"), [(np.asarray, "0.050", "0.014"), (np.log, "0.025", "0.020")]
)
def test_logarithms_bring_engels_two_standard_errors_together(scale, resampled, formula) -> None:
    households = datasets.engel()
    figure = real_data.resampled_slopes(scale(households["income"]), scale(households["food"]), "")
    _, labels = figure.axes[0].get_legend_handles_labels()
    assert labels == [f"resampling: sd {resampled}", f"the formula: sd {formula}"]


def test_the_bills_line_falls_overall_but_rises_within_each_species() -> None:
    *species, pooled = real_data.bills(by_species=True).axes[0].lines
    assert [slope_of(line) for line in species[1::2]] == pytest.approx([0.20] * 3, abs=0.005)
    assert slope_of(pooled) == pytest.approx(-0.085, abs=0.0005)
    assert slope_of(real_data.bills().axes[0].lines[1]) == pytest.approx(slope_of(pooled))


def test_four_of_longleys_inputs_almost_coincide() -> None:
    heights = np.array([line.get_ydata() for line in real_data.economy().axes[0].lines])
    gaps = abs(heights - heights[0]).max(axis=1)
    assert gaps[:4].max() < 0.5 < 1.5 < gaps[4:].min()


def test_the_slope_of_gnp_loses_its_sign_among_all_six_inputs() -> None:
    bars = [line.get_xdata() for line in real_data.gnp_slopes().axes[0].lines[:-1:2]]
    assert bars[0] == pytest.approx([35 - 4, 35 + 4], abs=1)
    assert bars[-1] == pytest.approx([-36 - 76, -36 + 76], abs=1)


@pytest.mark.parametrize(("year", "winner"), [(1990, 3), (1980, 2)])
def test_the_forecast_is_the_polynomial_fitted_to_the_earlier_years(year, winner) -> None:
    figure, move = real_data._forecast_scene()
    move(8, f"from {year} on")
    (seen, unseen, curve), (training, held_out, _) = (ax.lines for ax in figure.axes)
    polynomial = np.polynomial.Polynomial.fit(*seen.get_data(), 8)
    misses = unseen.get_ydata() - polynomial(unseen.get_xdata())
    assert seen.get_xdata().max() < year < unseen.get_xdata().min()
    assert curve.get_ydata() == pytest.approx(polynomial(curve.get_xdata()), abs=0.01)
    assert held_out.get_ydata()[-1] == pytest.approx(np.sqrt(np.mean(misses**2)))
    assert held_out.get_ydata().argmin() + 1 == winner
    assert (np.diff(training.get_ydata()) <= 0).all()


def test_filling_gaps_is_easy_at_every_degree_from_2() -> None:
    figure, move = real_data._forecast_scene()
    move(8, "every fifth row")
    assert figure.axes[1].lines[1].get_ydata()[1:] == pytest.approx([2.1] * 7, abs=0.15)
