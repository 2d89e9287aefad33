"""What a fit reports, shows and draws."""

import subprocess
import sys

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from statsmodels.regression.linear_model import OLS

import lrlib

x, y = [1, 2, 3, 4, 5], [2, 4, 5, 4, 5]


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(("n", "p"), [(3, 1), (30, 1), (12, 4), (5000, 3)])
def test_the_statistics_agree_with_statsmodels(n, p, intercept):
    X, y = lrlib.noisy_plane(n, np.arange(1, p + 2), sigma=2, seed=n)
    design = np.column_stack([np.ones(n), X]) if intercept else X
    ours, theirs = lrlib.fit(X, y, intercept=intercept), OLS(y, design).fit()
    for got, expected in [
        (ours.theta, theirs.params),
        (ours.fitted, theirs.fittedvalues),
        (ours.predict(X[::-1]), theirs.predict(design[::-1])),
        (ours.residuals, theirs.resid),
        (ours.r_squared, theirs.rsquared),
        (ours.sigma**2, theirs.scale),
        (ours.standard_errors, theirs.bse),
        (ours.confidence_intervals(), theirs.conf_int()),
        (ours.confidence_intervals(0.8), theirs.conf_int(alpha=0.2)),
    ]:
        np.testing.assert_allclose(got, expected, rtol=1e-10, atol=1e-11)


def test_two_points_fix_a_line_but_say_nothing_of_the_noise():
    line = lrlib.fit([1, 3], [5, 9])
    assert line.theta.tolist() == [3, 2]
    assert "no rows left" in repr(line)
    with pytest.raises(ValueError, match="too few rows to estimate the noise"):
        line.confidence_intervals()


def test_a_constant_y_has_a_flat_line_and_no_r_squared():
    line = lrlib.fit([1, 2, 4], [0.1, 0.1, 0.1])
    assert line.theta.tolist() == [0.1, 0]
    assert "R²" not in repr(line)
    with pytest.raises(ValueError, match="y is constant"):
        _ = line.r_squared


def test_a_fit_neither_changes_its_data_nor_follows_later_changes():
    data = np.array([x, y], dtype=float)
    line = lrlib.fit(*data)
    assert data.tolist() == [x, y]
    data[:] = 0
    assert line.residuals == pytest.approx([-0.8, 0.6, 1, -0.6, -0.2])


def test_one_number_is_one_prediction():
    assert lrlib.fit(x, y).predict(10) == pytest.approx([8.2])


def test_the_table_shows_column_names_as_text_not_markup():
    line = lrlib.fit(pd.DataFrame({"<b>dose</b>": x}), pd.Series(y, name="a&b"))
    html = line._repr_html_()
    assert "&lt;b&gt;dose" in html
    assert "a&amp;b" in html
    assert "<b>" not in html
    assert ">0.2828<" in html


def test_the_table_keeps_an_imperfect_r_squared_apart_from_1():
    assert "R² = 0.99999999" in repr(lrlib.fit(x, [1, 2, 3.0001, 4, 5]))


def test_the_table_has_digits_enough_to_tell_the_ends_of_an_interval_apart():
    row = repr(lrlib.fit(x, np.add(y, 1e8))).splitlines()[2]
    assert row.split() == ["intercept", "100000002.2", "0.9381", "99999999.215", "100000005.19"]


def test_the_diagnostic_plots_hold_the_residuals():
    x, y = lrlib.noisy_line(60, 1, 2, sigma=1, seed=0)
    line = lrlib.fit(x, pd.Series(y, name="cost $^$"))
    line.plot_diagnostics()
    figure = plt.gcf()
    figure.canvas.draw()
    plt.close(figure)
    curve, spread, runs, tails = (ax.lines[0].get_xydata().T for ax in figure.axes)
    np.testing.assert_array_equal(curve, [line.fitted, line.residuals])
    np.testing.assert_array_equal(spread, [line.fitted, abs(line.residuals)])
    np.testing.assert_array_equal(runs, [range(60), line.residuals])
    assert np.polyfit(*tails, deg=1) == pytest.approx([1, 0], abs=0.05)


def test_importing_and_fitting_load_no_heavy_library():
    script = "import sys, lrlib; lrlib.fit([1, 2], [3, 5]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"IPython", "ipywidgets", "matplotlib", "pandas", "scipy"} & set(loaded)
