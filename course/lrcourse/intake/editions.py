"""Remember the cells of earlier releases, so that they are not taken for a student's own work."""

import json
from pathlib import Path

from lrcourse.files import write_whole
from lrcourse.folder import Assignment
from lrcourse.intake.notebook import Cell, read_course_cells


def remember_release(assignment: Assignment, kept: set[str]) -> None:
    """Call this before the release is replaced by one whose cells are those in `kept`."""
    if dropped := {cell.source for cell in all_given(assignment)} - kept:
        write_whole(_path(assignment), json.dumps(sorted(dropped)))


def all_given(assignment: Assignment) -> list[Cell]:
    """Return the released notebook's cells, followed by those of every earlier release."""
    path = _path(assignment)
    earlier = json.loads(path.read_bytes()) if path.exists() else []
    return read_course_cells(assignment.released) + [Cell("raw", source) for source in earlier]


def _path(assignment: Assignment) -> Path:
    return assignment.released.parents[1] / f".{assignment.name}.earlier.json"
