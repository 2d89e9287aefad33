"""Tell a new attempt from an old download."""

from datetime import datetime, tzinfo
from enum import Enum, auto

from lrcourse.lms.system import system
from lrcourse.model.deadlines import read_time
from lrcourse.store.attempts import Attempt


class Placement(Enum):
    NEW = auto()
    NEWER = auto()
    SAME = auto()
    OLDER = auto()
    RETURNED = auto()  # Earlier files with a later date, which copying a folder also gives them.
    NOT_CHOSEN = auto()  # The instructor has chosen the attempt that is held.
    DOUBT = auto()


def compare(new: Attempt, held: Attempt, earlier: list[Attempt], zone: tzinfo) -> Placement:
    ours, theirs = new.label, held.label
    same_files = [old.label for old in earlier if old.digest == new.digest]
    if ours.time and theirs.time and (gap := _seconds(new, zone) - _seconds(held, zone)):
        return Placement.OLDER if gap < 0 else _if_later(new, held, seen=bool(same_files))
    if ours.order and theirs.order and ours.order != theirs.order:
        return _by_file_number(new, held, seen=bool(same_files))
    if new.digest == held.digest:
        return Placement.SAME
    rank = ours.time, ours.order
    if any(rank) and rank in {(old.time, old.order) for old in same_files}:
        return Placement.OLDER
    held_is_ranked = theirs.time or theirs.order
    if not same_files:
        return (
            Placement.DOUBT if held_is_ranked or new.file_date < held.file_date else Placement.NEWER
        )
    # A student may send an old file again with its old date. Only its download tells.
    held_saved = held.saved or datetime.fromisoformat(held.collected).timestamp()
    if new.file_date > (held.file_date or held_saved):
        return Placement.DOUBT if held_is_ranked else Placement.RETURNED
    return Placement.OLDER if new.saved < held_saved else Placement.DOUBT


def _seconds(attempt: Attempt, zone: tzinfo) -> float:
    return read_time(attempt.label.time, zone).timestamp()


def _if_later(new: Attempt, held: Attempt, *, seen: bool) -> Placement:
    may_be_old = new.digest == held.digest or (seen and new.file_date <= held.file_date)
    in_doubt = may_be_old and system(new.label.system).time_is_from_sheet
    return Placement.DOUBT if in_doubt else Placement.NEWER


def _by_file_number(new: Attempt, held: Attempt, *, seen: bool) -> Placement:
    """A student may hand in a file that they uploaded earlier, under its old number."""
    if new.label.order < held.label.order:
        return Placement.DOUBT if new.file_date > held.file_date else Placement.OLDER
    return Placement.OLDER if seen and new.file_date < held.file_date else Placement.NEWER


def oldest_first(attempts: list[Attempt], zone: tzinfo) -> list[Attempt]:
    """Sort by the best evidence that all of them have."""
    if all(each.label.time for each in attempts):
        return sorted(attempts, key=lambda each: (_seconds(each, zone), each.collected))
    if all(each.label.order for each in attempts):
        return sorted(attempts, key=lambda each: (each.label.order, each.collected))
    return sorted(attempts, key=lambda each: (each.collected, each.label.time))
