"""What an LMS says about one assignment, in a form that is the same for every system.

Each time is ISO text, or "" for none. A time with no zone is by the LMS's clock.
"""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Self

from lrcourse.model.folder import Assignment
from lrcourse.store.records import read_record, write_record


@dataclass(frozen=True)
class StudentFacts:
    due: str = ""  # Their own due date, which may be before the class's.
    extension: str = ""
    excused: bool = False
    attempts: int = 0
    # An LMS that gives no due dates may give these, which show what its due date is.
    handed_in: str = ""
    late: bool = False
    minutes_late: tuple[int, int] | None = None  # The least and the most that it can be.
    not_overdue: bool = False  # They have no work, and the LMS still waits for it.

    def __post_init__(self) -> None:
        check_times(self.due, self.extension, self.handed_in)


@dataclass(frozen=True)
class LmsFacts:
    system: str = ""
    due: str = ""
    students: dict[str, StudentFacts] = field(default_factory=dict)
    groups: dict[str, list[str]] = field(default_factory=dict)  # The members, by name.
    revealed: dict[str, str] = field(default_factory=dict)  # The student behind an anonymous id.

    def __post_init__(self) -> None:
        check_times(self.due)

    def save(self, assignment: Assignment) -> None:
        """Only facts from an API are saved. Those from a sheet are read from it each time."""
        write_record(_path(assignment), self)

    @classmethod
    def load(cls, assignment: Assignment) -> Self:
        return read_record(_path(assignment), cls, "Remove it and collect again") or cls()


def check_times(*times: str) -> None:
    """Raise ValueError for a bad time, so that its record is reported as damaged."""
    for time in filter(None, times):
        datetime.fromisoformat(time)


def _path(assignment: Assignment) -> Path:
    return assignment.course.root / "lms" / assignment.name / "facts.json"
