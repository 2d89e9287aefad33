"""Written answers are found, marked by the instructor, and never a 0 by default."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lrcourse.notebook.cells import Cell, answer_cells, read_cells
from lrcourse.notebook.written import written_answer
from lrcourse.store.marks import load_marks

STUB = "#### Your written answer\n\nYOUR ANSWER HERE"
CODED = "def code_answer():\n    return 1"
ASK, AFTER = Cell("markdown", "Why square?"), Cell("markdown", "## Next")
RELEASED = [Cell("code", "stub", "code_answer", 1), ASK, Cell("markdown", STUB, "why", 2), AFTER]


def text(source, tag=""):
    return Cell("markdown", source, tag)


@pytest.mark.parametrize(
    ("cells", "found"),
    [
        ([ASK, text("#### Your written answer\n\nSo.", "why"), AFTER], "So."),
        ([ASK, text(f"{STUB}\nSo.", "why"), AFTER], "So."),
        ([text("So.", "why")], "So."),
        ([text("## your Written Answer\nSo."), AFTER, text("A note.")], "So."),
        ([ASK, text(STUB, "why"), text("So."), Cell("code", "# And so."), AFTER], "So.\n# And so."),
        ([ASK, text("So."), AFTER], "So."),
        ([ASK, text(STUB, "why"), AFTER, text("So.", "why")], "So."),
        ([ASK, text(STUB, "why"), AFTER, Cell("code", "1 + 1")], ""),
        ([ASK, text(STUB), AFTER], ""),
        ([ASK, text(STUB, "why"), AFTER, text("My answer to the written question.")], None),
        ([text("Why square? So."), text(STUB, "why"), AFTER], None),
        ([ASK, text(STUB, "why"), AFTER, Cell("code", "# Signs cancel.")], None),
        ([ASK, text(STUB, "why"), text("So.", "code_answer"), AFTER], "So."),
        ([ASK, text(STUB, "why"), AFTER, Cell("code", 'why = "Signs cancel."')], None),
        ([ASK, text(STUB, "why"), AFTER, Cell("code", '"""\nSigns cancel.\n"""')], None),
        ([ASK, text(STUB, "why"), AFTER, Cell("code", "Signs cancel.")], None),
        ([ASK, text(STUB, "why"), AFTER, Cell("code", "print('正负会抵消')")], None),
        ([ASK, text(STUB, "why"), AFTER, Cell("code", "for k in range(3): print(k)")], ""),
        ([Cell("code", f"{CODED}\n    # Add up."), ASK, text(STUB, "why"), AFTER], ""),
        ([Cell("code", f"{CODED}\n    # My answer: so."), ASK, text(STUB, "why"), AFTER], None),
        ([Cell("code", f"{CODED}\nx = (\n  'So it is')"), ASK, text(STUB, "why"), AFTER], None),
        ([ASK, text(STUB, "why"), AFTER, Cell("code", "def why():\n  return 'So it is'")], None),
        ([ASK, AFTER], None),
        ([], None),
    ],
)
def test_an_answer_is_found_or_surely_blank_or_left_in_doubt(cells, found):
    assert written_answer("why", RELEASED, cells) == found


@settings(max_examples=300)
@given(st.permutations([*RELEASED, Cell("code", "1"), text("Signs cancel.")]), st.integers(0, 6))
def test_prose_anywhere_never_counts_as_a_blank(cells, kept):
    cells = [cell for n, cell in enumerate(cells) if n < kept or cell.source == "Signs cancel."]
    assert written_answer("why", RELEASED, cells) != ""


def test_a_written_answer_waits_is_marked_beside_its_rubric_and_waits_again(classroom):
    name, assignment = classroom.written, classroom.assignment
    rubric = answer_cells(read_cells(assignment.source))[name].solution.splitlines()[0]
    classroom.hand_in("ada", classroom.notebook(written="It <b>cancels</b>."))
    classroom.hand_in("silent", classroom.notebook())
    assert f"to mark with `lrcourse mark`: 1 in {name}" in classroom.grade().stdout
    assert "0 new or changed" in classroom.grade().stdout
    rows = classroom.exported()
    assert (rows["ada", name], rows["silent", name]) == (("", "review", ""), ("0", "blank", ""))
    assert "Not marked yet" in assignment.feedback("ada").read_text("utf-8")
    cells = read_cells(assignment.autograded("ada"))
    [place] = [place for place, cell in enumerate(cells) if cell.grade_id == name]
    assert "It <b>cancels" in cells[place].source
    assert rubric in cells[place + 1].source

    classroom.mark("ada", name, 1.5, "Say why.")
    classroom.hand_in("ada", classroom.notebook(written="It <b>cancels</b>.", variance=None))
    (classroom.root / "course.toml").write_text("[assignments.04_closed_form]\nreveal = true")
    classroom.grade()
    assert classroom.exported()["ada", name] == ("1.5", "manual", "")
    page = assignment.feedback("ada").read_text("utf-8")
    assert "Say why." in page
    for seen in (page, assignment.released.read_text("utf-8")):
        assert rubric[15:45] not in seen

    classroom.hand_in("ada", classroom.notebook(written="It cancels, as the terms are huge."))
    assert "changed after you marked it" in classroom.grade().stdout
    classroom.grade("--force")
    assert classroom.exported()["ada", name] == ("", "review", "")
    classroom.mark("ada", name, 2)
    assert classroom.exported()["ada", name] == ("2", "manual", "")


def test_a_questions_answer_stays_hidden_until_it_is_revealed(classroom):
    name, solution = next((n, s) for n, s in classroom.solutions.items() if f"def {n}():" in s)
    right, why = solution.strip()[-2], solution.split("# ")[1].splitlines()[0][:25]
    wrong = "a" if right != "a" else "b"
    for student, choice in {"right": f" ({right.upper()})", "wrong": wrong, "both": "ab"}.items():
        classroom.hand_in(student, classroom.notebook(**{name: f"{name} = lambda: {choice!r}"}))
    classroom.grade()
    rows = classroom.exported()
    assert [rows[student, name][1] for student in ("right", "wrong", "both")] == [
        *["correct", "wrong", "wrong"]
    ]
    assert rows["wrong", name][2]
    page = classroom.assignment.feedback("wrong")
    assert "Expected" not in page.read_text("utf-8")
    assert why not in page.read_text("utf-8")
    (classroom.root / "course.toml").write_text(
        (classroom.root / "course.toml").read_text() + "[assignments.04_closed_form]\nreveal = true"
    )
    assert "0 new or changed" in classroom.grade().stdout
    assert why in page.read_text("utf-8")


def test_prose_mended_since_the_release_is_not_taken_for_the_students(classroom):
    classroom.hand_in("ada", classroom.notebook(written="Signs cancel."))
    classroom.hand_in("silent", classroom.notebook())
    with classroom.editing() as cells:
        for cell in cells.values():
            if cell["cell_type"] == "markdown" and cell["id"] != classroom.written:
                cell["source"] = "".join(cell["source"]) + " Mended."
    classroom.run("release")
    classroom.grade()
    assert classroom.exported()["silent", classroom.written] == ("0", "blank", "")
    marks = load_marks(classroom.assignment, "ada")
    assert marks.exercises[classroom.written].source == "Signs cancel."


def test_only_written_answers_are_ever_left_out_of_a_score(classroom):
    classroom.hand_in("ada", classroom.notebook(written="So."))
    classroom.hand_in(
        "bo", classroom.notebook(written="So.", variance="from absent import variance")
    )
    classroom.grade()
    rows = classroom.run("export", "--without-unmarked").stdout.splitlines()[1:]
    assert [row.split(",")[:4] for row in rows] == [["ada", "18", "18", "18"], ["bo", "", "", "20"]]
