"""The derivation's steps are judged by value, and its figures draw what they claim."""

import numpy as np
import pytest
import sympy

import lrlib
from lrlib.checking.adapters import surface, symbolic
from lrlib.figures import derivation
from lrlib.figures.bowl import Bowl
from lrlib.symbols import sum_i, typeset, value_of

X, Y = np.array([1.0, 2.0, 4.0]), np.array([3.0, 7.0, 8.0])
LOADS, LENGTHS = lrlib.noisy_line(12, 6, 4, 0.8, x_range=(0, 2), seed=1)
K = sympy.Idx("k")


def error(x, y, m, c, i, n):
    return sum_i((y[i] - m * x[i] - c) ** 2)


def spring_gradient(m, c):
    misses = LENGTHS - m * LOADS - c
    return -2 * np.array([LOADS @ misses, misses.sum()])


@pytest.mark.parametrize(
    "step",
    [
        error,
        lambda *symbols: sympy.expand(error(*symbols)),
        lambda x, y, m, c, i, n: sympy.Sum((y[K] - m * x[K] - c) ** 2, (K, 1, n)),
        lambda x, y, m, c, i, n: sympy.Sum((y[i] - m * x[i] - c) ** 2, (i, 0, n - 1)),
        lambda x, y, m, c, i, n: sum_i(abs(y[i] - sympy.Symbol("m") * x[i] - c) ** 2.0),
        lambda x, y, m, c, i, n: sum_i(error(x, y, m, c, i, n)) / n,
        lambda x, y, m, c, i, n: sympy.Derivative(c * error(x, y, m, 3, i, n), c),
    ],
)
def test_equivalent_forms_have_one_value(step) -> None:
    assert value_of(step, X, Y, m=2, c=3) == pytest.approx(13)


def test_an_inner_sum_keeps_its_index_to_itself() -> None:
    spread = value_of(lambda x, y, i, n: sum_i((x[i] - sum_i(x[i]) / n) ** 2) / n, X, Y)
    assert spread == pytest.approx(X.var())


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (lambda x, y, m, i, n: "y - m x", "of type str"),
        (lambda x, y, m, i, n: [m], "of type list"),
        (lambda x, y, m, i, n: sympy.Eq(m, sum_i(x[i])), "only its right-hand side"),
        (lambda x, y, m, i, n: m == sum_i(x[i]), "only its right-hand side"),
        (lambda x, y, m, i, n: x[i] * sum_i(y[i]), "outside a sum"),
        (lambda x, y, m, i, n: sum_i(x), "x needs an index"),
        (lambda x, y, m, i, n: sum(x), r"write sum_i\(x\[i\]\)"),
        (lambda x, y, m, i, n: sympy.Sum(x[i], (i, 0, n)), "outside the data"),
        (lambda x, y, m, i, n: m * sympy.Symbol("c"), "c should have been eliminated"),
        (lambda x, y, m, i, n: m * c, "c should have been eliminated"),  # noqa: F821
        (lambda x, y, m, i, n: sympy.Symbol("x_bar"), "x_bar is not a parameter"),
        (lambda x, y, m, i, n: sympy.Function("mean")(m), "mean cannot be worked out"),
    ],
)
def test_a_step_that_has_no_value_is_told_why(step, message) -> None:
    with pytest.raises((TypeError, ValueError, IndexError), match=message):
        symbolic.call(step, X, Y, 2.0)


def test_a_step_is_typeset_with_a_plain_form_beside_it(monkeypatch) -> None:
    shown = []
    monkeypatch.setattr("IPython.display.display", lambda forms, raw: shown.append(forms))
    typeset("c", lambda x, y, m, i, n: sum_i(y[i]))
    assert shown[0]["text/plain"] == "c = Sum(y[i], (i, 1, n))"
    assert r"c = \sum_{i=1}^{n}" in shown[0]["text/markdown"]


@pytest.mark.parametrize(
    ("adapter", "answer", "arguments"),
    [
        (symbolic, error, (X, Y, -2.5, 3.0)),
        (surface, lambda f, p, h: f(list(p + h)), (np.array([2.0, -3.0, 4.0]), X, 0.2)),
    ],
)
def test_the_spelled_call_gives_the_same_result(adapter, answer, arguments) -> None:
    names = {"np": np, "value_of": value_of, "answer": answer}
    pasted = eval(adapter.spell("answer", *arguments), names)
    assert pasted == pytest.approx(adapter.call(answer, *arguments))


def test_the_bowl_has_the_height_and_gradient_of_the_squared_errors() -> None:
    assert Bowl(X, Y).height(2, 3) == pytest.approx(13)
    assert Bowl(X, Y).uphill(2, 3) == pytest.approx([28, 10])


def test_each_partial_derivative_is_zero_along_its_line() -> None:
    lines = derivation.level_lines(LOADS, LENGTHS).axes[0].lines[:2]
    for which, line in enumerate(lines):
        ends = [spring_gradient(*end)[which] for end in line.get_xydata()]
        assert ends == pytest.approx([0, 0], abs=1e-9)


@pytest.mark.parametrize("line", [(2, 4), (6, 8), (2, 8), (6, 4)])
def test_the_arrow_points_uphill_and_stays_on_the_map(line) -> None:
    figure, move = derivation._bowl_scene(LOADS, LENGTHS)
    move(*line)
    ax = figure.axes[1]
    tail, head = np.array(ax.patches[0]._posA_posB)
    direction, gradient = head - tail, spring_gradient(*line)
    assert direction / np.hypot(*direction) == pytest.approx(gradient / np.hypot(*gradient))
    assert ax.viewLim.contains(*head)
