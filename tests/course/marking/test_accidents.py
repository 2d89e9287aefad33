"""An accident costs only the exercise that it is in."""

import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

SLOW_SCRATCH = [
    "while True: pass",
    "while True:\n    try:\n        while True: n = 1\n    except BaseException: pass",
    "import time\ntime.sleep(1000)",
    "hoard = []\nwhile True: hoard.append(bytearray(10**7))",
]
SCRATCH = [
    "import os\nos._exit(0)",
    "exit()",
    "raise SystemExit",
    "raise KeyboardInterrupt",
    "import ctypes\nctypes.string_at(0)",
    "name = input('Who? ')",
    "%matplotlib inline\n!pip install numpy\n%who\nnp.mean?",
    "%%time\ntotal = sum(range(10))",
    "print('x' * 20_000_000)",
    "import matplotlib.pyplot as plt\nplt.plot(hours, scores)\nplt.show()",
    "from google.colab import drive\ndrive.mount('drive')",
    "import warnings\nwarnings.warn('careful')",
    "check = 0",
    "variance = variance(hours)",
    "np = len = sum = 0",
    "np.mean = np.sum = 3.2",
    "np.linalg.solve = np.asarray = None",
    "def broken(:",
    "1 / 0",
    "%reset -f",
    "del np",
    'x = %"""',
    "!ls\n" * 501,
    "% note\nx = [1, 2, 3]\n" * 2000,
    "x = " + "1 + " * 2000 + "1",
    "%%bash\necho hello",
    "",
]


@pytest.mark.parametrize("scratch", SLOW_SCRATCH + SCRATCH, ids=lambda code: code[:30])
def test_a_scratch_cell_costs_nothing(engine, scratch):
    assert engine.lost(before=[scratch], after=[scratch] * (scratch in SCRATCH)) == {}


@pytest.mark.parametrize("scratch", ["%reset -f", "del variance, np", "def variance(x): return 0"])
def test_a_later_cell_cannot_undo_an_answer(engine, scratch):
    assert engine.lost(after=[scratch]) == {}


@pytest.mark.parametrize("tail", ["1 / 0", "variance = variance(hours)", "while True: pass"])
def test_an_accident_after_the_def_costs_nothing(engine, tail):
    assert engine.lost(variance=f"{engine.solutions['variance']}\n{tail}") == {}


def test_an_answer_keeps_the_constants_and_helpers_of_its_own_cell(engine):
    answer = "POWER = 2\ncentre = np.mean\nvariance = lambda x: average((x - centre(x)) ** POWER)"
    assert engine.lost(variance=answer, after=["POWER = 3\ncentre = max\naverage = np.mean"]) == {}


def test_an_answer_counts_wherever_it_stands(engine):
    right, wrong = engine.solutions["variance"], "def variance(x): return 1"
    assert engine.lost(variance=None, before=[wrong, right]) == {}
    assert engine.lost(variance=f"%%time\n{right}") == {}
    assert (
        engine.lost(
            variance="def variance(x):  # Later.\n    raise NotImplementedError", before=[right]
        )
        == {}
    )
    assert engine.lost(variance=wrong, after=[right]) == {}


@pytest.mark.parametrize("body", ["pass", "n = len(x); raise NotImplementedError()"])
def test_an_unfinished_answer_cell_gives_way_to_a_finished_answer(engine, body):
    right = engine.solutions["variance"]
    assert engine.lost(variance=f"def variance(x): {body}", before=[right]) == {}


def test_a_name_reused_for_another_callable_is_no_new_answer(engine):
    notebook = engine.notebook(
        fit_line=engine.solutions["fit_line"] + "\nfit_line = np.poly1d([1, 2])",
        after=["from statistics import variance, covariance, correlation"],
    )
    for cell in notebook["cells"]:
        cell["metadata"] = {}
    assert engine.lost(notebook) == {}


def test_an_answer_may_rely_on_a_builtin_name_that_it_reuses(engine):
    assert engine.lost(variance="pow = 2\nvariance = lambda x: np.mean((x - x.mean())**pow)") == {}


def test_slow_work_that_an_answer_rests_on_is_not_cut_short(engine):
    slow = "import time\ntwo = time.sleep(0.6) or 2\nPOWER = two"
    answer = "variance = lambda x: np.mean((x - x.mean()) ** POWER)"
    assert engine.lost(before=[slow], variance=answer) == {}


def test_a_helper_may_be_mended_further_down(engine):
    answer = "centre = np.sum\nvariance = lambda x: np.mean((x - centre(x)) ** 2)"
    assert engine.lost(variance=answer, after=["centre = np.mean"]) == {}


@pytest.mark.parametrize(
    "cell",
    [
        "import math\ndef variance(x)\n    return 1",
        "%%capture\nimport absent_package\nimport math",
        "  !pip install math\n  %time import math",
        ">>> import math",
    ],
)
def test_the_sound_part_of_a_cell_serves_later_answers(engine, cell):
    answer = "covariance = lambda x, y: math.fsum((x - x.mean()) * y) / len(x)"
    assert set(engine.lost(variance=cell, covariance=answer)) == {"variance"}


def test_an_option_of_the_students_own_keeps_its_meaning(engine):
    lost = engine.lost(
        variance="variance = lambda x, ddof=1: np.sum((x - x.mean()) ** 2) / (len(x) - ddof)",
        covariance=None,
        correlation="correlation = lambda x, y: covariance(x, y) / variance(x, 0) ** 0.5 / y.std()",
    )
    assert set(lost) == {"variance", "covariance"}


def test_an_answer_in_a_file_that_the_notebook_runs_waits_for_review(engine):
    assert engine.lost(variance="%run answers.py")["variance"].score is None


def test_an_import_typed_into_a_locked_cell_counts(engine):
    notebook = engine.notebook(variance="variance = lambda x: fsum((x - x.mean())**2) / len(x)")
    setup = next(cell for cell in notebook["cells"] if cell["id"] == "setup_imports")
    setup["source"] = "from math import fsum"
    assert engine.lost(notebook) == {}


@pytest.mark.parametrize(
    ("body", "mistake"),
    [
        ("return (", "syntax_error"),
        ("while True: pass", "never_finishes"),
        ("return variance(x)", "endless_recursion"),
        ("import ctypes; ctypes.string_at(0)", "ends_python"),
        ("return np.ones(10**10)", "out_of_memory"),
        ("raise SystemExit", "raises_error"),
        ("raise KeyboardInterrupt", "ends_python"),
    ],
)
def test_a_broken_answer_costs_its_own_exercise_only(engine, body, mistake):
    lost = engine.lost(variance=f"def variance(x):\n    {body}")
    assert {name: (mark.score, mark.verdict.mistake) for name, mark in lost.items()} == {
        "variance": (0, mistake)
    }


@pytest.mark.parametrize(
    "answer",
    [
        "import absent_package as ap\ndef variance(x):\n    return ap.mean(x)",
        "from absent_package import *\ndef variance(x):\n    return middle(x)",
        "from absent_package import variance",
        "def variance(x):\n    import absent_package",
        "from absent_package import *",
    ],
)
def test_an_answer_that_needs_a_missing_package_waits_for_review(engine, answer):
    [(name, mark)] = engine.lost(variance=answer).items()
    assert (name, mark.score) == ("variance", None)
    assert "absent_package" in mark.verdict.note


def _edit(cells, kind, here, there, scratch, answers):
    cell = cells[here % len(cells)]
    is_answer = any(f"def {name}(" in "".join(cell["source"]) for name in answers)
    if kind == "paste":
        cells.insert(there % len(cells), copy.deepcopy(cell))
    elif kind == "move":
        cells.insert(there % len(cells), cells.pop(here % len(cells)))
    elif kind == "delete" and not is_answer:
        cells.remove(cell)
    elif kind == "retype":
        cell["cell_type"] = ["code", "markdown", "raw"][there % 3]
    elif kind == "split":
        cells.insert(here % len(cells), cell | {"source": "# My answer is below."})
    elif kind == "strip":
        for each in cells:
            each["metadata"] = {}
    elif kind == "colab":
        for each in cells:
            each["metadata"] |= {"id": each.pop("id", ""), "colab": {}}
    elif kind == "scratch":
        cells.insert(there % len(cells), {"cell_type": "code", "source": scratch, "metadata": {}})


EDITS = st.tuples(
    st.sampled_from(["paste", "move", "delete", "retype", "split", "strip", "colab", "scratch"]),
    st.integers(0, 999),
    st.integers(0, 999),
    st.sampled_from(SCRATCH),
)


@settings(max_examples=60)
@given(st.lists(EDITS, min_size=5, max_size=40), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_harmless_edits_never_cost_a_mark(engine, edits, encoding):
    notebook = engine.notebook()
    # Without the prose, most edits land on code.
    notebook["cells"] = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    for edit in edits:
        _edit(notebook["cells"], *edit, engine.solutions)
    assert engine.lost(json.dumps(notebook, ensure_ascii=False).encode(encoding)) == {}
