"""An answer earns at least what it would in a real kernel, at its check cell or at the end."""

import ast
import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from jupyter_client.manager import run_kernel

RIGHT = "def variance(x):\n    return np.mean((x - x.mean()) ** 2)"
N_MINUS_1 = "def variance(x):\n    return np.sum((x - x.mean()) ** 2) / (len(x) - 1)"
HELPED = "def variance(x):\n    return centre((x - centre(x)) ** POWER)"
CHECK = 'check("variance")'


def without_metadata(notebook):
    for cell in notebook["cells"]:
        cell["metadata"] = {}
    return notebook


def test_a_right_answer_in_a_later_cell_counts_and_is_the_one_shown(engine):
    mark = engine.marks(variance=N_MINUS_1, after=[RIGHT, CHECK]).exercises["variance"]
    assert (mark.score, mark.source) == (2, RIGHT)
    assert "more than once" in mark.verdict.note


@pytest.mark.parametrize("later", ["def variance(w, k): return k * w", "def variance(w): return 2"])
def test_a_later_function_of_the_same_name_costs_nothing_without_metadata(engine, later):
    assert engine.lost(without_metadata(engine.notebook(after=[later]))) == {}


def test_a_function_that_cannot_take_the_arguments_is_not_the_answer(engine):
    notebook = without_metadata(engine.notebook(after=["def covariance(w): return 2 * w"]))
    notebook["cells"] = [cell for cell in notebook["cells"] if "check(" not in str(cell["source"])]
    assert engine.lost(notebook) == {}


@pytest.mark.parametrize(
    "cell",
    [
        f"{RIGHT}\na, b = %time divmod(7, 2)",
        "%matplotlib inline\ndef variance(x):\n    v = 9**9\n"
        "    return (np.mean((x - x.mean())**2)\n        %v)",
        "a, two = %time --no-raise-error divmod(5, 3)\n"
        "variance = lambda x: np.mean(x**two) - x.mean()**2",
        f"\n\n%%capture\n%%time\nt = %timeit -o 1\nfiles = !ls\nnp.mean?\n{RIGHT}",
        f"for n in range(2):\n    !echo $n\n{RIGHT}",
        "In [1]: def variance(x):\n   ...:     return np.mean((x - x.mean()) ** 2)",
        f"{RIGHT}\nprint(variance(hours)",
        f"```python\n{RIGHT}\n```",
        "%pylab inline\nvariance = lambda x: numpy.mean((x - mean(x)) ** 2)",
        "import no_such_plots, math\nvariance = lambda x: math.fsum((x - x.mean())**2) / len(x)",
        "from math import no_such, fsum\nvariance = lambda x: fsum((x - x.mean())**2) / len(x)",
    ],
)
def test_an_answer_counts_beside_ipythons_syntax_and_a_failed_import(engine, cell):
    assert engine.lost(variance=cell) == {}


def test_an_error_below_a_magic_keeps_its_line_number(engine):
    cell = "\n%%time\n!ls\ndef variance(x):\n    return x[99]"
    assert "line 5" in engine.lost(variance=cell)["variance"].verdict.failures[0].got


@pytest.mark.parametrize(
    "last",
    ["np.mean = 3.2", "np.mean = np.sum", "def len(x): return 1", "np.seterr(all='raise')"],
)
def test_a_last_cell_that_changes_a_library_costs_nothing(engine, last):
    overflows = RIGHT.replace("return", "np.float64(1) / 0\n    return")
    assert engine.lost(variance=overflows, after=[last]) == {}


@pytest.mark.parametrize(
    "answer",
    [
        "import absent\ncentre = absent.mean\nvariance = lambda x: centre((x - centre(x)) ** 2)",
        "def variance(x):\n    return x @ np.loadtxt('my_weights.txt')",
    ],
)
def test_an_answer_that_needs_what_the_grader_lacks_is_not_a_zero(engine, answer):
    assert {name: mark.score for name, mark in engine.lost(variance=answer).items()} == {
        "variance": None
    }


@pytest.mark.parametrize(
    ("in_cell", "later", "score"),
    [
        ("a", ["def possible_pair(): return 'z'"], 1),
        ("b", ["def possible_pair(): return 'a'", "check('possible_pair')"], 1),
        ("a", ["def possible_pair(): return 'b'", "check('possible_pair')"], 0),
        ("b", ["def possible_pair(): return 'a'", "check(name='possible_pair')"], 1),
        ("a", ["def possible_pair(): return 'b'"], None),
        ("b", ["def possible_pair(): return 'a'"], None),
        ("b", [f"def possible_pair(): return {x!r}\ncheck('possible_pair')" for x in "cad"], 0),
    ],
)
def test_a_question_gets_one_choice(engine, in_cell, later, score):
    answer = f"def possible_pair(): return {in_cell!r}"
    assert engine.marks(possible_pair=answer, after=later).exercises["possible_pair"].score == score


@pytest.mark.parametrize(
    ("answer", "later"),
    [
        ("choice = 'b'\ndef possible_pair(): return choice", "choice = 'a'"),
        ("left = ['a', 'b']\ndef possible_pair(): return variance(hours) and left.pop()", ""),
    ],
)
def test_a_question_gets_no_second_try_through_a_variable(engine, answer, later):
    marks = engine.marks(variance=N_MINUS_1, possible_pair=answer, after=[later])
    assert marks.exercises["possible_pair"].score == 0


@pytest.mark.parametrize("tagged", [True, False])
def test_a_stale_copy_of_a_questions_cell_does_not_cost_its_mark(engine, tagged):
    notebook = engine.notebook()
    [cell] = [cell for cell in notebook["cells"] if cell["id"] == "possible_pair"]
    notebook["cells"].append(cell | {"source": "def possible_pair(): return 'b'"})
    marks = engine.marks(notebook if tagged else without_metadata(notebook))
    assert marks.exercises["possible_pair"].score is None


def test_a_question_has_the_letter_that_its_check_showed(engine):
    notebook = engine.notebook(possible_pair="def possible_pair(): return it", after=["it = 'b'"])
    place = [cell.get("id") for cell in notebook["cells"]].index("possible_pair")
    notebook["cells"].insert(place + 1, engine.code_cell("it = 'a'"))
    assert engine.lost(notebook) == {}


def test_a_slip_in_a_later_answer_costs_once_but_two_answers_cannot_lean_on_each_other(engine):
    variance = "def variance(x): return covariance(x, x)"
    slip = "def covariance(x, y): return (x - x.mean()) @ y / (len(x) - 1)"
    assert set(engine.lost(variance=variance, covariance=slip)) == {"covariance"}
    assert "variance" in engine.lost(variance=variance, covariance=None)
    circle = "def covariance(x, y): return (variance(x + y) - variance(x - y)) / 4"
    assert "variance" in engine.lost(variance=variance, covariance=circle)


def test_slow_scratch_is_not_run_again_for_a_blank_or_wrong_answer(engine):
    count = "import os\nopen(f'run{len(os.listdir())}', 'w').close()\nassert np.sum(1)"
    says = "def r_squared(y, y_hat): return str(__import__('os').listdir())"
    lost = engine.lost(before=[count], variance=None, covariance="covariance = max", r_squared=says)
    assert "['run0']" in lost["r_squared"].verdict.failures[0].got


LINES = [
    *[RIGHT, N_MINUS_1, HELPED, HELPED, CHECK, "def variance(x, y): return x @ y"],
    *["centre = np.mean\nPOWER = 2", "centre = np.mean", "centre = np.max", "POWER = 2"],
    *["POWER = 3", "POWER += 1", "del POWER", "POWER = %time 1 + 1", "variance = 3.5"],
    *["np.mean = 3.2", "np.mean = np.sum", "len = 4", "def len(x): return 2", "del variance"],
    *["1 / 0", "def broken(:", "import absent, math", "print('done')", "%reset -f"],
    *["def set_power():\n    global POWER\n    POWER = 2\nset_power()", "import numpy as np"],
]
CELLS = st.lists(st.sampled_from(LINES), min_size=1, max_size=3).map("\n".join)
SAMPLE = "__import__('numpy').array([1.0, 2, 3, 6])"
EARNS = {3.5: 2, 4.6667: 0.4}  # By what the function gives for that sample.


@pytest.fixture(scope="module")
def in_a_kernel():
    """Return a way to run cells, which gives the most that `variance` earns where it counts."""
    with run_kernel() as kernel:

        def run(code, **options):
            quiet = {"output_hook": lambda _: None, "stop_on_error": False}
            return kernel.execute_interactive(code, **quiet, **options)["content"]

        def earned():
            reply = run("", user_expressions={"it": f"float(variance({SAMPLE}))"})
            text = reply["user_expressions"]["it"].get("data", {}).get("text/plain", "")
            return EARNS.get(round(ast.literal_eval(text), 4), 0) if re.match(r"\d", text) else 0

        def most(before_the_check, after):
            run("%reset -f\nimport numpy as np, lrlib\nnp.mean = np.kept\ncheck = str")
            scores = []
            for cells in (before_the_check, after):
                for cell in cells:
                    run(cell)
                scores.append(earned())
            return max(scores)

        run("import numpy\nnumpy.kept = numpy.mean")
        yield most


def test_no_generated_notebook_earns_less_than_in_a_kernel(engine, in_a_kernel, pytestconfig):
    seen = set()

    @settings(max_examples=6 * pytestconfig.getoption("seeds"))
    @given(st.lists(CELLS, max_size=3), CELLS, st.lists(CELLS, max_size=4), st.booleans())
    @example([], N_MINUS_1, ["variance = 3.5"], True)
    def check(before, answer, after, tagged):
        others = dict.fromkeys(engine.solutions.keys() - {"variance"})
        notebook = engine.notebook(before=before, variance=answer, after=after, **others)
        marks = engine.marks(notebook if tagged else without_metadata(notebook))
        expected, score = in_a_kernel([*before, answer], after), marks.exercises["variance"].score
        if not any(each in "".join([*before, answer, *after]) for each in (RIGHT, HELPED)):
            assert score != 2
        assert score >= expected
        seen.add(expected)

    check()
    assert seen == {0, 0.4, 2}
