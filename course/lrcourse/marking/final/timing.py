"""Gather what course.toml, nbgrader's gradebook and the LMS say about when work was due."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from lrcourse.marking.final.facts import ClassFacts
from lrcourse.model.deadlines import (
    DueDates,
    Lateness,
    Unknown,
    lateness,
    read_time,
    stated_lateness,
    waiting,
)
from lrcourse.store.arrival import arrival, held_id
from lrcourse.store.lms_facts import LmsFacts, StudentFacts
from lrcourse.store.students import GradebookDates, gradebook_dates


class Timing:
    """A group's work is handed in once, so what is granted to one member holds for all."""

    def __init__(self, facts: ClassFacts) -> None:
        self.facts, self.assignment = facts, facts.assignment
        self.settings, self.now = self.assignment.course.settings, datetime.now(UTC)
        self.terms = self.settings.of(self.assignment.name)
        self.zone = self.settings.zone(self.assignment.name)
        alone = self.terms.only_these_dates
        self.lms = LmsFacts() if alone else facts.lms
        self.nbgrader = GradebookDates(None, {}) if alone else gradebook_dates(self.assignment)
        self.lms_due = self._read(self.lms.due) if self.lms.due else None
        given = self.terms.due, self.lms_due, self.nbgrader.due
        self.of_class = [due.astimezone(self.zone) for due in given if due]

    def due_dates(self, student: str) -> DueDates:
        rows, extensions = self._rows(student), self._extensions(student)
        latest = max((self._read(row.due) for row in rows if row.due), default=None)
        in_lms = [latest] if latest and latest != self.lms_due else []
        own = extensions or in_lms or self.of_class
        if own and not any(row.extension for row in rows):
            in_lms = in_lms + [self._implied_due(row, own[0]) for row in rows if row.handed_in]
            # The LMS knows nothing of an extension that was granted elsewhere.
            own = own + [due for due in in_lms if not extensions or due > own[0]]
        return DueDates(self.of_class[0] if self.of_class else None, tuple(own))

    def lms_still_waits(self, student: str) -> bool:
        return any(row.not_overdue for row in self._rows(student))

    def lateness(self, student: str, dates: DueDates) -> Lateness:
        """Return the lateness of the work in the student's folder."""
        policy, held = self.settings.late, self.facts.held.get(student)
        if given := self._days_late(student, current=True):
            return stated_lateness(dates, policy, min(given))
        came = arrival(self.assignment.submitted(student), self.zone, held)
        if not dates.own and self.terms.only_these_dates:
            return Lateness(None if came.flagged else 0)
        needs_zone = held and held.label.time and not datetime.fromisoformat(held.label.time).tzinfo
        if dates.own and needs_zone and not (self.settings.timezone or self.terms.due):
            return waiting(policy, Unknown.NO_TIME_ZONE, 0)
        on_time = self.facts.decisions.on_time.get(student)
        if on_time and came.flagged is None and on_time == held_id(self.assignment, student):
            came = replace(came, flagged=False)
        return lateness(dates, policy, replace(came, no_later_than=came.no_later_than or self.now))

    def has_outdated_days_late(self, student: str) -> bool:
        return bool(self._days_late(student, current=False))

    def _days_late(self, student: str, *, current: bool) -> list[float]:
        return [
            given.days
            for given in map(self.facts.decisions.days_late.get, self.facts.groups.sharing(student))
            if given and (given.attempt == held_id(self.assignment, student)) == current
        ]

    def _rows(self, student: str) -> list[StudentFacts]:
        return [*filter(None, map(self.lms.students.get, self.facts.groups.sharing(student)))]

    def _extensions(self, student: str) -> list[datetime]:
        """Return the extended due date of each source that has one."""
        sharing, of_class = self.facts.groups.sharing(student), self.of_class
        given = [self.terms.extensions[each] for each in sharing if each in self.terms.extensions]
        # Python adds days by the wall clock, so 23:59 stays 23:59 when the clocks change.
        in_course = [x if isinstance(x, datetime) else of_class[0] + timedelta(x) for x in given]
        in_lms = [self._read(row.extension) for row in self._rows(student) if row.extension]
        in_nbgrader = [
            (of_class[-1].astimezone(UTC) + self.nbgrader.extensions[each]).astimezone(self.zone)
            for each in sharing
            if of_class and each in self.nbgrader.extensions
        ]
        return [max(dates + of_class[:1]) for dates in (in_course, in_lms, in_nbgrader) if dates]

    def _implied_due(self, row: StudentFacts, ours: datetime) -> datetime:
        """Return the due date nearest to ours that fits how late the LMS calls the work."""
        time = self._read(row.handed_in).astimezone(UTC)
        if not row.late:
            nearest = max(ours, time)
        elif row.minutes_late:
            latest, earliest = (time - timedelta(minutes=each) for each in row.minutes_late)
            nearest = min(max(ours, earliest), latest)
        else:
            nearest = min(ours, time - timedelta(minutes=1))
        return nearest.astimezone(self.zone)

    def _read(self, time: str) -> datetime:
        return read_time(time, self.zone)
