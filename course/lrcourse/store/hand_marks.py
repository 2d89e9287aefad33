"""Read and write the marks of the marking page.

The score and the comment are nbgrader's own. Two tables of ours hold what it has no place for.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from lrcourse.model.folder import Assignment
from lrcourse.notebook.cells import points_of, read_course_cells
from lrcourse.store import gradebook
from lrcourse.store.gradebook import Grade


@dataclass(frozen=True)
class HandMark:
    """What a marker has decided about one answer."""

    score: float | None = None
    ticks: int = 0  # One bit for each rubric point.
    comment: str = ""
    flagged: bool = False
    # The score is for an earlier answer, or markers disagree about it.
    doubt: Literal["", "held", "disputed"] = ""


class ImportedMark(NamedTuple):
    marker: str
    score: float | None
    comment: str
    flagged: bool


@dataclass
class StoredAnswer:
    """One student's answer to one exercise, as the gradebook has it."""

    grade: Grade
    out_of: float
    mark: HandMark
    marker: str = ""  # The assistant whose score it has.
    imported: list[ImportedMark] = field(default_factory=list)

    @property
    def version(self) -> str:
        """What a mark is given for. A mark for another version is never stored."""
        return f"{self.grade.answer}/{self.grade.auto}/{self.out_of:g}"


def read_answers(
    db: sqlite3.Connection, assignment: Assignment, ids: Iterable[str] | None = None
) -> dict[str, StoredAnswer]:
    """Return the answers with these grade ids, or all, by that id. It names no student."""
    points = points_of(read_course_cells(assignment.released))
    ours = {row[0]: row[1:] for row in db.execute("SELECT * FROM lrcourse_marking")}
    imported = defaultdict(list)
    for key, answer, *mark in db.execute("SELECT * FROM lrcourse_imported ORDER BY rowid"):
        imported[key, answer].append(ImportedMark(*mark))
    found = {}
    for grade in gradebook.grades(db, assignment, ids=ids):
        if grade.exercise not in points:
            continue
        answer, score, ticks, marker, flagged, _ = ours.get(grade.id, (None, *[0] * 5))
        if (answer, score) != (grade.answer, grade.manual):  # Handed in again, or in Formgrader.
            ticks, marker = 0, ""
        doubt: Literal["", "held", "disputed"] = "disputed" if grade.is_disputed else ""
        doubt = "held" if grade.is_held_back else doubt
        now = HandMark(grade.manual, ticks, grade.comment or "", bool(flagged), doubt)
        earlier = imported.get((grade.id, grade.answer), [])
        found[grade.id] = StoredAnswer(grade, points[grade.exercise], now, marker or "", earlier)
    return found


def write_mark(db: sqlite3.Connection, answer: StoredAnswer, mark: HandMark, marker: str) -> None:
    held, unscored = mark.doubt == "held", mark.score is None and answer.grade.auto is None
    waits = bool(mark.doubt) or unscored
    grade = answer.grade._replace(
        manual=mark.score, comment=mark.comment or None, held=held, needs_marking=waits
    )
    gradebook.write(db, grade)
    facts = mark.score, mark.ticks, marker, mark.flagged, mark.doubt == "disputed"
    db.execute(
        "REPLACE INTO lrcourse_marking VALUES (?, ?, ?, ?, ?, ?, ?)",
        [grade.id, grade.answer, *facts],
    )
    answer.grade, answer.mark, answer.marker = grade, mark, marker


def remember_import(db: sqlite3.Connection, answer: StoredAnswer, mark: ImportedMark) -> None:
    facts = [answer.grade.id, answer.grade.answer, *mark]
    db.execute("INSERT INTO lrcourse_imported VALUES (?, ?, ?, ?, ?, ?)", facts)
    answer.imported.append(mark)
