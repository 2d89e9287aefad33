"""What a module in `systems/` says about its LMS. The defaults are what most systems do."""

from __future__ import annotations

import re
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from lrcourse.lms.clock import clock_time
from lrcourse.lms.download import Entry
from lrcourse.lms.systems import PLAIN, lms_names
from lrcourse.lms.table import Table, roles
from lrcourse.model.folder import Assignment
from lrcourse.store.attempts import Attempt, Label
from lrcourse.store.lms_facts import LmsFacts
from lrcourse.store.roster import Roster
from lrcourse.store.sheets import Sheet, find_sheet

if TYPE_CHECKING:
    from lrcourse.lms.matching import Match, Matcher

Labelled = tuple[Label, Entry]  # The entry's parts are the student's own folders and file name.


class SheetFormat:
    """A table that `roster` reads, and that `export` writes grades into."""

    kind: str  # For a gradebook, the name of the system's module.
    title: str
    rank = 5  # If a table fits two formats, the lower rank wins.
    for_one_assignment = False  # It may then lack some students, and their ids.
    id_from: tuple[str, ...] = ("username", "email", "number", "key")  # The first that is given.
    key_heading = ""  # The column whose values stand for the students in a download.
    grade_heading = ""  # A pattern with the group `title`, and `most` if it gives the maximum.
    identity = ""  # The simplified headings that an import needs to find a student.
    excused_cell = ""
    takes_extra_credit = True
    how_to_import = ""
    how_to_get_maximum = ""

    def recognises(self, table: Table) -> bool:
        raise NotImplementedError

    def columns(self, table: Table) -> dict[str, int]:
        """Return the position of each field of `Person` that the table has."""
        return roles(table.header)

    def is_above_students(self, cells: dict[str, str]) -> bool:
        return False

    def clean(self, cells: dict[str, str]) -> dict[str, str] | None:
        """Return a row's fields of `Person`, or None if the row is no student."""
        if "," in cells.get("name", "") and not cells.get("last"):
            cells["last"], cells["first"] = map(str.strip, cells.pop("name").split(",", 1))
        return cells

    def check(self, sheet: Sheet, places: list[str]) -> None:
        """Raise ValueError for a bad row. `places` has each row's line."""

    def advice(self, sheet: Sheet, sheets: list[Sheet]) -> list[str]:
        """Return what to tell the instructor once the sheet is read."""
        return []

    def maximum_cells(self, sheets: list[Sheet], assignment: str) -> list[str]:
        """Return cells of other sheets that say what the assignment is out of."""
        return []


class System:
    formats: tuple[SheetFormat, ...]
    # It matches the start of a file's or folder's name, and the student's own file name follows.
    # It has the group `key`, and may have `name`, `time`, `order` and `late`. See `Label`.
    pattern = ""
    rank = 5  # If a name fits two patterns, the lower rank wins.
    has_folders = True  # Whether each submission has a folder of its own.
    needs_roster = True  # False if the keys are usernames.
    keys_last = True  # False if a key holds for one assignment only.
    groups_have_keys = True  # False if a group's work comes under a member's key.
    time_is_from_sheet = False  # The time may then be newer or older than the download.
    if_no_time = ""  # What to say if {count} submissions have no time.
    if_no_sheet = ""

    @property
    def name(self) -> str:
        return type(self).__module__.rpartition(".")[2]

    def keys(self, roster: Roster, assignment: str) -> dict[str, str]:
        """Return the roster's own table of students by key."""
        scope = self.name if self.keys_last else f"{self.name} {assignment}"
        return roster.keys.setdefault(scope, {})

    def label(self, found: re.Match[str], route: str) -> Label:
        fields = found.groupdict("")
        return Label(
            self.name,
            fields["key"] or fields["name"],  # A default group may have no number.
            fields.get("name", ""),
            clock_time(fields["time"]) if "time" in fields else "",
            int(fields.get("order") or 0),
            bool(fields["late"]) if "late" in fields else None,
            route,
            self.is_anonymous(fields),
        )

    def is_anonymous(self, fields: dict[str, str]) -> bool:
        return False

    def fix_keys(self, labelled: list[Labelled], matcher: Matcher) -> list[Labelled]:
        """Correct the keys that only the whole download can tell."""
        return labelled

    def add_facts(self, labelled: list[Labelled], matcher: Matcher) -> list[Labelled]:
        """Join the download to what is stored, once the instructor's answers are known."""
        return labelled

    def match(self, names: dict[str, str], matcher: Matcher) -> dict[str, Match]:
        """Find whose each new key is. `names` has the name that came with it."""
        return matcher.by_full_name(names, set(matcher.keys(self.name).values()))

    def facts(self, assignment: Assignment, roster: Roster, sheets: list[Sheet]) -> LmsFacts:
        return LmsFacts()

    def import_sheet(self, sheets: list[Sheet], assignments: list[Assignment]) -> Sheet | None:
        return find_sheet(sheets, self.name)

    def feedback_route(self, label: Label, entry: Entry) -> str:
        return f"{label.route}feedback.html"

    def feedback_names(self, attempt: Attempt | None, students: list[str]) -> list[str]:
        """Return the names that a piece of work's feedback gets in the zip."""
        return list(attempt.routes) if attempt and attempt.label.system == self.name else []


@cache
def system(name: str) -> System:
    found: System = import_module(f"lrcourse.lms.systems.{name}").SYSTEM
    return found


def all_systems() -> list[System]:
    return sorted(map(system, [*lms_names(), PLAIN]), key=lambda each: each.rank)


def sheet_formats() -> dict[str, SheetFormat]:
    formats = [form for each in all_systems() for form in each.formats]
    return {form.kind: form for form in sorted(formats, key=lambda form: form.rank)}
