"""Recognise a class list, and read who is on it."""

import re
from dataclasses import dataclass, field

from lrcourse.lms.system import SheetFormat, sheet_formats
from lrcourse.lms.table import Table
from lrcourse.model.names import simplify, tidy
from lrcourse.store.sheets import Sheet


@dataclass(frozen=True)
class Person:
    """What one row says about a student."""

    username: str = ""
    number: str = ""
    email: str = ""
    first: str = ""
    last: str = ""
    name: str = ""  # The whole name, where the row does not split it.
    key: str = ""  # What stands for them in this system's downloads.
    section: str = ""
    place: str = field(default="", compare=False)  # Such as "line 3", for messages.


def read_sheet(table: Table) -> tuple[SheetFormat, Sheet, list[Person]]:
    """Return the sheet and the person on each row, or raise ValueError with the cause."""
    form = next(form for form in sheet_formats().values() if form.recognises(table))
    columns, headings = form.columns(table), [simplify(cell) for cell in table.header]
    if not form.for_one_assignment and not columns.keys() & {"username", "number", "email"}:
        raise ValueError("it has names only. Add a column called Username, Student ID or Email")
    for role, heading in (("key", form.key_heading), ("section", "section")):
        if heading and heading in headings:
            columns[role] = headings.index(heading)

    sheet = Sheet(form.kind, table.header)
    people: list[Person] = []
    for line, row in table.rows.items():
        cells = {role: tidy(row[index]) for role, index in columns.items()}
        if not people and form.is_above_students(cells):
            sheet.above.append(row)
        elif (cleaned := form.clean(cells)) is not None:
            sheet.rows.append(row)
            people.append(person(cleaned, f"line {line}"))
    if not people:
        raise ValueError("it lists no students")
    form.check(sheet, [each.place for each in people])
    return form, sheet, people


def person(cells: dict[str, str], place: str) -> Person:
    for role in cells.keys() & {"number", "key"}:  # As a spreadsheet may have left them.
        cells[role] = re.sub(r"^(\d+)\.0$", r"\1", cells[role])
        if re.fullmatch(r"\d[.,]\d+E\+\d+", cells[role]):
            raise ValueError(f"{place} has {cells[role]}, an id that a spreadsheet has rounded")
    email = cells.pop("email", "").lower()
    if email and not re.fullmatch(r"[^@\s]+@[^@\s]+", email):
        if any(map(str.isalnum, email)) and not (cells.get("username") or cells.get("number")):
            raise ValueError(f"{place} has {email!r} where an e-mail address should be")
        email = ""
    return Person(**cells, email=email, place=place)
