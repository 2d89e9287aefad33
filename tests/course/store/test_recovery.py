"""Grading can be stopped at any moment, and a rerun finishes with the same marks."""

import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import psutil
import pytest

from lrcourse.sandbox.system import why_no_confinement
from lrcourse.workflows.simulate import BLANK, CORRECT, WRITTEN, simulate_class

if reason := why_no_confinement():
    pytest.skip(f"these tests need Linux with confinement: {reason}", allow_module_level=True)


def outputs(classroom):
    with closing(sqlite3.connect(classroom.root / "gradebook.db")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    pages = {
        path.parts[-3]: path.read_bytes() for path in classroom.root.glob("feedback/*/*/*.html")
    }
    return classroom.exported(), pages


def test_kills_at_random_moments_lose_nothing(classroom, tmp_path, pytestconfig):
    truth = simulate_class(classroom.assignment, 12)
    pristine = shutil.copytree(classroom.root, tmp_path / "pristine")
    started = time.monotonic()
    classroom.grade("--workers", "1")
    duration, expected = time.monotonic() - started, outputs(classroom)
    words = {"correct": CORRECT, "blank": BLANK, "review": WRITTEN}
    for (student, name), (_, status, mistake) in expected[0].items():
        assert words.get(status, mistake) == truth[student][name]

    rng = random.Random(0)
    for turn in range(pytestconfig.getoption("kills")):
        shutil.rmtree(classroom.root)
        shutil.copytree(pristine, classroom.root)
        command = [sys.executable, "-m", "lrcourse", "grade"]
        grading = psutil.Popen(command, cwd=classroom.root, stdout=subprocess.DEVNULL)
        time.sleep(duration * rng.uniform(0.2, 1))
        family = grading.children(recursive=True)
        for process in [grading, *family][: None if turn % 2 else 1]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        grading.wait()
        classroom.grade()
        assert outputs(classroom) == expected
        for process in family:
            with suppress(psutil.NoSuchProcess):
                assert process.status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize("room", [1_000, 100_000])
def test_a_disk_that_fills_up_damages_nothing(classroom, room):
    import resource

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    classroom.hand_in("early", classroom.notebook())
    classroom.grade()
    before = outputs(classroom)
    classroom.hand_in("late", classroom.notebook(variance=None))
    [line] = classroom.grade(fails=True, preexec_fn=fill_the_disk).stderr.splitlines()
    assert "too large" in line or "gradebook.db" in line
    assert outputs(classroom)[1] == before[1]
    classroom.grade()
    rows = classroom.exported()
    assert (rows["early", "variance"][0], rows["late", "variance"][0]) == ("2", "0")
