"""What grading found in one submission, kept beside its autograded notebook.

The gradebook has the scores. This has what it lacks: statuses, mistakes and what was graded.
"""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from lrcourse import __version__
from lrcourse.errors import CourseError
from lrcourse.files import write_whole
from lrcourse.folder import Assignment
from lrcourse.intake.submission import fingerprint
from lrlib.checking.verdict import Loss, Verdict

FORMAT = 1
FILE_NAME = "lrcourse-marks.json"


@dataclass(frozen=True)
class Mark:
    points: float
    verdict: Verdict
    source: str = ""  # The student's cell, or their written answer.
    kind: str = "function"  # Or "fixed", for a question or a derivation step, or "written".

    @property
    def score(self) -> float | None:
        if self.verdict.status == "review":
            return None
        if self.verdict.status == "correct":
            return self.points
        return round(self.points * self.verdict.passed / max(self.verdict.checks, 1), 2)


@dataclass(frozen=True)
class Marks:
    submission: str  # Fingerprints of what was graded, and of what it was graded with.
    material: str
    engine: str
    file: str
    exercises: dict[str, Mark]
    set_aside: str = ""  # Why nothing could be graded.

    @property
    def undecided(self) -> bool:
        """Whether anything was set aside. Written answers always wait, so they do not count."""
        coded = [mark for mark in self.exercises.values() if mark.kind != "written"]
        return bool(self.set_aside) or any(mark.score is None for mark in coded)

    def is_current(self, assignment: Assignment, student: str, material: str) -> bool:
        """A score from before the file, the points or the checks changed would be a wrong grade."""
        folder = assignment.submitted(student)
        same_work = not folder.is_dir() or self.submission == fingerprint(folder)
        return same_work and self.material == material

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
                losses = [Loss(**loss) for loss in mark["verdict"].pop("losses")]
                verdict = Verdict(**mark.pop("verdict"), losses=losses)
                data["exercises"][name] = Mark(verdict=verdict, **mark)
            return cls(**data)
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None


def engine_fingerprint(assignment: Assignment) -> str:
    """Return what calls for a regrade when it changes, but leaves stored marks fit to export."""
    return f"{__version__} {assignment.course.settings.limits}"


def material_fingerprint(assignment: Assignment) -> str:
    """Return a digest of the notebooks, checks and secret. It is stored, so keep its recipe."""
    assignment.require_released()
    shared = [path for path in assignment.checks.parent.glob("*.py") if path.name[:5] != "test_"]
    digest = hashlib.sha256(assignment.course.secret().encode())
    for path in [assignment.released, assignment.source, assignment.checks, *sorted(shared)]:
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _path(assignment: Assignment, student: str) -> Path:
    return assignment.autograded(student).with_name(FILE_NAME)
