"""Find an assignment's column in an LMS's gradebook, and what it is out of."""

import re
from typing import NamedTuple
from unicodedata import normalize

from lrcourse.lms.sheet import KINDS, Sheet
from lrcourse.model.errors import CourseError
from lrcourse.model.folder import Assignment
from lrcourse.model.names import squash
from lrcourse.store.roster import Roster

_HEADINGS = {
    "canvas": r"(?P<title>.*) \(\d+\)",
    "moodle": r"(?!course total)(\w+: )?(?P<title>.*?)(?(1)( \(real\))?| \(real\))",
    "blackboard": r"(?P<title>.*?) *(\[total pts: (?P<most>[\d.,]+).*\])? *\|\d+",
    "brightspace": r"(?P<title>.*) points grade( <.*maxpoints:(?P<most>[\d.,]+).*)?.*",
}


class Column(NamedTuple):
    position: int
    title: str
    most: str = ""


def grade_columns(sheet: Sheet) -> list[Column]:
    if sheet.kind == "worksheet":
        return [Column([squash(cell) for cell in sheet.header].index("grade"), "Grade")]
    return [
        Column(position, found["title"], found.groupdict().get("most") or "")
        for position, heading in enumerate(sheet.header)
        if (found := re.fullmatch(_HEADINGS[sheet.kind], normalize("NFKC", heading), re.IGNORECASE))
    ]


def find_column(sheet: Sheet, assignment: Assignment) -> Column:
    columns = grade_columns(sheet)
    if sheet.kind == "worksheet":
        return columns[0]
    name, told = assignment.name, assignment.course.settings.of(assignment.name).column
    for wanted in [told] if told else [name, name.lstrip("0123456789")]:
        fitting = [
            column
            for column in columns
            if squash(wanted) in {squash(column.title), squash(sheet.header[column.position])}
        ]
        if fitting:
            break
    if len(fitting) == 1:
        return fitting[0]
    choices = [sheet.header[c.position] for c in fitting] or [c.title for c in columns]
    raise CourseError(
        f"The {KINDS[sheet.kind]} has {'several columns' if fitting else 'no column'} for "
        f'{told or name}. In course.toml, under [assignments.{name}], put column = "..." with one '
        f"of: {', '.join(map(repr, choices)) or 'none'}. If the column is new, export the "
        "gradebook again and give it to `lrcourse roster`."
    )


def maximum(roster: Roster, sheet: Sheet, column: Column, assignment: Assignment) -> float:
    if told := assignment.course.settings.of(assignment.name).out_of:
        return told
    cells = [column.most, *(row[column.position] for row in sheet.above)]
    if sheet.kind in {"moodle", "worksheet"} and (own := roster.worksheet(assignment.name)):
        cells += own.column("maximumgrade")
    if most := next(filter(None, map(read_number, cells)), None):
        return most
    raise CourseError(
        f"The {KINDS[sheet.kind]} does not say what {assignment.name} is out of. In course.toml, "
        f"under [assignments.{assignment.name}], put out_of = 100, or whatever the LMS has."
        + " Or give its grading worksheet to `lrcourse roster`, and collect again."
        * (sheet.kind == "moodle")
    )


def read_number(cell: str) -> float | None:
    """Read 18.5, 18,5 or 1.000,00. What could be either, as 1,000 could, gives None."""
    found = re.fullmatch(
        r"(\d+|\d{1,3}(?:[., ]\d{3})+(?=[.,]))(?:[.,](\d\d?|\d{4,}))?", cell.strip()
    )
    return float(re.sub(r"\D", "", found[1]) + f".{found[2] or 0}") if found else None
