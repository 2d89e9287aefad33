"""Recognise a class list, and read who is on it."""

import re
from dataclasses import dataclass, field

from lrcourse.lms.clock import clock_time
from lrcourse.lms.table import Table, refuse_other_languages, roles
from lrcourse.model.names import squash, tidy

KINDS = {
    "canvas": "Canvas gradebook",
    "moodle": "Moodle gradebook",
    "worksheet": "Moodle grading worksheet",
    "blackboard": "Blackboard gradebook",
    "brightspace": "Brightspace gradebook",
    "plain": "class list",
}


@dataclass
class Sheet:
    """The instructor's own export, which is kept to write grades back into."""

    kind: str
    header: list[str]
    rows: list[list[str]]
    above: list[list[str]] = field(default_factory=list)  # Canvas's rows before the students.
    students: list[str] = field(default_factory=list)  # Whose each row is, or "" if unknown.
    assignment: str = ""  # A worksheet does not say. `collect` tells from its numbers.

    def column(self, heading: str) -> list[str]:
        """Return the cells under a squashed heading, or empty ones if there is none."""
        headings = [squash(cell) for cell in self.header]
        index = headings.index(heading) if heading in headings else None
        return ["" if index is None else row[index].strip() for row in self.rows]

    def participants(self) -> list[str]:
        return [re.sub(r"\D", "", cell) for cell in self.column("identifier")]

    def overlaps(self, other: "Sheet") -> bool:
        """Say whether two worksheets are of one assignment, whose numbers no other has."""
        return bool((set(self.participants()) - {""}) & set(other.participants()))


@dataclass(frozen=True)
class Person:
    """One row's account of a student."""

    username: str = ""
    number: str = ""
    email: str = ""
    first: str = ""
    last: str = ""
    name: str = ""  # The whole name, where the row does not part it.
    key: str = ""  # What stands for them in this system's downloads.
    line: int = field(default=0, compare=False)


def read_sheet(table: Table) -> tuple[Sheet, list[Person]]:
    """Return the sheet and the person on each row, or raise ValueError with the cause."""
    kind, columns = _kind(table), roles(table.header)
    headings = [squash(cell) for cell in table.header]
    if kind == "plain" and "name" in columns and "username" not in columns:
        cells = [row[columns["name"]] for row in table.rows.values()]
        # A column called Student holds usernames as often as names.
        if headings[columns["name"]] in {"student", "students"} and " " not in "".join(cells):
            columns["username"] = columns.pop("name")
    # A translated export may still have a column called ID, but that is no student's id.
    has_grades = any(re.search(r"\(\d+\)$|\|\d+$|<.*>$", cell) for cell in table.header)
    if kind == "plain" and (has_grades or not columns.keys() & {"username", "email"}):
        refuse_other_languages(table.header)
    if kind != "worksheet" and not columns.keys() & {"username", "number", "email"}:
        raise ValueError("it has names only. Add a column called Username, Student ID or Email")
    if kind in {"canvas", "blackboard"}:
        columns["key"] = headings.index("id" if kind == "canvas" else "username")

    sheet = Sheet(kind, table.header, [])
    people: list[Person] = []
    for line, row in table.rows.items():
        said = {role: tidy(row[index]) for role, index in columns.items()}
        if kind == "canvas" and not people and not said["key"] + said.get("username", ""):
            sheet.above.append(row)
        elif kind != "canvas" or said.get("name") != "Student, Test":
            sheet.rows.append(row)
            people.append(_person(kind, said, line))
    if not people:
        raise ValueError("it lists no students")
    if kind == "worksheet":
        _check_worksheet(sheet, people)
    return sheet, people


def extension_in(status: str) -> str:
    """Return the date, as written, in a worksheet's status that tells of an extension."""
    found = re.search(r"extension granted until:? *(.*?)(?= - | -$|$)", status, re.IGNORECASE)
    return found[1] if found else ""


def _check_worksheet(sheet: Sheet, people: list[Person]) -> None:
    columns = sheet.participants(), sheet.column("lastmodifiedsubmission"), sheet.column("status")
    for person, number, time, status in zip(people, *columns, strict=True):
        if not number:
            raise ValueError(f"line {person.line} has no participant number. Fix or remove it")
        for cell in (time, extension_in(status)):
            if any(map(str.isdigit, cell)) and not clock_time(cell):
                raise ValueError(
                    f"line {person.line} has the time {cell!r}, which should be like "
                    "'Tuesday, 3 March 2026, 10:15 AM'. Download it with Moodle set to English"
                )


def _kind(table: Table) -> str:
    headings = {squash(cell) for cell in table.header}

    def has(pattern: str) -> bool:
        return any(re.search(pattern, cell, re.IGNORECASE) for cell in table.header)

    if {"identifier", "grade", "lastmodifiedgrade"} <= headings:
        return "worksheet"
    if {"id", "section"} <= headings and ("sisloginid" in headings or has(r"\(\d+\)$")):
        return "canvas"
    if "endoflineindicator" in headings or has(r" points grade\b"):
        return "brightspace"
    if "username" in headings and ("lastaccess" in headings or has(r"\|\d+$")):
        return "blackboard"
    if "lastdownloadedfromthiscourse" in headings or has(r"^assignment: "):
        return "moodle"
    return "plain"


def _person(kind: str, cells: dict[str, str], line: int) -> Person:
    if kind == "brightspace":
        cells = {role: cell.removeprefix("#") for role, cell in cells.items()}
    for role in cells.keys() & {"number", "key"}:  # As a spreadsheet may have left them.
        cells[role] = re.sub(r"^(\d+)\.0$", r"\1", cells[role])
        if re.fullmatch(r"\d[.,]\d+E\+\d+", cells[role]):
            raise ValueError(f"line {line} has {cells[role]}, an id that a spreadsheet has rounded")
    if kind != "worksheet" and "," in cells.get("name", "") and not cells.get("last"):
        cells["last"], cells["first"] = map(str.strip, cells.pop("name").split(",", 1))
    email = cells.pop("email", "").lower()
    if email and not re.fullmatch(r"[^@\s]+@[^@\s]+", email):
        if any(map(str.isalnum, email)) and not (cells.get("username") or cells.get("number")):
            raise ValueError(f"line {line} has {email!r} where an e-mail address should be")
        email = ""
    return Person(**cells, email=email, line=line)
