"""Adding an LMS means adding one file."""

import subprocess
import sys

import pytest

from lrcourse.lms import systems

from .lms_class import NAME, Instructor

MADE_UP = """
from lrcourse.lms.system import SheetFormat, System


class Gradebook(SheetFormat):
    kind, title = "slate", "Slate gradebook"
    key_heading = "slateno"
    grade_heading = r"(?P<title>.*) / (?P<most>\\d+)"
    identity = "slateno"
    how_to_import = "Import it in Slate."

    def recognises(self, table):
        return table.has("slateno")


class Slate(System):
    formats = (Gradebook(),)
    pattern = r"slate-(?P<key>\\d+) at (?P<time>.*)"


SYSTEM = Slate()
"""


@pytest.fixture
def slate(tmp_path, monkeypatch):
    (tmp_path / "slate.py").write_text(MADE_UP)
    monkeypatch.setattr(systems, "__path__", [*systems.__path__, str(tmp_path)])


@pytest.mark.usefixtures("slate")
def test_a_made_up_system_goes_from_its_class_list_to_its_import_file(classroom):
    me = Instructor(classroom.root)
    me.configure(f"[late]\npercent_per_day = 10\n[assignments.{NAME}]\ndue = 2026-03-03")
    sheet = "Slate no,Username,Closed form / 40\n71,ada,\n72,bo,\n"
    assert "Read a Slate gradebook of 2" in me.roster(sheet).out
    work = classroom.hand_in("ada", classroom.notebook(written="It cancels."))
    data = work.read_bytes()
    work.unlink()
    assert "from Slate: 1 new" in me.collect({"slate-71 at 2026-03-04 09:05/x.ipynb": data}).out
    classroom.grade()
    classroom.mark("ada", classroom.written, 2)
    done = me.run("export", "--to", "slate", "--feedback", "back.zip")
    assert done.out == "Slate no,Closed form / 40\n71,36\n72,0\n"
    assert "back.zip has the feedback of 1" in done.err


def test_help_lists_the_systems_without_importing_them():
    command = [sys.executable, "-X", "importtime", "-m", "lrcourse", "export", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "{blackboard,brightspace,canvas,moodle}" in done.stdout
    imported = [line.split()[-1] for line in done.stderr.splitlines() if "lrcourse.lms" in line]
    assert sorted(imported) == ["lrcourse.lms", "lrcourse.lms.systems"]
