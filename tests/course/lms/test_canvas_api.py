"""Canvas through its API, against a stand-in."""

import io
import shutil
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lrcourse.lms.canvas_api import connection
from lrcourse.model.folder import Course
from lrcourse.sandbox.system import why_no_confinement
from lrcourse.store.roster import Roster

from .canvas_stand_in import HANG, LOSE_ANSWER, TEST_STUDENT, TOKEN, StandIn
from .lms_class import IDS, NAME, Instructor, table

ON_TIME, LATE = "2026-03-03T22:59:40Z", "2026-03-05T08:00:00Z"
GRADES = {"achen": 50, "achen2": 0, "d_ore": 40, "mvos": 0}
THROTTLED = 429, b"429 Forbidden (Rate Limit Exceeded)", {"X-Rate-Limit-Remaining": 0}


@pytest.fixture(scope="module")
def graded(released, tmp_path_factory):
    """A course with full marks stored for achen and d_ore, whose work each test collects again."""
    root = shutil.copytree(released.root, tmp_path_factory.mktemp("canvas") / "course")
    classroom = type(released)(root)
    for student in ("achen", "d_ore"):
        path = classroom.hand_in(student, classroom.notebook(written="The units cancel."))
    classroom.work = path.read_bytes()
    classroom.grade()
    for student in ("achen", "d_ore"):
        classroom.mark(student, classroom.written, 2)
    shutil.rmtree(root / "submitted")
    return classroom


@pytest.fixture
def canvas(graded, monkeypatch):
    monkeypatch.setenv("CANVAS_TOKEN", TOKEN)
    monkeypatch.setattr(connection, "PAUSE_SECONDS", (0, 0))
    monkeypatch.setattr(connection, "TIMEOUT_SECONDS", 1.5)
    with closing(StandIn()) as canvas:
        canvas.hand_in(501, ON_TIME, {"Copy of 04.ipynb": graded.work})
        canvas.hand_in(503, "2026-03-01T10:00:00Z", {"x.ipynb": b"{}"})
        canvas.hand_in(503, LATE, {"x-1.ipynb": graded.work})
        canvas.hand_in(TEST_STUDENT, LATE, {"x.ipynb": b"{}"})
        yield canvas


class Teacher(Instructor):
    def __init__(self, root, canvas):
        super().__init__(root)
        self.canvas, self.said = canvas, ""

    def run(self, *arguments, **options):
        done = super().run(*arguments, **options)
        self.said += done.out + done.err
        return done

    def terms(self, text=""):
        top = f'canvas = "{self.canvas.url}/courses/12/assignments"\n[late]\npercent_per_day = 10'
        self.configure(f"{top}\n[assignments.{NAME}]\n{text}")

    def fetch(self, *options, fails=False):
        return self.run("collect", NAME, "--canvas", *options, fails=fails)

    def send(self, fails=False):
        options = "--to=canvas", "--send", "--yes"
        return self.run("export", NAME, *options, fails=fails, prints_first=True)


@pytest.fixture
def me(graded, canvas, tmp_path):
    """Every test also shows that the token is not stored, printed or sent to another host."""
    me = Teacher(shutil.copytree(graded.root, tmp_path / "course"), canvas)
    me.classroom = type(graded)(me.root)
    me.terms()
    me.run("roster", "--canvas")
    yield me
    assert {each.host for each in canvas.requests if each.has_token} == {canvas.url}
    assert not any(each.has_token for each in canvas.requests if each.path == "/upload")
    assert TOKEN not in me.said
    assert "=secret" not in me.said
    assert not [x for x in me.root.rglob("*") if x.is_file() and TOKEN.encode() in x.read_bytes()]


def requests_like(canvas, start):
    return [each for each in canvas.requests if each.line.startswith(start)]


def test_the_class_comes_with_its_sections_and_agrees_with_the_gradebook_export(me, canvas):
    students = Roster.load(Course.find(me.root)).students
    assert list(students) == IDS
    mia = students["mvos"]
    assert (mia.first, mia.last, mia.number, mia.section) == ("Mia Jo", "de Vos", "00104", "Mon")
    assert students["achen"].section == "Fri"
    assert "new" not in me.roster(table("canvas")).out
    del canvas.users[502]
    assert "gone     achen2" in me.run("roster", "--canvas").out


def test_times_and_the_due_date_need_no_typing_and_nothing_is_downloaded_twice(me, canvas):
    assert "2 new, 1 superseded" in me.fetch().out
    assert me.shares() == {
        "achen": (1, ""),
        "achen2": (0, "missing"),
        "d_ore": (0.8, "2 days late, 20% off"),
        "mvos": (0, "missing"),
    }
    assert "handed in 2026-03-05 09:00, late" in me.run("attempts", NAME, "d_ore").out
    canvas.requests.clear()
    assert "2 unchanged, 1 superseded" in me.fetch().out
    assert not requests_like(canvas, "GET /files")


def test_the_api_adds_times_to_work_that_came_in_a_zip(me, graded):
    me.collect({"oré_LATE_503_9003_x-1.ipynb": graded.work})
    assert me.shares()["d_ore"] == ("", "how_late")
    me.fetch()
    assert "1 unchanged" in me.collect({"oré_LATE_503_9003_x-1.ipynb": graded.work}).out
    assert me.shares()["d_ore"][0] == 0.8


@pytest.mark.parametrize(
    ("in_canvas", "terms", "share"),
    [
        ({"cached_due_date": "2026-03-04T22:59:59Z"}, "", 0.9),
        ({"cached_due_date": "2026-03-02T22:59:59Z"}, "due = 2026-03-03", 0.7),
        ({"cached_due_date": "2026-03-02T22:59:59Z"}, "due = 2026-03-03\nextensions.d_ore = 2", 1),
        ({"cached_due_date": "2026-03-09T22:59:59Z"}, "due = 2026-03-03\nextensions.d_ore = 1", ""),
        ({"cached_due_date": None}, "due = 2026-03-03", 1),
        ({"late_policy_status": "none"}, "", 1),
        ({"late_policy_status": "late", "seconds_late": 86400}, "", 0.9),
        ({"excused": True}, "", ""),
        ({}, "due = 2026-03-05", ""),
        ({}, "due = 2026-03-05\nonly_these_dates = true", 1),
    ],
)
def test_what_canvas_grants_one_student_counts(me, canvas, in_canvas, terms, share):
    canvas.submissions[503] |= in_canvas
    me.terms(terms)
    me.fetch()
    assert me.shares()["d_ore"][0] == share


def test_course_toml_gives_the_due_date_if_canvas_has_none(me, canvas):
    canvas.task["due_at"] = canvas.submissions[503]["cached_due_date"] = None
    me.terms("due = 2026-03-04")
    me.fetch()
    assert me.shares()["d_ore"][0] == 0.9


def test_nobody_gets_0_for_work_that_is_text_or_was_not_assigned(me, canvas):
    canvas.hand_in(502, ON_TIME, {})
    del canvas.submissions[504]
    me.fetch()
    me.send()
    assert canvas.grades()["achen2"] is None
    assert me.shares()["mvos"] == ("", "not_due")


def test_a_file_that_cannot_be_downloaded_holds_back_that_student_alone(me, canvas):
    for fault in (403, (200, b"<html>Please log in</html>", {})):
        canvas.fail("GET /9003", fault)
        assert "It was not downloaded" in me.fetch().out
        assert (me.shares()["achen"][0], me.shares()["d_ore"]) == (1, ("", "unmatched"))
    assert "Not collected" not in me.fetch().out
    assert me.shares()["d_ore"][0] == 0.8


def test_throttling_timeouts_and_server_errors_are_tried_again(me, canvas):
    canvas.fail("GET .*/submissions", THROTTLED, HANG)
    canvas.fail("GET /9001", 503)
    canvas.fail("PUT .*", THROTTLED, (403, b"403 Forbidden (Rate Limit Exceeded)", {}))
    me.fetch()
    me.send()
    assert (canvas.faults, canvas.grades(), len(canvas.feedback(501))) == ([], GRADES, 1)


def test_a_collect_that_the_network_stops_sends_no_0(me, canvas):
    canvas.fail("GET /files/9001/download", *[THROTTLED] * 3)
    assert "limiting requests" in me.fetch(fails=True).err
    assert "0 to send" in me.send().out
    me.fetch()
    assert me.shares()["achen"][0] == 1


@pytest.mark.parametrize(("status", "host"), [(302, "storage"), (201, "storage"), (302, "url")])
def test_grades_and_feedback_are_sent_once(me, canvas, status, host):
    canvas.upload_status, canvas.upload_host = status, getattr(canvas, host)
    me.fetch()
    assert "  d_ore   none -> 40, with feedback\n" in me.send().out
    assert canvas.grades() == GRADES
    assert [len(canvas.feedback(user)) for user in canvas.users] == [1, 0, 1, 0]
    assert b"Feedback for d_ore" in canvas.feedback(503)[0]
    assert "0 to send" in me.send().out
    assert len(requests_like(canvas, "PUT")) == 4


@pytest.mark.parametrize(("typed", "sent"), [("y\n", True), ("\n", False), ("", False)])
def test_it_shows_the_changes_and_asks_first(me, canvas, monkeypatch, typed, sent):
    me.fetch()
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    done = me.run("export", "--to=canvas", "--send", fails=not typed, prints_first=True)
    assert ("none -> 50" in done.out, "[y/N]" in done.err) == (True, True)
    assert bool(requests_like(canvas, ("PUT", "POST"))) == sent


def test_our_own_grade_is_replaced_but_not_one_that_a_person_gave(me, canvas, graded):
    me.fetch()
    canvas.grade(504, 12)
    me.send()
    canvas.grade(503, 44)
    for student in ("achen", "d_ore"):
        me.classroom.mark(student, graded.written, 0)
    assert "Clear it there if you want this one sent: d_ore, mvos." in me.send().out
    assert canvas.grades() == {"achen": 45, "achen2": 0, "d_ore": 44, "mvos": 12}
    assert [len(canvas.feedback(user)) for user in (501, 503)] == [2, 1]
    canvas.grade(501, 50)  # Back to a grade that was ours once.
    canvas.grade(503, None)
    me.send()
    assert (canvas.grades()["achen"], canvas.grades()["d_ore"]) == (50, 36)


def test_a_grade_that_is_changed_after_the_question_is_left_alone(me, canvas):
    me.fetch()
    canvas.fail("PUT .*/501", lambda: canvas.grade(503, 44))
    assert "not sent for d_ore: someone gave another grade" in me.send(fails=True).err
    assert canvas.grades() == GRADES | {"d_ore": 44}


def test_canvass_own_grade_for_missing_work_gives_way_only_to_work(me, canvas):
    for user in (503, 504):
        canvas.submissions[user]["entered_score"] = 5
    me.fetch()
    me.send()
    assert canvas.grades() == GRADES | {"mvos": 5}


def test_nothing_is_sent_for_work_or_a_due_date_that_is_newer_than_the_last_collect(me, canvas):
    me.fetch()
    canvas.hand_in(504, LATE, {"x.ipynb": b"{}"})
    canvas.submissions[503]["cached_due_date"] = "2026-03-09T22:59:59Z"
    assert "with --canvas: d_ore, mvos." in me.send().out
    assert canvas.grades() == GRADES | {"d_ore": None, "mvos": None}


def test_late_work_does_not_lose_marks_twice(me, canvas):
    canvas.late_policy = {"late_submission_deduction_enabled": True}
    me.fetch()
    assert "Turn one of them off: d_ore." in me.send().out
    assert canvas.grades() == GRADES | {"d_ore": None}


def test_a_failed_upload_holds_back_that_students_grade_until_the_next_run(me, canvas):
    me.fetch()
    canvas.fail("POST /upload", 500, 500, 500)
    err = me.send(fails=True).err
    assert ("not sent for achen" in err, "Sent 3 of 4" in err) == (True, True)
    assert canvas.grades() == GRADES | {"achen": None}
    me.send()
    assert (canvas.grades(), len(canvas.feedback(501))) == (GRADES, 1)


def test_a_grade_whose_answer_was_lost_is_still_ours_and_has_one_comment(me, canvas, graded):
    me.fetch()
    canvas.fail("PUT .*/503", LOSE_ANSWER)
    assert "ReadTimeout" in me.send(fails=True).err
    assert (canvas.grades()["d_ore"], len(canvas.feedback(503))) == (40, 1)
    canvas.fail("PUT .*/504", 500)
    me.send(fails=True)
    assert len(canvas.feedback(503)) == 1
    me.terms("days_late.d_ore = 0")
    me.send()
    assert canvas.grades() == GRADES | {"d_ore": 50}


def test_a_run_that_is_stopped_at_any_request_ends_the_same(me, canvas, monkeypatch):
    me.fetch()
    real = connection._Transport.send

    @settings(max_examples=10)
    @given(st.lists(st.integers(0, 22), max_size=3))
    def check(stops):
        (me.root / "lms" / NAME / "sent.json").unlink(missing_ok=True)
        for own in canvas.submissions.values():
            own |= {"entered_score": None, "grader_id": None, "submission_comments": []}
        for stop in [*stops, -1]:
            numbers = iter(range(999))

            def stopping(*arguments, stop=stop, numbers=numbers, **options):
                response = real(*arguments, **options)
                if next(numbers) == stop:
                    raise KeyboardInterrupt
                return response

            monkeypatch.setattr(connection._Transport, "send", stopping)
            me.send(fails=None)
        assert canvas.grades() == GRADES
        assert [len(canvas.feedback(user)) for user in canvas.users] == [1, 0, 1, 0]

    check()


@pytest.fixture
def team(canvas, graded):
    canvas.groups = {31: [503, 504, 502]}
    canvas.hand_in(504, "2026-03-05T09:00:00Z", {"x.ipynb": graded.work, "a.py": b""})


@pytest.mark.usefixtures("team")
def test_a_groups_work_is_kept_once_and_each_member_gets_the_grade_and_one_page(me, canvas):
    me.terms('excused = ["mvos"]')
    me.fetch()
    assert sorted(path.name for path in me.root.glob("submitted/*")) == ["achen", "d_ore"]
    assert len(list(me.root.glob("submitted/d_ore/*/*.py"))) == 1
    me.classroom.grade()
    me.send()
    assert canvas.grades() == {"achen": 50, "achen2": 40, "d_ore": 40, "mvos": "EX"}
    assert [len(canvas.feedback(user)) for user in canvas.users] == [1, 1, 1, 0]


@pytest.mark.usefixtures("team")
def test_a_groups_grade_does_not_replace_one_that_a_person_gave_a_member(me, canvas):
    me.fetch()
    me.classroom.grade()
    canvas.grade(504, 12)
    assert "individually: achen2, d_ore." in me.send().out
    assert canvas.grades() == {"achen": 50, "achen2": None, "d_ore": None, "mvos": 12}
    canvas.task["grade_group_students_individually"] = True
    me.send()
    assert canvas.grades() == {"achen": 50, "achen2": 40, "d_ore": 40, "mvos": 12}


def test_members_who_handed_in_before_they_joined_keep_their_own_work(me, canvas):
    canvas.groups = {31: [501, 503]}
    me.fetch()
    assert [me.shares()[student][0] for student in ("achen", "d_ore")] == [1, 0.8]
    assert "individually: achen, d_ore." in me.send().out


def test_a_link_or_redirect_to_another_host_gets_no_token(me, canvas):
    canvas.next_page_host = canvas.storage
    assert "which was not followed" in me.run("roster", "--canvas", fails=True).err
    assert not [each for each in canvas.requests if each.host == canvas.storage]
    canvas.fail("GET .*/sections", (302, b"", {"Location": f"{canvas.storage}/9002"}))
    canvas.files[9002].data = b"<html>"
    assert "did not answer as Canvas's API does" in me.run("roster", "--canvas", fails=True).err
    assert (canvas.requests[-1].host, canvas.requests[-1].has_token) == (canvas.storage, False)


def test_student_code_cannot_read_the_token(me, canvas):
    places = "[os.environ]" if why_no_confinement() else "[os.environ, *map(read, pids)]"
    spy = f"""def variance(x):
    import os
    def read(pid):
        try:
            return open(f"/proc/{{pid}}/environ").read()
        except OSError:
            return ""
    pids = ["self", os.getppid()]
    raise ValueError("found: " + str([{TOKEN[:9]!r} in str(x) for x in {places}]))"""
    me.classroom.hand_in("mvos", me.classroom.notebook(variance=spy))
    me.classroom.grade()
    page = me.classroom.assignment.feedback("mvos").read_text("utf-8")
    found = page.partition("found: [")[2].partition("]")[0]
    assert set(found.split(", ")) == {"False"}


def test_what_is_not_set_up_is_named(me, canvas, monkeypatch):
    assert "collect 04_closed_form --canvas` before" in me.send(fails=True).err
    assert "not both" in me.fetch("x.zip", fails=True).err
    assert "--send needs --to canvas" in me.run("export", "--send", fails=True).err
    me.fetch()
    canvas.task["grading_type"] = "pass_fail"
    assert "graded in points" in me.send(fails=True).err
    canvas.enrol(505, "new", "Ew, N", None)
    assert "'Ew, N'. Run `lrcourse roster --canvas`" in me.fetch(fails=True).err
    canvas.task["anonymize_students"] = True
    assert "Collect its zip" in me.fetch(fails=True).err
    canvas.task["name"] = "Homework 4"
    assert "'Quiz 7', 'Homework 4'" in me.fetch(fails=True).err
    canvas.fail("GET .*", (400, {"error": f"Bad header {TOKEN}"}, {}))
    assert "answered 400 for /api/v1/courses/12/assignments" in me.fetch(fails=True).err
    for token, cause in (("old", "did not accept"), ("", "Put a"), (f"{TOKEN}\nx", "Put a")):
        monkeypatch.setenv("CANVAS_TOKEN", token)
        assert cause in me.fetch(fails=True).err
    me.configure("")
    assert "at the top of course.toml" in me.fetch(fails=True).err
