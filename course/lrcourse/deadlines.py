"""Work out how late a submission is, and what that costs."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from lrcourse.settings import LatePolicy, Terms


@dataclass(frozen=True)
class Arrival:
    """What is known of when work was handed in."""

    time: datetime | None = None
    flagged: bool | None = None  # Whether the LMS calls it late. None if it says neither.
    no_later_than: datetime | None = None


@dataclass(frozen=True)
class Lateness:
    days: int | None = 0  # None if it is late, but nobody has said by how much.
    percent: float | None = 0  # The share of the score that is lost. None while that is unknown.

    def __str__(self) -> str:
        return f"{self.days} day{'s' * (self.days != 1)} late" if self.days else "late"


def deadline(terms: Terms, student: str) -> datetime | None:
    """Return the student's own due date, with any extension."""
    extension = terms.extensions.get(student, 0)
    if isinstance(extension, datetime):
        return extension
    # Python adds days by the wall clock, so 23:59 stays 23:59 when the clocks change.
    return terms.due + timedelta(days=extension) if terms.due else None


def has_passed(due: datetime, policy: LatePolicy, time: datetime) -> bool:
    """Say whether `time` is after the due date and its grace. The due minute lasts to its end."""
    minute = time.astimezone(UTC).replace(second=0, microsecond=0)
    return minute > due.astimezone(UTC) + timedelta(minutes=policy.grace_minutes)


def lateness(terms: Terms, policy: LatePolicy, student: str, arrival: Arrival) -> Lateness:
    due, time = deadline(terms, student), arrival.time
    if due is None or terms.due is None:
        return Lateness(None if arrival.flagged else 0)
    if student in terms.days_late:
        # Counted from the class's due date, so that a later extension still has its effect.
        time = terms.due + timedelta(days=terms.days_late[student])
    if time is None:
        latest = arrival.no_later_than
        if not arrival.flagged or (latest and not has_passed(due, policy, latest)):
            return Lateness()
        return Lateness(None, None if policy.percent_per_day and policy.max_percent else 0)
    if not has_passed(due, policy, time):
        return Lateness()
    # Two times in one zone subtract by the wall clock, so a day of 25 hours is still one day.
    overdue = time.astimezone(due.tzinfo).replace(second=0, microsecond=0) - due
    days = max(1, math.ceil(overdue / timedelta(days=1)))
    return Lateness(days, min(days * policy.percent_per_day, policy.max_percent))
