"""Carry the two files by which nbgrader's exchange returns feedback to the right submission."""

import secrets
from datetime import UTC, datetime
from pathlib import Path

from lrcourse.model.files import write_whole
from lrcourse.model.folder import Assignment
from lrcourse.store.arrival import arrival
from lrcourse.store.attempts import SECRET, TIMESTAMP, copy_time, read_attempt


def pass_on_time(assignment: Assignment, student: str) -> datetime | None:
    """Return the time of handing in, in UTC, and leave it where Autograde looks for it."""
    submitted = assignment.submitted(student)
    if attempt := read_attempt(submitted):
        copy_time(assignment, submitted, attempt)  # `timezone` may have changed since `collect`.
    if not (stamp := _read(submitted / TIMESTAMP)):
        return None
    write_whole(assignment.autograded(student).with_name(TIMESTAMP), stamp)
    time = arrival(submitted, assignment.course.settings.zone(assignment.name), attempt).time
    return time and time.astimezone(UTC).replace(tzinfo=None)


def address_feedback(assignment: Assignment, student: str) -> None:
    """Always write both files: `release_feedback` stops for the whole class if one is lacking."""
    submitted, folder = assignment.submitted(student), assignment.feedback(student).parent
    write_whole(folder / TIMESTAMP, _read(submitted / TIMESTAMP))
    if secret := _read(submitted / SECRET):
        write_whole(folder / SECRET, secret)
    elif not (folder / SECRET).exists():
        write_whole(folder / SECRET, secrets.token_hex(32))


def _read(path: Path) -> str:
    """A link could lead to the course's secret, so it counts as no file."""
    if not path.is_file() or path.is_symlink():
        return ""
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(1000)
