"""Read a submission's result back: its automatic marks, joined with the gradebook."""

from lrcourse.model.folder import Assignment
from lrcourse.model.results import SubmissionResult, combine
from lrcourse.store import gradebook
from lrcourse.store.marks import current_marks, material_fingerprint


class StoredResults:
    """Reads the gradebook once: the whole class's rows, or `only` one student's."""

    def __init__(self, assignment: Assignment, only: str = "") -> None:
        self.assignment, self.material = assignment, material_fingerprint(assignment)
        self.entries = gradebook.read(assignment, only)

    def of(self, student: str) -> SubmissionResult | None:
        """Return None if the work is not graded, or if it, the points or the checks changed."""
        marks = current_marks(self.assignment, student, self.material)
        if not marks or student not in self.entries:
            return None
        return combine(marks, self.entries[student])
