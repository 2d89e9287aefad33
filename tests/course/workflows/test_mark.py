"""`lrcourse mark` without a browser: what its pages hold, and what it does with marks."""

import base64
import json
import os
import re
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

from hypothesis import given
from hypothesis import strategies as st

from lrcourse.marking.alike import order_alike
from lrcourse.store.roster import Roster, Student
from lrcourse.workflows.mark import own_page

NAME = "04_closed_form"


def data_of(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page)[1])


def answers_on(page):
    """Return each answer by its exercise and its text."""
    return {
        (question["name"], re.sub("<.*?>", "", answer["html"]).strip()): answer
        for question in data_of(page)["questions"]
        for answer in question["answers"]
    }


def written_on(page, classroom):
    return {text: x for (name, text), x in answers_on(page).items() if name == classroom.written}


def graded(classroom, **texts):
    for student, text in texts.items():
        classroom.hand_in(student, classroom.notebook(written=text))
    classroom.grade()
    return written_on(own_page(classroom.assignment), classroom)


def scores(classroom):
    rows = classroom.exported()
    return {who: row[0] for (who, name), row in rows.items() if name == classroom.written}


def change(answer, **now):
    return {"versions": answer["versions"], "was": answer["mark"], "now": answer["mark"] | now}


def marks_file(classroom, marker, *changes, assignment=NAME):
    path = classroom.root / f"{marker}.json"
    path.write_text(json.dumps({"assignment": assignment, "marker": marker, "marks": changes}))
    return path


@contextmanager
def serving(classroom, **browser):
    """Yield a function that asks the server for a place, and returns the status and the body."""
    command = [
        sys.executable,
        "-m",
        "lrcourse",
        "mark",
        NAME,
        *([] if browser else ["--no-browser"]),
    ]
    options = {"cwd": classroom.root, "env": os.environ | browser, "text": True}
    with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as server:
        address = urlsplit(server.stdout.readline().strip())

        def ask(place="", body=None, token=address.path, **headers):
            with closing(HTTPConnection(address.hostname, address.port)) as link:
                link.request("POST" if body else "GET", token + place, json.dumps(body), headers)
                reply = link.getresponse()
                return reply.status, reply.read().decode()

        ask.server = server
        try:
            assert address.hostname == "127.0.0.1"
            yield ask
        finally:
            server.terminate()


def with_picture(classroom, picture):
    notebook = classroom.notebook(written="![](attachment:image.png)")
    [cell] = [cell for cell in notebook["cells"] if cell["id"] == classroom.written]
    cell["attachments"] = {"image.png": {"image/png": base64.b64encode(picture).decode()}}
    return notebook


@given(st.lists(st.text("ab c", max_size=8), min_size=1))
def test_every_answer_gets_one_place(texts):
    assert sorted(order_alike(texts)) == [*range(len(texts))]


def test_like_answers_are_neighbours():
    texts = ["noise is fitted", "forty parameters", "the noise is big", "forty free parameters"]
    topics = [place % 2 for place in order_alike(texts)]
    assert topics in ([0, 0, 1, 1], [1, 1, 0, 0])


def test_the_server_wants_its_token_and_stores_only_marks_for_what_was_seen(classroom):
    assert "Run `lrcourse grade" in classroom.run("mark", NAME, fails=True).stderr
    seen = graded(classroom, ada="One.", bo="One.", cy="Two.", di="Three.", ed="Four.")
    with serving(classroom) as ask:
        mark = [change(seen["Four."], score=2)]
        assert ask(token="/")[0] == ask("marks", mark, token="/wrong/")[0] == 403
        assert ask(Host="example.invalid")[0] == 403
        assert ask("pictures/../../secret.key")[0] == 404
        assert ask("marks", [{"now": 1}])[0] == 400
        assert written_on(ask()[1], classroom) == seen

        graded(classroom, cy="Two, changed.")
        classroom.mark("di", classroom.written, 0.5)
        changes = [
            change(seen[text], score=1, comment="Why?") for text in ("One.", "Two.", "Three.")
        ]
        refusals = json.loads(ask("marks", [*changes, change(seen["Four."], score=3)])[1])
        assert refusals == [
            "",
            "the answer or its points have changed since",
            "its mark was changed elsewhere after this page was opened",
            "the score is not from 0 to 2",
        ]
        ask.server.kill()
    assert scores(classroom) == {"ada": "1", "bo": "1", "cy": "", "di": "0.5", "ed": ""}
    with serving(classroom) as ask:
        assert written_on(ask()[1], classroom)["One."]["mark"]["score"] == 1
    assert "Why?" in classroom.assignment.feedback("bo").read_text("utf-8")


def test_the_browser_gets_an_address_that_works_once(classroom):
    graded(classroom, ada="One.")
    with serving(classroom, BROWSER="echo %s") as ask:
        first = urlsplit(ask.server.stdout.readline().strip()).path
        assert [ask(token=first)[0], ask(token=first)[0], ask()[0]] == [303, 403, 200]


def test_a_changed_picture_is_a_changed_answer(classroom):
    for student in ("ada", "bo"):
        classroom.hand_in(student, with_picture(classroom, student.encode()))
    graded(classroom, cy="![](photo.png)", di="![](photo.png)")
    [question] = data_of(own_page(classroom.assignment))["questions"]
    assert [answer["identical"] for answer in question["answers"]] == [1, 1, 1, 1]
    for student in ("ada", "bo"):
        classroom.mark(student, classroom.written, 2)
        notebook = with_picture(classroom, b"ada")
        classroom.hand_in(student, notebook | {"metadata": {"saved": "again"}})
    classroom.grade()
    assert scores(classroom) == {"ada": "2", "bo": "", "cy": "", "di": ""}
    for path in (classroom.assignment.feedback("ada"), classroom.assignment.autograded("ada")):
        assert "data:image/png;base64,YWRh" in path.read_text("utf-8")


def test_a_rubric_without_points_is_shown_whole_with_its_picture(classroom):
    with classroom.editing() as cells:
        heading = "".join(cells[classroom.written]["source"]).splitlines()[0]
        rubric = "### BEGIN SOLUTION\nCompare with this. ![](attachment:a.png)\n### END SOLUTION"
        cells[classroom.written]["source"] = f"{heading}\n\n{rubric}"
        cells[classroom.written]["attachments"] = {"a.png": {"image/png": "YWRh"}}
    graded(classroom, ada="One.")
    classroom.run("mark", NAME, "--share=1", "--output=out")
    [page] = (classroom.root / "out").iterdir()
    [question] = data_of(page.read_text("utf-8"))["questions"]
    assert question["points"] == []
    assert 'Compare with this. <img src="data:image/png;base64,YWRh"' in question["notes"]


def test_what_was_set_aside_or_held_back_comes_with_its_cause(classroom):
    graded(classroom, ada="First.", late="First too.")
    classroom.mark("ada", classroom.written, 1.5, "Say why.")
    classroom.hand_in("bo", classroom.notebook(variance="from absent import variance"))
    lost = classroom.notebook()
    lost["cells"].insert(0, {"cell_type": "markdown", "source": "My answer is up here."})
    classroom.hand_in("cy", lost)
    graded(classroom, ada="Second.")
    classroom.hand_in("late", classroom.notebook(written="Not graded yet."))
    page = own_page(classroom.assignment)
    causes = {text: " ".join(each["causes"]) for (_, text), each in answers_on(page).items()}
    assert len(causes) == 3
    assert "1.5 was for an earlier answer" in causes["Second."] and "Say why." in causes["Second."]
    assert "absent" in causes["from absent import variance"]
    assert "No answer was found" in causes["My answer is up here."]
    assert f"until you run `lrcourse grade {NAME}`: 1." in page
    refusal = classroom.run("mark", NAME, "--share=2", "--output=out", fails=True).stderr
    assert "no written answer to share" in refusal and f"`lrcourse mark {NAME}`: 3." in refusal


def test_shared_pages_split_the_answers_and_hold_nothing_else(classroom):
    sections = {f"student-{number}": "AAABBC"[number] for number in range(6)}
    graded(classroom, **{who: f"Reason {who[-1]}." for who in sections}, done="Marked already.")
    classroom.mark("done", classroom.written, 1, "A private remark.")
    share = ["mark", NAME, "--share=2", "--output"]
    assert "has no sections" in classroom.run(*share, "x", "--by=section", fails=True).stderr
    students = {who: Student("Simulated", "Surname", section=x) for who, x in sections.items()}
    Roster(students).save(classroom.assignment.course)
    classroom.run(*share, "even")
    classroom.run(*share, "sections", "--by=section")
    split = {}
    for folder in ("even", "sections"):
        pages = [path.read_text("utf-8") for path in sorted((classroom.root / folder).iterdir())]
        split[folder] = ["".join(sorted(x[-2] for x in written_on(y, classroom))) for y in pages]
        hidden = ["student-", "Surname", "Marked already", "private remark", "a fixed secret"]
        assert not [
            text for text in [*hidden, "np.", str(classroom.root)] if text in "".join(pages)
        ]
    assert split["sections"] == ["012", "345"]
    assert ([*map(len, split["even"])], sorted("".join(split["even"]))) == ([3, 3], [*"012345"])


def test_an_import_lists_what_it_cannot_decide_and_can_be_repeated(classroom):
    seen = graded(classroom, ada="A.", bo="B.", cy="C.", di="D.", ed="E.")
    first = [change(seen[text], score=2, comment="Good.") for text in ("A.", "B.", "C.", "D.")]
    second = [change(seen["B."], score=0), change(seen["E."], flagged=True, comment="Copied?")]
    files = [marks_file(classroom, "one", *first), marks_file(classroom, "two", *second)]
    graded(classroom, cy="C, changed.")
    classroom.mark("di", classroom.written, 1)

    said = classroom.run("mark", NAME, "--import", *files).stdout
    assert scores(classroom) == {"ada": "2", "bo": "", "cy": "", "di": "", "ed": ""}
    assert "Good." in classroom.assignment.feedback("ada").read_text("utf-8")
    for line in (
        r'bo, \w+: one gave 2 with "Good."; two gave 0\.',
        r"cy, \w+: one gave 2, but the answer or its points have changed",
        r'di, \w+: one gave 2 with "Good."; you gave 1\.',
        r"one +3 +2\.00\n.* two +1 +0\.00",
        "4 to mark or to decide, 1 flagged",
    ):
        assert re.search(line, said), said
    before = (classroom.root / "gradebook.db").read_bytes()
    again = classroom.run("mark", NAME, "--import", *files).stdout
    assert (classroom.root / "gradebook.db").read_bytes() == before
    assert again.splitlines()[1:] == said.splitlines()[1:]

    with serving(classroom) as ask:
        disputed = written_on(ask()[1], classroom)["B."]
        assert "Markers disagree" in disputed["causes"][0]
        assert ask("marks", [change(disputed, score=1, doubt="")])[1] == '[""]'
    assert "bo," not in classroom.run("mark", NAME, "--import", *files).stdout
    assert scores(classroom)["bo"] == "1"


def test_one_bad_file_stops_the_whole_import(classroom):
    mark = change(graded(classroom, ada="A.")["A."], score=2)
    good, cut = marks_file(classroom, "good", mark), marks_file(classroom, "cut", mark)
    cut.write_bytes(cut.read_bytes()[:-9])
    for bad, why in [
        (cut, "is cut short"),
        (marks_file(classroom, "other", mark, assignment="01_model"), "marks for '01_model'"),
        ("absent.json", "There is no file"),
    ]:
        assert why in classroom.run("mark", NAME, "--import", good, bad, fails=True).stderr
    assert scores(classroom) == {"ada": ""}
    good.write_text(good.read_text(), encoding="utf-16")
    classroom.run("mark", NAME, "--import", good)
    assert scores(classroom) == {"ada": "2"}


def test_a_groups_answer_is_marked_once_for_all_its_members(classroom):
    Roster({"ada": Student(), "bo": Student()}).save(classroom.assignment.course)
    with (classroom.root / "course.toml").open("a") as settings:
        settings.write(f'[assignments.{NAME}.groups]\nPair = ["ada", "bo"]\n')
    classroom = type(classroom)(classroom.root)
    [answer] = graded(classroom, ada="Ours.").values()
    assert answer["names"] == ["ada and bo"]
    file = marks_file(classroom, "one", change(answer, score=1, comment="For both."))
    classroom.run("mark", NAME, "--import", file)
    assert scores(classroom) == {"ada": "1", "bo": "1"}
    assert "For both." in classroom.assignment.feedback("bo").read_text("utf-8")


def test_a_mark_disputed_by_a_later_import_does_not_go_out(classroom):
    answer = graded(classroom, ada="A.")["A."]
    for marker, score in (("one", 1), ("other", 2)):
        file = marks_file(classroom, marker, change(answer, score=score))
        classroom.run("mark", NAME, "--import", file)
    classroom.grade()
    assert scores(classroom)["ada"] == ""
    classroom.mark("ada", classroom.written, 1)
    assert scores(classroom)["ada"] == "1"
