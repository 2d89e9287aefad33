"""Bring feedback pages up to date with the gradebook and the due dates, without grading."""

from dataclasses import replace
from typing import NamedTuple

from lrcourse.lms.groups import load_groups
from lrcourse.marking.final.score import WAITING, FinalScore, State
from lrcourse.model.deadlines import Lateness
from lrcourse.model.errors import CourseError
from lrcourse.model.folder import Assignment, Course
from lrcourse.pages.feedback import Feedback
from lrcourse.store.exchange import address_feedback
from lrcourse.store.results import StoredResults
from lrcourse.workflows.scores import final_scores


class Pages(NamedTuple):
    shown: dict[str, FinalScore]  # What each page that is now up to date shows.
    scores: dict[str, FinalScore]  # With `whole_class`, also of those who have no page.
    fault: str = ""  # Why there are no final scores, so that the pages show only marks.


def write_pages(
    assignment: Assignment,
    students: list[str],
    stored: StoredResults | None = None,
    *,
    whole_class: bool = False,
) -> Pages:
    """Write a page for each of `students` whose work is graded, and for their teammates."""
    stored = stored or StoredResults(assignment)
    try:
        pages = _with_final_scores(assignment, students, stored, whole_class)
    except CourseError as error:  # Such as an extension for an unknown student.
        unknown = FinalScore(State.HOW_LATE, 0, lateness=Lateness(0, None))
        shown = {x: replace(unknown, result=result) for x in students if (result := stored.of(x))}
        pages = Pages(shown, {}, str(error))
    feedback = Feedback(assignment)
    for student, final in pages.shown.items():
        feedback.update(student, final)
        address_feedback(assignment, student)
    return pages


def refresh_feedback(assignment: Assignment, students: list[str]) -> list[str]:
    """Return those of `students` who must be graded again before their page is true."""
    # A caller that runs for hours holds the due dates that it started with.
    assignment = replace(assignment, course=Course.find(assignment.course.root))
    return sorted(set(students) - write_pages(assignment, students).shown.keys())


def _with_final_scores(
    assignment: Assignment, students: list[str], stored: StoredResults, whole_class: bool
) -> Pages:
    groups = load_groups(assignment)
    wanted = {mate for student in students for mate in groups.sharing(student)}
    only = None if whole_class else wanted
    scores = final_scores(assignment, without_unmarked=True, stored=stored, only=only)
    shown = {}
    for student in wanted:
        # An anonymous id has the score of the student whom it stood for.
        final = scores.get(groups.revealed.get(student, student))
        if final and not final.result and final.state in WAITING:
            final = replace(final, result=stored.of(groups.folder(student)))
        if final and final.result:
            shown[student] = final
    return Pages(shown, scores)
