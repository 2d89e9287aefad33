"""Keep the LMS's own exports, which grades are written back into, in `lms/sheets.json`."""

from dataclasses import dataclass, field
from pathlib import Path

from lrcourse.model.folder import Course
from lrcourse.model.names import simplify
from lrcourse.store.records import read_record, write_record
from lrcourse.store.roster import REMEDY


@dataclass
class Sheet:
    kind: str
    header: list[str]
    rows: list[list[str]] = field(default_factory=list)
    above: list[list[str]] = field(default_factory=list)  # Rows before the first student.
    students: list[str] = field(default_factory=list)  # Whose each row is, or "" if unknown.
    assignment: str = ""  # For a sheet of one assignment, once `collect` has found which.

    def __post_init__(self) -> None:
        widths = {len(row) for row in (self.header, *self.above, *self.rows)}
        if len(widths) > 1 or len(self.students) != len(self.rows):
            raise ValueError("the rows do not fit the header or the students")

    def column(self, heading: str) -> list[str]:
        """Return the cells under a simplified heading, or empty ones if there is none."""
        headings = [simplify(cell) for cell in self.header]
        index = headings.index(heading) if heading in headings else None
        return ["" if index is None else row[index].strip() for row in self.rows]


@dataclass
class _Record:
    sheets: list[Sheet]  # Oldest first.


def load_sheets(course: Course) -> list[Sheet]:
    record = read_record(_path(course), _Record, REMEDY)
    return record.sheets if record else []


def save_sheets(course: Course, sheets: list[Sheet]) -> None:
    write_record(_path(course), _Record(sheets))


def find_sheet(sheets: list[Sheet], kind: str, assignment: str = "") -> Sheet | None:
    return next(
        (each for each in sheets if (each.kind, each.assignment) == (kind, assignment)), None
    )


def _path(course: Course) -> Path:
    return course.root / "lms" / "sheets.json"
