"""Carry the two files by which nbgrader's exchange returns feedback to the right submission."""

import hashlib
from datetime import UTC, datetime
from pathlib import Path

from lrcourse.files import write_whole
from lrcourse.folder import Assignment
from lrcourse.lms.arrival import arrival


def pass_on(assignment: Assignment, student: str) -> datetime | None:
    """Copy them beside the student's results, and return the time of handing in, in UTC."""
    submitted = assignment.submitted(student)
    stamp, secret = _read(submitted / "timestamp.txt"), _read(submitted / "submission_secret.txt")
    if stamp:
        write_whole(assignment.autograded(student).with_name("timestamp.txt"), stamp)
    # `release_feedback` crashes for the whole class if one student lacks either file.
    secret = (
        secret or hashlib.sha256(f"{assignment.course.secret()} {student}".encode()).hexdigest()
    )
    write_whole(assignment.feedback(student).with_name("timestamp.txt"), stamp)
    write_whole(assignment.feedback(student).with_name("submission_secret.txt"), secret)
    zone = assignment.course.settings.zone(assignment.name)
    time = arrival(submitted, zone).time if stamp else None
    return time and time.astimezone(UTC).replace(tzinfo=None)


def _read(path: Path) -> str:
    """A link could lead to the course's secret, so it counts as no file."""
    if not path.is_file() or path.is_symlink():
        return ""
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(1000)
