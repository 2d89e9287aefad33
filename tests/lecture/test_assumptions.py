"""The lecture on the assumptions shows what its prose says, and its checks read any plot."""

from itertools import count

import matplotlib.pyplot as plt
import numpy as np
import pytest

import lrlib
import test_02_assumptions as hidden
from lrcheck.case import CheckResult
from lrcheck.judge import judge
from lrcourse.authoring.student import Student
from lrlib.checking import measures
from lrlib.checking.adapters import axes, generator
from lrlib.figures import assumptions, detective
from lrlib.violations import VERDICTS

X, E = np.array([13.0, 11.0, 18.0]), np.array([2.0, -1.0, 4.0])


@pytest.mark.parametrize(
    ("violation", "coverage", "bias"),
    [
        ("curved", 0, 3.3),
        ("shifted", 0, 6),
        ("unequal spread", 0.86, 0),
        ("dependent", 0.33, 0),
        ("not normal", 0.95, 0),
    ],
)
def test_repeated_runs_give_the_figures_that_the_prose_quotes(violation, coverage, bias):
    broken = assumptions.repeats(violation, violation)
    assert broken.coverage == pytest.approx(coverage, abs=0.005)
    assert broken.estimates.mean() - broken.truth == pytest.approx(bias, abs=0.05)
    assert assumptions.repeats("ok", violation).coverage == pytest.approx(0.95, abs=0.01)


def test_the_first_of_the_repeated_runs_is_the_one_that_is_drawn():
    line = lrlib.fit(*assumptions.spring("dependent"))
    runs = assumptions.repeats("dependent", "dependent")
    assert runs.estimates[0] == pytest.approx(line.theta[1])
    assert runs.standard_errors[0] == pytest.approx(line.standard_errors[1])


def test_the_sets_of_anscombes_quartet_share_one_fit():
    titles = [ax.get_title().split("\n")[1] for ax in assumptions.anscombe().axes]
    assert titles == ["ŷ = 3.0 + 0.50 x,  s = 1.24"] * 4


def test_the_slider_moves_the_residuals_for_a_curve_but_not_for_a_shift():
    figure, move = detective._break_one_scene()
    residuals = figure.axes[1].lines[0]
    move("shifted", 1)
    assert residuals.get_ydata() == pytest.approx(assumptions.spring_residuals("ok"))
    move("curved", 1)
    assert residuals.get_ydata()[33:67].mean() < -2


def test_a_mystery_keeps_its_answer_folded_away(monkeypatch):
    shown = []
    monkeypatch.setattr(detective, "show", shown.append)
    reveal = detective.mystery(1)
    e = shown[0].axes[0].lines[1].get_ydata()
    assert reveal.verdict == "unequal spread"
    assert e[:50].std() > 3 * e[-50:].std()
    assert "spread" not in repr(reveal) + reveal._repr_markdown_().split("</summary>")[0]


def test_the_scorecard_says_what_each_kind_was_called(capsys):
    detective.scorecard(lambda x, e: "ok")
    rows = capsys.readouterr().out.splitlines()[1:]
    assert rows == [f"{kind:16}'ok' 100%" for kind in VERDICTS]


@pytest.mark.parametrize(
    ("points", "zero_line"),
    [
        (lambda x, e, ax: ax.plot(x, e, "o"), lambda ax: ax.hlines(0, 11, 18)),
        (lambda x, e, ax: [*map(ax.scatter, x, e)], lambda ax: ax.axline((0, 0), slope=0)),
        (lambda x, e, ax: (plt.sca(ax), plt.scatter(x, e)), lambda _: plt.plot(X, 0 * X)),
        (lambda x, e, ax: ax.errorbar(x, e, 1, fmt="s"), lambda ax: ax.axhline()),
    ],
)
def test_points_and_a_zero_line_are_found_however_they_are_drawn(points, zero_line):
    drawing = axes.call(lambda x, e, ax: (points(x, e, ax), zero_line(ax)), X, E)
    for measure in (measures.marker_fault, measures.position_fault, measures.zero_line_fault):
        assert measure([drawing], [(X, E)])[0] == 0


def test_a_failing_plot_leaves_pyplot_as_it_was():
    def fails(x, e, ax):
        plt.subplots()
        raise ZeroDivisionError

    before = plt.get_fignums(), plt.show
    with pytest.raises(ZeroDivisionError):
        axes.call(fails, X, E)
    assert (plt.get_fignums(), plt.show) == before


def test_a_simulation_is_spelt_as_it_is_called():
    def scaled(x, factor, rng):
        return factor * x + rng.random()

    written = generator.spell("scaled", [1, 9, 5], 2.5, 7)
    assert eval(written) == pytest.approx(generator.call(scaled, [1, 9, 5], 2.5, 7))


def test_a_hit_rate_says_what_the_missed_sets_were_called():
    said, truths = ["curved", "dependent", "ok", "curved"], ["curved", "curved", "ok", "ok"]
    rate, words = measures.hit_rate(said, (), truths, "curved")
    assert (rate, words) == (0.5, "'curved' for 1 of the 2 such sets; instead 'dependent' for 1")


def run_check(check, exercise, answer):
    student = Student(
        exercise, exercise.answered_by(answer), np.random.default_rng(0), CheckResult("")
    )
    check(student)
    return student.titled


@pytest.mark.parametrize(
    "name", ["joins_the_points", "makes_its_own_axes", "zero_line_is_vertical"]
)
def test_one_fault_in_a_plot_is_not_taken_for_another(name):
    exercise = hidden.plot_residuals
    answer = exercise.wrong_answers[name].function
    results = run_check(hidden.test_the_plot_is_complete, exercise, answer)
    assert judge(exercise.name, results, exercise.mistakes).mistake == name


def test_a_rule_gains_nothing_by_counting_its_calls():
    calls = count()

    def counts(x, e):
        """Be unclear about one kind alone, and name that kind ever after."""
        if (call := next(calls)) >= 60:
            return "ok"
        verdict = hidden.misses_curves(x, e)
        return "curved" if verdict == "ok" and call % 2 else verdict

    results = run_check(hidden.test_it_recognises_each_kind_of_data, hidden.diagnose, counts)
    assert next(calls) > 60
    assert [r.title for r in results if not r.failure] == [hidden.RECOGNISES["ok"]]
