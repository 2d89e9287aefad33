"""Read what a Moodle grading worksheet says of each participant."""

import re
from dataclasses import dataclass
from datetime import timedelta

from lrcourse.lms.clock import clock_time
from lrcourse.lms.sheet import Sheet, extension_in
from lrcourse.model.names import anonymous_id, is_name_of, squash
from lrcourse.store.roster import Roster

_MINUTES = {"year": 365 * 1440, "day": 1440, "hour": 60, "min": 1, "sec": 0}


@dataclass(frozen=True)
class Participant:
    number: str
    name: str  # Empty under anonymous marking.
    student: str
    group: str
    time: str  # Of their last change to the submission. ISO, by Moodle's clock.
    status: str

    @property
    def has_work(self) -> bool:
        return bool(self.time) and not self.status.startswith("no submission")

    @property
    def late(self) -> bool:
        return bool(re.search(r"\blate\b", self.status))

    @property
    def late_by(self) -> tuple[timedelta, timedelta] | None:
        """The least and the most that it can be, as Moodle writes no minutes after days."""
        phrase = next((part for part in self.status.split(" - ") if part.endswith(" late")), "")
        amounts = re.findall(rf"(\d{{1,3}}) ({'|'.join(_MINUTES)})", phrase)
        if not amounts:
            return None
        minutes = sum(int(amount) * _MINUTES[unit] for amount, unit in amounts)
        hidden = {"year": 1439, "day": 59}.get(amounts[0][1], 0)
        return timedelta(minutes=minutes), timedelta(minutes=minutes + hidden)

    @property
    def extension(self) -> str:
        return clock_time(extension_in(self.status))

    @property
    def not_overdue(self) -> bool:
        """Whether Moodle still waited for their work. It does not say once they have a grade."""
        says_nothing = not re.search("overdue|graded", self.status)
        return self.status.startswith("no submission") and says_nothing and not self.extension


class Worksheet:
    def __init__(self, sheet: Sheet | None) -> None:
        self.rows = list(map(_participant, *_columns(sheet))) if sheet else []
        self.by_number = {row.number: row for row in self.rows}
        self.by_student = {row.student: row for row in self.rows}
        self.by_group: dict[str, list[Participant]] = {}
        for row in self.rows:
            if row.group:
                self.by_group.setdefault(squash(row.group), []).append(row)

    def sender(self, number: str, name: str) -> Participant | None:
        """Return the row for a folder. A group's number can be a participant's too."""
        if members := self.by_group.get(squash(name)):
            return max(members, key=lambda row: row.time)
        row = self.by_number.get(number)
        hidden = row and (is_hidden(name) or not (row.name or self.by_group))
        return row if row and (hidden or is_name_of(name, row.name)) else None


def worksheet_of(roster: Roster, assignment: str) -> Worksheet:
    return Worksheet(roster.worksheet(assignment))


def is_hidden(name: str) -> bool:
    return bool(re.fullmatch(r"(participant\d*)?", squash(name)))


def _columns(sheet: Sheet) -> list[list[str]]:
    headings = "fullname", "group", "lastmodifiedsubmission", "status"
    return [sheet.participants(), sheet.students, *map(sheet.column, headings)]


def _participant(
    number: str, student: str, name: str, group: str, time: str, status: str
) -> Participant:
    if is_hidden(name):
        name, student = "", student or anonymous_id(number)
    return Participant(number, name, student, group, clock_time(time), status.lower())
