"""Fit a linear model by least squares."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from lrlib.diagnostics import draw_diagnostics
from lrlib.inputs import Columns, Floats, read_predictors, read_problem
from lrlib.solver import DependentColumnError, solve
from lrlib.summary import centre
from lrlib.table import Table, format_number


def fit(X: ArrayLike, y: ArrayLike, *, intercept: bool = True) -> "Fit":
    """Return the least-squares fit of `y` on the columns of `X`.

    Parameters
    ----------
    X : array-like of shape (n,) or (n, p)
        The predictors, with no column of ones. A pandas object lends its names to the result.
    y : array-like of shape (n,)
        The response.
    intercept : bool
        False forces the model through the origin.

    Raises
    ------
    ValueError
        If a value is not a finite number, the lengths differ, there are fewer rows than
        parameters, or a column is constant or collinear with others.

    Examples
    --------
    >>> line = fit([1, 2, 3, 4, 5], [2, 4, 5, 4, 5])
    >>> line.theta
    array([2.2, 0.6])
    >>> line
    Least-squares fit of y
               estimate  std. error    95% low  95% high
    intercept       2.2      0.9381  -0.785399    5.1854
    x               0.6      0.2828  -0.300132   1.50013
    n = 5, R² = 0.6, residual sd = 0.8944
    """
    return Fit(*read_problem(X, y), intercept)


class Fit:
    """A fitted linear model, as `fit` returns it.

    Attributes
    ----------
    theta : ndarray
        The coefficients, intercept first.
    names : tuple of str
        The name of each coefficient.
    n, degrees_of_freedom : int
        The number of rows, and that less the number of coefficients.
    """

    def __init__(self, predictors: Columns, response: Columns, intercept: bool) -> None:
        self._y_name = response.names[0]
        self.intercept = intercept
        self.names = ("intercept", *predictors.names) if intercept else predictors.names
        self.n = response.values.size
        self.degrees_of_freedom = self.n - len(self.names)
        if not self.names:
            raise ValueError("nothing to fit: X has no columns and intercept is False")
        if self.degrees_of_freedom < 0:
            raise ValueError(
                f"too few rows: fitting {', '.join(self.names)} takes at least "
                f"{len(self.names)}, but X has {self.n}"
            )
        # A copy, so that what is computed later cannot see the caller's edits to the data.
        columns = np.empty((len(self.names) + 1, self.n))
        first = 1 if intercept else 0
        columns[:first], columns[first:-1], columns[-1:] = 1, predictors.values, response.values
        self._predictors = predictors._replace(values=columns[first:-1])
        self._y: Floats = columns[-1]
        try:
            self.theta, self._unit_errors = solve(columns)
        except DependentColumnError as error:
            raise ValueError(self._explain(error)) from None
        if not np.isfinite(self.theta).all():
            name = self.names[np.isfinite(self.theta).argmin()]
            raise ValueError(f"the coefficient of {name} is too large for a float: change units")

    def predict(self, X: ArrayLike) -> Floats:
        """Return the model's value at each row of `X`, which has the columns that were fitted.

        Examples
        --------
        >>> fit([0, 1, 2], [1, 3, 5]).predict([10, 20])
        array([21., 41.])
        """
        new = read_predictors(np.atleast_1d(X) if np.isscalar(X) else X)
        fitted_names = self._predictors.names
        if len(new.names) != len(fitted_names):
            raise ValueError(
                f"X must have one column for each of {', '.join(fitted_names)}, "
                f"but has shape {np.shape(X)}"
            )
        if new.labelled and self._predictors.labelled and new.names != fitted_names:
            raise ValueError(
                f"X must have the columns {', '.join(fitted_names)}, not {', '.join(new.names)}"
            )
        return self._slopes @ new.values + (float(self.theta[0]) if self.intercept else 0.0)

    @cached_property
    def fitted(self) -> Floats:
        """The model's value at each row that it was fitted to."""
        return self._y - self.residuals

    @cached_property
    def residuals(self) -> Floats:
        """Observed minus fitted values."""
        # Centring stands in for the intercept, which would cancel most digits of far-off data.
        return self._centre(self._y) - self._slopes @ self._centre(self._predictors.values)

    @cached_property
    def r_squared(self) -> float:
        """The share of y's variation that is explained: about its mean, or 0 with no intercept."""
        total = _length(self._centre(self._y))
        if total == 0:
            raise ValueError(f"R² is undefined: {self._y_name} is constant")
        return max(0.0, 1 - (_length(self.residuals) / total) ** 2)

    @cached_property
    def sigma(self) -> float:
        """The estimated standard deviation of the noise."""
        if self.degrees_of_freedom == 0:
            raise ValueError(
                f"too few rows to estimate the noise: that takes more than the {self.n} "
                f"that fix {', '.join(self.names)}"
            )
        return _length(self.residuals) / math.sqrt(self.degrees_of_freedom)

    @cached_property
    def standard_errors(self) -> Floats:
        """The estimated standard deviation of each coefficient over repeated samples."""
        return self.sigma * self._unit_errors

    def confidence_intervals(self, level: float = 0.95) -> Floats:
        """Return a row of (low, high) for each coefficient, from Student's t.

        Examples
        --------
        >>> fit([1, 2, 3, 4, 5], [2, 4, 5, 4, 5]).confidence_intervals(0.9).round(2)
        array([[-0.01,  4.41],
               [-0.07,  1.27]])
        """
        from scipy.special import stdtrit

        if not 0 < level < 1:
            raise ValueError(f"level must be between 0 and 1, such as 0.95, not {level}")
        margins = self.standard_errors * -stdtrit(self.degrees_of_freedom, (1 - level) / 2)
        return np.column_stack([self.theta - margins, self.theta + margins])

    def plot_diagnostics(self) -> None:
        """Draw four plots of the residuals on a new pyplot figure, each to test one assumption.

        A notebook shows the figure by itself. In a script, call `plt.show` or `plt.savefig` next.

        Examples
        --------
        >>> import matplotlib.pyplot as plt
        >>> fit([1, 2, 3, 4, 5], [2, 4, 5, 4, 5]).plot_diagnostics()
        >>> len(plt.gcf().axes)
        4
        >>> plt.close()
        """
        draw_diagnostics(self.fitted, self.residuals, self.sigma, self._y_name)

    def __repr__(self) -> str:
        return self._table().text()

    def _repr_html_(self) -> str:
        return self._table().html()

    def _table(self) -> Table:
        header = ["", "estimate"]
        rows = [[name] for name in self.names]
        facts = [f"n = {self.n}"]
        if self._centre(self._y).any():
            # Enough digits to get past a run of nines, so that only a perfect fit reads 1.
            nines = int(-math.log10(max(1 - self.r_squared, 1e-12)))
            facts.append(f"R² = {self.r_squared:.{max(4, nines + 2)}g}")
        if self.degrees_of_freedom == 0:
            for row, value in zip(rows, self.theta, strict=True):
                row.append(f"{value:.6g}")
            facts.append("no rows left to estimate the noise")
        else:
            header += ["std. error", "95% low", "95% high"]
            numbers = np.column_stack([self.theta, self.confidence_intervals()])
            for row, values, error in zip(rows, numbers, self.standard_errors, strict=True):
                estimate, low, high = (format_number(value, error) for value in values)
                row += [estimate, f"{error:.4g}", low, high]
            facts.append(f"residual sd = {self.sigma:.4g}")
        origin = "" if self.intercept else " through the origin"
        return Table(f"Least-squares fit of {self._y_name}{origin}", header, rows, ", ".join(facts))

    @property
    def _slopes(self) -> Floats:
        return self.theta[1:] if self.intercept else self.theta

    def _centre(self, values: Floats) -> Floats:
        return centre(values) if self.intercept else values

    def _explain(self, error: DependentColumnError) -> str:
        name = self.names[error.column]
        if not error.partners:
            return f"{name} is constant at 0, so any coefficient would fit it: leave it out"
        if self.intercept and error.partners == [0]:
            return (
                f"{name} is constant (to 12 digits), so its effect cannot be told apart from "
                "the intercept"
            )
        partners = ", ".join(self.names[j] for j in error.partners)
        return (
            f"collinear columns: {name} is a linear combination of {partners} (to 12 digits), "
            "so their effects cannot be told apart: leave one out"
        )


def _length(vector: Floats) -> float:
    # Dividing first keeps the squares from overflowing or vanishing.
    largest = float(abs(vector).max()) or 1.0
    return largest * float(np.linalg.norm(vector / largest))
