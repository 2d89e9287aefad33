"""Print lrlib's accuracy and speed beside NumPy, statsmodels and scikit-learn.

Usage: python benchmarks/reference.py NIST_FOLDER

The folder holds the linear least-squares files of NIST's Statistical Reference Datasets.
"""

import argparse
import math
import re
import statistics
import time
import tracemalloc
import warnings
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LinearRegression
from statsmodels.api import OLS

import lrlib
from lrlib.inputs import Floats

NAMES = ["Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley"]
NAMES += [f"Wampler{i}" for i in range(1, 6)]
N_ORDERS = 200
# Rows, predictors, repeats and the lowest x. Data far from 0 are ill-conditioned, which takes time.
SIZES = [(100, 1, 500, 0), (100, 20, 500, 0), (10**5, 1, 15, 0), (10**6, 1, 9, 0)]
SIZES += [(10**6, 1, 9, 1e8), (10**5, 20, 9, 0), (10**6, 20, 3, 0)]


class Problem(NamedTuple):
    """Both forms of the predictors are ready, so no library is timed on adding the ones."""

    X: Floats
    design: Floats
    y: Floats

    @property
    def intercept(self) -> bool:
        return self.design.shape != self.X.shape


def with_lrlib(problem: Problem) -> Floats:
    return lrlib.fit(problem.X, problem.y, intercept=problem.intercept).theta


def with_scikit_learn(problem: Problem) -> Floats:
    model = LinearRegression(fit_intercept=problem.intercept).fit(problem.X, problem.y)
    return np.r_[model.intercept_, model.coef_] if problem.intercept else model.coef_


def with_fractions(problem: Problem) -> Floats:
    table = np.frompyfunc(Fraction, 1, 1)(np.column_stack([problem.design, problem.y]))
    system = table[:, :-1].T @ table
    for j in range(len(system)):
        pivot_row = system[j] / system[j, j]
        system -= np.outer(system[:, j], pivot_row)
        system[j] = pivot_row
    return system[:, -1].astype(float)


SOLVERS: dict[str, Callable[[Problem], Floats]] = {
    "lrlib": with_lrlib,
    "np.linalg.lstsq": lambda problem: np.linalg.lstsq(problem.design, problem.y)[0],
    "statsmodels, QR": lambda problem: OLS(problem.y, problem.design).fit(method="qr").params,
    "scikit-learn": with_scikit_learn,
}


def read_nist(path: Path) -> tuple[Problem, Floats]:
    """Return the problem and its certified coefficients."""
    text = path.read_text(encoding="ascii")
    certified = dict(re.findall(r"^\s*B(\d+)\s+(\S+)", text, flags=re.MULTILINE))
    data = np.loadtxt(text.splitlines()[60:])
    X, y = data[:, 1:], data[:, 0]
    if X.shape[1] == 1:
        X = X ** np.array([int(power) for power in certified if power != "0"])
    design = np.column_stack([np.ones(len(y)), X]) if "0" in certified else X
    return Problem(X, design, y), np.array(list(certified.values()), dtype=float)


def digits(estimate: Floats, truth: Floats) -> float:
    """Return the digits of agreement in the worst coefficient, from 0 to 15."""
    error = np.max(abs(estimate - truth) / abs(truth))
    return max(0.0, -math.log10(max(error, 1e-15))) if np.isfinite(error) else 0.0


def print_table(header: list[str], rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for row in [header, ["-" * width for width in widths], *rows]:
        print("| " + " | ".join(map(str.ljust, row, widths)) + " |")
    print(flush=True)


def print_accuracy(folder: Path) -> None:
    rng = np.random.default_rng(0)
    rows, furthest = [], 0.0
    for name in NAMES:
        problem, certified = read_nist(folder / f"{name}.dat")
        exact = with_fractions(problem)
        estimates = [exact, *(solver(problem) for solver in SOLVERS.values())]
        rows.append([name, *(f"{digits(estimate, certified):.1f}" for estimate in estimates)])
        for _ in range(N_ORDERS):
            order = rng.permutation(len(problem.y))
            theta = with_lrlib(Problem(*(part[order] for part in problem)))
            furthest = max(furthest, np.max(abs(theta - exact) / np.spacing(abs(exact))))
    print_table(["Digits", "exact", *SOLVERS], rows)
    print(
        f"Over {N_ORDERS} row orders of each, lrlib is at most {furthest:g} units in the last "
        "place from the exact solution.\n"
    )


def print_speed() -> None:
    rows = []
    for n, p, repeats, low in SIZES:
        X, y = lrlib.noisy_plane(n, np.arange(1, p + 2), sigma=1, x_range=(low, low + 10), seed=0)
        problem = Problem(X, np.column_stack([np.ones(n), X]), y)
        seconds: dict[str, list[float]] = {name: [] for name in SOLVERS}
        # Short turns share a busy machine's slow moments evenly, yet let each library warm up.
        for _ in range(3):
            for name, solver in SOLVERS.items():
                for _ in range(math.ceil(repeats / 3)):
                    start = time.perf_counter()
                    solver(problem)
                    seconds[name].append(time.perf_counter() - start)
        medians = {name: statistics.median(times) for name, times in seconds.items()}
        tracemalloc.start()
        with_lrlib(problem)
        peak_bytes = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        rows.append(
            [
                f"{n:,} × {p}" + (f", x near {low:.0e}" if low else ""),
                *(f"{1000 * median:.{2 if median < 0.01 else 0}f}" for median in medians.values()),
                f"{medians['lrlib'] / medians['np.linalg.lstsq']:.1f}",
                f"{peak_bytes / 1e6:.2f}",
            ]
        )
    print_table(["Median ms", *SOLVERS, "lrlib / lstsq", "lrlib peak MB"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="holds Norris.dat and the ten other NIST files")
    folder = parser.parse_args().folder
    if missing := [name for name in NAMES if not (folder / f"{name}.dat").is_file()]:
        parser.error(f"{folder} lacks the .dat files for {', '.join(missing)}")
    # The other libraries' warnings about Filip would break up the tables.
    warnings.filterwarnings("ignore", module="statsmodels|sklearn")
    print_accuracy(folder)
    print_speed()


if __name__ == "__main__":
    main()
