"""A release holds nothing that is meant for the instructor alone, or it is refused."""

import ast
import json
import random
import re
import textwrap
from functools import cache

import nbformat
import pytest
from nbgrader.preprocessors import ClearSolutions

from lrcourse.model.errors import CourseError
from lrcourse.model.folder import MATERIAL, Course
from lrcourse.model.settings import Settings
from lrcourse.notebook.cells import answer_cells, parse_cells, read_cells
from lrcourse.notebook.leaks import require_clean

SOURCES = {each.name: each.source for each in Course(MATERIAL, Settings()).assignments()}
BODY = "    deviations = x - np.mean(x)\n    return np.mean(deviations**2)"


ANSWERS = {
    name: (notebook, cell)
    for notebook, path in SOURCES.items()
    for name, cell in answer_cells(read_cells(path)).items()
}
CODED = [name for name, (_, cell) in ANSWERS.items() if cell.kind == "code"]
WRITTEN = [name for name in ANSWERS if name not in CODED]
BEGIN, END = "    ### BEGIN SOLUTION", "    ### END SOLUTION"
NEW_CELLS = [nbformat.v4.new_code_cell, nbformat.v4.new_markdown_cell, nbformat.v4.new_raw_cell]


@cache
def without_outputs(name):
    notebook = nbformat.read(SOURCES[name], as_version=4)
    for cell in notebook.cells:
        cell.pop("outputs", None)
    return json.dumps(notebook)


def prove(name="04_closed_form", *, add=None, metadata=None, **edits):
    notebook = nbformat.from_dict(json.loads(without_outputs(name)))
    notebook.metadata.update(metadata or {})
    for cell in notebook.cells:
        if cell.id in edits:
            cell.source = edits[cell.id](cell.source)
    notebook.cells += [add] if add else []
    source = parse_cells(json.dumps(notebook).encode())
    released, _ = ClearSolutions().preprocess(notebook, {})
    require_clean(source, released)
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
        *["### BEGIN SOLUTON (do not show to students)", "# begin soluton: not for students"],
        *["### BEGIN ANSWER", "<!-- BEGIN RUBRIC -->", "### END", "# begin key\nx\n# end key"],
    ],
)
@pytest.mark.parametrize("new_cell", [nbformat.v4.new_code_cell, nbformat.v4.new_markdown_cell])
def test_a_mistyped_marker_is_refused(marker, new_cell):
    with pytest.raises(CourseError, match="hides nothing"):
        prove(add=new_cell(f"{marker}\nsecret = 42"))


@pytest.mark.parametrize(
    "text",
    [
        *["## The solution", "### Solution", "Begin with the solution.", "## End of part 1"],
        *["### Solution: two equations", "\\begin{aligned}\nx\n\\end{aligned}", "END = 3"],
        r"The intercept is $\theta_0 = \bar y - \theta_1 \bar x$, or mean(y) - slope * mean(x).",
        "In NumPy, the covariance is `np.mean((x - np.mean(x)) * (y - np.mean(y)))`.",
        'Each written answer has a rubric. For a question, write `return "c"` or another letter.',
    ],
)
def test_honest_prose_is_released(text):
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
        ({"perfect_fit": lambda text: f"{text}\n**Rubric.** 1 for noise."}, "outside the solution"),
        ({"variance": before_the_marker("# return x.var()")}, "outside the solution markers"),
        ({"possible_pair": before_the_marker("# Only (a) works.")}, "outside the solution"),
        ({"add": nbformat.v4.new_code_cell("def old(): return 'c'")}, "copy of the answer"),
        ({"metadata": {"notes": BODY}}, "variance in its metadata"),
    ],
)
def test_an_answer_outside_its_markers_is_refused(change, cause):
    with pytest.raises(CourseError, match=cause):
        prove(**change)


def split(name):
    """Return the lines of a coded answer: those above its markers, and those between them."""
    head, body = ANSWERS[name][1].source.removesuffix(f"\n{END}").split(f"\n{BEGIN}\n")
    return head.split("\n"), body.split("\n")


def replacing(name, *lines):
    return {name: lambda _: "\n".join(lines)}


def with_one_word_changed(text, rng):
    word = rng.choice(list(re.finditer(r"\w+", text)))
    return f"{text[: word.start()]}other{text[word.end() :]}"


def ends_with_names(name):
    last = ast.parse(ANSWERS[name][1].source).body[0].body[-1]
    values = getattr(last.value, "elts", [last.value])
    return all(isinstance(value, ast.Name) for value in values)


def assert_refused(name, slips):
    """Each refusal must name the cell that was edited, and then give advice."""
    notebook = ANSWERS[name][0]
    for slip in slips:
        added = len(json.loads(without_outputs(notebook))["cells"]) + 1
        place = f"{added} " if "add" in slip else rf"\d+ \({name}\)"
        with pytest.raises(CourseError, match=rf"^Cell {place}.*\. (Move|Delete|Use) "):
            prove(notebook, **slip)


@pytest.mark.parametrize("name", CODED)
def test_a_slip_in_any_coded_answer_is_refused(name):
    rng, (head, body) = random.Random(name), split(name)
    whole = "\n".join(head + body)
    code = [line for line in body if not line.lstrip().startswith("#")]
    commented = [f"    # {line.strip()}" for line in code]
    renamed = whole.replace(f"def {name}", f"def {name}_old")
    if len("".join(code)) > 150:
        start = len(renamed) - len("\n".join(body))
        renamed = renamed[:start] + with_one_word_changed(renamed[start:], rng)
    early = rng.randint(min(len(body), 2 if ends_with_names(name) else 1), len(body))
    region = rng.choice(["SOLUTON (do not show to students)", "ANSWER", "RUBRIC"])
    copies = [whole, renamed, "\n".join(code), textwrap.indent(whole, "# ")]
    copies += [f"```python\n{whole}\n```", f"### BEGIN {region}\nx = 1\n### END {region}"]
    slips = [
        replacing(name, *head, BEGIN, *body[:-early], END, *body[-early:]),
        replacing(name, *head, *commented, BEGIN, *body, END),
        replacing(name, *head, *body, BEGIN, *body, END),
        replacing(name, *head, BEGIN, *body, END, "", "", renamed),
        *({"add": rng.choice(NEW_CELLS)(text)} for text in copies),
    ]
    assert_refused(name, slips)


@pytest.mark.parametrize("name", WRITTEN)
def test_a_slip_in_any_rubric_is_refused(name):
    rng, cell = random.Random(name), ANSWERS[name][1]
    for paragraph in cell.solution.split("\n\n"):
        rest, untitled = cell.source.replace(paragraph, ""), paragraph.split("** ", 1)[1]
        slips = [
            replacing(name, rest, untitled),
            {**replacing(name, rest), "add": rng.choice(NEW_CELLS)(paragraph)},
            {"add": rng.choice(NEW_CELLS)(with_one_word_changed(untitled, rng))},
        ]
        assert_refused(name, slips)


@pytest.mark.parametrize("name", [name for name in CODED if "()" not in split(name)[0][0]])
def test_a_scaffold_of_any_answer_is_released(name):
    head, body = split(name)
    steps = ast.parse("\n".join(head + body)).body[0].body[1:]
    last = body[-1] if ends_with_names(name) else f"{body[-1]}  # given"
    scaffolds = [[*head, "    # Hint: return one value for each row.", BEGIN, *body, END]]
    for given in (step.end_lineno - len(head) for step in steps[:-1]):
        scaffolds.append([*head, *body[:given], BEGIN, *body[given:], END])
    if len(steps) > 1:
        scaffolds.append([*head, BEGIN, *body[:-1], END, last])
    for lines in scaffolds:
        released = prove(ANSWERS[name][0], **replacing(name, *lines))
        [cell] = [cell for cell in released.cells if cell.id == name]
        assert cell.source.startswith("\n".join(lines[: lines.index(BEGIN)]))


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
