"""Each violation breaks its own assumption, by the stated amount, and keeps the others."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lrlib
from lrlib.violations import VERDICTS, VIOLATIONS, clear_case, flawed_errors

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=25)
seeds = st.integers(0, 2**32)
sizes = st.integers(3, 300)
strengths = st.floats(0, 1)
violations = st.sampled_from(VIOLATIONS)


@seeded
@given(violations, sizes, seeds)
def test_no_strength_leaves_gaussian_noise(violation, n, seed):
    x, y = lrlib.flawed_line(n, 1, -2, 3, violation, 0, x_range=(-4, 6), seed=seed)
    assert x == pytest.approx(np.linspace(-4, 6, n))
    assert y == pytest.approx(1 - 2 * x + np.random.default_rng(seed).normal(0, 3, n))


@seeded
@given(violations, st.floats(0, 0.99), sizes, seeds)
def test_the_points_move_smoothly_with_the_strength(violation, strength, n, seed):
    before, after = (
        flawed_errors(1, n, violation, strength + step, seed=seed) for step in (0, 1e-4)
    )
    assert 0 < abs(after - before).max() < 0.01


@seeded
@given(strengths, sizes, seeds)
def test_dependent_errors_follow_their_recurrence(strength, n, seed):
    (fresh,) = flawed_errors(1, n, "ok", 0, seed=seed)
    (errors,) = flawed_errors(1, n, "dependent", strength, seed=seed)
    share = 0.9 * strength
    assert errors[0] == fresh[0]
    assert errors[1:] == pytest.approx(share * errors[:-1] + np.sqrt(1 - share**2) * fresh[1:])


@seeded
@given(strengths, sizes, seeds)
def test_a_curve_leaves_the_fitted_line_where_it_was(strength, n, seed):
    sound, curved = (
        lrlib.fit(*lrlib.flawed_line(n, 1, 2, 3, kind, strength, seed=seed))
        for kind in ("ok", "curved")
    )
    assert curved.theta == pytest.approx(sound.theta)


@pytest.mark.parametrize("violation", ["ok", *VIOLATIONS])
@settings(seeded, max_examples=4)
@given(strength=st.floats(0.4, 1), seed=seeds)
def test_only_the_named_assumption_is_broken(violation, strength, seed):
    errors = flawed_errors(20_000, 9, violation, strength, seed=seed)
    means, spreads = errors.mean(axis=0), errors.std(axis=0)
    z = (errors - means) / spreads
    found = {
        "curved": (means.std(), 2.2 * strength),
        "shifted": (means.mean(), 2 * strength),
        "unequal spread": (np.log(spreads[-1] / spreads[0]), np.log(30) * strength),
        "dependent": (np.mean(z[:, 1:] * z[:, :-1]), 0.9 * strength),
    }
    for kind, (size, stated) in found.items():
        assert size == pytest.approx(stated if kind == violation else 0, abs=0.08), kind
    assert (np.mean(z**3) > 0.5) == (violation == "not normal")
    assert np.mean(spreads**2) == pytest.approx(1, abs=0.05)


@seeded
@given(st.sampled_from(VERDICTS), seeds)
def test_a_clear_case_is_as_the_exercise_describes_it(verdict, seed):
    x, e = clear_case(verdict, seed=seed)
    assert 200 <= len(x) == len(e) <= 240
    assert x[1] > x[0]
    assert np.diff(x) == pytest.approx(x[1] - x[0])
    assert np.array_equal(e, e.round(2))
    assert abs(lrlib.fit(x, e).fitted).max() < 0.005


def test_fans_and_tails_point_both_ways():
    fans = [clear_case("unequal spread", seed=seed)[1] for seed in range(20)]
    tails = [clear_case("not normal", seed=seed)[1] for seed in range(20)]
    assert {e[:50].std() > e[-50:].std() for e in fans} == {True, False}
    assert {np.sum(e**3) > 0 for e in tails} == {True, False}


@pytest.mark.parametrize(
    "option",
    [
        {"n": 2},
        {"theta1": np.nan},
        {"sigma": -1},
        {"violation": "bent"},
        {"strength": 1.5},
        {"strength": np.nan},
        {"x_range": (2, 2)},
    ],
)
def test_a_bad_option_is_named(option):
    sound = {"n": 5, "theta0": 1, "theta1": 2, "sigma": 1, "violation": "curved", "seed": 0}
    with pytest.raises(ValueError, match=f"{next(iter(option))} must"):
        lrlib.flawed_line(**sound | option)


def test_a_shift_is_no_verdict_as_residuals_cannot_show_it():
    with pytest.raises(ValueError, match="verdict must"):
        clear_case("shifted", seed=0)
