"""Work that lies under another id than its author's: a teammate's, or an anonymous one."""

import shutil
import zipfile

import pytest

from .lms_class import NAME, PEOPLE, TIMES, Instructor, table

DUE = f"[late]\npercent_per_day = 10\n[assignments.{NAME}]\ndue = 2026-03-03\n"
GROUPS = 'groups = { "Team A" = ["d_ore", "mvos"], "Team B" = ["achen", "achen2"] }\n'
ENTRIES = {
    "canvas": "teama_503_9001_x.ipynb",
    "moodle": "Team A_501_assignsubmission_file/x.ipynb",
    "blackboard": "HW_4_Team A_attempt_2026-03-03-13-10-00_x.ipynb",
    "brightspace": "501-77 - Team A - Mia Jo de Vos - Mar 3, 2026 110 PM/x.ipynb",
    "plain": "Team A.ipynb",
}


@pytest.fixture(scope="module")
def graded(released, tmp_path_factory):
    """A course with full marks stored under three ids, whose work each test collects again."""
    root = shutil.copytree(released.root, tmp_path_factory.mktemp("groups") / "course")
    classroom = type(released)(root)
    ids = ["d_ore", "anonymous-503", "anonymous-ab3de"]
    for student in ids:
        path = classroom.hand_in(student, classroom.notebook(written="The units cancel."))
    classroom.work = path.read_bytes()
    classroom.grade()
    row = next(row for row in Instructor(root).rows("--by=exercise") if not row[3])
    for student in ids:
        classroom.mark(student, classroom.written, float(row[4]))
    shutil.rmtree(root / "submitted")
    return classroom


@pytest.fixture
def me(graded, tmp_path):
    me = Instructor(shutil.copytree(graded.root, tmp_path / "course"))
    me.work = graded.work
    me.configure(DUE)
    return me


def folders(me):
    return sorted(path.parent.name for path in me.root.glob(f"submitted/*/{NAME}"))


def team_worksheet(first=501):
    people = [(*person[:4], first + place) for place, person in enumerate(PEOPLE)]
    team = ("d_ore", "mvos")
    times, statuses = dict.fromkeys(team, TIMES["achen"]), dict.fromkeys(team, "Submitted")
    rows = table("worksheet", people, times=times, statuses=statuses)
    groups = ["Group", "Team B", "Team B", "Team A", "Team A"]
    return [[*row, group] for row, group in zip(rows, groups, strict=True)]


@pytest.mark.parametrize("system", ENTRIES)
def test_each_member_gets_the_score_of_work_that_is_kept_once(me, system):
    me.roster(team_worksheet() if system == "moodle" else table(system))
    me.configure(DUE if system == "moodle" else DUE + GROUPS)
    assert "Nothing yet from 2: achen, achen2." in me.collect({ENTRIES[system]: me.work}).out
    me.run("attempts", NAME, "--on-time")
    assert folders(me) == ["d_ore"]
    scores = {student: share for student, (share, _) in me.shares().items()}
    assert scores == {"achen": 0, "achen2": 0, "d_ore": 1, "mvos": 1}
    if system != "plain":
        assert sum("50" in row for row in me.rows("--to", system, "--feedback", "back.zip")) == 2
        with zipfile.ZipFile(me.root / "back.zip") as archive:
            pages = [archive.read(name) for name in archive.namelist()]
        assert len(pages) == (2 if system == "blackboard" else 1)
        assert b"Feedback for d_ore, mvos" in pages[-1]


@pytest.mark.parametrize("system", ENTRIES)
def test_with_no_word_of_groups_nobody_gets_0_or_anothers_work(me, system):
    me.enrol(system)
    files = {ENTRIES[system]: me.work}
    me.collect(files)
    assert folders(me) == (["d_ore"] if system == "canvas" else [])
    if system != "canvas":
        key = {"blackboard": "Team A", "plain": "Team A.ipynb"}.get(system, "501")
        me.collect(files, "--match", f"{key}=d_ore")
    assert me.shares()["mvos"] == ("", "group")
    me.configure(DUE + "missing_is_zero = true")
    assert me.shares()["mvos"] == (0, "missing")


def test_grade_writes_a_page_for_each_member(me, graded):
    me.enrol("plain")
    (me.root / "teams.csv").write_text("name;login_id;group_name\nD;D_ORE;A\nM;mvos;A\nA;achen;\n")
    me.configure(DUE + 'groups = "teams.csv"')
    me.collect({"mvos_and_d_ore.ipynb": me.work})
    me.run("attempts", NAME, "--on-time")
    assert "1 handed in" in type(graded)(me.root).grade().stdout
    assert "Full marks" in (me.root / "feedback/mvos" / NAME / f"{NAME}.html").read_text("utf-8")


def test_released_feedback_is_renewed_for_a_member_and_kept_from_a_former_one(me, graded, tmp_path):
    me.enrol("plain")
    me.configure(DUE + 'groups = { A = ["d_ore", "mvos", "achen"] }')
    me.collect({"d_ore.ipynb": me.work})
    (classroom := type(graded)(me.root)).grade()
    classroom.mark("d_ore", graded.written, 1, "Marked since.")
    me.configure(DUE + 'groups = { A = ["d_ore", "mvos"] }')
    (exchange := tmp_path / "exchange").mkdir()
    classroom.run("release_feedback", NAME, f"--Exchange.root={exchange}", program="nbgrader")
    pages = [path.read_text("utf-8") for path in exchange.rglob("*.html")]
    assert ["Marked since." in page for page in pages if "Feedback for mvos" in page] == [True]
    assert not any("Feedback for achen" in page for page in pages)


def test_another_members_later_upload_replaces_the_groups_work(me):
    me.enrol("canvas")
    me.configure(DUE + GROUPS + "days_late.mvos = 2\nextensions.d_ore = 1")
    me.collect({"teama_503_9000_x.ipynb": "{}"})
    me.collect({"teama_LATE_504_9001_x.ipynb": me.work})
    me.run("attempts", NAME, "mvos", "--keep-days-late")
    assert folders(me) == ["d_ore"]
    assert me.shares()["mvos"] == me.shares()["d_ore"] == (0.9, "1 day late, 10% off")


def test_members_who_each_hold_different_work_wait(me):
    me.enrol("canvas")
    me.collect({"oré_503_9000_x.ipynb": me.work, "devos_504_9001_x.ipynb": "{}"})
    me.configure(DUE + GROUPS)
    assert me.shares()["mvos"] == me.shares()["d_ore"] == ("", "group")
    shutil.rmtree(me.root / "submitted/mvos")
    assert me.shares()["mvos"] == (1, "")


def test_work_does_not_follow_a_member_who_was_listed_in_the_wrong_group(me):
    me.enrol("blackboard")
    me.configure(DUE + GROUPS)
    me.collect({ENTRIES["blackboard"]: me.work})
    me.configure(DUE + 'groups = { "Team A" = ["mvos"], "Team B" = ["achen", "d_ore"] }')
    assert me.shares()["achen"] == ("", "unmatched")
    assert me.shares()["mvos"] == ("", "unmatched")
    me.collect({ENTRIES["blackboard"]: me.work})
    assert (folders(me), me.shares()["d_ore"]) == (["mvos"], (0, "missing"))


def test_two_worksheets_with_the_same_groups_are_not_mixed_up(me):
    for first in (601, 701):
        me.roster(team_worksheet(first))
    assert "several assignments" in me.collect({ENTRIES["moodle"]: me.work}, fails=True).err
    me.roster(team_worksheet(601))
    me.collect({ENTRIES["moodle"]: me.work})
    assert me.rows("--to=moodle")[1][0] == "Participant 601"


@pytest.mark.parametrize(
    ("groups", "cause"),
    [
        ('{ A = ["mvos", "nobody"] }', "'nobody' in A is not one student"),
        ('{ A = ["mvos"], B = ["00104"] }', "in both A and B"),
        ('"absent.csv"', "No such file"),
        ('"list.csv"', "a column called Group"),
    ],
)
def test_bad_groups_are_named(me, groups, cause):
    me.enrol("canvas")
    me.configure(f"{DUE}groups = {groups}")
    assert cause in me.run("export", fails=True).err


def test_moodles_anonymous_work_is_graded_and_sent_back_by_number(me):
    me.roster(table("moodle"))
    rows = table("worksheet", times={"d_ore": TIMES["d_ore"]}, statuses={"d_ore": "9 hours late"})
    me.roster([[row[0], *row[3:]] for row in rows])
    me.collect({"Participant_503_assignsubmission_file/x.ipynb": me.work})
    assert me.rows("--to=moodle")[2:4] == [
        ["Participant 502", "0", "-"],
        ["Participant 503", "45", "-"],
    ]
    assert me.shares()["mvos"] == ("", "anonymous")
    me.roster(rows)
    assert (me.shares()["d_ore"][0], len(me.shares())) == (0.9, 4)
    me.collect({"Désiré ORé_503_assignsubmission_file/x.ipynb": me.work})
    assert folders(me) == ["anonymous-503"]


def test_canvass_anonymous_work_keeps_its_marks_when_the_names_are_shown(me):
    me.enrol("canvas")
    assert "Marked late" in me.collect({"LATE_anon_Ab3dE_9001_04_x.ipynb": me.work}).out
    me.configure(DUE + "days_late.anonymous-ab3de = 1")
    assert me.shares()["anonymous-ab3de"][0] == 0.9
    assert len(me.rows("--to=canvas")) == 2
    me.collect({"orédésiré_LATE_503_9001_04_x.ipynb": me.work})
    assert folders(me) == ["anonymous-ab3de"]
    assert [row[-1] for row in me.rows("--to=canvas")[2:]] == ["0", "0", "45", "0"]
