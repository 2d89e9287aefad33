"""Exam-style problems to work by hand."""

from dataclasses import dataclass
from fractions import Fraction
from math import copysign, sqrt
from operator import index
from random import Random


@dataclass(frozen=True, repr=False)
class Problem:
    """A question and its worked solution, in Markdown. A notebook folds the solution away."""

    number: int
    question: str
    solution: str

    def __repr__(self) -> str:
        return f"<Problem {self.number}>"

    def _repr_markdown_(self) -> str:
        return (
            f"**Problem {self.number}.** {self.question}\n\n"
            "<details><summary>Show the worked solution</summary>\n\n"
            f"{self.solution}\n\n</details>"
        )


def problem(number: int) -> Problem:
    """Return the problem with this number, which is the same for everyone.

    Three kinds take turns: a table of points, a list of sums, and summary statistics.

    Parameters
    ----------
    number : int
        Any whole number from 1 up.

    Examples
    --------
    >>> problem(7) == problem(7)
    True
    >>> "Find the least-squares line" in problem(7).question
    True
    """
    number = index(number)
    if number < 1:
        raise ValueError(f"problems are numbered from 1, so there is no problem {number}")
    kind = (_from_points, _from_sums, _from_summary)[(number - 1) % 3]
    question, steps = kind(Random(number))
    return Problem(number, question, "\n\n".join(steps))


def _from_points(rng: Random) -> tuple[str, list[str]]:
    xs, ys = _friendly_points(rng)
    n, sx, sy, sxx, _, sxy = _sums(xs, ys)
    top, bottom = n * sxy - sx * sy, n * sxx - sx**2
    slope = Fraction(top, bottom)
    intercept = (sy - slope * sx) / n
    new_x = rng.choice([x for x in range(xs[0], xs[-1]) if x not in xs])
    question = (
        f"Find the least-squares line of $y$ on $x$, and predict $y$ at $x = {new_x}$.\n\n"
        + _table(["$x$", *xs], ["$y$", *ys])
    )
    return question, [
        "**Add up** the values, the squares and the products.",
        _table(
            ["", "$x$", "$y$", "$x^2$", "$xy$"],
            *(["", x, y, x * x, x * y] for x, y in zip(xs, ys, strict=True)),
            [f"**{cell}**" for cell in ("Sum", sx, sy, sxx, sxy)],
        ),
        rf"**Slope.** $\theta_1 = \dfrac{{{n} \cdot {sxy} - {sx} \cdot {sy}}}"
        rf"{{{n} \cdot {sxx} - {sx}^2}} = \dfrac{{{top}}}{{{bottom}}} = {_boxed(slope)}$",
        rf"**Intercept.** $\theta_0 = \bar y - \theta_1 \bar x"
        rf" = {sy // n} - {_factor(slope)} \cdot {sx // n} = {_boxed(intercept)}$",
        rf"**Prediction.** $\hat y = {_tex(intercept)} + {_factor(slope)} \cdot {new_x}"
        rf" = {_boxed(intercept + slope * new_x)}$",
    ]


def _from_sums(rng: Random) -> tuple[str, list[str]]:
    n, sx, sy, sxx, syy, sxy = _sums(*_friendly_points(rng))
    x_bar, y_bar = sx // n, sy // n
    var_x, var_y = Fraction(sxx, n) - x_bar**2, Fraction(syy, n) - y_bar**2
    cov = Fraction(sxy, n) - x_bar * y_bar
    b_yx, b_xy = cov / var_x, cov / var_y
    question = (
        rf"For $n = {n}$ points, $\sum x = {sx}$, $\sum y = {sy}$, $\sum x^2 = {sxx}$,"
        rf" $\sum y^2 = {syy}$ and $\sum xy = {sxy}$. Find $b_{{yx}}$, $b_{{xy}}$ and $r$."
    )
    return question, [
        rf"**Means.** $\bar x = {sx}/{n} = {x_bar}$ and $\bar y = {sy}/{n} = {y_bar}$",
        rf"**Variances.** $\sigma_x^2 = {sxx}/{n} - {x_bar}^2 = {_tex(var_x)}$"
        rf" and $\sigma_y^2 = {syy}/{n} - {y_bar}^2 = {_tex(var_y)}$",
        rf"**Covariance.** $\operatorname{{Cov}}(x, y) = {sxy}/{n} - {x_bar} \cdot {y_bar}"
        rf" = {_tex(cov)}$",
        rf"**Coefficients.** $b_{{yx}} = \dfrac{{{_tex(cov)}}}{{{_tex(var_x)}}} = {_boxed(b_yx)}$"
        rf" and $b_{{xy}} = \dfrac{{{_tex(cov)}}}{{{_tex(var_y)}}} = {_boxed(b_xy)}$",
        rf"**Correlation.** $r^2 = b_{{yx}} b_{{xy}} = {_tex(b_yx * b_xy)}$, and $r$ has the sign"
        rf" of the covariance, so $r \approx \boxed{{{copysign(sqrt(b_yx * b_xy), cov):.3f}}}$",
    ]


def _from_summary(rng: Random) -> tuple[str, list[str]]:
    x_bar, y_bar = rng.randint(12, 30), rng.randint(20, 50)
    sd_x, sd_y = rng.sample([1, 2, 4, 5], 2)
    r = Fraction(rng.choice([-1, 1]) * rng.randint(3, 9), 10)
    new_x = x_bar + sd_x * rng.choice([-2, -1, 1, 2])
    new_y = y_bar + sd_y * rng.choice([-2, -1, 1, 2])
    b_yx, b_xy = r * sd_y / sd_x, r * sd_x / sd_y
    question = (
        rf"A data set has $\bar x = {x_bar}$, $\bar y = {y_bar}$, $\sigma_x = {sd_x}$,"
        rf" $\sigma_y = {sd_y}$ and $r = {_tex(r)}$."
        rf" Predict $y$ at $x = {new_x}$, and $x$ at $y = {new_y}$."
    )
    return question, [
        r"**To predict $y$**, use the line of $y$ on $x$, with"
        rf" $b_{{yx}} = r \sigma_y / \sigma_x = {_tex(r)} \cdot {sd_y}/{sd_x} = {_tex(b_yx)}$:",
        rf"$\hat y = {y_bar} + {_factor(b_yx)} \cdot ({new_x} - {x_bar})"
        rf" = {_boxed(y_bar + b_yx * (new_x - x_bar))}$",
        r"**To predict $x$**, use the line of $x$ on $y$, with"
        rf" $b_{{xy}} = r \sigma_x / \sigma_y = {_tex(r)} \cdot {sd_x}/{sd_y} = {_tex(b_xy)}$:",
        rf"$\hat x = {x_bar} + {_factor(b_xy)} \cdot ({new_y} - {y_bar})"
        rf" = {_boxed(x_bar + b_xy * (new_y - y_bar))}$",
    ]


def _friendly_points(rng: Random) -> tuple[list[int], list[int]]:
    """Draw points with whole means, a short slope, a gap in x and a clear but imperfect trend."""
    n = rng.choice([4, 5])
    while True:
        xs, ys = sorted(rng.sample(range(1, 10), n)), [rng.randint(1, 12) for _ in range(n)]
        _, sx, sy, sxx, syy, sxy = _sums(xs, ys)
        if sx % n or sy % n or xs[-1] - xs[0] < n:
            continue
        top, bottom = n * sxy - sx * sy, n * sxx - sx**2
        perfect = bottom * (n * syy - sy**2)
        if 20 * top % bottom == 0 and perfect < 3 * top**2 < 3 * perfect:
            return xs, ys


def _sums(xs: list[int], ys: list[int]) -> tuple[int, int, int, int, int, int]:
    """Return n, Σx, Σy, Σx², Σy² and Σxy."""
    products = sum(x * y for x, y in zip(xs, ys, strict=True))
    return len(xs), sum(xs), sum(ys), sum(x * x for x in xs), sum(y * y for y in ys), products


def _tex(value: Fraction) -> str:
    """Write the value exactly: as a decimal if four places will do, or else as a fraction."""
    if 10_000 % value.denominator == 0:
        return f"{float(value):.4f}".rstrip("0").rstrip(".")
    return f"{value.numerator}/{value.denominator}"


def _factor(value: Fraction) -> str:
    return f"({_tex(value)})" if value < 0 else _tex(value)


def _boxed(value: Fraction) -> str:
    return rf"\boxed{{{_tex(value)}}}"


def _table(header: list[object], *rows: list[object]) -> str:
    lines: list[list[object]] = [header, ["--:"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
