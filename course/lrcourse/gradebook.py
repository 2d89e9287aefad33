"""Keep scores in nbgrader's gradebook.

This uses nbgrader's own tables, but a class at a time: its methods commit once for every cell,
which is slower than grading, and can leave half a submission behind.
"""

import hashlib
import os
import sysconfig
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from nbgrader import api
from sqlalchemy import insert, select, update
from sqlalchemy.exc import DatabaseError

from lrcourse.errors import CourseError
from lrcourse.folder import Assignment, Course
from lrcourse.marking.marks import Mark, Marks
from lrcourse.reporting.results import Entry

_CHANGED = "This has changed since you marked it. Mark it again, or click Resolve. "


@contextmanager
def opened(course: Course, *, create: bool = False) -> Iterator[Any]:
    """Yield nbgrader's `Gradebook` for the course."""
    path = course.root / "gradebook.db"
    if create:
        # To start one nbgrader runs `alembic`, which is on PATH only in an active environment.
        os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    elif not path.exists():
        raise CourseError(
            f"There is no {path}. Restore it, or run `lrcourse release` to start one."
        )
    try:
        with api.Gradebook(f"sqlite:///{path}", course_id="") as book:
            yield book
    except DatabaseError as error:
        raise CourseError(f"{path} cannot be used, and is unchanged: {error.orig}.") from None


def _notebook(book: Any, assignment: Assignment) -> Any:
    try:
        return book.find_notebook(assignment.name, assignment.name)
    except api.MissingEntry:
        name = assignment.name
        raise CourseError(f"The gradebook lacks {name}. Run `lrcourse release {name}`.") from None


def students(course: Course) -> list[str]:
    with opened(course) as book:
        return sorted(book.db.scalars(select(api.Student.id)))


def save(
    assignment: Assignment, class_marks: dict[str, Marks], times: dict[str, datetime | None]
) -> None:
    """Store automatic scores, in one transaction. Manual scores and comments are left alone."""
    with opened(assignment.course) as book:
        notebook = _notebook(book, assignment)
        _add_submissions(book.db, notebook, times)
        notes = _comments(book, notebook)
        grades, stamps = [], []
        for row in book.db.execute(_grades(notebook)).all():
            if (marks := class_marks.get(row.student_id)) is None:
                continue
            mark, note = marks.exercises.get(row.name), notes.get((row.notebook_id, row.name))
            score = mark.score if mark else 0.0  # A practice cell, worth nothing.
            waits = score is None
            if mark and note:
                stamp, waits = _stamp(row, note.auto_comment or "", mark, marks)
                if stamp != note.auto_comment:
                    stamps.append({"id": note.id, "auto_comment": stamp})
            if (score, waits) != (row.auto_score, row.needs_manual_grade):
                grades.append({"id": row.id, "auto_score": score, "needs_manual_grade": waits})
        book.db.execute(update(api.Grade), grades)
        book.db.execute(update(api.Comment), stamps)
        book.db.commit()


def _stamp(row: Any, old: str, mark: Mark, marks: Marks) -> tuple[str, bool]:
    """Return a note of which work a grade is for, and whether it waits for the instructor.

    The note is kept as nbgrader's automatic comment, so that it changes in the same transaction
    as the score. Formgrader shows it in the empty comment box, and students never see it.
    """
    file = marks.submission[:8]
    answer = hashlib.sha256(mark.source.encode()).hexdigest()[:8] if mark.source else file
    stamp = f"Comments (file {file}, answer {answer})"
    if row.manual_score is None:
        return stamp, mark.score is None
    resubmitted = bool(old) and f"file {file}" not in old
    changed = resubmitted and (f"answer {answer}" not in old or mark.score != row.auto_score)
    waits = changed or (row.needs_manual_grade and old.startswith(_CHANGED))
    return _CHANGED * waits + stamp, waits


def read(assignment: Assignment) -> dict[str, dict[str, Entry]]:
    """Return each student's entries, by exercise."""
    with opened(assignment.course) as book:
        notebook = _notebook(book, assignment)
        notes = _comments(book, notebook)
        entries: dict[str, dict[str, Entry]] = defaultdict(dict)
        for row in book.db.execute(_grades(notebook)).all():
            note = notes.get((row.notebook_id, row.name))
            score = row.auto_score if row.manual_score is None else row.manual_score
            comment = (note and note.manual_comment) or ""
            if row.needs_manual_grade and note and (note.auto_comment or "").startswith(_CHANGED):
                score, comment = None, ""  # Both were about an earlier answer.
            entries[row.student_id][row.name] = Entry(
                score=None if score is None else score + (row.extra_credit or 0),
                manual=row.manual_score is not None or bool(row.extra_credit),
                comment=comment,
            )
        return entries


def _comments(book: Any, notebook: Any) -> dict[tuple[str, str], Any]:
    query = select(api.Comment.__table__, api.BaseCell.name).join(api.Comment.cell)
    rows = book.db.execute(query.where(api.BaseCell.notebook_id == notebook.id)).all()
    return {(row.notebook_id, row.name): row for row in rows}


def _grades(notebook: Any) -> Any:
    return (
        select(api.Grade.__table__, api.BaseCell.name, api.SubmittedAssignment.student_id)
        .select_from(api.Grade)
        .join(api.Grade.cell)
        .join(api.Grade.notebook)
        .join(api.SubmittedNotebook.assignment)
        .where(api.SubmittedNotebook.notebook_id == notebook.id)
    )


def _add_submissions(db: Any, notebook: Any, times: dict[str, datetime | None]) -> None:
    """Add the rows that `Gradebook.add_submission` would, for those who have none yet."""
    enrolled = set(db.scalars(select(api.Student.id)))
    submissions = api.SubmittedAssignment.__table__
    query = select(submissions).where(submissions.c.assignment_id == notebook.assignment_id)
    entered = {row.student_id: row for row in db.execute(query)}
    graded, answers = notebook.grade_cells, notebook.solution_cells
    rows: dict[Any, list[dict[str, Any]]] = defaultdict(list)
    rows[api.Student] = [{"id": name} for name in times if name not in enrolled]
    moved = []
    for name, time in times.items():
        if name in entered:
            moved += [{"id": entered[name].id, "timestamp": time}] * (
                entered[name].timestamp != time
            )
            continue
        outer, inner = api.new_uuid(), api.new_uuid()
        rows[api.SubmittedAssignment].append(
            {
                "id": outer,
                "assignment_id": notebook.assignment_id,
                "student_id": name,
                "timestamp": time,
            }
        )
        rows[api.SubmittedNotebook].append(
            {"id": inner, "assignment_id": outer, "notebook_id": notebook.id}
        )
        rows[api.Grade] += [{"notebook_id": inner, "cell_id": cell.id} for cell in graded]
        rows[api.Comment] += [{"notebook_id": inner, "cell_id": cell.id} for cell in answers]
    for model, new in rows.items():
        if new:
            db.execute(insert(model.__table__), new)
    db.execute(update(api.SubmittedAssignment), moved)
