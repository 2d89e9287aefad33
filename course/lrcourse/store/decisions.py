"""What the instructor has decided about single attempts, in `attempts/<assignment>.json`.

Each decision names its attempt, so it does not pass on to the student's next one.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from lrcourse.model.folder import Assignment
from lrcourse.store.arrival import held_id
from lrcourse.store.groups import Groups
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

    def update_days_late(self, groups: Groups, renew: str = "") -> bool:
        """Note the held attempt for each new value, and for the folder `renew`. Say if any is."""
        assignment, before, self.days_late = groups.assignment, self.days_late, {}
        for student, days in assignment.course.settings.of(assignment.name).days_late.items():
            old, folder = before.get(student), groups.folder(student)
            if old and old.days == days and folder != renew:
                self.days_late[student] = old
            elif attempt := held_id(assignment, folder):
                self.days_late[student] = DaysLate(days, attempt)
        return self.days_late != before

    def save(self, assignment: Assignment) -> None:
        write_record(_path(assignment), self)

    @classmethod
    def load(cls, assignment: Assignment) -> Self:
        remedy = "Restore it, or remove it and give your choices to `lrcourse attempts` again"
        return read_record(_path(assignment), cls, remedy) or cls()


def save_days_late(groups: Groups, renew: str = "") -> None:
    """The caller must hold the course's lock."""
    decisions = Decisions.load(groups.assignment)
    if decisions.update_days_late(groups, renew):
        decisions.save(groups.assignment)


def _path(assignment: Assignment) -> Path:
    return assignment.course.root / "attempts" / f"{assignment.name}.json"
