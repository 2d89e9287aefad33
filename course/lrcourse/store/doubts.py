"""Keep what `collect` could not decide, in `lms/<assignment>/doubts.json`."""

from dataclasses import dataclass, field
from pathlib import Path

from lrcourse.model.folder import Assignment
from lrcourse.store.records import read_record, write_record


@dataclass
class Doubt:
    """Something in a download that was not collected, and waits for the instructor's answer."""

    download: str
    key: str
    entry: str
    why: str
    candidates: list[str]  # Whose it may be. If empty, anyone's.
    remedy: str = ""  # The option that collects it: match, take or none.
    digest: str = ""
    skipped: bool = False
    when: str = ""  # The time or file date that is in doubt.
    may_replace: list[str] = field(default_factory=list)  # Who has work from another download.


@dataclass
class _Record:
    doubts: list[Doubt]


def load_doubts(assignment: Assignment) -> list[Doubt]:
    remedy = "Restore it, or remove it and collect each download again"
    record = read_record(_path(assignment), _Record, remedy)
    return record.doubts if record else []


def open_doubts(assignment: Assignment) -> list[Doubt]:
    return [doubt for doubt in load_doubts(assignment) if not doubt.skipped]


def save_doubts(assignment: Assignment, doubts: list[Doubt]) -> None:
    write_record(_path(assignment), _Record(doubts))


def _path(assignment: Assignment) -> Path:
    return assignment.course.root / "lms" / assignment.name / "doubts.json"
