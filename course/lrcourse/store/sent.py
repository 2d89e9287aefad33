"""Keep the grades that were sent to an LMS, to tell them from those that a person gave there."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from lrcourse.model.folder import Assignment
from lrcourse.store.records import read_record, write_record


@dataclass
class SentGrades:
    # By the LMS's own ids. There are several while it is not known whether a new one arrived.
    grades: dict[str, list[str]] = field(default_factory=dict)

    def save(self, assignment: Assignment) -> None:
        write_record(_path(assignment), self)

    @classmethod
    def load(cls, assignment: Assignment) -> Self:
        remedy = "Restore it, or remove it. No grade that the LMS has now is then replaced"
        return read_record(_path(assignment), cls, remedy) or cls()


def _path(assignment: Assignment) -> Path:
    return assignment.course.root / "lms" / assignment.name / "sent.json"
