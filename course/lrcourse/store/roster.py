"""Keep who is in the class, in `roster.json`."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Self

from lrcourse.model.folder import Course, is_text
from lrcourse.model.names import is_anonymous
from lrcourse.store.records import read_record, write_record

FILE_NAME = "roster.json"
REMEDY = "Restore it, or remove it and run `lrcourse roster` and `lrcourse collect` again"


@dataclass
class Student:
    first: str = ""
    last: str = ""
    email: str = ""
    number: str = ""
    gone: bool = False  # The newest class list lacks them.
    section: str = ""

    @property
    def name(self) -> str:
        return f"{self.first} {self.last}".strip()


@dataclass
class Roster:
    students: dict[str, Student] = field(default_factory=dict)
    keys: dict[str, dict[str, str]] = field(default_factory=dict)  # System → key → student.

    def by_id(self) -> dict[str, set[str]]:
        """Return who has each id, address or student number, in lower case."""
        found = defaultdict(set)
        for name, student in self.students.items():
            for alias in filter(None, (student.email, student.number)):
                found[alias.casefold()].add(name)
        return {**found, **{name.casefold(): {name} for name in self.students}}

    def save(self, course: Course) -> None:
        write_record(course.root / FILE_NAME, self)

    @classmethod
    def load(cls, course: Course) -> Self:
        return read_record(course.root / FILE_NAME, cls, REMEDY) or cls()


def student_folders(course: Course) -> list[str]:
    """Return the ids that work has been handed in under, with or without a roster."""
    names = [folder.name for folder in (course.root / "submitted").glob("[!.]*/")]
    return [name for name in names if is_text(name) and not is_anonymous(name)]
