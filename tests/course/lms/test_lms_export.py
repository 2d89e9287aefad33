"""Exporting a graded class, to each LMS and as a plain CSV."""

import copy
import io
import json
import os
import shutil
import zipfile
from datetime import datetime, timedelta

import nbformat
import pytest
from filelock import FileLock
from nbconvert.filters import markdown2html
from nbgrader.api import Gradebook

from lrcourse.lms.columns import read_number
from lrcourse.lms.import_file import import_file
from lrcourse.marking.final.score import FinalScore, State
from lrcourse.model.folder import Assignment, Course
from lrcourse.store.sheets import load_sheets

from .lms_class import ENTRIES, IDS, NAME, PEOPLE, STATUS, TIMES, Instructor, table, zipped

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
    row = next(row for row in Instructor(root).rows("--by=exercise") if not row[3])
    classroom.written_points = float(row[4])
    classroom.points = float(Instructor(root).rows()[1][3])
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
        answer = ["--match", "501=achen"] * (system == "brightspace")
        me.collect(dict.fromkeys(ENTRIES[system], work), *answer)
        if marked:
            me.classroom.mark("d_ore", graded.written, graded.written_points)
        return me

    return start


@pytest.mark.parametrize(
    ("system", "kind", "column", "kept"),
    [
        ("canvas", "canvas", 6, [0, 1, 2, 3, 4, 6]),
        ("moodle", "worksheet", 4, [0, 1, 2, 4, 7]),
        ("blackboard", "blackboard", 4, [0, 1, 2, 4]),
    ],
)
def test_the_import_file_has_who_is_who_and_our_scaled_grades_alone(
    start, system, kind, column, kept
):
    me = start(system)
    extra = ["Notes", "Override Score", "Feedback comments"]
    header, *body = table(kind)
    me.roster([header + extra, *(row + ["old"] * 3 for row in body)])
    me.configure(
        DUE + "days_late = { d_ore = 1 }\n" * (system == "canvas") + "extensions.mvos = 2999-01-01"
    )
    *expected, _ = table(kind)
    for row, grade in zip(expected[-3:], ["50", "0", "45"], strict=True):
        row[column] = grade
    assert me.rows("--to", system) == [[row[at] for at in kept] for row in expected]


def test_brightspace_takes_no_names(start):
    assert start("brightspace").rows("--to", "brightspace")[1:4] == [
        ["#00101", "#achen", "50", "#"],
        ["#00102", "#achen2", "0", "#"],
        ["#00103", "#d_ore", "45", "#"],
    ]


@pytest.mark.parametrize(
    ("system", "name"),
    [
        ("canvas", "orédésiré_LATE_503_9002_04_x.ipynb"),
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
    marks = [row for row in me.rows("--by", "exercise") if row[0] == "d_ore"]
    assert all(row[3] == row[4] for row in marks)
    assert me.shares()["d_ore"] == (0.9, "1 day late, 10% off")
    for terms in (DUE + "extensions.d_ore = 1", POLICY, POLICY + "due = 2026-03-04"):
        me.configure(terms)
        assert me.shares()["d_ore"] == (1, "")
    me.configure(DUE + "extensions.dore = 1")
    assert "no such student. Is it 'd_ore'?" in me.run("export", fails=True).err


def test_canvas_work_marked_late_waits_to_be_told_how_late(start):
    me = start("canvas")
    assert me.shares()["d_ore"] == ("", "how_late")
    done = me.run("export", "--to", "canvas")
    assert "d_ore" not in done.out
    me.configure(DUE + done.err.partition("as in ")[2].splitlines()[0])
    assert me.shares()["d_ore"][0] == 0.9


def test_missing_work_is_0_only_when_that_is_certain(start):
    me = start("canvas")
    assert me.shares()["mvos"] == (0, "missing")
    me.collect({"whose.ipynb": "{}"})
    assert me.shares()["mvos"] == ("", "unmatched")
    me.collect({"whose.ipynb": "{}"}, "--skip", "whose.ipynb")
    assert me.shares()["achen"] == (1, "")
    assert {(row[3], row[5]) for row in me.rows("--by=exercise") if row[0] == "mvos"} == {
        ("0", "missing")
    }
    me.configure(POLICY)
    assert me.shares()["mvos"] == ("", "missing")
    me.configure(POLICY + "due = 2999-01-01")
    assert me.shares()["mvos"] == ("", "not_due")
    me.configure(DUE)
    me.roster(table("canvas", PEOPLE[:3]))
    assert me.shares()["mvos"] == ("", "left")
    (me.root / ".collecting" / NAME).mkdir(parents=True)  # As a killed `collect` leaves it.
    assert me.shares()["achen2"] == ("", "unmatched")


def test_excused_work_counts_for_neither_score_nor_maximum(start):
    me = start("canvas")
    me.configure(DUE + 'excused = ["achen"]')
    assert me.rows()[1] == ["achen", "", "", "0", f"{NAME}: excused"]
    assert {row[5] for row in me.rows("--by=exercise") if row[0] == "achen"} == {"excused"}
    assert me.rows("--to=canvas")[2][5] == "EX"
    me.roster(table("blackboard"))
    assert "exempt them in the LMS: achen." in me.run("export", "--to=blackboard").err


def test_an_unmarked_answer_is_pending_or_left_out_but_never_0(start, graded):
    me = start("blackboard", marked=False)
    done = me.run("export", "--to", "blackboard")
    assert "d_ore" not in done.out
    assert f"d_ore. Waiting: {graded.written}." in done.err
    assert me.rows("--to", "blackboard", "--without-unmarked")[3][-1] == "45"
    assert float(me.rows("--without-unmarked")[3][3]) == graded.points - graded.written_points


def test_a_column_or_maximum_that_is_not_found_can_be_given(start):
    me = start("canvas", title="Homework 4")
    assert "'Quiz', 'Homework 4'" in me.run("export", "--to=canvas", fails=True).err
    assert "Export its gradebook" in me.run("export", "--to=moodle", fails=True).err
    me.roster(table("moodle", title="Homework 4"))
    me.configure(DUE + 'column = "homework 4"')
    assert "put out_of" in me.run("export", "--to=moodle", fails=True).err
    me.configure(DUE + 'column = "homework 4"\nout_of = 7.5')
    assert me.rows("--to=moodle")[1] == ["Ana", "Chen", "00101", "achen@uni.example", "7.5"]


def test_what_the_lms_knows_better_is_kept_and_text_stays_text(start):
    me = start("canvas")
    sheet = table("canvas", title="Closed form")
    sheet[1][6], sheet[2][0] = "12,50", "=cmd(), Ana"
    sheet[3][6], sheet[5][6] = "EX", "7"
    me.roster(sheet, delimiter=";")
    assert me.rows("--to=canvas")[2:] == [["'=cmd(), Ana", "501", "00101", "achen", "A", "12.5"]]


def test_a_0_for_missing_work_replaces_nothing_that_the_lms_has(start):
    me = start("blackboard")
    sheet = table("blackboard")
    for cell in ["A-", "90.00%", "Needs Grading", "Needs Grading(18.00)", "In Progress", "1,000"]:
        sheet[-1][-1] = cell
        me.roster(sheet)
        done = me.run("export", "--to=blackboard")
        assert "mvos" not in done.out
        assert "missing here): mvos" in done.err


@pytest.mark.parametrize("name", ["04.ipynb", "work.zip"])
def test_canvas_feedback_opens_under_the_name_that_canvas_gives_it(start, graded, name):
    me = start("canvas")
    work = (me.root / "submitted/achen" / NAME / f"{NAME}.ipynb").read_bytes()
    sent = zipped({"x.ipynb": work}) if name == "work.zip" else work
    me.collect({f"chenana_501_9005_{name}": sent, "chenana_501_9006_notes.pdf": ""})
    me.classroom.grade()
    me.classroom.mark("achen", graded.written, 1, comment="$a$\n\n<script>x</script>")
    me.run("export", "--to=canvas", "--feedback", "back.zip")
    with zipfile.ZipFile(me.root / "back.zip") as archive:
        data = archive.read(f"chenana_501_9005_{name}")
    if name == "work.zip":
        page = zipfile.ZipFile(io.BytesIO(data)).read("feedback.html").decode()
    else:
        nbformat.validate(notebook := nbformat.reads(data.decode(), as_version=4))
        page = markdown2html(notebook.cells[0].source)
    assert "Feedback for achen" in page
    assert "&lt;script&gt;x" in page


def test_output_writes_what_would_be_printed_and_replaces_no_other_kind_of_file(start):
    me = start("blackboard")
    assert me.run("export", "--to=blackboard", "--output", "import.csv").out == ""
    written = (me.root / "import.csv").read_bytes()
    assert written.decode() == me.run("export", "--to=blackboard").out
    me.run("export", "--to=canvas", "--output", "import.csv", fails=True)
    assert (me.root / "import.csv").read_bytes() == written
    assert "will not replace" in me.run("export", "--output", "gradebook.db", fails=True).err
    assert "existing folder" in me.run("export", "--output", "no/such.csv", fails=True).err


def test_a_number_that_could_be_read_two_ways_is_not_read():
    cells = ["20", "18,5", "1.000,00", "1,000.00", "1,000", "N/A"]
    assert list(map(read_number, cells)) == [20, 18.5, 1000, 1000, None, None]


def test_several_assignments_never_send_an_empty_cell(start):
    me = start("canvas")
    course = Course.find(me.root)
    [ours], quiz = course.assignments([NAME]), Assignment(course, "Quiz")
    sheets = load_sheets(course)
    done, waits = FinalScore(State.GRADED, 10, 5), FinalScore(State.REVIEW, 10)

    def sent(in_quiz):
        final_scores = {ours: {"achen": done, "mvos": done}, quiz: in_quiz}
        table, remarks = import_file(sheets[0], sheets, final_scores)
        return [[row[3], *row[5:]] for row in table[2:]], remarks

    table, [remark] = sent({"achen": done, "mvos": waits})
    assert (table, remark[-7:]) == ([["achen", "2.5", "25"]], ": mvos.")
    assert sent({"achen": waits, "mvos": waits}) == ([["achen", "25"], ["mvos", "25"]], [])


def work_of(me, student="achen"):
    return (me.root / "submitted" / student / NAME / f"{NAME}.ipynb").read_bytes()


def again(system, day, me):
    """Return a later attempt of d_ore's. Its notebook is the same, so it needs no regrade."""
    start = {
        "canvas": f"orédésiré_LATE_503_910{day}_",
        "blackboard": f"HW_4_d_ore_attempt_2026-03-0{day}-09-05-00_",
    }[system]
    return {f"{start}x.ipynb": work_of(me)}


def test_a_resubmission_that_is_listed_holds_back_the_old_mark(start):
    me = start("blackboard")
    out = me.collect({"achen.ipynb": work_of(me) + b" "}).out
    assert "--take achen.ipynb" in out
    assert (me.shares()["achen"], me.shares()["d_ore"][0]) == (("", "unmatched"), 0.9)
    assert {row[3] for row in me.rows("--by=exercise") if row[0] == "achen"} == {""}
    me.run("attempts", NAME, "achen", "--use", 1)
    assert me.shares()["achen"] == (1, "")


def test_a_strangers_file_holds_back_the_marks_of_those_not_in_its_download(start):
    me = start("blackboard")
    me.collect({"final.ipynb": "{}", "achen.ipynb": work_of(me)})
    assert (me.shares()["achen"], me.shares()["d_ore"]) == ((1, ""), ("", "unmatched"))


def test_an_old_moodle_zip_does_not_take_the_time_of_newer_work(start):
    me = start("moodle")
    files = dict.fromkeys(ENTRIES["moodle"], work_of(me))
    later = {"times": TIMES | {"achen": "6 March 2026, 2:00 PM"}}
    me.roster(table("worksheet", **later, statuses=STATUS | {"achen": "2 days 14 hours late"}))
    assert me.shares()["achen"] == ("", "unmatched")
    assert "Download the zip again" in me.collect(files).out
    assert me.shares()["achen"] == ("", "unmatched")
    me.collect(files, "--skip", "501")
    assert me.shares()["achen"] == (1, "")


def test_a_moodle_zip_from_before_the_worksheets_time_is_not_collected(start):
    me = start("moodle")
    times, statuses = {"mvos": "6 March 2026, 2:00 PM"}, {"mvos": "2 days 14 hours late"}
    me.roster(table("worksheet", times=TIMES | times, statuses=STATUS | statuses))
    assert me.shares()["mvos"] == ("", "unmatched")
    files = {"Mia Jo de Vos_504_assignsubmission_file/x.ipynb": work_of(me)}
    assert "Download the zip again" in me.collect(files).out
    assert "1 new" in me.collect(files, date=(2026, 3, 7, 0, 0, 0)).out


def test_days_late_holds_for_one_attempt(start):
    me = start("canvas")
    me.configure(DUE + "days_late.d_ore = 1")
    me.collect(again("canvas", 6, me))
    assert me.shares()["d_ore"] == ("", "how_late")
    me.run("attempts", NAME, "d_ore", "--keep-days-late")
    assert me.shares()["d_ore"][0] == 0.9
    me.collect(again("canvas", 7, me))
    me.configure(DUE + "days_late.d_ore = 4")
    assert me.shares()["d_ore"][0] == 0.6


def test_a_waived_penalty_stays_with_its_attempt(start):
    me = start("blackboard")
    me.configure(DUE + "days_late.d_ore = 0")
    me.collect(again("blackboard", 6, me))
    assert me.shares()["d_ore"][0] == 0.7
    me.run("attempts", NAME, "d_ore", "--use", 1)
    assert me.shares()["d_ore"][0] == 1


def test_days_late_does_not_pass_to_work_that_the_exchange_replaced(start):
    me = start("blackboard")
    (folder := me.root / "submitted/d_ore" / NAME).joinpath(".collected.json").unlink()
    me.configure(DUE + "days_late.d_ore = 0")
    assert me.shares()["d_ore"][0] == 1
    (folder / "timestamp.txt").write_text("2026-03-05 09:00:00.000000 UTC")
    assert me.shares()["d_ore"][0] == 0.8


def test_moodles_due_date_and_extensions_count(start):
    me = start("moodle")

    def share(student, status, terms=DUE):
        me.configure(terms)
        me.roster(table("worksheet", statuses=STATUS | {student: status}))
        return me.shares()[student]

    extension = "Submitted - Extension granted until: Thursday, 5 March {}, 11:59 PM - "
    assert share("d_ore", extension.format(2026)) == (1, "")
    assert share("d_ore", extension.format(2026), DUE + "extensions.d_ore = 0.1")[1] == "how_late"
    assert share("mvos", "No submission - " + extension.format(2999)) == ("", "not_due")
    assert share("mvos", "No submission - ") == ("", "how_late")
    assert share("d_ore", "Submitted for grading - ") == ("", "how_late")
    assert share("d_ore", "Submitted for grading - ", DUE + "only_these_dates = true")[0] == 0.9
    assert share("d_ore", "Submitted - 1 day 9 hours late") == ("", "how_late")
    assert share("achen", "Submitted - 13 hours 10 mins late") == ("", "how_late")


def test_nbgraders_due_date_and_extensions_count(start):
    me = start("blackboard")

    def share(terms, due, **extension):
        me.configure(terms)
        with Gradebook(f"sqlite:///{me.root / 'gradebook.db'}") as book:
            book.find_assignment(NAME).duedate = due and datetime.fromisoformat(due)
            book.find_submission(NAME, "d_ore").extension = timedelta(**extension)
            book.db.commit()
        return me.shares()["d_ore"]

    assert share(POLICY, "2026-03-02 22:59")[0] == 0.8
    assert me.shares()["mvos"] == (0, "missing")
    assert share(DUE, "2026-03-03 22:59", days=1) == share(DUE, None, hours=10) == (1, "")
    assert share(DUE, "2026-03-05 22:59") == ("", "how_late")
    (me.root / "course.toml").write_text(POLICY)
    assert "timezone" in me.run("export").err
    assert me.shares()["d_ore"] == ("", "how_late")


def test_work_that_the_lms_calls_late_waits_for_a_due_date(start):
    me = start("canvas")
    me.configure(POLICY)
    assert me.shares()["d_ore"] == ("", "how_late")
    me.configure(POLICY + "only_these_dates = true")
    assert me.shares()["d_ore"] == (1, "late")


@pytest.mark.parametrize(
    "entry",
    [
        "d_ore.ipynb",
        "Désiré ORé_503_assignsubmission_file/x.ipynb",
        "503-77 - Désiré O'Ré - 4 mrt 2026 905/x.ipynb",
    ],
)
def test_work_with_no_time_waits_until_one_command_calls_it_on_time(start, entry):
    me = start("canvas")
    work = work_of(me)
    shutil.rmtree(me.root / "submitted/d_ore")
    me.collect({entry: work})
    assert me.shares()["d_ore"] == ("", "how_late")
    assert f"lrcourse attempts {NAME} --on-time" in me.run("export").err
    me.run("attempts", NAME, "--on-time")
    me.collect({entry: work})
    assert me.shares()["d_ore"] == (1, "")
    me.collect({entry: work, f"{entry}.pdf": "later"}, date=(2026, 3, 9, 0, 0, 0))
    me.classroom.grade()
    me.classroom.mark("d_ore", me.classroom.written, 2)  # The PDF may change that answer.
    assert me.shares()["d_ore"] == ("", "how_late")


def test_a_removed_folders_marks_stay_out_until_it_is_back(start):
    me = start("blackboard")
    folder = me.root / "submitted/achen"
    folder.rename(me.root / "aside")
    assert me.shares()["achen"] == ("", "removed")
    assert ",achen," not in me.run("export", "--to=blackboard", "--feedback", "back.zip").out
    assert zipfile.ZipFile(me.root / "back.zip").namelist() == ["d_ore_feedback.html"]
    (me.root / "aside").rename(folder)
    assert me.shares()["achen"] == (1, "")


def test_a_folder_whose_name_is_not_utf8_is_no_student_and_costs_nobody_a_0(start):
    me = start("blackboard")
    (me.root / "submitted" / os.fsdecode(b"mvo\xdf") / NAME).mkdir(parents=True)
    shares = me.shares()
    assert (list(shares), shares["achen"][0], shares["mvos"][1]) == (IDS, 1, "unmatched")


def test_a_downloaded_name_that_is_not_utf8_is_collected_or_listed(start, tmp_path):
    me = start("blackboard")
    for name in (b"mvos/l\xf6sung.ipynb", b"an\xe1/x.ipynb"):
        (path := tmp_path / "download" / os.fsdecode(name)).parent.mkdir(parents=True)
        path.write_bytes(work_of(me))
    assert "1 new" in me.run("collect", NAME, tmp_path / "download").out
    assert [me.shares()[x] for x in ("mvos", "achen2")] == [("", "ungraded"), ("", "unmatched")]
    me.run("collect", NAME, tmp_path / "download", "--match", "an?=achen2")
    assert work_of(me, "achen2") == work_of(me, "mvos") == work_of(me)


def test_work_in_a_script_waits_for_review_however_it_came(start):
    me = start("blackboard")
    me.roster("\n".join(["username", *IDS, "eve", "flo", "gus"]))
    blank, script = me.classroom.assignment.released.read_bytes(), "def variance(x): return 1"
    files = {
        "mvos.zip": zipped({"w/x.ipynb": blank, "w/answers.py": script}),
        "achen2.py": script,
        "eve.zip": zipped({"answers.py": script}),
        "flo/src/answers.py": script,
        "answers.py": script,
    }
    assert "Not collected: answers.py" in me.collect(files).out
    me.classroom.grade()
    shares = me.shares()
    assert {shares[student] for student in ("mvos", "achen2", "eve", "flo")} == {("", "review")}
    assert shares["gus"] == ("", "unmatched")


def test_each_student_is_scored_out_of_what_their_release_held(start, graded):
    me = start("blackboard")
    classroom = me.classroom
    with classroom.editing() as cells:
        cells["added"] = copy.deepcopy(cells[graded.written]) | {"id": "added"}
        cells["added"]["metadata"]["nbgrader"] |= {"grade_id": "added", "points": 5}
    classroom.run("release")
    later = json.dumps(classroom.notebook(written="The units cancel."))
    me.collect({"HW_4_mvos_attempt_2026-03-03-13-10-00_x.ipynb": later})
    classroom.grade()
    for student in ("achen", "mvos"):
        classroom.mark(student, graded.written, 0)
    classroom.mark("mvos", "added", 0)
    assert [row[-1] for row in me.rows("--to=blackboard")[1:]] == ["45", "0", "45", "36"]
    assert me.rows()[1] == ["achen", "18", "18", "20", f"{NAME}: out of 20, as their release was"]
    # The file above has a mean of 31.5 out of 50.
    assert "Mean 15.8 and median 20.2, out of 25" in me.run("report").out


@pytest.mark.parametrize("name", ["Stats 101?", "Fall%202026", "Stats [A]"])
def test_the_course_folders_name_changes_no_export(start, name):
    me = start("moodle")
    before = me.rows("--to=moodle")
    me.root = me.root.rename(me.root.with_name(name))
    me.enrol("moodle")
    assert me.rows("--to=moodle", "--feedback", "back.zip") == before
    assert len(zipfile.ZipFile(me.root / "back.zip").namelist()) == 2
    assert list(me.root.parent.iterdir()) == [me.root]


def test_export_saves_nothing_while_another_command_has_the_lock(start):
    me = start("blackboard")
    me.configure(DUE + "days_late.d_ore = 2")
    decisions = me.root / "attempts" / f"{NAME}.json"
    with FileLock(me.root / ".lock"):
        assert me.shares()["d_ore"][0] == 0.8
    assert not decisions.exists()
    assert me.shares()["d_ore"][0] == 0.8
    assert decisions.exists()


def test_grade_saves_which_attempt_a_new_days_late_is_for(start):
    me = start("blackboard")
    me.configure(DUE + "days_late.d_ore = 0")
    me.classroom.grade()
    saved = json.loads((me.root / "attempts" / f"{NAME}.json").read_bytes())
    assert list(saved["days_late"]) == ["d_ore"]


def test_nbgraders_times_are_copies_of_the_attempts(start):
    me = start("blackboard")
    stamp = me.root / "submitted/d_ore" / NAME / "timestamp.txt"
    stamp.write_text("2026-03-01 08:00:00.000000 UTC")
    assert me.shares()["d_ore"][0] == 0.9
    (me.root / "course.toml").write_text('timezone = "Asia/Tokyo"')
    me.classroom.grade()
    assert stamp.read_text() == "2026-03-04 00:05:00.000000 UTC"
    with Gradebook(f"sqlite:///{me.root / 'gradebook.db'}") as book:
        assert book.find_submission(NAME, "d_ore").timestamp == datetime(2026, 3, 4, 0, 5)


RECORDS = [
    "roster.json",
    "lms/sheets.json",
    f"lms/{NAME}/doubts.json",
    f"attempts/{NAME}.json",
    f"submitted/d_ore/{NAME}/.collected.json",
]


def test_a_damaged_record_is_named_and_left_as_it_is(start):
    me = start("moodle")
    me.run("attempts", NAME, "d_ore", "--use", 1)
    cases = [(name, cut) for name in RECORDS for cut in (b"", b'{"format": 2, "', b"[]", b"\xff")]
    for name, old, new in [
        (RECORDS[0], b'"gone": false', b'"gone": "no"'),
        (RECORDS[1], b'"Grade", ', b""),
        (RECORDS[1], b'"students": ["achen", ', b'"students": ['),
        (RECORDS[4], b'"time": "2026', b'"time": "March'),
    ]:
        cases.append((name, (me.root / name).read_bytes().replace(old, new)))
    for name, damaged in cases:
        whole = (path := me.root / name).read_bytes()
        path.write_bytes(damaged)
        assert f"{path} is damaged. " in me.run("export", "--to=moodle", fails=True).err
        assert f"{path} is damaged. " in me.run("collect", NAME, "the download.zip", fails=True).err
        assert path.read_bytes() == damaged
        path.write_bytes(whole)
    me.run("collect", NAME, "the download.zip")
    assert me.shares()["d_ore"][0] == 0.9
