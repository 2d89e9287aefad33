"""What the instructor has decided about single attempts, in `attempts/<assignment>.json`.

Each decision names its attempt, so it does not pass on to the student's next one.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from lrcourse.model.errors import CourseError
from lrcourse.model.files import write_whole
from lrcourse.model.folder import Assignment

FORMAT = 1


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
        write_whole(_path(assignment), json.dumps({"format": FORMAT, **vars(self)}))

    @classmethod
    def load(cls, assignment: Assignment) -> Self:
        path = _path(assignment)
        if not path.exists():
            return cls()
        try:
            data = json.loads(path.read_bytes())
            if data["format"] > FORMAT:
                raise CourseError(f"{path} is from a later version. Upgrade lrcourse.")
            days_late = {student: DaysLate(*given) for student, given in data["days_late"].items()}
            return cls(dict(data["chosen"]), dict(data["on_time"]), days_late)
        except (ValueError, KeyError, TypeError, AttributeError):
            raise CourseError(
                f"{path} is damaged. Restore it, or remove it and give your choices to "
                "`lrcourse attempts` again."
            ) from None


def _path(assignment: Assignment) -> Path:
    return assignment.course.root / "attempts" / f"{assignment.name}.json"
