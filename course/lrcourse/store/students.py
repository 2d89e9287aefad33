"""The gradebook's students, their submissions and their due dates."""

import sqlite3
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from uuid import uuid4

from lrcourse.model.folder import Assignment, Course
from lrcourse.store.database import connected


class GradebookDates(NamedTuple):
    due: datetime | None
    extensions: dict[str, timedelta]  # By student.


def student_ids(course: Course) -> list[str]:
    with connected(course) as db:
        return [student for (student,) in db.execute("SELECT id FROM student ORDER BY id")]


def save_names(course: Course, people: Iterable[tuple[str, str, str, str]]) -> None:
    """Enter each (id, first name, last name, address). An empty text erases nothing."""
    with connected(course, write=True) as db:
        db.executemany(
            """INSERT INTO student (id, first_name, last_name, email)
            VALUES (?, nullif(?, ''), nullif(?, ''), nullif(?, ''))
            ON CONFLICT (id) DO UPDATE SET first_name = coalesce(excluded.first_name, first_name),
                last_name = coalesce(excluded.last_name, last_name),
                email = coalesce(excluded.email, email)""",
            people,
        )


def gradebook_dates(assignment: Assignment) -> GradebookDates:
    with connected(assignment.course) as db:
        query = "SELECT id, duedate FROM assignment WHERE name = ?"
        key, due = db.execute(query, [assignment.name]).fetchone() or (None, None)
        query = "SELECT student_id, extension FROM submitted_assignment WHERE assignment_id = ?"
        rows = db.execute(query, [key]).fetchall()
    # SQLAlchemy stores a length of time as that long after the start of 1970.
    lengths = {who: datetime.fromisoformat(end) - datetime(1970, 1, 1) for who, end in rows if end}
    extensions = {student: length for student, length in lengths.items() if length}
    return GradebookDates(due and datetime.fromisoformat(due).replace(tzinfo=UTC), extensions)


def add_submissions(
    db: sqlite3.Connection, notebook: str, times: dict[str, datetime | None]
) -> None:
    """Add the rows that `Gradebook.add_submission` would, for those who have none yet."""
    [[assignment]] = db.execute("SELECT assignment_id FROM notebook WHERE id = ?", [notebook])
    query = "SELECT student_id, timestamp FROM submitted_assignment WHERE assignment_id = ?"
    entered = dict(db.execute(query, [assignment]))
    for student, time in times.items():
        stamp = time.isoformat(" ", "microseconds") if time else None
        if student not in entered:
            _add_submission(db, assignment, notebook, student, stamp)
        elif entered[student] != stamp:
            db.execute(
                "UPDATE submitted_assignment SET timestamp = ? "
                "WHERE assignment_id = ? AND student_id = ?",
                [stamp, assignment, student],
            )


def _add_submission(
    db: sqlite3.Connection, assignment: str, notebook: str, student: str, time: str | None
) -> None:
    ids = {"assignment": assignment, "notebook": notebook, "student": student, "time": time}
    ids |= {"submission": uuid4().hex, "work": uuid4().hex}
    for statement in (
        "INSERT OR IGNORE INTO student (id) VALUES (:student)",
        """INSERT INTO submitted_assignment (id, assignment_id, student_id, timestamp)
        VALUES (:submission, :assignment, :student, :time)""",
        """INSERT INTO submitted_notebook (id, assignment_id, notebook_id, flagged)
        VALUES (:work, :submission, :notebook, 0)""",
        """INSERT INTO grade (id, notebook_id, cell_id, needs_manual_grade)
        SELECT lower(hex(randomblob(16))), :work, id, 1 FROM base_cell
        WHERE notebook_id = :notebook AND type = 'GradeCell'""",
        """INSERT INTO comment (id, notebook_id, cell_id)
        SELECT lower(hex(randomblob(16))), :work, id FROM base_cell
        WHERE notebook_id = :notebook AND type = 'SolutionCell'""",
    ):
        db.execute(statement, ids)
