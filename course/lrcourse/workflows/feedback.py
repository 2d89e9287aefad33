"""Bring feedback pages up to date with the gradebook, without grading."""

from lrcourse.lms.groups import load_groups
from lrcourse.model.folder import Assignment
from lrcourse.model.results import SubmissionResult
from lrcourse.pages.feedback import Feedback
from lrcourse.store.exchange import address_feedback
from lrcourse.store.results import StoredResults


def write_pages(assignment: Assignment, results: dict[str, SubmissionResult]) -> set[str]:
    """Write a page for each result's student and their teammates. Return who has one."""
    groups, feedback = load_groups(assignment), Feedback(assignment)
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
    stored, groups = StoredResults(assignment), load_groups(assignment)
    results = {x: result for x in map(groups.folder, students) if (result := stored.of(x))}
    return sorted(set(students) - write_pages(assignment, results))
