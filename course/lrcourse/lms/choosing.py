"""Record what the instructor says of one attempt: that it counts, or how late it is."""

from pathlib import Path

from lrcourse.lms.groups import Groups
from lrcourse.lms.ordering import oldest_first
from lrcourse.model.errors import CourseError
from lrcourse.model.folder import Assignment
from lrcourse.store import attempts
from lrcourse.store.arrival import arrival, attempt_in, held_id
from lrcourse.store.attempts import Attempt
from lrcourse.store.decisions import DaysLate, Decisions
from lrcourse.store.roster import Roster


def all_attempts(assignment: Assignment, student: str) -> dict[Attempt, Path]:
    """Return each of a student's attempts with its folder, the oldest first."""
    folders = [*attempts.earlier_folders(assignment, student), assignment.submitted(student)]
    found = {each: folder for folder in folders if (each := attempt_in(assignment, folder))}
    return {attempt: found[attempt] for attempt in oldest_first(list(found))}


def choose(assignment: Assignment, roster: Roster, student: str, number: int | None) -> None:
    """Make an attempt count from now on. With no number, the latest counts again."""
    found = list(all_attempts(assignment, student).items())
    if number and number > len(found):
        raise CourseError(f"{student} has no attempt {number}: the last is {len(found)}.")
    attempt, folder = found[number - 1 if number else -1]
    decisions = Decisions.load(assignment)
    decisions.chosen.pop(student, None)
    if number:
        decisions.chosen[student] = attempt.id
        for doubt in roster.unsettled(assignment.name):
            doubt.skipped = doubt.candidates == [student]
        roster.save(assignment.course)
    decisions.save(assignment)
    if folder != assignment.submitted(student):
        with attempts.collecting(assignment):
            attempts.bring_back(assignment, student, folder)


def call_on_time(assignment: Assignment, students: list[str]) -> list[str]:
    """Take the work that is held, and has no time or late mark, as on time. Return whose."""
    decisions, zone = Decisions.load(assignment), assignment.course.settings.zone(assignment.name)
    untimed = []
    for student in students:
        came = arrival(assignment.submitted(student), zone)
        if came.time is None and came.flagged is None:
            decisions.on_time[student] = held_id(assignment, student)
            untimed.append(student)
    decisions.save(assignment)
    return untimed


def tie_days_late(assignment: Assignment, groups: Groups, again: str = "") -> Decisions:
    """Tie each new value of `days_late` to the attempt held. `again` renews a folder's."""
    decisions = Decisions.load(assignment)
    tied = {}
    for student, days in assignment.course.settings.of(assignment.name).days_late.items():
        old, folder = decisions.days_late.get(student), groups.folder(student)
        if old and old.days == days and folder != again:
            tied[student] = old
        elif attempt := held_id(assignment, folder):
            tied[student] = DaysLate(days, attempt)
    if tied != decisions.days_late:
        decisions.days_late = tied
        decisions.save(assignment)
    return decisions
