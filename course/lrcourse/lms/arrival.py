"""Read when a folder in `submitted/` was handed in. File times are never evidence of that."""

from datetime import UTC, datetime, tzinfo
from pathlib import Path

from lrcourse.deadlines import Arrival
from lrcourse.lms.attempts import TIMESTAMP, read_attempt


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
    if attempt and (attempt.label.late or attempt.label.system == "canvas"):
        return Arrival(None, attempt.label.late, datetime.fromisoformat(attempt.collected))
    return Arrival()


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
