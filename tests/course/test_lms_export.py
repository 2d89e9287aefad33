"""Exporting a graded class, to each LMS and as a plain CSV."""

import csv
import io
import shutil
import zipfile

import pytest

from lrcourse.folder import Assignment, Course
from lrcourse.lms.columns import read_number
from lrcourse.lms.import_file import import_file
from lrcourse.lms.roster import Roster
from lrcourse.lms.standing import Standing

from .lms_class import ENTRIES, NAME, PEOPLE, Instructor, table

POLICY = f"[late]\npercent_per_day = 10\n[assignments.{NAME}]\n"
DUE = f"{POLICY}due = 2026-03-03\n"


@pytest.fixture(scope="module")
def graded(released, tmp_path_factory):
    """A course in which achen has full marks, and d_ore would but for an unmarked answer."""
    root = shutil.copytree(released.root, tmp_path_factory.mktemp("graded") / "course")
    classroom = type(released)(root)
    for student in ("achen", "d_ore"):
        classroom.hand_in(student, classroom.notebook(written="Because the units cancel."))
    classroom.grade()
    row = next(row for row in rows(Instructor(root), "--by=exercise") if not row[3])
    classroom.written_points = float(row[4])
    classroom.points = float(rows(Instructor(root))[1][3])
    classroom.mark("achen", classroom.written, classroom.written_points)
    return classroom


@pytest.fixture
def start(graded, tmp_path):
    """Return a way to copy that course, with its work collected from a given LMS."""

    def start(system, *, marked=True, **options):
        me = Instructor(shutil.copytree(graded.root, tmp_path / "course"))
        me.classroom = type(graded)(me.root)
        work = (me.root / "submitted/achen" / NAME / f"{NAME}.ipynb").read_bytes()
        shutil.rmtree(me.root / "submitted")
        me.configure(DUE)
        me.enrol(system, **options)
        settle = ["--match", "501=achen"] * (system == "brightspace")
        me.collect(dict.fromkeys(ENTRIES[system], work), *settle)
        if marked:
            me.classroom.mark("d_ore", graded.written, graded.written_points)
        return me

    return start


def rows(me, *options):
    return list(csv.reader(io.StringIO(me.run("export", *options).out)))


def shares(me, *options):
    """Return each student's share of their maximum, and their note."""
    return {
        student: (total and round(float(total) / float(most), 4), note.removeprefix(f"{NAME}: "))
        for student, _, total, most, note in rows(me, *options)[1:]
    }


@pytest.mark.parametrize(
    ("system", "kind", "column"),
    [("canvas", "canvas", 6), ("moodle", "worksheet", 4), ("blackboard", "blackboard", 4)],
)
def test_the_import_file_is_the_export_with_scaled_grades(start, system, kind, column):
    me = start(system)
    me.configure(
        DUE + "days_late = { d_ore = 1 }\n" * (system == "canvas") + "extensions.mvos = 2999-01-01"
    )
    *expected, _ = table(kind)
    for row, grade in zip(expected[-3:], ["50", "0", "45"], strict=True):
        row[column] = grade
    if system == "canvas":  # The quiz's old grades would undo any that were entered since.
        expected = [row[:5] + row[6:] for row in expected]
    assert rows(me, "--to", system) == expected


def test_brightspace_takes_no_names(start):
    assert rows(start("brightspace"), "--to", "brightspace")[1:4] == [
        ["#00101", "#achen", "50", "#"],
        ["#00102", "#achen2", "0", "#"],
        ["#00103", "#d_ore", "45", "#"],
    ]


@pytest.mark.parametrize(
    ("system", "name"),
    [
        ("canvas", "orédésiré_LATE_503_9002_feedback.html"),
        ("moodle", "Désiré ORé_503_assignsubmission_file_/feedback.html"),
        ("blackboard", "d_ore_feedback.html"),
        ("brightspace", "503-77 - Désiré O'Ré - Mar 4, 2026 905 AM/feedback.html"),
    ],
)
def test_feedback_is_zipped_under_the_names_that_came(start, system, name):
    me = start(system)
    me.run("export", "--to", system, "--feedback", "back.zip")
    with zipfile.ZipFile(me.root / "back.zip") as archive:
        assert len(archive.namelist()) == 2
        assert b"d_ore" in archive.read(name)


def test_changing_the_terms_changes_the_export_but_not_the_marks(start):
    me = start("blackboard")
    marks = [row for row in rows(me, "--by", "exercise") if row[0] == "d_ore"]
    assert all(row[3] == row[4] for row in marks)
    assert shares(me)["d_ore"] == (0.9, "1 day late, 10% off")
    for terms in (DUE + "extensions.d_ore = 1", POLICY, POLICY + "due = 2026-03-04"):
        me.configure(terms)
        assert shares(me)["d_ore"] == (1, "")
    me.configure(DUE + "extensions.dore = 1")
    assert "no such student. Is it 'd_ore'?" in me.run("export", fails=True).err


def test_canvas_work_marked_late_waits_to_be_told_how_late(start):
    me = start("canvas")
    assert shares(me)["d_ore"] == ("", "how_late")
    done = me.run("export", "--to", "canvas")
    assert "d_ore" not in done.out
    me.configure(DUE + done.err.partition("as in ")[2].splitlines()[0])
    assert shares(me)["d_ore"][0] == 0.9


def test_missing_work_is_0_only_when_that_is_certain(start):
    me = start("canvas")
    assert shares(me)["mvos"] == (0, "missing")
    me.collect({"whose.ipynb": "{}"})
    assert shares(me)["mvos"] == ("", "unmatched")
    me.collect({"whose.ipynb": "{}"}, "--skip", "whose.ipynb")
    assert {(row[3], row[5]) for row in rows(me, "--by=exercise") if row[0] == "mvos"} == {
        ("0", "missing")
    }
    me.configure(POLICY)
    assert shares(me)["mvos"] == ("", "missing")
    me.configure(POLICY + "due = 2999-01-01")
    assert shares(me)["mvos"] == ("", "not_due")
    me.configure(DUE)
    me.roster(table("canvas", PEOPLE[:3]))
    assert shares(me)["mvos"] == ("", "left")
    (me.root / ".collecting" / NAME).mkdir(parents=True)  # As a killed `collect` leaves it.
    assert shares(me)["achen2"] == ("", "unmatched")


def test_excused_work_counts_for_neither_score_nor_maximum(start):
    me = start("canvas")
    me.configure(DUE + 'excused = ["achen"]')
    assert rows(me)[1] == ["achen", "", "", "0", f"{NAME}: excused"]
    assert {row[5] for row in rows(me, "--by=exercise") if row[0] == "achen"} == {"excused"}
    assert rows(me, "--to=canvas")[2][5] == "EX"
    me.roster(table("blackboard"))
    assert "exempt them in the LMS: achen." in me.run("export", "--to=blackboard").err


def test_an_unmarked_answer_is_pending_or_left_out_but_never_0(start, graded):
    me = start("blackboard", marked=False)
    done = me.run("export", "--to", "blackboard")
    assert "d_ore" not in done.out
    assert f"d_ore. Waiting: {graded.written}." in done.err
    assert rows(me, "--to", "blackboard", "--without-unmarked")[3][4] == "45"
    assert float(rows(me, "--without-unmarked")[3][3]) == graded.points - graded.written_points


def test_a_column_or_maximum_that_is_not_found_can_be_given(start):
    me = start("canvas", title="Homework 4")
    assert "'Quiz', 'Homework 4'" in me.run("export", "--to=canvas", fails=True).err
    assert "Export its gradebook" in me.run("export", "--to=moodle", fails=True).err
    me.roster(table("moodle", title="Homework 4"))
    me.configure(DUE + 'column = "homework 4"')
    assert "put out_of" in me.run("export", "--to=moodle", fails=True).err
    me.configure(DUE + 'column = "homework 4"\nout_of = 7.5')
    assert rows(me, "--to=moodle")[1][4:6] == ["7.5", "-"]


def test_what_the_lms_knows_better_is_kept_and_text_stays_text(start):
    me = start("canvas")
    sheet = table("canvas", title="Closed form")
    sheet[1][6], sheet[2][0] = "12,50", "=cmd(), Ana"
    sheet[3][6], sheet[5][6] = "EX", "7"
    me.roster(sheet, delimiter=";")
    assert rows(me, "--to=canvas")[2:] == [["'=cmd(), Ana", "501", "00101", "achen", "A", "12.5"]]


def test_work_that_blackboard_has_is_not_given_0_for_being_uncollected(start):
    me = start("blackboard")
    sheet = table("blackboard")
    sheet[-1][-1] = "Needs Grading"
    me.roster(sheet)
    done = me.run("export", "--to=blackboard")
    assert "mvos" not in done.out
    assert "missing here): mvos" in done.err


def test_a_number_that_could_be_read_two_ways_is_not_read():
    cells = ["20", "18,5", "1.000,00", "1,000.00", "1,000", "N/A"]
    assert list(map(read_number, cells)) == [20, 18.5, 1000, 1000, None, None]


def test_several_assignments_never_send_an_empty_cell(start):
    me = start("canvas")
    course = Course.find(me.root)
    [ours], quiz = course.assignments([NAME]), Assignment(course, "Quiz")
    roster, done, waits = Roster.load(course), Standing("graded", 10, 5), Standing("review", 10)

    def sent(in_quiz):
        standings = {ours: {"achen": done, "mvos": done}, quiz: in_quiz}
        table, remarks = import_file(roster, roster.sheet("canvas"), standings)
        return [[row[3], *row[5:]] for row in table[2:]], remarks

    table, [remark] = sent({"achen": done, "mvos": waits})
    assert (table, remark[-7:]) == ([["achen", "2.5", "25"]], ": mvos.")
    assert sent({"achen": waits, "mvos": waits}) == ([["achen", "25"], ["mvos", "25"]], [])
