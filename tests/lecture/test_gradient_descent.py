"""The figures of gradient descent show what the lecture says they do."""

import numpy as np
import pytest

import lrlib
from lrlib.figures import gradient_descent as figures

RIDES, FARES = lrlib.noisy_plane(60, [4, 2.5, 1.5], 0.8, x_range=(0, 4), seed=19)
KM = RIDES[:, 0]
DESIGN = np.column_stack([np.ones(60), KM])
BEST = np.linalg.lstsq(DESIGN, FARES)[0]
LABELS, UNITS = ("Distance", "Fare"), ("€", "€ per km", "€²")


def mse(thetas):
    return np.mean((np.atleast_2d(thetas) @ DESIGN.T - FARES) ** 2, axis=1)


def test_each_contour_joins_lines_whose_mse_is_its_label() -> None:
    bowl = figures.guesses(KM, FARES, LABELS, UNITS, [(2, 1)]).axes[1]
    (contours,) = bowl.collections
    for level, path in zip(contours.levels, contours.get_paths(), strict=True):
        assert mse(path.vertices) == pytest.approx(level, rel=0.01)
    labels = [float(text.get_text()) for text in bowl.texts]
    assert labels == list(contours.levels)
    assert mse([text.get_position() for text in bowl.texts]) == pytest.approx(labels, rel=0.01)


def test_the_arrows_are_steps_against_the_gradient() -> None:
    arrows = figures.downhill(KM, FARES, UNITS, 0.025).axes[0].collections[-1]
    gradients = 2 / 60 * (arrows.get_offsets() @ DESIGN.T - FARES) @ DESIGN
    assert np.column_stack([arrows.U, arrows.V]) == pytest.approx(-0.025 * np.asarray(gradients))


def test_only_the_largest_rate_ends_higher_than_it_began() -> None:
    panels = figures.rates(KM, FARES, UNITS, [0.01, 0.12, 0.162], 20).axes
    slow, good, wild = (mse(ax.lines[1].get_xydata()) for ax in panels)
    assert good[-1] < slow[-1] < slow[0] < wild[-1]


def test_the_cliff_stands_at_two_over_the_largest_eigenvalue() -> None:
    limit = 2 / np.linalg.eigvalsh(2 / 60 * DESIGN.T @ DESIGN).max()
    rates, losses = figures.cliff(KM, FARES, "€²", limit, 50).axes[0].lines[0].get_data()
    assert ((losses > mse([0, 0])) == (rates > limit)).all()


def test_standardising_makes_the_path_head_straight_for_the_minimum() -> None:
    star, path, _ = figures.round_bowl(KM, FARES, UNITS, (0.12, 0.12), 15).axes[1].lines
    shares = path.get_xydata() / star.get_xydata()
    assert shares[:, 0] == pytest.approx(shares[:, 1])
    assert shares[-1, 0] > 0.98


def test_mini_batches_get_further_in_the_same_epochs_but_jitter() -> None:
    full, mini, _ = figures.mini_batches(KM, FARES, UNITS, (0.12, 0.05), 5, 20).axes[1].lines
    assert full.get_xdata()[-1] == mini.get_xdata()[-1] == 20
    assert mini.get_ydata()[-1] < full.get_ydata()[-1]
    assert np.diff(full.get_ydata()).max() < 0 < np.diff(mini.get_ydata()).max()


def test_a_loss_curve_that_blows_up_keeps_all_its_points_in_view() -> None:
    (ax,) = figures.loss_curve([150, 1e4, 1e9], 3, "€²").axes
    low, high = ax.get_ylim()
    assert low < 3 < 1e9 <= high


@pytest.mark.parametrize(
    ("rate", "steps", "diverges"), [(0.01, 0, False), (0.15, 100, False), (0.16, 50, True)]
)
def test_the_three_panels_of_the_exploration_show_one_descent(rate, steps, diverges) -> None:
    figure, move = figures._explore_scene(KM, FARES, LABELS, UNITS, most_steps=100)
    move(rate, float(steps))
    bowl, data, loss = figure.axes
    star, _, here = bowl.lines
    (theta,) = here.get_xydata()
    x, y = data.lines[-1].get_data()
    assert star.get_xydata()[0] == pytest.approx(BEST)
    assert y == pytest.approx(theta[0] + theta[1] * x)
    assert loss.lines[0].get_xydata()[-1] == pytest.approx([steps, *mse(theta)])
    assert ("diverging" in figure.get_suptitle()) == diverges
