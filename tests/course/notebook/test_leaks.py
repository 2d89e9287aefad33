"""A release holds nothing that is meant for the instructor alone, or it is refused."""

import copy

import nbformat
import pytest
from nbgrader.preprocessors import ClearSolutions

from lrcourse.model.errors import CourseError
from lrcourse.model.folder import MATERIAL, Course
from lrcourse.model.settings import Settings
from lrcourse.notebook.cells import parse_cells
from lrcourse.notebook.leaks import require_clean

SOURCES = {each.name: each.source for each in Course(MATERIAL, Settings()).assignments()}
BODY = "    deviations = x - np.mean(x)\n    return np.mean(deviations**2)"


def prove(name="04_closed_form", *, add=None, metadata=None, **edits):
    notebook = nbformat.read(SOURCES[name], as_version=4)
    notebook.metadata.update(metadata or {})
    for cell in notebook.cells:
        if cell.id in edits:
            cell.source = edits[cell.id](cell.source)
    notebook.cells += [add] if add else []
    released, _ = ClearSolutions().preprocess(copy.deepcopy(notebook), {})
    require_clean(parse_cells(nbformat.writes(notebook).encode()), released)
    return released


@pytest.mark.parametrize("name", SOURCES)
def test_the_courses_own_notebooks_are_clean(name):
    assert "SOLUTION" not in str(prove(name))


@pytest.mark.parametrize(
    "marker",
    [
        *["### BEGIN SOLUTON", "# begin solution", "### BEGIN  SOLUTION", "## BEGIN_SOLUTION"],
        *["### START SOLUTION", "### BEGN SOLUTION ###", "# SOLUTION", "### Solution begin"],
        *["### BEGIN HIDDEN TEST", "=== BEGIN MARKING SCHEME ==="],
    ],
)
@pytest.mark.parametrize("new_cell", [nbformat.v4.new_code_cell, nbformat.v4.new_markdown_cell])
def test_a_mistyped_marker_is_refused(marker, new_cell):
    with pytest.raises(CourseError, match="hides nothing"):
        prove(add=new_cell(f"{marker}\nsecret = 42"))


@pytest.mark.parametrize("text", ["## The solution", "### Solution", "Begin with the solution."])
def test_a_heading_about_a_solution_is_no_marker(text):
    assert prove(add=nbformat.v4.new_markdown_cell(text)).cells[-1].source == text


def before_the_marker(text):
    return lambda source: source.replace("### BEGIN", f"{text}\n    ### BEGIN")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"add": nbformat.v4.new_code_cell("## HIDE\nx = 1\n### END SOLUTION")}, "one BEGIN"),
        ({"add": nbformat.v4.new_code_cell("def variance(v): return v.var()")}, "defines variance"),
        ({"add": nbformat.v4.new_markdown_cell(f"```\n{BODY}\n```")}, "copy of the answer"),
        ({"variance": before_the_marker("return x.var()")}, "outside the solution markers"),
        ({"perfect_fit": lambda text: f"{text}\n**Rubric.** 1 for noise."}, "rubric or model"),
        ({"metadata": {"notes": BODY}}, "metadata holds a copy"),
    ],
)
def test_an_answer_outside_its_markers_is_refused(change, cause):
    with pytest.raises(CourseError, match=cause):
        prove(**change)


def test_a_rubrics_picture_and_stored_widgets_stay_out_of_the_release(classroom):
    pictures = {
        name: {"image/png": data} for name, data in (("a b.png", "U0hP"), ("b.png", "SElE"))
    }
    notebook = nbformat.read(classroom.assignment.source, as_version=4)
    notebook.metadata["widgets"] = {"state": "SElE"}
    [cell] = [cell for cell in notebook.cells if cell.id == classroom.written]
    cell.attachments = pictures
    cell.source = cell.source.replace("### END", "![](attachment:b.png)\n### END")
    cell.source += "\n![](attachment:a%20b.png)"
    nbformat.write(notebook, classroom.assignment.source)
    classroom.run("release")
    released = classroom.assignment.released.read_text("utf-8")
    assert ("U0hP" in released, "SElE" in released) == (True, False)


def test_release_and_verify_both_refuse_a_leak(classroom):
    before = classroom.assignment.released.read_bytes()
    with classroom.editing() as cells:
        cells["try_units"]["source"] = "### BEGIN SOLUTON\nprint(42)\n### END SOLUTION"
    assert "BEGIN SOLUTON" in classroom.run("release", fails=True).stderr
    assert "BEGIN SOLUTON" in classroom.run("verify", "--seeds=1", fails=True).stdout
    assert classroom.assignment.released.read_bytes() == before
