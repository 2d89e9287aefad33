"""Draw seeded samples that break one assumption of the linear model."""

import math

import numpy as np

from lrlib.inputs import Floats
from lrlib.regression import fit

# In the order of the assumptions that they break.
VIOLATIONS = ("curved", "shifted", "unequal spread", "dependent", "not normal")
# What residuals can tell apart. A shift goes into the intercept and leaves no trace in them.
VERDICTS = ("ok", "curved", "unequal spread", "dependent", "not normal")


def flawed_line(
    n: int,
    theta0: float,
    theta1: float,
    sigma: float,
    violation: str,
    strength: float = 1.0,
    *,
    x_range: tuple[float, float] = (0, 10),
    seed: "int | np.random.Generator",
) -> tuple[Floats, Floats]:
    """Return (x, y): n points around the line θ₀ + θ₁x, whose errors break one assumption.

    Parameters
    ----------
    n : int
        The number of rows, at least 3.
    theta0, theta1 : float
        The line's intercept and slope.
    sigma : float
        The standard deviation of the noise; where that varies, its root mean square.
    violation : str
        What is wrong. The sizes are those at full strength.

        - "curved": a U-shaped parabola with a root mean square of 2.2 sigma is added.
        - "shifted": the errors have a mean of 2 sigma.
        - "unequal spread": the spread grows 30-fold from the first row to the last.
        - "dependent": neighbouring errors have a correlation of 0.9.
        - "not normal": the errors are skewed, with a long tail upwards.
        - "ok": nothing.
    strength : float
        From 0, which leaves Gaussian noise, to 1. One seed gives the same underlying noise at
        every strength, so the points move smoothly as it changes.
    x_range : (low, high)
        x rises in equal steps over this range.
    seed : int or numpy.random.Generator
        The same integer gives the same sample. A Generator is drawn from, and moves on.

    Examples
    --------
    >>> x, y = flawed_line(1000, 5, 2, sigma=1, violation="shifted", seed=0)
    >>> print((y - (5 + 2 * x)).mean().round(1))
    2.0
    """
    low, high = x_range
    if not (math.isfinite(theta0) and math.isfinite(theta1)):
        raise ValueError(f"theta0 and theta1 must be finite, not {theta0} and {theta1}")
    if not 0 <= sigma < math.inf:
        raise ValueError(f"sigma must be finite and at least 0, not {sigma}")
    if not -math.inf < low < high < math.inf:
        raise ValueError(f"x_range must be finite (low, high) with low < high, not {x_range}")
    (errors,) = flawed_errors(1, n, violation, strength, seed=seed)
    x = np.linspace(low, high, n)
    return x, theta0 + theta1 * x + sigma * errors


def flawed_errors(
    n_samples: int, n: int, violation: str, strength: float, *, seed: "int | np.random.Generator"
) -> Floats:
    """Return the errors of many samples, one in each row, for a sigma of 1. See `flawed_line`.

    Examples
    --------
    >>> errors = flawed_errors(2000, 50, "dependent", strength=1, seed=0)
    >>> print((errors[:, 1:] * errors[:, :-1]).mean().round(1))
    0.9
    """
    if n_samples < 1:
        raise ValueError(f"n_samples must be at least 1, not {n_samples}")
    if n < 3:
        raise ValueError(f"n must be at least 3, not {n}")
    if violation not in ("ok", *VIOLATIONS):
        raise ValueError(f"violation must be 'ok' or one of {VIOLATIONS}, not {violation!r}")
    if not 0 <= strength <= 1:
        raise ValueError(f"strength must be from 0 to 1, not {strength}")

    noise = np.random.default_rng(seed).standard_normal((n_samples, n))
    place = np.linspace(-1, 1, n)
    match violation:
        case "curved":
            bend = place**2 - np.mean(place**2)
            noise += 2.2 * strength * bend / bend.std()
        case "shifted":
            noise += 2 * strength
        case "unequal spread":
            spread = 30 ** (strength * place / 2)
            noise *= spread / np.sqrt(np.mean(spread**2))
        case "dependent":
            _carry_over(noise, 0.9 * strength)
        case "not normal":
            return _skewed(noise, 0.5 * strength)
    return noise


def clear_case(verdict: str, *, seed: "int | np.random.Generator") -> tuple[Floats, Floats]:
    """Return (x, e): the residuals of a line fitted to data that plainly deserve `verdict`.

    There are 200 to 240 rows, with x rising in equal steps, and all values have two decimals. The
    units vary from case to case, and so does the direction of a bend, a fan or a long tail.

    Examples
    --------
    >>> x, e = clear_case("dependent", seed=0)
    >>> print(np.corrcoef(e[1:], e[:-1])[0, 1] > 0.4)
    True
    """
    if verdict not in VERDICTS:
        raise ValueError(f"verdict must be one of {VERDICTS}, not {verdict!r}")
    rng = np.random.default_rng(seed)
    n = int(rng.integers(200, 241))
    x = (rng.integers(-5000, 10_000) + rng.integers(5, 100) * np.arange(n)) / 100
    # Any stronger, and dependent errors would now and then wander into a convincing curve.
    (errors,) = flawed_errors(1, n, verdict, rng.uniform(0.65, 0.75), seed=rng)
    sigma = 0.3 * 100 ** rng.random()
    sign, direction = 2 * rng.integers(2, size=2) - 1
    return x, fit(x, sign * sigma * errors[::direction]).residuals.round(2) + 0.0


def _carry_over(noise: Floats, share: float) -> None:
    """Pass a share of each error on to the next, keeping every variance at 1."""
    noise[:, 1:] *= math.sqrt(1 - share**2)
    # Doubling the reach on each pass takes log n array steps, where the recurrence takes n.
    reach = 1
    while reach < noise.shape[1]:
        noise[:, reach:] += share**reach * noise[:, :-reach]
        reach *= 2


def _skewed(z: Floats, b: float) -> Floats:
    """Return (1 + bz)³ brought to mean 0 and variance 1: z at b = 0, nearly exponential at 1/3."""
    variance = (1 + b**2) ** 2 + 2 * b**2 + 2 * b**4 / 3
    return (z + b * (z * z - 1) + b**2 * z * z * z / 3) / math.sqrt(variance)
