"""Decide whether an upload replaces the work that is held for its student."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import TypeVar

from lrcourse.errors import SetAside
from lrcourse.folder import Assignment
from lrcourse.lms import attempts
from lrcourse.lms.arrival import arrival
from lrcourse.lms.attempts import Attempt
from lrcourse.lms.download import Entry
from lrcourse.lms.labels import Label
from lrcourse.lms.matching import Match
from lrcourse.lms.unpack import Unpacker

_Rank = TypeVar("_Rank", str, int)
_STRANGER = "It fits nobody in the class. If they are new, run `lrcourse roster` again."
_STALE = " A fresh grading worksheet may: read one with `lrcourse roster`, and collect again."


@dataclass(frozen=True)
class Upload:
    label: Label
    match: Match
    entries: list[Entry]


@dataclass(frozen=True)
class Placed:
    outcome: str  # new, newer, same, older or doubt.
    digest: str = ""
    why: str = ""
    remedy: str = ""
    other: str = ""  # The assignment that it belongs to instead.


def place(assignment: Assignment, upload: Upload, unpacker: Unpacker, *, forced: bool) -> Placed:
    try:
        files, other = unpacker.unpack(upload.entries)
    except SetAside as error:
        return Placed("doubt", why=str(error))
    student, digest = upload.match.student, attempts.digest(files.values())
    if not student:
        why = "The name does not tell who sent it." if upload.match.candidates else _STRANGER
        return Placed("doubt", digest, why, "match", other)

    now = datetime.now(UTC).isoformat(timespec="seconds")
    new = Attempt(upload.label, digest, max(entry.date for entry in upload.entries), now)
    held = _held(assignment, student)
    seen = attempts.was_seen(assignment, student, new)
    outcome = _compare(new, held, seen=seen, forced=forced) if held else "new"
    if held and outcome == "same":
        # The same files can come with more facts, as when Moodle's worksheet is read later.
        if new.label.time or (not held.label.time and new.label.order >= held.label.order):
            new = replace(new, file_date=held.file_date, collected=held.collected or now)
            attempts.describe(assignment, assignment.submitted(student), new)
    elif outcome == "older":
        attempts.keep_earlier(assignment, student, new, files)
    elif other and not forced:
        return Placed("doubt", digest, f"It is the notebook of {other}.", "take", other)
    elif outcome == "doubt":
        why = f"It differs from the work held for {student}, and nothing shows that it is newer."
        return Placed("doubt", digest, why + _STALE * (new.label.system == "moodle"), "take")
    else:
        attempts.make_current(assignment, student, new, files)
    return Placed(outcome, digest)


def _compare(new: Attempt, held: Attempt, *, seen: bool, forced: bool) -> str:
    ours, theirs = new.label, held.label
    step = _step(ours.time, theirs.time) or _step(ours.order, theirs.order)
    if step < 0:
        return "older"
    if step > 0:
        # Moodle's time comes from another file, which may be newer than the download.
        return "doubt" if seen and ours.system == "moodle" and not forced else "newer"
    if new.digest == held.digest:
        return "same"
    if forced:
        return "newer"
    if seen:
        return "older"
    return "doubt" if theirs.time or theirs.order or new.file_date < held.file_date else "newer"


def _step(new: _Rank, held: _Rank) -> int:
    return (new > held) - (new < held) if new and held else 0


def _held(assignment: Assignment, student: str) -> Attempt | None:
    folder = assignment.submitted(student)
    if attempt := attempts.read_attempt(folder):
        return attempt
    # It was put there by hand, or by nbgrader's exchange.
    paths = [path for path in folder.rglob("*") if path.is_file()]
    own = [path for path in paths if path.name not in attempts.OUR_FILES]
    if not own:
        return None
    zone = assignment.course.settings.zone(assignment.name)
    time = arrival(folder, zone).time
    local = time.astimezone(zone).replace(tzinfo=None).isoformat() if time else ""
    digest = attempts.digest(path.read_bytes() for path in own)
    return Attempt(Label("plain", student, time=local), digest)
