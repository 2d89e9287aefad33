"""Keep scores in nbgrader's gradebook.

This uses nbgrader's own tables, but a class at a time: its methods commit once for every cell,
which is slower than grading, and can leave half a submission behind.
"""

import hashlib
import os
import re
import sysconfig
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any, NamedTuple

from nbgrader import api
from sqlalchemy import insert, or_, select, update
from sqlalchemy.exc import DatabaseError

from lrcourse.model.errors import CourseError
from lrcourse.model.folder import Assignment, Course
from lrcourse.model.results import GradebookMark
from lrcourse.nbgrader_settings import database_url
from lrcourse.store.marks import AutoMark, AutoMarks

_CHANGED = "This has changed since you marked it. Mark it again, or click Resolve. "
_OLD_COMMENT = "\nNot sent, as you wrote it for an earlier answer: "
_STAMP = re.compile(r"\(file (\w+), answer (\w+)(?:, scripts (\w+))?\)")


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
        with api.Gradebook(database_url(course.root), course_id="") as book:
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


class _Grade(NamedTuple):
    """One cell of one submission. A practice cell has no comment, so the last three are None."""

    student: str
    exercise: str
    id: str
    auto: float | None
    manual: float | None
    extra: float | None
    flagged: bool
    comment_id: str | None
    stamp: str | None
    comment: str | None

    @property
    def by_hand(self) -> bool:
        return self.manual is not None or bool(self.extra)

    @property
    def changed_since_marked(self) -> bool:
        return self.flagged and (self.stamp or "").startswith(_CHANGED)

    @property
    def entry(self) -> GradebookMark:
        if self.changed_since_marked:
            return GradebookMark(None, outdated=True)
        score = self.auto if self.manual is None else self.manual
        total = None if score is None else score + (self.extra or 0.0)
        return GradebookMark(total, self.by_hand, self.comment or "")


def save(
    assignment: Assignment, class_marks: dict[str, AutoMarks], times: dict[str, datetime | None]
) -> dict[str, dict[str, GradebookMark]]:
    """Store automatic scores in one transaction, and return these students' entries.

    Manual scores are left alone, and so are comments unless their answer has changed.
    """
    with opened(assignment.course) as book:
        notebook = _notebook(book, assignment)
        _add_submissions(book.db, notebook, times)
        grades: list[dict[str, object]] = []
        stamps: list[dict[str, object]] = []
        entries: dict[str, dict[str, GradebookMark]] = defaultdict(dict)
        for grade in _grades(book, notebook, min(class_marks) if len(class_marks) == 1 else ""):
            if (marks := class_marks.get(grade.student)) is None:
                continue
            mark = marks.exercises.get(grade.exercise)
            score = mark.score if mark else 0.0  # A practice cell, worth nothing.
            waits = score is None
            if mark and grade.comment_id:
                stamp, comment, waits = _stamp(grade, mark, marks)
                if stamp != grade.stamp:
                    stamps.append({"id": grade.comment_id, "auto_comment": stamp})
                if comment != grade.comment:
                    stamps[-1]["manual_comment"] = comment
                grade = grade._replace(stamp=stamp, comment=comment)
            if (score, waits) != (grade.auto, grade.flagged):
                grades.append({"id": grade.id, "auto_score": score, "needs_manual_grade": waits})
                grade = grade._replace(auto=score, flagged=waits)
            entries[grade.student][grade.exercise] = grade.entry
        book.db.execute(update(api.Grade), grades)
        book.db.execute(update(api.Comment), stamps)
        book.db.commit()
    return entries


def _stamp(grade: _Grade, mark: AutoMark, marks: AutoMarks) -> tuple[str, str | None, bool]:
    """Return a note of which work a grade is for, the comment to send, and whether it waits.

    The note is kept as nbgrader's automatic comment, so that it changes in the same transaction
    as the score. Formgrader shows it in the empty comment box, and students never see it.
    """
    file, scripts = marks.submission[:8], (marks.scripts or "")[:8]
    answer = hashlib.sha256(mark.source.encode()).hexdigest()[:8] if mark.source else file
    stamp = f"Comments (file {file}, answer {answer}{f', scripts {scripts}' if scripts else ''})"
    changed = False
    if old := _STAMP.search(grade.stamp or ""):
        resubmitted = old[1] != file or old[3] not in {None, scripts}
        changed = resubmitted and (old[2] != answer or mark.score != grade.auto)
    comment, earlier = grade.comment, "".join((grade.stamp or "").partition(_OLD_COMMENT)[1:])
    if changed and comment:
        earlier = _OLD_COMMENT + comment + earlier
        comment = None
    held = grade.by_hand and (changed or grade.changed_since_marked)
    unscored = mark.score is None and grade.manual is None
    return (_CHANGED if held else "") + stamp + earlier, comment, held or unscored


def read(assignment: Assignment, only: str = "") -> dict[str, dict[str, GradebookMark]]:
    """Return each student's entries by exercise, or `only` one's."""
    entries: dict[str, dict[str, GradebookMark]] = defaultdict(dict)
    with opened(assignment.course) as book:
        for grade in _grades(book, _notebook(book, assignment), only):
            entries[grade.student][grade.exercise] = grade.entry
    return entries


def _grades(book: Any, notebook: Any, only: str) -> Iterator[_Grade]:
    """Yield all but the practice cells that stand at 0, which are half of the table."""
    grade, comment = api.Grade.__table__.c, api.Comment.__table__.c
    names = {cell.id: cell.name for cell in [*notebook.grade_cells, *notebook.solution_cells]}
    answers = {cell.name for cell in notebook.solution_cells}
    owners = select(api.SubmittedNotebook.id, api.SubmittedAssignment.student_id)
    owners = owners.where(api.SubmittedNotebook.notebook_id == notebook.id)
    owners = owners.join(api.SubmittedNotebook.assignment)
    rows = book.db.connection().execute
    students = dict(rows(owners.filter_by(student_id=only) if only else owners).all())

    def of_this_notebook(query: Any, table: Any) -> Any:
        query = query.where(table.cell_id.in_(names))
        return rows(query.where(table.notebook_id.in_(students)) if only else query).all()

    query = select(comment["notebook_id", "cell_id", "id", "auto_comment", "manual_comment"])
    comments = {
        (owner, names[cell]): rest for owner, cell, *rest in of_this_notebook(query, comment)
    }
    scores = "auto_score", "manual_score", "extra_credit", "needs_manual_grade"
    telling = or_(
        grade.cell_id.in_([cell for cell, name in names.items() if name in answers]),
        grade.auto_score.is_distinct_from(0),
        grade.manual_score.is_not(None),
        grade.extra_credit.is_not(None),
    )
    query = select(grade["notebook_id", "cell_id", "id", *scores])
    for owner, cell, *facts in of_this_notebook(query.where(telling), grade):
        written = comments.get((owner, names[cell]), (None, None, None))
        yield _Grade(students[owner], names[cell], *facts, *written)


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
            if entered[name].timestamp != time:
                moved.append({"id": entered[name].id, "timestamp": time})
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
