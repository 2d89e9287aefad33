"""Find an assignment's column in an LMS's gradebook, and what it is out of."""

import re
from typing import NamedTuple
from unicodedata import normalize

from lrcourse.lms.system import SheetFormat
from lrcourse.model.errors import CourseError
from lrcourse.model.folder import Assignment
from lrcourse.model.names import simplify
from lrcourse.store.sheets import Sheet


class Column(NamedTuple):
    position: int
    heading: str
    title: str
    most: str = ""


def find_column(form: SheetFormat, sheet: Sheet, assignment: Assignment) -> Column:
    columns = [
        Column(position, heading, found["title"], found.groupdict().get("most") or "")
        for position, heading in enumerate(sheet.header)
        if (found := re.fullmatch(form.grade_heading, normalize("NFKC", heading), re.IGNORECASE))
    ]
    if form.for_one_assignment:
        return columns[0]
    if_new = " If the column is new, export the gradebook again and give it to `lrcourse roster`."
    return choose_column(columns, assignment, form.title, if_new)


def choose_column(
    columns: list[Column], assignment: Assignment, source: str, advice: str = ""
) -> Column:
    name, told = assignment.name, assignment.course.settings.of(assignment.name).column
    for wanted in map(simplify, [told] if told else [name, name.lstrip("0123456789")]):
        if fitting := [x for x in columns if wanted in {simplify(x.title), simplify(x.heading)}]:
            break
    if len(fitting) == 1:
        return fitting[0]
    choices = [each.heading for each in fitting] or [each.title for each in columns]
    raise CourseError(
        f"The {source} has {'several columns' if fitting else 'no column'} for {told or name}. "
        f'In course.toml, under [assignments.{name}], put column = "..." with one of: '
        f"{', '.join(map(repr, choices)) or 'none'}.{advice}"
    )


def maximum(form: SheetFormat, assignment: Assignment, cells: list[str]) -> float:
    """Return `out_of`, or else the first number in `cells`."""
    told = assignment.course.settings.of(assignment.name).out_of
    if most := told or next(filter(None, map(read_number, cells)), None):
        return most
    raise CourseError(
        f"The {form.title} does not say what {assignment.name} is out of. In course.toml, under "
        f"[assignments.{assignment.name}], put out_of = 100, or whatever the LMS has."
        f"{form.how_to_get_maximum}"
    )


def scaled(score: float, points: float, most: float) -> float:
    return round(max(score, 0) * most / (points or 1), 2)


def read_number(cell: str) -> float | None:
    """Read 18.5, 18,5 or 1.000,00. What could be either, as 1,000 could, gives None."""
    found = re.fullmatch(
        r"(\d+|\d{1,3}(?:[., ]\d{3})+(?=[.,]))(?:[.,](\d\d?|\d{4,}))?", cell.strip()
    )
    return float(re.sub(r"\D", "", found[1]) + f".{found[2] or 0}") if found else None
