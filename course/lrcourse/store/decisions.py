"""What the instructor has decided about single attempts, in `attempts/<assignment>.json`.

Each decision names its attempt, so it does not pass on to the student's next one.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from lrcourse.model.folder import Assignment
from lrcourse.store.records import read_record, write_record


class DaysLate(NamedTuple):
    """A value of `days_late` in course.toml, and the attempt that was held when it was given."""

    days: float
    attempt: str


@dataclass
class Decisions:
    """Each table is by student. `chosen` and `on_time` hold the id of an attempt."""

    chosen: dict[str, str] = field(default_factory=dict)
    on_time: dict[str, str] = field(default_factory=dict)
    days_late: dict[str, DaysLate] = field(default_factory=dict)

    def save(self, assignment: Assignment) -> None:
        write_record(_path(assignment), self)

    @classmethod
    def load(cls, assignment: Assignment) -> Self:
        remedy = "Restore it, or remove it and give your choices to `lrcourse attempts` again"
        return read_record(_path(assignment), cls, remedy) or cls()


def _path(assignment: Assignment) -> Path:
    return assignment.course.root / "attempts" / f"{assignment.name}.json"
