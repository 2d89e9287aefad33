"""Send nbgrader's own commands and Formgrader's buttons through lrcourse.

These are exporters because an exporter sees the file before nbformat does, which would refuse
some that students really hand in. `nbgrader_config.py` names them.
"""

import os
import textwrap
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from functools import partial
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter, NotebookExporter
from nbgrader.converters import NbGraderException
from nbgrader.exchange import ExchangeError
from nbgrader.exchange.default import ExchangeReleaseFeedback
from traitlets import Bool

from lrcourse.marking.worker import Worker
from lrcourse.model.errors import CourseError
from lrcourse.model.folder import Assignment, Course
from lrcourse.pages.feedback import Feedback
from lrcourse.store import gradebook
from lrcourse.store.exchange import address_feedback, pass_on_time
from lrcourse.store.migrate import open_course
from lrcourse.store.results import StoredResults
from lrcourse.workflows.feedback import refresh_feedback
from lrcourse.workflows.grade import grade_one
from lrcourse.workflows.release import release


def _job(exporter: Any, resources: Any) -> tuple[Assignment, str]:
    """Return the assignment and the student that nbgrader is at."""
    names = resources["nbgrader"]
    course = Course.find(Path(exporter.parent.coursedir.root))
    [assignment] = course.assignments([names["assignment"]])
    if names["notebook"] != assignment.name:
        raise CourseError(f"{assignment.name} may hold one notebook, not {names['notebook']} too.")
    return assignment, names["student"]


class ReleaseExporter(NotebookExporter):
    """Hands over to `lrcourse release`, as nbgrader would delete the old release beforehand."""

    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)  # type: ignore[no-untyped-call]
        parent.convert_notebooks = partial(_release, parent)


@contextmanager
def _locked(app: Any, failure: type[Exception] = NbGraderException) -> Iterator[Course]:
    """Hold the course's lock, and turn our errors into one that nbgrader shows as a message."""
    try:
        course = open_course(Path(app.coursedir.root))
        with course.locked():
            yield course
    except CourseError as error:
        # Formgrader shows its log unwrapped.
        app.log.error(textwrap.fill(str(error), 60, break_long_words=False))
        raise failure(str(error)) from None


def _release(converter: Any) -> None:
    with _locked(converter) as course:
        for assignment in course.assignments(list(converter.assignments)):
            if assignment.released.exists() and not converter.force:
                converter.log.info(f"Skipping {assignment.name}, which is released already.")
                continue
            for news in [*release(assignment), f"Released {assignment.name}."]:
                converter.log.info(news)


def _run_locked(converter: Any) -> None:
    """Take the lock before nbgrader starts, as it first deletes what it made the last time."""
    converter.convert_notebooks = _locked(converter)(converter.convert_notebooks)


class GradingExporter(NotebookExporter):
    """Grades with lrcourse's engine. nbgrader's preprocessors, and so its kernel, never run."""

    unconfined = Bool(False, help="Run student code without confinement.").tag(config=True)

    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)  # type: ignore[no-untyped-call]
        # nbgrader would copy in what lies beside the source notebook, and whatever a link among the
        # student's files leads to, and pass all that on as feedback.
        parent.coursedir = copy(parent.coursedir)
        parent.coursedir.ignore = ["*"]
        self.workers: dict[str, Worker] = {}
        _run_locked(parent)

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        assignment, student = _job(self, resources)
        autograded = assignment.autograded(student)
        # nbgrader makes two passes, and sets this in the second.
        if os.environ.get("NBGRADER_EXECUTION") == "autograde":
            marks = self._worker(assignment).do(grade_one, student)
            gradebook.save(
                assignment, {student: marks}, {student: pass_on_time(assignment, student)}
            )
            return autograded.read_text(encoding="utf-8"), resources | {
                "output_extension": ".ipynb"
            }
        return "{}", resources | {"output_extension": ".ipynb"}

    def _worker(self, assignment: Assignment) -> Worker:
        if assignment.name not in self.workers:
            worker = self.workers[assignment.name] = Worker(
                assignment, confined=not self.unconfined
            )
            weakref.finalize(self, worker.close)
        return self.workers[assignment.name]


class FeedbackExporter(Exporter):
    """Writes the same page as `lrcourse grade`."""

    file_extension = ".html"

    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)  # type: ignore[no-untyped-call]
        _run_locked(parent)

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        assignment, student = _job(self, resources)
        if not (result := StoredResults(assignment, student).of(student)):
            raise CourseError(f"Grade {student} first: their marks are missing or out of date.")
        address_feedback(assignment, student)
        return Feedback(assignment).page(student, result), resources | {"output_extension": ".html"}


class ReleaseFeedback(ExchangeReleaseFeedback):  # type: ignore[misc]
    """Puts the newest marks in the pages before they go out."""

    coursedir: Any

    def copy_files(self) -> None:
        folders = self.coursedir
        with _locked(self, ExchangeError) as course:
            [assignment] = course.released([folders.assignment_id])
            pages = course.root.glob(f"feedback/{folders.student_id or '*'}/{assignment.name}")
            outdated = refresh_feedback(assignment, sorted(page.parent.name for page in pages))
            for student in outdated:
                self.log.warning(f"Not released, as {student}'s work must be graded again.")
            self.coursedir = copy(folders)
            self.coursedir.student_id_exclude = ",".join([folders.student_id_exclude, *outdated])
            super().copy_files()
