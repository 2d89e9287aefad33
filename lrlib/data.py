"""Draw seeded samples from a known linear model."""

import math

import numpy as np
from numpy.typing import ArrayLike

from lrlib.inputs import Floats, read_vector


def noisy_line(
    n: int,
    theta0: float,
    theta1: float,
    sigma: float,
    *,
    x_range: tuple[float, float] = (0, 10),
    seed: "int | np.random.Generator",
) -> tuple[Floats, Floats]:
    """Return (x, y): n points around the line θ₀ + θ₁x. See `noisy_plane`.

    Examples
    --------
    >>> x, y = noisy_line(50, theta0=1, theta1=2, sigma=0.5, seed=0)
    >>> x.shape, y.shape
    ((50,), (50,))
    """
    X, y = noisy_plane(n, [theta0, theta1], sigma, x_range=x_range, seed=seed)
    return X[:, 0], y


def noisy_plane(
    n: int,
    theta: ArrayLike,
    sigma: float,
    *,
    x_range: tuple[float, float] = (0, 10),
    seed: "int | np.random.Generator",
) -> tuple[Floats, Floats]:
    """Return (X, y): n points around the plane θ₀ + θ₁x₁ + … + θₚxₚ.

    Parameters
    ----------
    n : int
        The number of rows.
    theta : array-like of shape (p + 1,)
        The true coefficients, intercept first.
    sigma : float
        The standard deviation of the Gaussian noise in y.
    x_range : (low, high)
        Each entry of X is uniform on this range. The rows are not sorted.
    seed : int or numpy.random.Generator
        The same integer gives the same sample. A Generator is drawn from, and moves on.

    Examples
    --------
    >>> X, y = noisy_plane(50, theta=[1, 2, -3], sigma=0.5, seed=0)
    >>> X.shape, y.shape
    ((50, 2), (50,))
    """
    coefficients = read_vector(theta, "theta").values[0]
    low, high = x_range
    if n < 1:
        raise ValueError(f"n must be at least 1, not {n}")
    if len(coefficients) < 2:
        raise ValueError(f"theta must hold an intercept and at least one slope, not {theta!r}")
    if not 0 <= sigma < math.inf:
        raise ValueError(f"sigma must be finite and at least 0, not {sigma}")
    if not -math.inf < low < high < math.inf:
        raise ValueError(f"x_range must be finite (low, high) with low < high, not {x_range}")
    rng = np.random.default_rng(seed)
    X = rng.uniform(low, high, size=(n, len(coefficients) - 1))
    return X, coefficients[0] + X @ coefficients[1:] + rng.normal(0, sigma, size=n)
