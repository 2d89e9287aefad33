"""`lrcourse attempts`."""

from datetime import datetime
from pathlib import Path

from lrcourse.commands import say
from lrcourse.lms.choosing import all_attempts, call_on_time, choose, tie_days_late
from lrcourse.lms.groups import Groups
from lrcourse.model.errors import CourseError
from lrcourse.model.folder import Assignment
from lrcourse.model.names import is_id, printable, some
from lrcourse.store.attempts import Attempt, earlier_folders
from lrcourse.store.decisions import Decisions
from lrcourse.store.migrate import open_course
from lrcourse.store.roster import Roster


def run(
    name: str, student: str | None, use: int | str | None, on_time: bool, keep_days_late: bool
) -> None:
    course = open_course(Path())
    [assignment] = course.assignments([name])
    if not student and (use or keep_days_late):
        raise CourseError("--use and --keep-days-late need a student, named after the assignment.")
    with course.locked():
        roster = Roster.load(course)
        groups = Groups(assignment, roster)
        students = assignment.students()
        if student:
            folder = groups.folder(student)
            if not (folder in students or is_id(folder)) or not all_attempts(assignment, folder):
                raise CourseError(f"{student!r} has no work for {assignment.name}.")
            students = [folder]
        tie_days_late(assignment, groups)
        if use:
            choose(assignment, roster, students[0], use if isinstance(use, int) else None)
            say(f"Run `lrcourse grade {assignment.name}` to bring the marks up to date.")
        if keep_days_late:
            tie_days_late(assignment, groups, again=students[0])
        if on_time:
            untimed = call_on_time(assignment, students)
            print(printable(f"{len(untimed)} taken as on time: {some(untimed) or 'nobody'}."))
            return
    if not student:
        students = [each for each in students if earlier_folders(assignment, each)]
    chosen = Decisions.load(assignment).chosen
    lines = [line for each in students for line in _listing(assignment, each, chosen.get(each))]
    print("\n".join(map(printable, lines)) or "Nobody has more than one attempt.")


def _listing(assignment: Assignment, student: str, chosen: str | None) -> list[str]:
    lines = [student]
    for number, (attempt, folder) in enumerate(all_attempts(assignment, student).items(), 1):
        note = "counts, as you chose" if attempt.id == chosen else "counts"
        note = note if folder == assignment.submitted(student) else ""
        place = folder.relative_to(assignment.course.root)
        lines.append(f"  {number}  {_when(assignment, attempt):32}  {note:20}  {place}")
    return lines


def _when(assignment: Assignment, attempt: Attempt) -> str:
    late = ", late" if attempt.label.late else ""
    if attempt.label.time:
        return f"handed in {datetime.fromisoformat(attempt.label.time):%Y-%m-%d %H:%M}{late}"
    if not attempt.collected:
        return "put there by hand"
    time = datetime.fromisoformat(attempt.collected).astimezone(assignment.course.settings.timezone)
    return f"collected {time:%Y-%m-%d %H:%M}{late}"
