"""A class is marked by keyboard, on the instructor's page and on assistants' pages."""

import base64
import csv
import io
import json
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest
from PIL import Image
from playwright.sync_api import expect

from lrcourse.sandbox.system import why_no_confinement
from lrcourse.workflows import simulate

WRITTEN = "perfect_fit"
RICH = r"""Rich: $R^2 = \frac{40}{40}$

- a point

| n | k |
| - | - |
| 40 | 40 |

![](attachment:image.png) ![](https://example.invalid/a.png)
<script>document.title = "ran"</script><img src=x onerror="document.title = 'ran'">"""
TEXTS = {"simulated-1": RICH, "simulated-2": "Twin.", "simulated-3": "Twin."}
TEXTS |= {f"simulated-{number}": f"Answer {number}." for number in range(4, 9)}


class Instructor:
    def __init__(self, account, assignment):
        self.account, self.assignment, self.root = account, assignment, assignment.course.root

    def run(self, *arguments):
        return self.account.run("lrcourse", *arguments, cwd=self.root)

    def grade(self, texts, **code):
        Image.new("RGB", (37, 20)).save(picture := io.BytesIO(), "png")
        attached = {"image.png": {"image/png": base64.b64encode(picture.getvalue()).decode()}}
        for student, text in texts.items():
            answers = simulate.solutions(self.assignment) | code | {WRITTEN: text}
            notebook = json.loads(simulate.filled_in(self.assignment, answers))
            next(x for x in notebook["cells"] if x["id"] == WRITTEN)["attachments"] = attached
            self.assignment.submitted(student).mkdir(parents=True, exist_ok=True)
            (self.assignment.submitted(student) / "work.ipynb").write_text(json.dumps(notebook))
        self.run("grade", *["--unconfined"] * bool(why_no_confinement()))

    def totals(self):
        return {
            row["student"]: row["total"] for row in csv.DictReader(self.run("export").splitlines())
        }

    @contextmanager
    def marking(self):
        command = [sys.executable, "-m", "lrcourse", "mark", self.assignment.name, "--no-browser"]
        with subprocess.Popen(command, cwd=self.root, stdout=subprocess.PIPE, text=True) as server:
            try:
                page = self.account.browser.new_page()
                page.goto(server.stdout.readline().strip())
                yield page, server
            finally:
                server.terminate()


@pytest.fixture
def instructor(account, assignment):
    instructor = Instructor(account("instructor"), assignment)
    instructor.run("release")
    return instructor


def find(page, text):
    for _ in range(len(TEXTS)):
        if text in page.inner_text("#answer"):
            return
        page.keyboard.press("ArrowRight")
    pytest.fail(f"No answer says {text!r}.")


def mark(page, text, keys):
    find(page, text)
    page.keyboard.type(keys + "\n")


def download(page, folder):
    with page.expect_download() as started:
        page.keyboard.press("d")
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def expect_rich(page, answer):
    for part in ("mfrac", "li", "table"):
        expect(answer.locator(part)).to_be_visible()
    expect(answer.locator("img")).to_have_js_property("naturalWidth", 37)
    expect(answer).to_contain_text("example.invalid/a.png is not stored in the notebook")
    assert page.title() != "ran"


def test_marks_given_and_imported_are_the_same_everywhere(instructor, browser, tmp_path):
    assignment, name = instructor.assignment, instructor.assignment.name
    instructor.grade(TEXTS)
    instructor.account.start_lab(instructor.root)
    with instructor.marking() as (page, _):
        expect(page.locator("#left")).to_have_text("7 left")
        assert "simulated-" not in page.inner_text("body")
        page.keyboard.press("Enter")
        expect(page.locator("#message")).to_contain_text("Give a score first")
        find(page, "Rich")
        expect_rich(page, page.locator("#answer"))
        find(page, "Twin.")
        expect(page.locator("#causes")).to_contain_text("2 students gave this same answer")
        page.keyboard.type("n")
        expect(page.locator("#names")).to_contain_text("simulated-3")
        mark(page, "Twin.", "1cSay <b>why</b>.")
        mark(page, "Answer 4.", "2q")
        mark(page, "Answer 5.", "12")
        expect(page.locator("#left")).to_have_text("4 left")
        page.keyboard.type("z")
        expect(page.locator("#answer")).to_have_text("Answer 5.")
        expect(page.locator("#left")).to_have_text("5 left")
        mark(page, "Answer 5.", "s7")
        expect(page.locator("#message")).to_contain_text("from 0 to 2")
        page.keyboard.type("s0,5\n")
        expect(page.locator("#saved")).to_have_text("All saved")
        page.reload()
        find(page, "Answer 4.")
        expect(page.locator("#points [aria-pressed=true]")).to_contain_text("chooses the line")

    instructor.run("mark", name, "--share", "2", "--output", tmp_path / "shared")
    keys = {"Rich": "a", "Answer 6": "0", "Answer 7": "1", "Answer 8": "21"}
    files = []
    for path in sorted((tmp_path / "shared").iterdir()):
        page = browser.new_context(offline=True).new_page()
        page.goto(path.as_uri())
        for left in (1, 0):
            [text] = [text for text in keys if text in page.inner_text("#answer")]
            if text == "Rich":
                expect_rich(page, page.locator("#answer"))
            mark(page, text, keys.pop(text))
            page.reload()
            expect(page.locator("#left")).to_have_text(f"{left} left")
        files.append(download(page, tmp_path))
    assert "4 marks stored" in instructor.run("mark", name, "--import", *files)

    scores = dict(zip(TEXTS, [2, 1, 1, 1, 0.5, 0, 1, 2], strict=True))
    assert instructor.totals() == {who: f"{18 + score:g}" for who, score in scores.items()}
    page = browser.new_page()
    for student, score in reversed(scores.items()):
        page.goto(assignment.feedback(student).as_uri())
        expect(page.locator(f"#{WRITTEN} h2")).to_contain_text(f"{score:g} / 2")
        commented = "Say <b>why</b>." in page.inner_text(f"#{WRITTEN}")
        assert commented == (student[-1] in "234")
    expect_rich(page, page.locator(".answer"))
    page.set_content(instructor.run("report", name))
    expect(page.locator("body")).to_contain_text("Mean 19.1 and median 19.0")

    page = instructor.account.open_lab()
    with closing(sqlite3.connect(instructor.root / "gradebook.db")) as db:
        query = """SELECT student_id, work.id FROM submitted_notebook AS work
            JOIN submitted_assignment AS submission ON submission.id = work.assignment_id"""
        submissions = dict(db.execute(query))
    site = page.url.partition("/lab")[0]
    for student, score in reversed(scores.items()):
        page.goto(f"{site}/formgrader/submissions/{submissions[student]}/?index=0")
        expect(page.locator(f"input#{WRITTEN}")).to_have_value(f"{score:g}")
    expect_rich(page, page.locator(f".cell:has(input#{WRITTEN}) .rendered_html"))


def test_held_and_set_aside_work_is_settled_and_a_killed_server_loses_nothing(instructor, tmp_path):
    instructor.grade({"simulated-1": "First.", "simulated-2": "Other."})
    with instructor.marking() as (page, _):
        mark(page, "First.", "a")
        mark(page, "Other.", "f")
        expect(page.locator("#saved")).to_have_text("All saved")
    instructor.grade({"simulated-1": "Second."}, variance="from absent import variance")

    with instructor.marking() as (page, server):
        expect(page.locator("#left")).to_have_text("3 left, 1 flagged")
        expect(page.locator("#causes")).to_contain_text("mark of 2 was for an earlier answer")
        mark(page, "Second.", "k")
        expect(page.locator("#answer")).to_have_text("from absent import variance")
        page.keyboard.type("1\nzz")
        expect(page.locator("#saved")).to_have_text("All saved")
        page.reload()
        expect(page.locator("#left")).to_have_text("3 left, 1 flagged")
        page.keyboard.type("k\n1\n")
        expect(page.locator("#saved")).to_have_text("All saved")
        server.kill()
        server.wait()
        page.keyboard.type("j")
        expect(page.locator("#answer")).to_have_text("Other.")
        page.keyboard.type("f1\n")
        expect(page.locator("#problem")).to_contain_text("Not saved")
        instructor.run("mark", instructor.assignment.name, "--import", download(page, tmp_path))
    assert instructor.totals() == {"simulated-1": "19", "simulated-2": "19"}
