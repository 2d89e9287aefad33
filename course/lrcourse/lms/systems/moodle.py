"""Moodle's files. An assignment's grading worksheet has the times and groups for its download."""

import re
from dataclasses import replace
from typing import NamedTuple

from lrcourse.lms.clock import clock_time
from lrcourse.lms.matching import Match, Matcher
from lrcourse.lms.system import Labelled, SheetFormat, System
from lrcourse.lms.table import Table
from lrcourse.model.errors import CourseError
from lrcourse.model.folder import Assignment
from lrcourse.model.names import anonymous_id, is_name_of, simplify
from lrcourse.store.lms_facts import LmsFacts, StudentFacts
from lrcourse.store.roster import Roster
from lrcourse.store.sheets import Sheet, find_sheet, save_sheets

_MINUTES = {"year": 365 * 1440, "day": 1440, "hour": 60, "min": 1, "sec": 0}


class MoodleFormat(SheetFormat):
    id_from = ("email", "username", "number")
    takes_extra_credit = False

    def maximum_cells(self, sheets: list[Sheet], assignment: str) -> list[str]:
        sheet = _worksheet(sheets, assignment)
        return sheet.column("maximumgrade") if sheet else []


class Gradebook(MoodleFormat):
    kind, title = "moodle", "Moodle gradebook"
    grade_heading = r"(?!course total)(\w+: )?(?P<title>.*?)(?(1)( \(real\))?| \(real\))"
    identity = "firstname lastname surname idnumber username emailaddress"
    how_to_import = "Import it in Moodle under Grades, Import, matching students by e-mail address."
    how_to_get_maximum = " Or give its grading worksheet to `lrcourse roster`, and collect again."

    def recognises(self, table: Table) -> bool:
        return table.has("lastdownloadedfromthiscourse") or table.has_like(r"^assignment: ")

    def advice(self, sheet: Sheet, sheets: list[Sheet]) -> list[str]:
        if len(sheets) > 1:
            return []
        return ["For times and equal names, also give each assignment's worksheet to `roster`."]


class Worksheet(MoodleFormat):
    kind, title, rank = "worksheet", "Moodle grading worksheet", 1
    for_one_assignment = True
    grade_heading = "(?P<title>grade)"
    identity = "identifier fullname emailaddress lastmodifiedgrade"
    how_to_import = (
        "Upload it in Moodle on the assignment's page, under Upload grading worksheet. Moodle "
        "skips whoever got a grade since the worksheet was downloaded, so before a second upload, "
        "give a new worksheet to `lrcourse roster`."
    )

    def recognises(self, table: Table) -> bool:
        return table.has("identifier", "grade", "lastmodifiedgrade")

    def clean(self, cells: dict[str, str]) -> dict[str, str] | None:
        return cells  # A comma in a name does not put the family name first here.

    def check(self, sheet: Sheet, places: list[str]) -> None:
        columns = _numbers(sheet), sheet.column("lastmodifiedsubmission"), sheet.column("status")
        for place, number, time, status in zip(places, *columns, strict=True):
            if not number:
                raise ValueError(f"{place} has no participant number. Fix or remove it")
            for cell in (time, _extension(status)):
                if any(map(str.isdigit, cell)) and not clock_time(cell):
                    raise ValueError(
                        f"{place} has the time {cell!r}, which should be like "
                        "'Tuesday, 3 March 2026, 10:15 AM'. Download it with Moodle set to English"
                    )

    def advice(self, sheet: Sheet, sheets: list[Sheet]) -> list[str]:
        then = "Now collect this assignment's zip, even if you have already: that enters the times."
        if "" in sheet.students and not all(map(_is_hidden, sheet.column("fullname"))):
            return ["Rows with no e-mail address are matched to the gradebook by name.", then]
        return [then]


class Moodle(System):
    formats = (Gradebook(), Worksheet())
    pattern, rank = r"(?P<name>.*?)(_(?P<key>\d+))?_assignsubmission_[a-z]+(_|$)", 1
    keys_last, time_is_from_sheet = False, True
    if_no_time = (
        "No time is known for {count}. Moodle has the times, the groups and who is who in the "
        "assignment's grading worksheet: download it, run `lrcourse roster FILE` on it, and "
        "collect again."
    )
    if_no_sheet = (
        " Or do so with one assignment's grading worksheet, collect again, and name that "
        "assignment here."
    )

    def is_anonymous(self, fields: dict[str, str]) -> bool:
        return simplify(fields["name"]) == "participant"

    def add_facts(self, labelled: list[Labelled], matcher: Matcher) -> list[Labelled]:
        _choose_worksheet({(label.key, label.name) for label, _ in labelled}, matcher)
        participants = Participants(_worksheet(matcher.sheets, matcher.assignment.name))
        for index, (label, entry) in enumerate(labelled):
            if row := participants.sender(label.key, label.name):
                labelled[index] = replace(label, time=row.time, late=row.late or None), entry
                matcher.in_sheet[self.name, label.key] = row.student
        return labelled

    def match(self, names: dict[str, str], matcher: Matcher) -> dict[str, Match]:
        rows = Participants(_worksheet(matcher.sheets, matcher.assignment.name)).rows
        taken = {*matcher.keys(self.name).values(), *(row.student for row in rows)}
        return matcher.by_full_name(names, taken)

    def facts(self, assignment: Assignment, roster: Roster, sheets: list[Sheet]) -> LmsFacts:
        participants = Participants(_worksheet(sheets, assignment.name))
        rows, groups = participants.rows, participants.by_group.items()
        keys = {row.number: row.student for row in rows} | self.keys(roster, assignment.name)
        return LmsFacts(
            self.name,
            students={row.student: row.facts() for row in rows if row.student},
            groups={name: [x.student for x in members if x.student] for name, members in groups},
            revealed={anonymous_id(key): student for key, student in keys.items()},
        )

    def import_sheet(self, sheets: list[Sheet], assignments: list[Assignment]) -> Sheet | None:
        own = _worksheet(sheets, assignments[0].name) if len(assignments) == 1 else None
        return own or super().import_sheet(sheets, assignments)


class Participant(NamedTuple):
    """One row of a worksheet."""

    number: str
    name: str  # Empty under anonymous marking.
    student: str
    group: str
    time: str  # Of their last change to the submission.
    status: str

    @property
    def late(self) -> bool:
        return bool(re.search(r"\blate\b", self.status))

    def facts(self) -> StudentFacts:
        extension = clock_time(_extension(self.status))
        if self.status.startswith("no submission"):
            # Once they have a grade, Moodle no longer says whether they are overdue.
            still_open = not extension and not re.search("overdue|graded", self.status)
            return StudentFacts(extension=extension, not_overdue=still_open)
        minutes = _minutes_late(self.status)
        return StudentFacts(
            extension=extension, handed_in=self.time, late=self.late, minutes_late=minutes
        )


class Participants:
    def __init__(self, sheet: Sheet | None) -> None:
        headings = "fullname", "group", "lastmodifiedsubmission", "status"
        columns = [_numbers(sheet), sheet.students, *map(sheet.column, headings)] if sheet else []
        self.rows: list[Participant] = []
        self.by_group: dict[str, list[Participant]] = {}
        for number, student, name, group, time, status in zip(*columns, strict=True):
            if _is_hidden(name):
                name, student = "", student or anonymous_id(number)
            row = Participant(number, name, student, group, clock_time(time), status.lower())
            self.rows.append(row)
            if group:
                self.by_group.setdefault(simplify(group), []).append(row)
        self.by_number = {row.number: row for row in self.rows}

    def sender(self, number: str, name: str) -> Participant | None:
        """Return the row for a folder. A group's number can be a participant's too."""
        if members := self.by_group.get(simplify(name)):
            return max(members, key=lambda row: row.time)
        row = self.by_number.get(number)
        hidden = row and (_is_hidden(name) or not (row.name or self.by_group))
        return row if row and (hidden or is_name_of(name, row.name)) else None


def _choose_worksheet(folders: set[tuple[str, str]], matcher: Matcher) -> None:
    """A worksheet does not name its assignment, so take the newest that fits the download."""
    sheets, assignment = matcher.sheets, matcher.assignment.name
    free = [x for x in sheets if x.kind == Worksheet.kind and x.assignment in {"", assignment}]
    fitting = [sheet for sheet in free if _fits(Participants(sheet), folders)]
    if own := find_sheet(sheets, Worksheet.kind, assignment):
        fitting = [sheet for sheet in fitting if _same_assignment(sheet, own)] or fitting
    if not fitting:
        return
    sheet = fitting[-1]
    has_groups = any(sheet.column("group"))
    if has_groups and not all(_same_assignment(sheet, other) for other in fitting):
        # The same groups can work on several assignments, and nothing else tells these apart.
        kept = [old for old in sheets if old.assignment or old not in fitting]
        save_sheets(matcher.assignment.course, kept)
        raise CourseError(
            "The worksheets of several assignments have these groups. Give the one for "
            f"{assignment} to `lrcourse roster` again, and then collect."
        )
    others = [old for old in sheets if old not in fitting and old.assignment != assignment]
    matcher.sheets, sheet.assignment = [*others, sheet], assignment
    # Where the worksheet shows no e-mail addresses, its rows go by name.
    rows = Participants(sheet).rows
    unknown = {row.number: row.name for row in rows if not row.student}
    by_name = matcher.by_full_name(unknown, set(sheet.students))
    told = {} if has_groups else matcher.keys(SYSTEM.name)  # Else the keys are those of groups.
    sheet.students = [
        told.get(row.number) or row.student or by_name[row.number].student for row in rows
    ]


def _fits(participants: Participants, folders: set[tuple[str, str]]) -> bool:
    return any(participants.sender(number, name) for number, name in folders)


def _worksheet(sheets: list[Sheet], assignment: str) -> Sheet | None:
    """Return the worksheet that `collect` chose for the assignment, or a newer copy of it."""
    if not (chosen := find_sheet(sheets, Worksheet.kind, assignment)):
        return None
    later = [x for x in sheets[sheets.index(chosen) :] if x.assignment in {"", assignment}]
    newest = [sheet for sheet in later if _same_assignment(sheet, chosen)][-1]
    known = dict(zip(_numbers(chosen), chosen.students, strict=True))
    rows = zip(_numbers(newest), newest.students, strict=True)
    return replace(newest, students=[who or known.get(number, "") for number, who in rows])


def _numbers(sheet: Sheet) -> list[str]:
    return [re.sub(r"\D", "", cell) for cell in sheet.column("identifier")]


def _same_assignment(one: Sheet, other: Sheet) -> bool:
    """No two assignments share a participant number."""
    return bool((set(_numbers(one)) - {""}) & set(_numbers(other)))


def _is_hidden(name: str) -> bool:
    return bool(re.fullmatch(r"(participant\d*)?", simplify(name)))


def _extension(status: str) -> str:
    found = re.search(r"extension granted until:? *(.*?)(?= - | -$|$)", status, re.IGNORECASE)
    return found[1] if found else ""


def _minutes_late(status: str) -> tuple[int, int] | None:
    """Return the least and the most that it can be, as Moodle writes no minutes after days."""
    phrase = next((part for part in status.split(" - ") if part.endswith(" late")), "")
    if not (amounts := re.findall(rf"(\d{{1,3}}) ({'|'.join(_MINUTES)})", phrase)):
        return None
    minutes = sum(int(amount) * _MINUTES[unit] for amount, unit in amounts)
    return minutes, minutes + {"year": 1439, "day": 59}.get(amounts[0][1], 0)


SYSTEM = Moodle()
