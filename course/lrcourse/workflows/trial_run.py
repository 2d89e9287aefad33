"""Try an assignment out in a copy of the course: release it, run it blank, and grade it."""

import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from lrcheck.verdict import Status
from lrcourse.marking.worker import Worker
from lrcourse.model.files import write_whole
from lrcourse.model.folder import SECRET_FILE, Assignment, Course
from lrcourse.sandbox.launcher import can_confine
from lrcourse.workflows import simulate
from lrcourse.workflows.create import copy_files
from lrcourse.workflows.grade import grade_one
from lrcourse.workflows.release import student_folder


def release_faults(original: Assignment) -> list[str]:
    with tempfile.TemporaryDirectory(prefix="lrcourse-verify-") as folder:
        copy = Assignment(Course(Path(folder), original.course.settings), original.name)
        copy_files(original.source.parent, copy.source.parent)
        copy_files(original.checks.parent, copy.checks.parent)
        write_whole(copy.course.root / SECRET_FILE, "nobody is graded with this")
        student_folder(original, copy.released.parents[1])
        return [*_grading_faults(copy), *_running_faults(copy)]


def _grading_faults(assignment: Assignment) -> list[str]:
    faults = []
    # All the code is the course's own, so a machine with no confinement is no risk.
    with closing(Worker(assignment, confined=can_confine(assignment.course))) as worker:
        for notebook, answers in (("blank", {}), ("solved", simulate.solutions(assignment))):
            path = assignment.submitted(notebook) / assignment.released.name
            write_whole(path, simulate.filled_in(assignment, answers))
            for name, mark in worker.do(grade_one, notebook).exercises.items():
                if mark.verdict.status != (Status.CORRECT if name in answers else Status.BLANK):
                    verdict = f"{mark.verdict.status}. {mark.verdict.note}".strip()
                    faults.append(f"{name}: in the {notebook} notebook it is graded as {verdict}")
    return faults


def _running_faults(assignment: Assignment) -> list[str]:
    notebook = nbformat.read(assignment.released, as_version=4)
    resources = {"metadata": {"path": assignment.released.parent}}
    client = NotebookClient(notebook, resources=resources, allow_errors=True, timeout=120)
    client.execute(stderr=subprocess.DEVNULL)
    return [
        f"In the unanswered notebook, the cell that starts {cell.source[:40]!r} stops with "
        f"{output.ename}: {output.evalue}. Use a student's function inside `with trying():`."
        for cell in notebook.cells
        for output in cell.get("outputs", [])
        if output.output_type == "error"
    ]
