"""Work out how late a submission is, and what that costs."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from enum import Enum, auto

from lrcourse.model.settings import LatePolicy


@dataclass(frozen=True)
class Arrival:
    """What is known of when work was handed in."""

    time: datetime | None = None
    flagged: bool | None = None  # Whether the LMS calls it late. None if it says neither.
    no_later_than: datetime | None = None


@dataclass(frozen=True)
class DueDates:
    of_class: datetime | None = None
    # The student's own, with any extension, as each source has it. The course's comes first.
    own: tuple[datetime, ...] = ()


class Unknown(Enum):
    """Why a penalty cannot be worked out."""

    NO_TIME = auto()
    MARKED_LATE = auto()  # But not by how much.
    NO_DUE_DATE = auto()  # The LMS calls it late, so it has a date that the course lacks.
    NO_TIME_ZONE = auto()
    DATES_DIFFER = auto()


@dataclass(frozen=True)
class Lateness:
    days: int | None = 0  # None if it is late, but nobody has said by how much.
    percent: float | None = 0  # The share of the score that is lost. None while that is unknown.
    unknown: Unknown | None = None

    def __str__(self) -> str:
        unit = "day" if self.days == 1 else "days"
        return f"{self.days} {unit} late" if self.days else "late"


def read_time(text: str, zone: tzinfo) -> datetime:
    """Return an ISO time in `zone`. One that names no zone is by that zone's clock."""
    time = datetime.fromisoformat(text)
    return time.astimezone(zone) if time.tzinfo else time.replace(tzinfo=zone)


def has_passed(due: datetime, policy: LatePolicy, time: datetime) -> bool:
    """Say whether `time` is after the due date and its grace. The due minute lasts to its end."""
    minute = time.astimezone(UTC).replace(second=0, microsecond=0)
    return minute > due.astimezone(UTC) + timedelta(minutes=policy.grace_minutes)


def lateness(dates: DueDates, policy: LatePolicy, arrival: Arrival) -> Lateness:
    if not dates.own:
        return waiting(policy, Unknown.NO_DUE_DATE, None) if arrival.flagged else Lateness()
    if time := arrival.time:
        first, *others = (_late_at(time, due, policy) for due in dates.own)
        agreed = all(other.percent == first.percent for other in others)
        return first if agreed else waiting(policy, Unknown.DATES_DIFFER, 0)
    latest = arrival.no_later_than
    if arrival.flagged is False or (latest and not has_passed(min(dates.own), policy, latest)):
        return Lateness()
    if arrival.flagged:
        return waiting(policy, Unknown.MARKED_LATE, None)
    return waiting(policy, Unknown.NO_TIME, 0)


def stated_lateness(dates: DueDates, policy: LatePolicy, days_late: float) -> Lateness:
    """Count from the class's due date, so that a later extension still has its effect."""
    if dates.of_class is None:
        return _cost(math.ceil(days_late), policy)
    return _late_at(dates.of_class + timedelta(days=days_late), dates.own[0], policy)


def waiting(policy: LatePolicy, why: Unknown, days: int | None) -> Lateness:
    """A score waits only if there is a penalty to apply."""
    has_penalty = policy.percent_per_day and policy.max_percent
    return Lateness(days, None, why) if has_penalty else Lateness(days)


def _late_at(time: datetime, due: datetime, policy: LatePolicy) -> Lateness:
    if not has_passed(due, policy, time):
        return Lateness()
    # Two times in one zone subtract by the wall clock, so a day of 25 hours is still one day.
    overdue = time.astimezone(due.tzinfo).replace(second=0, microsecond=0) - due
    return _cost(max(1, math.ceil(overdue / timedelta(days=1))), policy)


def _cost(days: int, policy: LatePolicy) -> Lateness:
    return Lateness(days, min(days * policy.percent_per_day, policy.max_percent))
