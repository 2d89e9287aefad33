"""What a statement demands is checked, on any data, and a right answer loses nothing by it."""

from contextlib import suppress
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from lrcheck.case import CheckResult
from lrcheck.judge import judge
from lrcheck.practice import record
from lrcourse.authoring.exercise import title_of
from lrcourse.authoring.solutions import load_solutions
from lrcourse.authoring.student import CheckFailed, Student
from lrcourse.model.folder import Course
from lrcourse.model.settings import Settings
from lrcourse.workflows.practice import write_practice

SOURCES = sorted((Path(__file__).parents[2] / "source_notebooks").glob("*/*.ipynb"))
SOLUTIONS = {
    name: (source.stem, function)
    for source in SOURCES
    for name, function in load_solutions(source).items()
}
SEEDS = range(4)


def results_of(name, answer, seed, only_visible=False):
    checks = vars(import_module(f"test_{SOLUTIONS[name][0]}"))
    results = []
    for number, (title, check) in enumerate(checks.items()):
        pairs = check.pytestmark[0].args[1] if title.startswith("test_") else []
        for exercise, visible in pairs:
            if exercise.name == name and (visible or not only_visible):
                rng, result = np.random.default_rng([seed, number]), CheckResult(title_of(title))
                student = Student(exercise, exercise.answered_by(answer), rng, result)
                with suppress(CheckFailed):
                    check(student)
                results += [each for each in [result, *student.titled] if each.trials]
    return results, checks[name].mistakes


def verdicts(name, answer, only_visible=False, seeds=SEEDS):
    """Return the different results that the answer gets: checks failed, and the mistake."""
    judged = [judge(name, *results_of(name, answer, seed, only_visible)) for seed in seeds]
    return {(verdict.checks - verdict.passed, verdict.mistake) for verdict in judged}


def descent_that_stops(rule, repeats_last_loss=False):
    def gradient_descent(X, y, theta, learning_rate, n_steps):
        A = np.column_stack([np.ones(len(X)), X])
        losses = [np.mean((y - A @ theta) ** 2)]
        for _ in range(n_steps):
            gradient = 2 * A.T @ (A @ theta - y) / len(y)
            theta = theta - learning_rate * gradient
            losses.append(np.mean((y - A @ theta) ** 2))
            if rule(losses, gradient):
                break
        missing = n_steps + 1 - len(losses) if repeats_last_loss else 0
        return theta, losses + losses[-1:] * missing

    return gradient_descent


STOPS = {
    "a change under 1e-4": lambda losses, _: abs(losses[-1] - losses[-2]) < 1e-4,
    "a change under 1e-8": lambda losses, _: abs(losses[-1] - losses[-2]) < 1e-8,
    "a change under 1e-20": lambda losses, _: abs(losses[-1] - losses[-2]) < 1e-20,
    "a small relative change": lambda losses, _: abs(losses[-1] - losses[-2]) < 1e-9 * losses[-2],
    "close losses": lambda losses, _: np.isclose(losses[-1], losses[-2]),
    "equal losses": lambda losses, _: losses[-1] == losses[-2],
    "fifty equal losses": lambda losses, _: losses[-50:] == losses[-1:] * 50,
    "a tiny loss": lambda losses, _: losses[-1] < 1e-12,
    "a tiny gradient": lambda _, gradient: np.linalg.norm(gradient) < 1e-10,
    "a huge loss": lambda losses, _: losses[-1] > 1e100,
}


@pytest.mark.parametrize("rule", STOPS)
def test_practice_tells_a_descent_that_it_stops_early(rule):
    answer = descent_that_stops(STOPS[rule])
    assert verdicts("gradient_descent", answer, only_visible=True) == {(1, "stops_early")}


def test_repeating_the_last_loss_does_not_hide_an_early_stop():
    answer = descent_that_stops(STOPS["a change under 1e-8"], repeats_last_loss=True)
    assert verdicts("gradient_descent", answer) == {(1, "stops_early")}


def test_a_descent_may_guard_against_overflow():
    answer = descent_that_stops(lambda losses, _: not np.isfinite(losses[-1]))
    assert verdicts("gradient_descent", answer) == {(0, "")}


@pytest.mark.parametrize(
    ("is_constant", "verdict"),
    [
        (lambda x: np.var(x) == 0, (0, "")),
        (lambda x: np.var(x) < 1e-12, (0, "")),
        (lambda x: len(set(x)) == 1, (0, "")),
        (lambda x: np.std(x) < 1e-8 * np.mean(x), (1, "takes_large_x_for_constant")),
    ],
)
def test_fit_line_may_use_any_guard_that_lets_close_values_through(is_constant, verdict):
    def fit_line(x, y):
        if is_constant(x):
            raise ValueError
        return SOLUTIONS["fit_line"][1](x, y)

    assert verdicts("fit_line", fit_line) == {verdict}


CODED = [name for name, (_, solution) in SOLUTIONS.items() if solution.__code__.co_argcount]
ON_ARRAYS = [name for name in CODED if not name.startswith("step_")]


@pytest.mark.parametrize(
    "name", sorted({*ON_ARRAYS} - {"diagnose", "plot_residuals", "indicator_columns"})
)
def test_a_rounded_result_loses_marks(name):
    def rounds(*arguments):
        result = SOLUTIONS[name][1](*arguments)
        several = isinstance(result, tuple)
        return tuple(np.round(each, 4) for each in result) if several else np.round(result, 4)

    assert all(failed for failed, _ in verdicts(name, rounds))


@pytest.mark.parametrize("name", ON_ARRAYS)
def test_practice_fails_an_answer_that_changes_an_argument(name):
    def changes_argument(*arguments):
        result = SOLUTIONS[name][1](*arguments)
        next(each for each in arguments if isinstance(each, np.ndarray))[0] += 1
        return result

    assert [failed for failed, _ in verdicts(name, changes_argument, True, seeds=[0])] == [1]


def test_a_rule_near_the_pass_mark_gets_the_same_mark_on_every_seed():
    def misses_a_quarter_of_the_dependent_sets(x, e):
        verdict = SOLUTIONS["diagnose"][1](x, e)
        return "ok" if verdict == "dependent" and len(x) % 4 == 1 else verdict

    assert len(verdicts("diagnose", misses_a_quarter_of_the_dependent_sets)) == 1


def test_practice_never_shows_the_common_sets_of_diagnose():
    [assignment] = Course(SOURCES[0].parents[2], Settings()).assignments(["02_assumptions"])
    [practice] = [e for e in record.loads(write_practice(assignment)) if e.name == "diagnose"]
    common = import_module("test_02_assumptions").common_case("ok", 0)[1].tolist()
    for [case] in practice.checks.values():
        assert common not in [e.tolist() for _, e in case.calls]


def test_an_array_is_not_an_axis_label():
    def plot_residuals(x, e, ax):
        ax.scatter(x, e)
        ax.axhline(0)
        ax.set(xlabel=x, ylabel="e")

    assert verdicts("plot_residuals", plot_residuals, seeds=[0]) == {(1, "lacks_a_label")}
