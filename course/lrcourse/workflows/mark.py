"""Show an assignment's marking page, and store the marks that are given on it."""

from dataclasses import dataclass, field

from lrcourse.lms.groups import load_groups
from lrcourse.marking.queue import marking_queue
from lrcourse.model.folder import Assignment, is_text
from lrcourse.model.results import number
from lrcourse.pages.marking import marking_page
from lrcourse.store.database import connected
from lrcourse.store.hand_marks import HandMark, StoredAnswer, read_answers, write_mark
from lrcourse.store.pictures import picture_file
from lrcourse.store.roster import Roster


@dataclass
class Change:
    """One mark, for one answer or for several identical ones."""

    versions: dict[str, str]  # Of the answers that the marker saw, by grade id.
    now: HandMark
    was: HandMark = field(default_factory=HandMark)


def own_page(assignment: Assignment) -> str:
    """Return the instructor's page, which fetches each picture when it is needed."""
    course, queue = assignment.course, marking_queue(assignment)
    roster = Roster.load(course)
    groups = load_groups(assignment)

    def name(student: str) -> str:
        known = roster.students.get(student)
        return f"{known.name} ({student})" if known and known.name else student

    return marking_page(
        assignment,
        queue.questions,
        lambda picture: f"pictures/{picture}" if picture_file(course, picture).is_file() else "",
        names={x: " and ".join(map(name, groups.members(x) or [x])) for x in assignment.students()},
        notice=ungraded_notice(assignment, queue.ungraded),
    )


def ungraded_notice(assignment: Assignment, students: list[str]) -> str:
    command = f"lrcourse grade {assignment.name}"
    return f"Submissions left out until you run `{command}`: {len(students)}." if students else ""


def save_changes(assignment: Assignment, changes: list[Change]) -> tuple[list[str], set[str]]:
    """Return why each change was refused, or "" if it was stored, and whose marks moved."""
    refusals, students = [], set()
    with connected(assignment.course, write=True) as db:
        stored = read_answers(db, assignment, {key for each in changes for key in each.versions})
        for change in changes:
            pairs = change.versions.items()
            faults = [fault_of(change.now, version, stored.get(key)) for key, version in pairs]
            answers = [stored[key] for key in change.versions if key in stored]
            if any(each.mark not in (change.was, change.now) for each in answers):
                faults.append("its mark was changed elsewhere after this page was opened")
            refusals.append(next(filter(None, faults), ""))
            for answer in [] if refusals[-1] else answers:
                marker = answer.marker if answer.mark.score == change.now.score else ""
                write_mark(db, answer, change.now, marker)
                students.add(answer.grade.student)
    return refusals, students


def fault_of(mark: HandMark, version: str, answer: StoredAnswer | None) -> str:
    """Say why a mark that was given for `version` cannot be stored, if it cannot."""
    if not answer:
        return "the gradebook has no such answer"
    if version != answer.version:
        return "the answer or its points have changed since"
    if mark.score not in (None, answer.mark.score) and not 0 <= (mark.score or 0) <= answer.out_of:
        return f"the score is not from 0 to {number(answer.out_of)}"
    if not is_text(mark.comment) or mark.ticks not in range(2**16):
        return "the mark is damaged"
    return ""
