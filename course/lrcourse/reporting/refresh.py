"""Bring feedback pages up to date with the gradebook, without grading."""

from lrcourse import gradebook
from lrcourse.folder import Assignment
from lrcourse.marking.marks import Marks, material_fingerprint
from lrcourse.reporting.exchange import address_feedback
from lrcourse.reporting.feedback import Feedback
from lrcourse.reporting.results import combine


def refresh_feedback(assignment: Assignment, students: list[str]) -> list[str]:
    """Return those of `students` who must be graded again before their page is true."""
    entries, material = gradebook.read(assignment), material_fingerprint(assignment)
    feedback, outdated = Feedback(assignment), []
    for student in students:
        marks = Marks.load(assignment, student)
        if marks and student in entries and marks.is_current(assignment, student, material):
            feedback.update(student, combine(marks, entries[student]))
            address_feedback(assignment, student)
        else:
            outdated.append(student)
    return outdated
