"""Write the gradebook as CSV."""

import csv
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, TextIO

from lrcourse import gradebook
from lrcourse.folder import Assignment
from lrcourse.intake.notebook import answer_cells, read_course_cells
from lrcourse.intake.submission import fingerprint
from lrcourse.marking.marks import Marks, material_fingerprint
from lrcourse.reporting.results import combine, number


class Line(NamedTuple):
    student: str
    assignment: str
    exercise: str
    score: float | None
    max_score: float
    status: str
    mistake: str = ""


def read_lines(assignments: list[Assignment]) -> list[Line]:
    """Return a line for every student and exercise, ordered by student."""
    students = set(gradebook.students(assignments[0].course))
    students.update(student for assignment in assignments for student in assignment.students())
    lines = [line for assignment in assignments for line in _lines(assignment, students)]
    return sorted(lines, key=lambda line: line.student)


def _lines(assignment: Assignment, students: set[str]) -> Iterator[Line]:
    entries, material = gradebook.read(assignment), material_fingerprint(assignment)
    cells = answer_cells(read_course_cells(assignment.released))
    for student in students:
        folder, marks = assignment.submitted(student), Marks.load(assignment, student)
        # A score from before the file, the points or the checks changed would be a wrong grade.
        stale = (
            marks
            and folder.is_dir()
            and (marks.material != material or marks.submission != fingerprint(folder))
        )
        if marks and student in entries and not stale:
            for row in combine(marks, entries[student]).rows:
                facts = row.entry.score, row.mark.points, row.status, row.mark.verdict.mistake
                yield Line(student, assignment.name, row.exercise, *facts)
        else:
            status = "ungraded" if folder.is_dir() or student in entries else "missing"
            for name, cell in cells.items():
                yield Line(student, assignment.name, name, None, cell.points or 0, status)


def write_by_exercise(lines: list[Line], out: TextIO) -> None:
    _write([Line._fields, *lines], out)


def write_by_student(lines: list[Line], names: list[str], out: TextIO) -> None:
    """Missing work adds nothing to the total. Undecided work leaves it empty."""
    table: list[list[object]] = [["student", *names, "total", "max_total", "note"]]
    for student, group in groupby(lines, key=lambda line: line.student):
        own = list(group)
        scores = [_total([line for line in own if line.assignment == name]) for name in names]
        total = _total([line for line in own if line.status != "missing"])
        notes = {f"{line.assignment}: {line.status}": "" for line in own if line.score is None}
        table.append([student, *scores, total, sum(x.max_score for x in own), "; ".join(notes)])
    _write(table, out)


def _total(lines: list[Line]) -> float | None:
    scores = [line.score for line in lines if line.score is not None]
    return sum(scores) if scores and len(scores) == len(lines) else None


def _write(table: Sequence[Sequence[object]], out: TextIO) -> None:
    csv.writer(out, lineterminator="\n").writerows(map(_field, row) for row in table)


def _field(value: object) -> str:
    if value is None or isinstance(value, int | float):
        return number(value)
    text = str(value)
    # A spreadsheet would run this as a formula.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
