"""What the course remembers of its LMS, in `roster.json`."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Self

from lrcourse.lms.sheet import Sheet
from lrcourse.model.folder import Course, is_text
from lrcourse.model.names import is_anonymous
from lrcourse.store.records import read_record, write_record

FILE_NAME = "roster.json"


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
class Unmatched:
    """Something in a download that `collect` left for the instructor to settle."""

    download: str
    key: str
    entry: str
    why: str
    candidates: list[str]  # Whose it may be. If empty, anyone's.
    remedy: str = ""  # The option that collects it: match, take or none.
    digest: str = ""
    skipped: bool = False
    when: str = ""  # The time or file date that is in doubt.
    may_replace: list[str] = field(default_factory=list)  # Who has work from another download.


@dataclass
class Roster:
    students: dict[str, Student] = field(default_factory=dict)
    keys: dict[str, dict[str, str]] = field(default_factory=dict)  # System → key → student.
    sheets: list[Sheet] = field(default_factory=list)  # Oldest first.
    unmatched: dict[str, list[Unmatched]] = field(default_factory=dict)  # By assignment.

    def sheet(self, kind: str, assignment: str = "") -> Sheet | None:
        return next((s for s in self.sheets if (s.kind, s.assignment) == (kind, assignment)), None)

    def worksheet(self, assignment: str) -> Sheet | None:
        """Return the worksheet that `collect` tied to the assignment, or a newer copy of it."""
        tied = self.sheet("worksheet", assignment)
        if not tied:
            return None
        later = self.sheets[self.sheets.index(tied) :]
        newest = [x for x in later if x.assignment in {"", assignment} and x.overlaps(tied)][-1]
        known = dict(zip(tied.participants(), tied.students, strict=True))
        rows = zip(newest.participants(), newest.students, strict=True)
        return replace(newest, students=[who or known.get(number, "") for number, who in rows])

    def known(self, system: str, assignment: str) -> dict[str, str]:
        """Return the system's keys. Moodle's numbers and a file's name hold for one assignment."""
        scope = f"{system} {assignment}" if system in {"moodle", "plain"} else system
        return self.keys.setdefault(scope, {})

    def by_id(self) -> dict[str, set[str]]:
        """Return who has each id, address or student number, in lower case."""
        found = defaultdict(set)
        for name, student in self.students.items():
            for alias in filter(None, (student.email, student.number)):
                found[alias.casefold()].add(name)
        return {**found, **{name.casefold(): {name} for name in self.students}}

    def unsettled(self, assignment: str) -> list[Unmatched]:
        return [item for item in self.unmatched.get(assignment, []) if not item.skipped]

    def save(self, course: Course) -> None:
        write_record(course.root / FILE_NAME, self)

    @classmethod
    def load(cls, course: Course) -> Self:
        remedy = "Restore it, or remove it and run `lrcourse roster` and `lrcourse collect` again"
        return read_record(course.root / FILE_NAME, cls, remedy) or cls()


def student_folders(course: Course) -> list[str]:
    """Return the ids that work has been handed in under, with or without a roster."""
    names = [folder.name for folder in (course.root / "submitted").glob("[!.]*/")]
    return [name for name in names if is_text(name) and not is_anonymous(name)]
