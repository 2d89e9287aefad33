"""A mark depends on the answer alone: not on other cells, on the watch's cost or on a copy."""

import inspect
import re
import sys

import numpy as np
import pytest

import lrlib
from lrcheck.call import observe
from lrcheck.routines import is_copy
from lrcheck.watch import Watch
from lrcourse.marking.worker import Worker
from lrcourse.model.folder import MATERIAL, Course
from lrcourse.model.settings import Settings
from lrcourse.workflows.grade import grade_one
from lrcourse.workflows.simulate import solutions, wrong_answers

NOISY = """SEEN = {}
def variance(x):
    return SEEN.get(x[0], np.random.default_rng().random() + np.random.rand())"""


@pytest.fixture
def failure(engine):
    def failure(student="same", **parts):
        engine.hand_in(student, engine.notebook(**{"variance": NOISY} | parts))
        return engine.worker.do(grade_one, student).exercises["variance"].verdict.failures[1]

    return failure


@pytest.mark.parametrize(
    "parts",
    [
        {"after": ["print('done')"]},
        {"after": ["open('notes.txt', 'w').write('done')"]},
        {"after": ["import numpy as np\nx = np.random.rand(3)\nprint(SEEN)\nnp.mean(x)"]},
        {"variance": f"{NOISY}  # A comment."},
        {"slope_from_sums": "def slope_from_sums(x, y):\n    return np.random.rand()"},
    ],
)
def test_unrelated_code_changes_neither_the_data_nor_the_answers_randomness(failure, parts):
    assert failure(**parts) == failure()


@pytest.mark.parametrize(
    "cell",
    [
        "SEEN = {1.5: 2}",
        "SEEN[1.5] = 2",
        "SEEN.update({1.5: 2})",
        "alias = SEEN\nalias[1.5] = 2",
        "def fill(k): SEEN[k] = 2\nfill(1.5)",
        "def fill(k):\n    global SEEN\n    SEEN = {k: 2}\nfill(1.5)",
        "globals()['SEEN'][1.5] = 2",
        "import numpy as other\nother.random.rand = lambda: 1.5",
    ],
)
def test_memorising_the_data_of_a_feedback_page_draws_new_data(failure, cell):
    assert failure(after=[cell]).call != failure(after=[cell.replace("1.5", "2.5")]).call


@pytest.mark.parametrize("rough", ["round({}, 7)", "float(np.float32({}))"])
def test_an_answer_that_is_a_little_off_earns_the_same_on_all_data(engine, rough):
    exact = "1 - np.sum((y - y_hat) ** 2) / np.sum((y - y.mean()) ** 2)"
    answer = f"def r_squared(y, y_hat): return {rough.format(exact)}"
    assert (
        len({engine.marks(r_squared=answer).exercises["r_squared"].score for _ in range(12)}) == 1
    )


def test_each_student_has_data_of_their_own(failure):
    assert failure("one").call != failure("other").call


def test_the_watch_traces_nothing_and_leaves_the_libraries_as_they_were():
    code = inspect.unwrap(np.cov).__code__
    watch = Watch(["numpy.cov"], {})
    assert observe(lambda: [sys.getprofile(), sys.gettrace()], (), watch).value == [None, None]
    assert observe(np.cov, [np.arange(3.0)], watch).ready_made == "numpy.cov"
    assert inspect.unwrap(np.cov).__code__ is code
    assert watch not in sys.meta_path


def test_a_slow_generator_in_a_right_answer_costs_nothing(engine):
    slow = "def r_squared(y, y_hat):\n    sum(1 for _ in range(5_000_000))\n"
    slow += "    return 1 - np.sum((y - y_hat) ** 2) / np.sum((y - y.mean()) ** 2)"
    assert engine.lost(r_squared=slow) == {}


def test_answers_that_are_slow_in_all_wait_for_review_and_spare_the_others(classroom):
    (classroom.root / "course.toml").write_text("[limits]\nseconds = 0.5")
    slow = classroom.solutions["fit_line"].replace("dx =", "time.sleep(0.45)\n    dx =")
    classroom.hand_in("one", classroom.notebook(fit_line=f"import time\n{slow}"))
    assert "The answer takes over 3.75 s in all" in classroom.grade().stdout
    waiting = [key for key, row in classroom.exported().items() if row[1] == "review"]
    assert waiting == [("one", "fit_line")]


def test_a_notebook_that_is_slow_in_all_is_stopped_and_not_given_zeros(classroom):
    (classroom.root / "course.toml").write_text("[limits]\nseconds = 0.5")
    slow = {
        name: code.replace('"""\n', '"""\n    time.sleep(0.12)\n', 1)
        for name, code in classroom.solutions.items()
    }
    classroom.hand_in("ada", classroom.notebook(before=["import time"], **slow))
    assert "The notebook takes over 7.5 s in all" in classroom.grade().stdout
    rows = classroom.exported()
    del rows["ada", classroom.written]
    assert {status for _, status, _ in rows.values()} == {"correct", "review"}


def pasted(*modules):
    sources = [inspect.getsource(sys.modules[f"lrlib.{name}"]) for name in modules]
    return [re.sub(r"(?m)^from lrlib.*", "", source) for source in sources]


@pytest.mark.parametrize("renamed", [False, True])
def test_lrlib_pasted_into_cells_is_ready_made(engine, renamed):
    cells = pasted("inputs", "table", "summary", "solver", "regression")
    answers = {
        "variance": "def variance(x): return moments(x).variance[0]",
        "covariance": "def covariance(x, y): return Moments(np.array([x, y]), ()).covariance[0, 1]",
        "fit_multiple": "def fit_multiple(X, y): return fit(X, y).theta",
        "fit_line": "def fit_line(x, y): return solve(np.array([x * 0 + 1, x, y])).theta",
    }
    if renamed:
        cells = [re.sub(r"\b(scales|triangle|_split|centre|rough)\b", r"my_\1", x) for x in cells]
    lost = engine.lost(before=cells, **answers)
    assert {name: (mark.score, mark.verdict.mistake) for name, mark in lost.items()} == (
        dict.fromkeys(answers, (0, "ready_made"))
    )


def test_a_pasted_file_that_no_answer_runs_costs_nothing(engine):
    assert engine.lost(before=pasted("inputs", "table", "summary")) == {}


def test_no_solution_or_known_mistake_is_taken_for_a_copy():
    assert is_copy(lrlib.descend.__code__)
    for assignment in Course(MATERIAL, Settings()).assignments():
        worker = Worker(assignment)
        wrong = [code for slips in worker.do(wrong_answers).values() for code in slips.values()]
        worker.close()
        answers = [*solutions(assignment).values(), *wrong]
        assert [code for code in answers if is_copy(compile(code, "", "exec"))] == []
