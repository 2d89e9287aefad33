"""Seeded samples from a known model."""

import numpy as np
import pytest
from scipy import stats

import lrlib


def test_x_is_uniform_and_unsorted_and_the_noise_is_gaussian():
    x, y = lrlib.noisy_line(5000, 1, -2, sigma=3, x_range=(-4, 6), seed=0)
    assert stats.kstest((x + 4) / 10, "uniform").pvalue > 0.001
    assert stats.kstest((y - (1 - 2 * x)) / 3, "norm").pvalue > 0.001
    assert (np.diff(x) < 0).any()


def test_without_noise_the_points_lie_on_the_plane():
    X, y = lrlib.noisy_plane(6, [1, 2, -3], sigma=0, seed=0)
    assert y == pytest.approx(1 + 2 * X[:, 0] - 3 * X[:, 1])


def test_an_integer_seed_repeats_but_a_generator_moves_on():
    rng = np.random.default_rng(7)
    repeat, first, second = (lrlib.noisy_line(4, 0, 1, 1, seed=seed) for seed in (7, rng, rng))
    assert np.array_equal(repeat, first)
    assert not np.array_equal(first, second)


@pytest.mark.parametrize("option", [{"n": 0}, {"theta": [1]}, {"sigma": -1}, {"x_range": (2, 2)}])
def test_a_bad_option_is_named(option):
    with pytest.raises(ValueError, match=f"{next(iter(option))} must"):
        lrlib.noisy_plane(**{"n": 5, "theta": [1, 2], "sigma": 1, "seed": 0, **option})
