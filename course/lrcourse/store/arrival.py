"""Read when a folder in `submitted/` was handed in. File times are never evidence of that."""

from datetime import UTC, datetime, tzinfo
from pathlib import Path

from lrcourse.lms.labels import Label
from lrcourse.model.deadlines import Arrival
from lrcourse.model.folder import Assignment
from lrcourse.store.attempts import OUR_FILES, TIMESTAMP, Attempt, digest, read_attempt


def arrival(folder: Path, zone: tzinfo) -> Arrival:
    attempt = read_attempt(folder)
    if attempt and attempt.label.time:
        # Kept by the LMS's clock, so that mending the time zone mends every penalty.
        time = datetime.fromisoformat(attempt.label.time).replace(tzinfo=zone)
        return Arrival(time, attempt.label.late)
    if (folder / TIMESTAMP).is_file():
        try:
            return Arrival(_exchange_time((folder / TIMESTAMP).read_text("utf-8-sig"), zone))
        except ValueError:
            return Arrival(flagged=True)  # It may be late, so the instructor is asked.
    if not attempt:
        return Arrival()
    flagged = attempt.label.late if attempt.label.system == "canvas" else attempt.label.late or None
    return Arrival(None, flagged, datetime.fromisoformat(attempt.collected))


def attempt_in(assignment: Assignment, folder: Path) -> Attempt | None:
    """Describe a folder's work, also if it was put there by hand or by nbgrader's exchange."""
    if attempt := read_attempt(folder):
        return attempt
    own = [path for path in folder.rglob("*") if path.is_file() and path.name not in OUR_FILES]
    if not own:
        return None
    zone = assignment.course.settings.zone(assignment.name)
    time = arrival(folder, zone).time
    local = time.astimezone(zone).replace(tzinfo=None).isoformat() if time else ""
    return Attempt(
        Label("plain", "", time=local),
        digest(path.read_bytes() for path in own),
        saved=max(path.stat().st_ctime for path in own),
    )


def held_id(assignment: Assignment, student: str) -> str:
    attempt = attempt_in(assignment, assignment.submitted(student))
    return attempt.id if attempt else ""


def _exchange_time(text: str, zone: tzinfo) -> datetime:
    """Read nbgrader's `2026-03-04 09:05:12.000000 UTC`, whose exchange can be set to any zone."""
    text = text.strip()
    start, _, name = text.rpartition(" ")
    if not name.isalpha():
        time = datetime.fromisoformat(text.replace(" +", "+").replace(" -", "-"))
        return time if time.tzinfo else time.replace(tzinfo=UTC)
    for meant, fold in ((UTC, 0), (zone, 0), (zone, 1)):
        time = datetime.fromisoformat(start).replace(tzinfo=meant, fold=fold)
        if time.tzname() == name.replace("GMT", "UTC"):
            return time
    raise ValueError(name)
