"""Split the unmarked written answers among assistants, with one page for each."""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lrcourse.lms.groups import load_groups
from lrcourse.marking.queue import Answer, marking_queue
from lrcourse.model.errors import CourseError
from lrcourse.model.files import write_whole
from lrcourse.model.folder import Assignment
from lrcourse.pages.marking import marking_page
from lrcourse.store.hand_marks import HandMark
from lrcourse.store.pictures import picture_as_address
from lrcourse.store.roster import Roster
from lrcourse.workflows.mark import ungraded_notice

Parts = list[tuple[list[str], list[Answer]]]  # For each assistant, their sections and answers.


class Share(NamedTuple):
    path: Path
    answers: int
    sections: list[str]


def write_shares(
    assignment: Assignment, count: int, folder: Path, *, by_section: bool = False
) -> tuple[list[Share], list[str]]:
    """Return the pages that were written, and notes on what is in none of them."""
    queue = marking_queue(assignment)
    shared, kept = [], 0
    for question in queue.questions:
        for answer in question.answers:
            mark = answer.copies[0].mark
            # A cause, a comment or code could name the student, or show another grade.
            if question.cell.kind != "code" and not answer.causes and mark == HandMark():
                shared.append(answer)
            elif mark.score is None or mark.doubt:
                kept += 1
    notes = [*filter(None, [ungraded_notice(assignment, queue.ungraded)])]
    if kept:
        command = f"lrcourse mark {assignment.name}"
        notes.append(f"Set aside, held back or flagged, and left for you in `{command}`: {kept}.")
    if not shared:
        raise CourseError(" ".join([f"{assignment.name} has no written answer to share.", *notes]))

    # Like answers are neighbours, so dealing them in turn makes the markers' means comparable.
    parts: Parts = [([], shared[start::count]) for start in range(min(count, len(shared)))]
    if by_section:
        parts = _by_section(assignment, shared, count)
    shares, address_of = [], partial(picture_as_address, assignment.course)
    for number, (sections, answers) in enumerate(parts, start=1):
        theirs = set(map(id, answers))
        questions = [
            question._replace(answers=chosen)
            for question in queue.questions
            if (chosen := [_on_its_own(x) for x in question.answers if id(x) in theirs])
        ]
        path = folder / f"{assignment.name}-marker-{number}.html"
        write_whole(path, marking_page(assignment, questions, address_of, share=f"marker {number}"))
        shares.append(Share(path, len(answers), sections))
    return shares, notes


def _on_its_own(answer: Answer) -> Answer:
    """Leave out what the page would say of copies that are marked already."""
    return replace(answer, identical=len(answer.copies))


def _by_section(assignment: Assignment, answers: list[Answer], count: int) -> Parts:
    """Give each section whole, the largest first, to whoever has the least so far."""
    roster = Roster.load(assignment.course)
    groups, sections = load_groups(assignment), defaultdict(list)
    for answer in answers:
        members = [x for copy in answer.copies for x in groups.members(copy.grade.student)]
        theirs = (roster.students[x].section for x in members if x in roster.students)
        sections[next(filter(None, theirs), "")].append(answer)
    if not any(sections):
        raise CourseError(
            "The roster has no sections for these students. Run `lrcourse roster` on a file with "
            "a Section column, or leave out --by section."
        )
    parts: Parts = [([], []) for _ in range(min(count, len(sections)))]
    for section in sorted(sections, key=lambda name: (-len(sections[name]), name)):
        names, least = min(parts, key=lambda part: len(part[1]))
        names.append(section or "no section")
        least += sections[section]
    return parts
