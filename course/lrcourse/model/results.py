"""A student's results as they are reported: the gradebook's scores with grading's reasons."""

from dataclasses import dataclass
from typing import NamedTuple

from lrcheck.judge import Verdict
from lrcourse.store.marks import AutoMark, AutoMarks

_OUTDATED = (
    "It changed after you marked it. Mark it again, click Resolve to keep your mark, "
    "or empty the box for the automatic one."
)


class GradebookMark(NamedTuple):
    """One exercise in the gradebook."""

    score: float | None
    manual: bool = False
    comment: str = ""
    outdated: bool = False  # It has a manual mark, but for an earlier answer.


class ExerciseResult(NamedTuple):
    exercise: str
    mark: AutoMark
    entry: GradebookMark

    @property
    def status(self) -> str:
        if self.entry.score is None:
            return "review"
        return "manual" if self.entry.manual else self.mark.verdict.status

    @property
    def unmarked(self) -> bool:
        """Whether this is a written answer that waits for its first marking."""
        written = self.mark.kind == "written" and bool(self.mark.source)
        return written and self.entry.score is None and not self.entry.outdated


@dataclass(frozen=True)
class SubmissionResult:
    marks: AutoMarks
    rows: list[ExerciseResult]

    @property
    def points(self) -> float:
        return sum(row.mark.points for row in self.rows)

    @property
    def decided(self) -> float:
        return sum(row.entry.score or 0 for row in self.rows)

    @property
    def open_points(self) -> float:
        return sum(row.mark.points for row in self.rows if row.entry.score is None)

    @property
    def score(self) -> float | None:
        """The total, or None while any part of it is undecided."""
        return None if any(row.entry.score is None for row in self.rows) else self.decided

    def reasons_to_wait(self) -> list[str]:
        """Say why there is no total, apart from written answers that only wait their turn."""
        causes: dict[str, list[str]] = {}
        for row in self.rows:
            if row.entry.score is None and not row.unmarked:
                cause = _OUTDATED if row.entry.outdated else row.mark.verdict.note
                causes.setdefault(cause, []).append(row.exercise)
        if causes and self.marks.set_aside:
            return [self.marks.set_aside]
        return [f"{', '.join(names)}: {cause}" for cause, names in causes.items()]


def combine(marks: AutoMarks, entries: dict[str, GradebookMark]) -> SubmissionResult:
    rows = [
        ExerciseResult(name, mark, entries.get(name, GradebookMark(None)))
        for name, mark in marks.exercises.items()
    ]
    # Formgrader also takes marks on a practice cell, and the gradebook counts them.
    for name, entry in entries.items():
        if entry.score and name not in marks.exercises:
            rows.append(ExerciseResult(name, AutoMark(0, Verdict("correct")), entry))
    return SubmissionResult(marks, rows)


def number(score: float | None) -> str:
    return "" if score is None else f"{round(score, 4):.10g}"
