"""Send nbgrader's own commands and Formgrader's buttons through lrcourse.

These are exporters because an exporter sees the file before nbformat does, which would refuse
some that students really hand in. `nbgrader_config.py` names them.
"""

import os
import shutil
import weakref
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters import Exporter, NotebookExporter
from traitlets import Bool

from lrcourse import gradebook
from lrcourse.authoring.create import copy_files
from lrcourse.authoring.practice import write_practice
from lrcourse.errors import CourseError
from lrcourse.files import write_whole
from lrcourse.folder import MATERIAL, Assignment, Course
from lrcourse.marking.grade import grade_one, require_confinement
from lrcourse.marking.marks import Marks
from lrcourse.marking.worker import Worker
from lrcourse.reporting.feedback import feedback_page
from lrcourse.reporting.results import combine
from lrcourse.sandbox.system import package_folder
from lrlib.checking import record

_EXCHANGE_FILES = {"timestamp.txt", "submission_secret.txt"}


def _job(exporter: Any, resources: Any) -> tuple[Assignment, str]:
    """Return the assignment and the student that nbgrader is at."""
    names = resources["nbgrader"]
    course = Course.find(Path(exporter.parent.coursedir.root))
    [assignment] = course.assignments([names["assignment"]])
    if names["notebook"] != assignment.name:
        raise CourseError(f"{assignment.name} may hold one notebook, not {names['notebook']} too.")
    return assignment, names["student"]


class ReleaseExporter(NotebookExporter):
    """Makes the student's folder: the notebook, `lrlib`, the practice record and nothing else."""

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        assignment, _ = _job(self, resources)
        practice = write_practice(assignment)  # First, as the next step changes the gradebook.
        gradebook.sync_lecture_cells(assignment, nbformat.read(filename, as_version=4).cells)
        notebook = super().from_filename(filename, resources, **options)
        folders = self.parent.coursedir  # type: ignore[union-attr]
        folder = Path(folders.format_path(folders.release_directory, ".", assignment.name))
        if folder.exists():  # nbgrader has copied in whatever lay beside the source notebook.
            shutil.rmtree(folder)
        copy_files(MATERIAL / "course" / "student", folder)
        copy_files(package_folder("lrlib"), folder / "lrlib")
        write_whole(folder / record.FILE_NAME, practice)
        return notebook


class GradingExporter(NotebookExporter):
    """Grades with lrcourse's engine. nbgrader's preprocessors, and so its kernel, never run."""

    unconfined = Bool(False, help="Run student code without confinement.").tag(config=True)

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)  # type: ignore[no-untyped-call]
        self.workers: dict[str, Worker] = {}

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        assignment, student = _job(self, resources)
        autograded = assignment.autograded(student)
        # nbgrader makes two passes, and sets this in the second.
        if os.environ.get("NBGRADER_EXECUTION") == "autograde":
            marks = self._worker(assignment).do(grade_one, student)
            gradebook.save(assignment, {student: marks})
            return autograded.read_text(encoding="utf-8"), resources | {
                "output_extension": ".ipynb"
            }
        # It has copied in what lay beside the source notebook, and whatever a link among the
        # student's files led to, and would pass all that on as feedback.
        for copy in list(autograded.parent.rglob("*")):
            if copy.is_file() and copy.name not in _EXCHANGE_FILES:
                copy.unlink()
        return "{}", resources | {"output_extension": ".ipynb"}

    def _worker(self, assignment: Assignment) -> Worker:
        if assignment.name not in self.workers:
            if not self.unconfined:
                require_confinement("set c.GradingExporter.unconfined = True in nbgrader_config.py")
            worker = self.workers[assignment.name] = Worker(
                assignment, confined=not self.unconfined
            )
            weakref.finalize(self, worker.close)
        return self.workers[assignment.name]


class FeedbackExporter(Exporter):
    """Writes the same page as `lrcourse grade`."""

    file_extension = ".html"

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        assignment, student = _job(self, resources)
        marks = Marks.load(assignment, student)
        if marks is None:
            raise CourseError(f"{assignment.name} has not been graded for {student}.")
        result = combine(marks, gradebook.read(assignment)[student])
        return feedback_page(assignment, student, result), resources | {"output_extension": ".html"}
