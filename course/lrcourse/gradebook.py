"""Keep scores in nbgrader's gradebook.

This uses nbgrader's own tables, but a class at a time: its methods commit once for every cell,
which is slower than grading, and can leave half a submission behind.
"""

import os
import sysconfig
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from nbgrader import api
from nbgrader.utils import is_locked, is_solution
from sqlalchemy import insert, select, update
from sqlalchemy.exc import DatabaseError

from lrcourse.errors import CourseError
from lrcourse.folder import Assignment, Course
from lrcourse.marking.marks import Marks
from lrcourse.reporting.results import Entry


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


def save(assignment: Assignment, class_marks: dict[str, Marks]) -> None:
    """Store automatic scores, in one transaction. Manual scores and comments are left alone."""
    with opened(assignment.course) as book:
        notebook = _notebook(book, assignment)
        _add_submissions(book.db, notebook, list(class_marks))
        changes = []
        for row in book.db.execute(_grades(notebook)):
            if row.student_id not in class_marks:
                continue
            mark = class_marks[row.student_id].exercises.get(row.name)
            score = mark.score if mark else 0.0  # A practice cell, worth nothing.
            if score != row.auto_score:
                # As in nbgrader, a manual score wants a second look once the work has changed.
                again = score is None or row.manual_score is not None
                changes.append({"id": row.id, "auto_score": score, "needs_manual_grade": again})
        book.db.execute(update(api.Grade), changes)
        book.db.commit()


def read(assignment: Assignment) -> dict[str, dict[str, Entry]]:
    """Return each student's entries, by exercise."""
    with opened(assignment.course) as book:
        notebook = _notebook(book, assignment)
        written = select(api.Comment.notebook_id, api.BaseCell.name, api.Comment.manual_comment)
        written = written.join(api.Comment.cell).where(api.Comment.manual_comment.is_not(None))
        comments = {(owner, name): text for owner, name, text in book.db.execute(written)}
        entries: dict[str, dict[str, Entry]] = defaultdict(dict)
        for row in book.db.execute(_grades(notebook)):
            score = row.auto_score if row.manual_score is None else row.manual_score
            if row.needs_manual_grade and row.auto_score is not None:
                score = None  # The manual score was given for something that has changed since.
            entries[row.student_id][row.name] = Entry(
                score=None if score is None else score + (row.extra_credit or 0),
                manual=row.manual_score is not None or bool(row.extra_credit),
                comment=comments.get((row.notebook_id, row.name), ""),
            )
        return entries


def sync_lecture_cells(assignment: Assignment, cells: list[Any]) -> None:
    """Enter the source's current locked cells, which nbgrader refuses once work is handed in."""
    if not (assignment.course.root / "gradebook.db").exists():
        return
    with opened(assignment.course) as book, suppress(api.MissingEntry):
        notebook = book.find_notebook(assignment.name, assignment.name)
        tagged = [cell for cell in cells if is_locked(cell) or is_solution(cell)]
        wanted = {cell.metadata.nbgrader.get("grade_id", ""): cell.cell_type for cell in tagged}
        graded = {cell.name for cell in notebook.grade_cells}
        for stored in notebook.source_cells:
            if wanted.pop(stored.name, None) is None and stored.name not in graded:
                book.db.delete(stored)
        for name, kind in wanted.items():
            book.db.add(api.SourceCell(name=name, cell_type=kind, notebook=notebook))
        book.db.commit()


def _grades(notebook: Any) -> Any:
    return (
        select(api.Grade.__table__, api.BaseCell.name, api.SubmittedAssignment.student_id)
        .select_from(api.Grade)
        .join(api.Grade.cell)
        .join(api.Grade.notebook)
        .join(api.SubmittedNotebook.assignment)
        .where(api.SubmittedNotebook.notebook_id == notebook.id)
    )


def _add_submissions(db: Any, notebook: Any, names: list[str]) -> None:
    """Add the rows that `Gradebook.add_submission` would, for those who have none yet."""
    enrolled = set(db.scalars(select(api.Student.id)))
    submissions = select(api.SubmittedAssignment.student_id)
    entered = set(db.scalars(submissions.filter_by(assignment_id=notebook.assignment_id)))
    graded, answers = notebook.grade_cells, notebook.solution_cells
    rows: dict[Any, list[dict[str, str]]] = defaultdict(list)
    rows[api.Student] = [{"id": name} for name in names if name not in enrolled]
    for name in set(names) - entered:
        outer, inner = api.new_uuid(), api.new_uuid()
        rows[api.SubmittedAssignment].append(
            {"id": outer, "assignment_id": notebook.assignment_id, "student_id": name}
        )
        rows[api.SubmittedNotebook].append(
            {"id": inner, "assignment_id": outer, "notebook_id": notebook.id}
        )
        rows[api.Grade] += [{"notebook_id": inner, "cell_id": cell.id} for cell in graded]
        rows[api.Comment] += [{"notebook_id": inner, "cell_id": cell.id} for cell in answers]
    for model, new in rows.items():
        if new:
            db.execute(insert(model.__table__), new)
