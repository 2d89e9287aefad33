"""Read the due date and the extensions that nbgrader's gradebook holds."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from nbgrader import api
from sqlalchemy import select

from lrcourse.model.folder import Assignment
from lrcourse.store import gradebook


class GradebookDates(NamedTuple):
    due: datetime | None
    extensions: dict[str, timedelta]  # By student.


def gradebook_dates(assignment: Assignment) -> GradebookDates:
    ours, submission = api.Assignment.name == assignment.name, api.SubmittedAssignment
    extended = select(submission.student_id, submission.extension).join(api.Assignment)
    with gradebook.opened(assignment.course) as book:
        due = book.db.scalar(select(api.Assignment.duedate).where(ours))
        rows = book.db.execute(extended.where(ours, submission.extension.is_not(None))).all()
    extensions = {student: extension for student, extension in rows if extension}
    return GradebookDates(due and due.replace(tzinfo=UTC), extensions)
