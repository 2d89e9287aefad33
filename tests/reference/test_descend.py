"""Gradient descent, against hand arithmetic and the closed form."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lrlib

seeded = settings(derandomize=True, deadline=None, max_examples=20, database=None)
seeds = st.integers(0, 2**32)


def rate_limit(X):
    return len(X) / np.linalg.norm(np.column_stack([np.ones(len(X)), X]), ord=2) ** 2


def test_one_step_follows_the_gradient_of_the_mse_with_no_half():
    run = lrlib.descend([0, 2], [2, 4], learning_rate=0.25, n_steps=1, start=[1, 0])
    assert run.path.tolist() == [[1, 0], [2, 1.5]]
    assert run.mse.tolist() == [5, 0.5]


@seeded
@given(seeds, st.integers(1, 4), st.floats(0.3, 0.95))
def test_any_stable_rate_reaches_the_closed_form(seed, p, share):
    X, y = lrlib.noisy_plane(40, np.arange(p + 1), sigma=1, x_range=(-2, 2), seed=seed)
    run = lrlib.descend(X, y, learning_rate=share * rate_limit(X), n_steps=500)
    assert run.theta == pytest.approx(lrlib.fit(X, y).theta, abs=1e-10)


@seeded
@given(seeds, st.floats(1.02, 1e6), st.sampled_from([50, 2000]))
def test_any_unstable_rate_is_reported_with_a_finite_history(seed, share, n_steps):
    x, y = lrlib.noisy_line(20, 1, 2, sigma=1, seed=seed)
    run = lrlib.descend(x, y, learning_rate=share * rate_limit(x), n_steps=n_steps)
    assert run.diverged
    assert "diverged" in repr(run)
    assert np.isfinite(np.column_stack([run.path, run.mse])).all()
    with pytest.raises(ValueError, match="lower the learning rate"):
        _ = run.theta


@seeded
@given(seeds)
def test_mini_batches_settle_near_the_closed_form(seed):
    X, y = lrlib.noisy_plane(50, [1, 2, 3], sigma=0.5, x_range=(-2, 2), seed=seed)
    run = lrlib.descend(X, y, learning_rate=0.01, n_steps=800, batch_size=8, seed=seed)
    assert run.theta == pytest.approx(lrlib.fit(X, y).theta, abs=0.05)


def test_each_pass_visits_every_row_once_in_an_order_set_by_the_seed():
    def visits(seed):
        # With x = 0, a rate of ½ moves the intercept onto the batch's y.
        options = {"learning_rate": 0.5, "n_steps": 12, "batch_size": 1, "seed": seed}
        return lrlib.descend(np.zeros(6), range(6), **options).path[1:, 0].tolist()

    first, second = visits(0)[:6], visits(0)[6:]
    assert sorted(first) == sorted(second) == list(range(6))
    assert first != second
    assert first + second == visits(0) != visits(1)


def test_mini_batches_that_blow_up_are_reported():
    x, y = lrlib.noisy_line(20, 1, 2, sigma=1, seed=0)
    assert lrlib.descend(x, y, learning_rate=0.1, n_steps=20, batch_size=5).diverged


@pytest.mark.parametrize(
    "option",
    [{"learning_rate": np.nan}, {"n_steps": -1}, {"batch_size": 0}, {"start": [0, 0, 0]}],
)
def test_a_bad_option_is_named(option):
    with pytest.raises(ValueError, match=f"{next(iter(option))} must"):
        lrlib.descend([1, 2], [3, 4], **{"learning_rate": 0.1, "n_steps": 1, **option})
