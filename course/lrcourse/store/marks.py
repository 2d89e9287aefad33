"""What grading found in one submission, kept beside its autograded notebook.

The gradebook has the scores. This has what it lacks: statuses, mistakes and what was graded.
"""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from lrcheck.judge import FailedCheck, Verdict
from lrcourse import __version__
from lrcourse.model.errors import CourseError
from lrcourse.model.files import write_whole
from lrcourse.model.folder import Assignment
from lrcourse.notebook.cells import points_of, read_course_cells
from lrcourse.notebook.program import CourseCode
from lrcourse.notebook.submission import fingerprint

FORMAT = 2
FILE_NAME = "lrcourse-marks.json"


@dataclass(frozen=True)
class AutoMark:
    points: float
    verdict: Verdict
    source: str = ""  # The student's cell, or their written answer.
    kind: str = "function"  # Or "question", "fixed" for a derivation step, or "written".

    @property
    def score(self) -> float | None:
        if self.verdict.status == "review":
            return None
        if self.verdict.status == "correct":
            return self.points
        return round(self.points * self.verdict.passed / max(self.verdict.checks, 1), 2)


class Material(NamedTuple):
    """Digests of what marks rest on. They are stored, so keep their recipes."""

    digest: str
    format_1: str  # Of the files' bytes, which change whenever a notebook is saved.


@dataclass(frozen=True)
class AutoMarks:
    submission: str  # Fingerprints of what was graded, and of what it was graded with.
    material: str
    engine: str
    file: str
    exercises: dict[str, AutoMark]
    set_aside: str = ""  # Why nothing could be graded.
    scripts: str | None = None  # Their fingerprint. Format 1 has none.
    left_out: list[str] = field(default_factory=list)  # Exercises that their release lacked.

    @property
    def undecided(self) -> bool:
        """Whether anything was set aside. Written answers always wait, so they do not count."""
        coded = [mark for mark in self.exercises.values() if mark.kind != "written"]
        return bool(self.set_aside) or any(mark.score is None for mark in coded)

    def is_of(self, folder: Path) -> bool:
        files = fingerprint(folder)
        return self.submission == files.notebooks and self.scripts in {None, files.scripts}

    def is_current(self, assignment: Assignment, student: str, material: Material) -> bool:
        """A score from before the file, the points or the checks changed would be a wrong grade."""
        folder = assignment.submitted(student)
        return self.material in material and (not folder.is_dir() or self.is_of(folder))

    def save(self, assignment: Assignment, student: str) -> None:
        text = json.dumps({"format": FORMAT, **vars(self)}, default=vars)
        write_whole(_path(assignment, student), text)

    @classmethod
    def load(cls, assignment: Assignment, student: str) -> Self | None:
        """Return the stored marks, or None if there are none whole, so that grading redoes them."""
        path = _path(assignment, student)
        try:
            data = json.loads(path.read_bytes())
            if data.pop("format") > FORMAT:
                raise CourseError(f"{path} is from a later version. Upgrade lrcourse.")
            for name, mark in data["exercises"].items():
                failures = [FailedCheck(**failed) for failed in mark["verdict"].pop("failures")]
                verdict = Verdict(**mark.pop("verdict"), failures=failures)
                data["exercises"][name] = AutoMark(verdict=verdict, **mark)
            return cls(**data)
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None


def engine_fingerprint(assignment: Assignment) -> str:
    """Return what calls for a regrade when it changes, but leaves stored marks fit to export."""
    cells = [read_course_cells(path) for path in (assignment.source, assignment.released)]
    return f"{__version__} {assignment.course.settings.limits} {_digest(cells)[:16]}"


def material_fingerprint(assignment: Assignment) -> Material:
    """Cover the secret, the checks, the points and the code that runs, but no prose or output."""
    assignment.require_released()
    secret, notebooks = assignment.course.secret(), [assignment.released, assignment.source]
    shared = [path for path in assignment.checks.parent.glob("*.py") if path.name[:5] != "test_"]
    checks = [path.read_bytes() for path in [assignment.checks, *sorted(shared)]]
    facts: list[object] = [secret, [text.decode(errors="replace").splitlines() for text in checks]]
    for cells in map(read_course_cells, notebooks):
        blocks = CourseCode(cells).program.blocks
        facts.append({name: float(points) for name, points in points_of(cells).items()})
        facts.append([block.cell.source.strip() for block in blocks])
    files = b"".join([secret.encode(), *(path.read_bytes() for path in notebooks), *checks])
    return Material(_digest(facts), hashlib.sha256(files).hexdigest())


def _digest(facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, default=vars).encode()).hexdigest()


def _path(assignment: Assignment, student: str) -> Path:
    return assignment.autograded(student).with_name(FILE_NAME)
