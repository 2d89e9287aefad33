"""Rank the exercises by the marks that the class lost in them, with the causes."""

from collections import defaultdict
from dataclasses import dataclass, field

from lrcheck.verdict import Status
from lrcourse.model.results import ExerciseResult, SubmissionResult


@dataclass
class Group:
    """Students who were all told the same, and the answer of the first of them."""

    example: ExerciseResult
    students: list[str] = field(default_factory=list)


@dataclass
class Cause:
    name: str
    lost: float = 0
    # By hint or comment. One name, such as "raises error", can cover many different errors.
    groups: dict[str, Group] = field(default_factory=dict)

    @property
    def count(self) -> int:
        return sum(len(group.students) for group in self.groups.values())

    def commonest_first(self) -> list[tuple[str, Group]]:
        return sorted(self.groups.items(), key=lambda pair: -len(pair[1].students))


@dataclass
class LostMarks:
    exercise: str
    possible: float  # In the answers that have a mark.
    causes: list[Cause]  # The most costly first.

    @property
    def lost(self) -> float:
        return sum(cause.lost for cause in self.causes)


def lost_marks(results: dict[str, SubmissionResult]) -> list[LostMarks]:
    """Return the exercises in which marks were lost, the most costly first."""
    possible: dict[str, float] = defaultdict(float)
    causes: dict[str, dict[str, Cause]] = defaultdict(dict)
    for student, result in results.items():
        for row in result.rows:
            if row.entry.score is None:
                continue
            possible[row.exercise] += row.mark.points
            if (lost := row.mark.points - row.entry.score) > 0:
                name, told = _cause(row)
                cause = causes[row.exercise].setdefault(name, Cause(name))
                cause.lost += lost
                cause.groups.setdefault(told, Group(row)).students.append(student)
    found = [
        LostMarks(exercise, possible[exercise], sorted(own.values(), key=lambda x: -x.lost))
        for exercise, own in causes.items()
    ]
    return sorted(found, key=lambda each: -each.lost)


def _cause(row: ExerciseResult) -> tuple[str, str]:
    """Return the name of the cause, and what the student was told."""
    verdict = row.mark.verdict
    if verdict.status is Status.BLANK:
        return "left blank", ""
    if not verdict.failures:
        return "marked down by hand", row.entry.comment
    hint = next(failed.hint for failed in verdict.failures if failed.mistake == verdict.mistake)
    return verdict.mistake.replace("_", " ") or "wrong, with no name yet", hint
