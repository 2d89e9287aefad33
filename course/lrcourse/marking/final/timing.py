"""Gather what course.toml, nbgrader's gradebook and Moodle say of when work was due."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from lrcourse.lms.choosing import tie_days_late
from lrcourse.lms.groups import Groups
from lrcourse.lms.worksheet import Participant
from lrcourse.model.deadlines import DueDates, Lateness, Unknown, lateness, stated_lateness, waiting
from lrcourse.model.folder import Assignment
from lrcourse.store.arrival import arrival, held_id
from lrcourse.store.attempts import read_attempt
from lrcourse.store.students import GradebookDates, gradebook_dates


class Timing:
    """A group's work is handed in once, so what is granted to one member holds for all."""

    def __init__(self, assignment: Assignment, groups: Groups) -> None:
        self.assignment, self.groups, self.settings = assignment, groups, assignment.course.settings
        self.terms = self.settings.of(assignment.name)
        self.zone = self.settings.zone(assignment.name)
        self.decisions, self.now = tie_days_late(assignment, groups), datetime.now(UTC)
        alone = self.terms.only_these_dates
        self.moodle = {} if alone else groups.worksheet.by_student
        self.nbgrader = GradebookDates(None, {}) if alone else gradebook_dates(assignment)

    def due_dates(self, student: str) -> DueDates:
        sharing = self.groups.sharing(student)
        of_class = [due.astimezone(self.zone) for due in (self.terms.due, self.nbgrader.due) if due]
        rows = [self.moodle[each] for each in sharing if each in self.moodle]
        extensions = self._extensions(sharing, of_class, rows)
        own = extensions or of_class
        if own and rows and not any(row.extension for row in rows):
            in_moodle = [self._due_in_moodle(row, own[0]) for row in rows if row.has_work]
            # Moodle knows nothing of an extension that was granted elsewhere.
            own = own + [due for due in in_moodle if not extensions or due > own[0]]
        return DueDates(of_class[0] if of_class else None, tuple(own))

    def moodle_still_waits(self, student: str) -> bool:
        rows = [self.moodle.get(each) for each in self.groups.sharing(student)]
        return any(row and row.not_overdue for row in rows)

    def lateness(self, student: str, dates: DueDates) -> Lateness:
        """Return the lateness of the work in the student's folder."""
        policy = self.settings.late
        if given := self._days_late(student, current=True):
            return stated_lateness(dates, policy, min(given))
        folder = self.assignment.submitted(student)
        came = arrival(folder, self.zone)
        if not dates.own and self.terms.only_these_dates:
            return Lateness(None if came.flagged else 0)
        has_zone = self.settings.timezone or self.terms.due
        if dates.own and not has_zone and (held := read_attempt(folder)) and held.label.time:
            return waiting(policy, Unknown.NO_TIME_ZONE, 0)
        on_time = self.decisions.on_time.get(student)
        if on_time and came.flagged is None and on_time == held_id(self.assignment, student):
            came = replace(came, flagged=False)
        return lateness(dates, policy, replace(came, no_later_than=came.no_later_than or self.now))

    def has_outdated_days_late(self, student: str) -> bool:
        return bool(self._days_late(student, current=False))

    def _days_late(self, student: str, *, current: bool) -> list[float]:
        return [
            tied.days
            for tied in map(self.decisions.days_late.get, self.groups.sharing(student))
            if tied and (tied.attempt == held_id(self.assignment, student)) == current
        ]

    def _extensions(
        self, sharing: tuple[str, ...], of_class: list[datetime], rows: list[Participant]
    ) -> list[datetime]:
        """Return the extended due date of each source that has one."""
        given = [self.terms.extensions[each] for each in sharing if each in self.terms.extensions]
        # Python adds days by the wall clock, so 23:59 stays 23:59 when the clocks change.
        in_course = [x if isinstance(x, datetime) else of_class[0] + timedelta(x) for x in given]
        in_moodle = [self._read(row.extension) for row in rows if row.extension]
        in_nbgrader = [
            (of_class[-1].astimezone(UTC) + self.nbgrader.extensions[each]).astimezone(self.zone)
            for each in sharing
            if of_class and each in self.nbgrader.extensions
        ]
        sources = in_course, in_moodle, in_nbgrader
        return [max(dates + of_class[:1]) for dates in sources if dates]

    def _due_in_moodle(self, row: Participant, ours: datetime) -> datetime:
        """Return the due date nearest to ours that fits the row's time and status."""
        time = self._read(row.time).astimezone(UTC)
        if not row.late:
            nearest = max(ours, time)
        elif row.late_by:
            nearest = min(max(ours, time - row.late_by[1]), time - row.late_by[0])
        else:
            nearest = min(ours, time - timedelta(minutes=1))
        return nearest.astimezone(self.zone)

    def _read(self, time: str) -> datetime:
        return datetime.fromisoformat(time).replace(tzinfo=self.zone)
