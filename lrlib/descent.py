"""Minimise the mean squared error by gradient descent, keeping every step."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lrlib.inputs import Floats, read_problem, read_vector


@dataclass(frozen=True, eq=False)
class Descent:
    """The history of a descent, as `descend` returns it.

    Attributes
    ----------
    path : ndarray of shape (n_steps + 1, p + 1)
        Theta at the start and after each step. It stops short where a value would overflow.
    mse : ndarray of shape (n_steps + 1,)
        The mean squared error over all rows, at each point of the path.
    diverged : bool
        Whether the steps ran away from the minimum.
    """

    path: Floats
    mse: Floats
    diverged: bool

    @property
    def theta(self) -> Floats:
        """The end of the path. Raises ValueError if the descent diverged."""
        if self.diverged:
            raise ValueError(
                f"the descent diverged ({self._progress()}): lower the learning rate or "
                "standardise the columns. Its history is in .path and .mse"
            )
        last: Floats = self.path[-1]
        return last

    def __repr__(self) -> str:
        outcome = "diverged" if self.diverged else f"reached theta = {self.theta}"
        return f"Descent {outcome}: {self._progress()}"

    def _progress(self) -> str:
        return f"MSE {self.mse[0]:.6g} at the start, {self.mse[-1]:.6g} at step {len(self.mse) - 1}"


def descend(
    X: ArrayLike,
    y: ArrayLike,
    *,
    learning_rate: float,
    n_steps: int,
    start: ArrayLike | None = None,
    batch_size: int | None = None,
    seed: "int | np.random.Generator" = 0,
) -> Descent:
    """Run gradient descent on the mean squared error, E / n, of a model with an intercept.

    Parameters
    ----------
    X : array-like of shape (n,) or (n, p)
        The predictors, with no column of ones.
    y : array-like of shape (n,)
        The response.
    learning_rate : float
        Each step is this multiple of the downhill gradient.
    n_steps : int
        The number of steps; with mini-batches, one for each batch.
    start : array-like of shape (p + 1,), optional
        The first theta, intercept first. Zeros by default.
    batch_size : int, optional
        Rows for each step; all of them by default. The rows are reshuffled for every pass.
    seed : int or numpy.random.Generator
        Decides the shuffles.

    Examples
    --------
    >>> x, y = [1, 2, 3, 4, 5], [2, 4, 5, 4, 5]
    >>> descend(x, y, learning_rate=0.05, n_steps=1000).theta.round(6)
    array([2.2, 0.6])
    >>> descend(x, y, learning_rate=0.1, n_steps=20).diverged
    True
    """
    predictors, response = read_problem(X, y)
    target = response.values[0]
    n, n_params = len(target), len(predictors.names) + 1
    theta = np.zeros(n_params) if start is None else read_vector(start, "start").values[0]
    if n == 0:
        raise ValueError("too few rows: X is empty")
    if len(theta) != n_params:
        raise ValueError(f"start must have {n_params} values, intercept first, not {len(theta)}")
    if not 0 < learning_rate < math.inf:
        raise ValueError(f"learning_rate must be finite and above 0, not {learning_rate}")
    if n_steps < 0:
        raise ValueError(f"n_steps must be at least 0, not {n_steps}")
    if batch_size is not None and batch_size < 1:
        raise ValueError(f"batch_size must be at least 1, not {batch_size}")

    design = np.column_stack([np.ones(n), *predictors.values])
    size = min(batch_size or n, n)
    path, history = [], []
    with np.errstate(over="ignore", invalid="ignore"):
        for rows in itertools.islice(_batches(n, size, seed), n_steps + 1):
            misses = design @ theta - target
            mse = misses @ misses / n
            if not math.isfinite(mse):
                break
            path.append(theta)
            history.append(mse)
            batch = design[rows]
            theta = theta - learning_rate * 2 / len(batch) * (misses[rows] @ batch)
        if not history:
            raise ValueError("the squared errors at the start are too large for a float")
        scale = max(history[0], target @ target / n)
        # On all rows a stable rate never raises the MSE, rounding aside. Mini-batches do jitter,
        # so for them only a blow-up counts.
        ceiling = min(history) + 1e-12 * scale if size == n else 100 * scale
    diverged = len(history) <= n_steps or bool(history[-1] > ceiling)
    return Descent(np.array(path), np.array(history), diverged)


def _batches(
    n: int, size: int, seed: "int | np.random.Generator"
) -> Iterator[slice | NDArray[np.int64]]:
    """Yield the rows for each step, without end."""
    if size == n:
        yield from itertools.repeat(slice(None))
    rng = np.random.default_rng(seed)
    while True:
        yield from np.split(rng.permutation(n), range(size, n, size))
