"""Bring feedback pages up to date with the gradebook, without grading."""

from lrcourse.lms.groups import Groups
from lrcourse.model.folder import Assignment
from lrcourse.model.results import SubmissionResult, combine
from lrcourse.pages.feedback import Feedback
from lrcourse.store.exchange import address_feedback
from lrcourse.store.marks import AutoMarks, material_fingerprint
from lrcourse.store.roster import Roster


def write_pages(assignment: Assignment, results: dict[str, SubmissionResult]) -> set[str]:
    """Write a page for each result's student and their teammates. Return who has one."""
    groups, feedback = Groups(assignment, Roster.load(assignment.course)), Feedback(assignment)
    shared = {
        mate: result
        for student, result in results.items()
        for mate in groups.sharing(student)
        if groups.folder(mate) == student
    }
    for student, result in (shared | results).items():
        feedback.update(student, result)
        address_feedback(assignment, student)
    return {*shared, *results}


def refresh_feedback(assignment: Assignment, students: list[str]) -> list[str]:
    """Return those of `students` who must be graded again before their page is true."""
    from lrcourse.store import gradebook

    entries, material = gradebook.read(assignment), material_fingerprint(assignment)
    groups, results = Groups(assignment, Roster.load(assignment.course)), {}
    for student in map(groups.folder, students):
        marks = AutoMarks.load(assignment, student)
        if marks and student in entries and marks.is_current(assignment, student, material):
            results[student] = combine(marks, entries[student])
    return sorted(set(students) - write_pages(assignment, results))
