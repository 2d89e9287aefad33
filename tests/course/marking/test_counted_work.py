"""The work that counts is the student's best and newest, and a marker can always see it."""

import json
import os

import nbformat
import pytest
from nbgrader.api import Gradebook

from lrcourse.notebook.cells import read_cells
from lrcourse.workflows.grade import grade_one

NAME = "04_closed_form"
HELPED = "def variance(x):\n    return centre((x - centre(x)) ** 2)"
OTHER_LETTER = "def possible_pair(): return 'b'"


@pytest.fixture
def graded(engine):
    def graded(*files, **notebooks):
        student = next(engine.students)
        for name, parts in notebooks.items():
            file = f"{NAME}.ipynb" if name == "named" else f"{NAME}_{name}.ipynb"
            engine.hand_in(student, engine.notebook(**parts), file)
        for name, text in files:
            engine.hand_in(student, text.encode(), name)
        marks = engine.worker.do(grade_one, student)
        shown = {x.grade_id: x.source for x in read_cells(engine.assignment.autograded(student))}
        return marks, shown

    return graded


def test_a_copy_with_a_fixed_helper_is_the_one_graded(graded):
    marks, _ = graded(
        named={"variance": HELPED, "before": ["centre = np.sum"]},
        FINAL={"variance": HELPED, "before": ["centre = np.mean"]},
    )
    assert (marks.file, marks.exercises["variance"].score) == (f"{NAME}_FINAL.ipynb", 2)


@pytest.mark.parametrize(
    "stale",
    [
        {"variance": None, "possible_pair": None},
        {"variance": "def variance(x): return x.max()", "written": "The line"},
        {"after": ["1 + 1"], "written": "The line is better."},
    ],
)
def test_a_stale_copy_that_holds_no_more_is_passed_over(graded, stale):
    marks, _ = graded(named={"written": "The line is better."}, Copy1=stale)
    assert (marks.file, marks.set_aside) == (f"{NAME}.ipynb", "")


def test_copies_that_each_hold_an_answer_earn_both(graded, engine):
    marks, shown = graded(named={"variance": None}, Copy1={"covariance": None})
    for name, code in engine.solutions.items():
        assert (marks.exercises[name].verdict.status, shown[name]) == ("correct", code)


def test_a_right_copy_beats_one_that_would_wait(graded):
    marks, _ = graded(named={"variance": "from absent import variance"}, FINAL={})
    assert marks.exercises["variance"].score == 2


def test_only_the_answers_on_which_copies_disagree_wait_and_each_is_shown(graded, engine):
    other = {"written": "The plane.", "possible_pair": OTHER_LETTER}
    marks, shown = graded(named={"written": "The line."}, Copy1=other)
    waiting = {name for name, mark in marks.exercises.items() if mark.score is None}
    assert waiting == {"possible_pair", engine.written}
    assert OTHER_LETTER in shown["possible_pair"]
    assert engine.solutions["possible_pair"] in shown["possible_pair"]
    assert "The line." in shown[engine.written] and "The plane." in shown[engine.written]


@pytest.mark.parametrize(
    ("file", "variance", "coded_waits"),
    [
        (("final.zip", "PK"), None, True),
        (("FINAL.ipynb", '{"cells": ['), None, True),
        (("answers.py", HELPED), "def variance(x): pass  # See answers.py.", True),
        (("saved_as.py", "import math\ndef variance(x): pass\n"), "def variance(x): pass", False),
        (("my answer.pdf", "%PDF"), None, False),
        (("photo.webp", "RIFF"), None, False),
    ],
)
def test_a_zero_waits_if_another_file_may_hold_the_answer(graded, file, variance, coded_waits):
    marks, _ = graded(file, named={"variance": variance})
    assert marks.exercises["variance"].score == (None if coded_waits else 0)
    assert marks.exercises["covariance"].score == marks.exercises["covariance"].points
    assert file[0] in marks.exercises["perfect_fit"].verdict.note


def test_longer_text_in_another_cell_is_shown_with_a_written_answer(engine):
    notebook, essay = engine.notebook(written="See the end."), "It fits the noise. " * 5
    for text in ("Name: Simulated", essay):
        notebook["cells"].append({"cell_type": "markdown", "source": text, "metadata": {}})
    mark = engine.marks(notebook).exercises[engine.written]
    assert mark.source == f"See the end.\n\n---\n\n{essay.strip()}"


def test_a_document_is_part_of_the_written_answer(classroom):
    classroom.hand_in("ada", classroom.notebook(written="See the PDF."))
    classroom.hand_in("ada", b"%PDF one", "answer.pdf")
    classroom.grade()
    shared = classroom.run("mark", NAME, "--share=1", "--output=pages", fails=True)
    assert "left for you" in shared.stderr
    classroom.mark("ada", classroom.written, 2)
    classroom.hand_in("ada", b"%PDF two", "answer.pdf")
    assert "changed after you marked it" in classroom.grade().stdout


def test_the_releases_own_files_hold_no_answer(graded):
    files = [(name, HELPED) for name in ("README.md", "lrcheck/x.py", f"{NAME}.pdf")]
    marks, _ = graded(*files, ("Untitled.ipynb", ""), named={"variance": None})
    assert [marks.exercises[name].score for name in ("variance", "perfect_fit")] == [0, 0]


def test_a_script_beside_a_blank_notebook_is_shown_where_it_is_to_be_marked(graded, engine):
    marks, shown = graded(("src/answers.py", HELPED), named=dict.fromkeys(engine.solutions))
    assert "src/answers.py" in marks.set_aside
    assert HELPED in shown["variance"]


def test_an_answer_that_is_only_in_a_script_waits_and_the_rest_is_graded(graded):
    marks, shown = graded(("answers.py", HELPED), ("lrlib/x.py", HELPED), named={"variance": None})
    assert [marks.exercises[name].score for name in ("variance", "correlation")] == [None, 1]
    assert shown["variance"].endswith(f"# In answers.py:\n{HELPED}")


def test_an_unreadable_notebook_is_not_shown_as_a_blank_one(graded):
    _, shown = graded((f"{NAME}.ipynb", '{"cells": ['))
    assert "NotImplementedError" not in shown["variance"]


def test_a_changed_script_holds_back_the_mark_given_for_it(classroom):
    classroom.hand_in("ada", classroom.notebook(variance=None))
    classroom.grade()
    classroom.hand_in("ada", HELPED.encode(), "answers.py")
    assert classroom.exported()["ada", "variance"] == ("", "ungraded", "")
    classroom.grade()
    classroom.mark("ada", "variance", 1)
    classroom.hand_in("ada", f"centre = np.mean\n{HELPED}".encode(), "answers.py")
    assert "changed after you marked it" in classroom.grade().stdout


def test_saving_the_source_again_or_fixing_its_prose_keeps_every_score(classroom):
    classroom.hand_in("ada", classroom.notebook())
    classroom.grade()
    before, source = classroom.exported(), classroom.assignment.source
    notebook = nbformat.read(source, as_version=4)
    notebook.metadata["language_info"] = {"name": "python", "version": "3.13.1"}
    notebook.cells[0].source += " Welcome."
    next(cell for cell in notebook.cells if cell.id == "variance").source += "\n# A remark."
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], 7
    source.write_text(json.dumps(notebook, indent=3))
    checks = classroom.assignment.checks
    checks.write_bytes(checks.read_bytes().replace(b"\n", b"\r\n"))
    assert classroom.exported() == before
    classroom.run("release")
    assert classroom.exported() == before
    with classroom.editing() as cells:
        cells["setup_clock"]["source"] = "seconds = readings = np.arange(5.0)"
    assert classroom.exported()["ada", "variance"] == ("", "ungraded", "")


def test_a_comment_on_an_old_answer_is_kept_for_the_marker_and_not_sent(classroom):
    classroom.hand_in("ada", classroom.notebook(variance=HELPED, written="It is big."))
    classroom.grade()
    classroom.mark("ada", "variance", None, "Where is centre?")
    classroom.mark("ada", "covariance", None, "Neat.")
    classroom.mark("ada", classroom.written, 0, "Say why.")
    classroom.hand_in("ada", classroom.notebook(written="It fits the noise."))
    classroom.grade()
    classroom.mark("ada", classroom.written, 2)
    classroom.grade("--force")
    page = classroom.assignment.feedback("ada").read_text("utf-8")
    assert [text in page for text in ("Where is centre?", "Say why.", "Neat.")] == [0, 0, 1]
    with Gradebook(f"sqlite:///{classroom.root / 'gradebook.db'}") as book:
        assert "Where is centre?" in book.find_comment("variance", NAME, NAME, "ada").auto_comment


def test_a_name_that_is_not_utf8_stops_nobody_else(classroom):
    odd = os.fsdecode(b"jos\xe9")
    classroom.hand_in(odd, classroom.notebook())
    classroom.hand_in("ada", classroom.notebook(), f"{odd}.ipynb")
    assert "not UTF-8" in classroom.grade().stderr
    assert classroom.exported()["ada", "variance"] == ("2", "correct", "")
    classroom.run("report")
