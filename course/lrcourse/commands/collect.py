"""`lrcourse collect`."""

import shlex
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from lrcourse.commands import say
from lrcourse.lms import download
from lrcourse.lms.collect import Answers, Collected, collect
from lrcourse.lms.groups import Groups
from lrcourse.lms.ordering import Placement
from lrcourse.model.errors import CourseError
from lrcourse.model.folder import Assignment
from lrcourse.model.names import is_anonymous, printable, some
from lrcourse.store.migrate import open_course
from lrcourse.store.roster import Roster, Unmatched

_OUTCOMES = {
    Placement.NEW: "new",
    Placement.NEWER: "replacing earlier work",
    Placement.SAME: "unchanged",
    Placement.OLDER: "superseded, kept in attempts/",
    Placement.NOT_CHOSEN: "kept in attempts/, as you chose another attempt",
    Placement.DOUBT: "not collected",
}


def run(
    name: str, path: Path, match: list[tuple[str, str]], take: list[str], skip: list[str]
) -> None:
    course = open_course(Path())
    [assignment] = course.assignments([name])
    source, submitted = path.resolve(), course.root / "submitted"
    if source.is_relative_to(submitted) or submitted.is_relative_to(source):
        raise CourseError(f"{path} overlaps submitted/. Name the download itself.")
    with course.locked(), download.opened(path) as entries:
        roster = Roster.load(course)
        done = collect(assignment, roster, path, entries, Answers(dict(match), take, skip))

    system = Counter(upload.label.system for upload, _ in done.placed).most_common(1)[0][0]
    counts = Counter(result.outcome for _, result in done.placed)
    outcomes = ", ".join(f"{counts[x]} {words}" for x, words in _OUTCOMES.items() if counts[x])
    origin = "files named by student" if system == "plain" else system.title()
    lines = [f"{assignment.name}, from {origin}: {outcomes}."]
    if late := sorted({up.match.student for up, _ in done.placed if up.label.late} - {""}):
        lines.append(f"Marked late: {some(late)}.")
    present = {student for student, details in roster.students.items() if not details.gone}
    groups, folders = Groups(assignment, roster), assignment.students()
    with_work = {member for folder in folders for member in groups.members(folder)}
    if any(map(is_anonymous, with_work)):
        lines.append("The work is anonymous, so it is kept under ids that start with anonymous-.")
    elif missing := sorted(present - with_work):
        lines.append(f"Nothing yet from {len(missing)}: {some(missing)}.")
    for doubt in roster.unsettled(assignment.name):
        command = shlex.join(["lrcourse", "collect", assignment.name, doubt.download])
        lines += _explain(doubt, roster, command)
    print("\n".join(map(printable, lines)))
    for message in _messages(assignment, done):
        say(printable(message))


def _explain(doubt: Unmatched, roster: Roster, command: str) -> list[str]:
    def settle(option: str, value: str) -> str:
        return f"{command} --{option}{'=' if value.startswith('-') else ' '}{shlex.quote(value)}"

    lines = ["", f"Not collected: {doubt.entry}", f"  Why   {doubt.why}"]
    if doubt.remedy == "take":
        lines += ["  To collect it all the same:", f"    {settle('take', doubt.key)}"]
    elif doubt.remedy == "match":
        for name in doubt.candidates or ["STUDENT"]:
            student = roster.students.get(name)
            who = ", ".join(filter(None, (student.number, student.email))) if student else ""
            lines.append(f"  If it is from {name}{f' ({who})' if who else ''}:")
            lines.append(f"    {settle('match', f'{doubt.key}={name}')}")
    else:
        lines.append(
            "  Next  Get the notebook alone, name it <student>.ipynb and collect that file."
        )
    return [*lines, "  To leave it out:", f"    {settle('skip', doubt.key)}"]


def _messages(assignment: Assignment, done: Collected) -> Iterator[str]:
    labels = [upload.label for upload, _ in done.placed]
    untimed = Counter(label.system for label in labels if not label.time)
    if done.ignored:
        yield f"Passed over, as there is no notebook or script in them: {some(done.ignored)}."
    if untimed["moodle"]:
        yield (
            f"No time is known for {untimed['moodle']}. Moodle has the "
            "times, the groups and who is who in the assignment's grading worksheet: download "
            "it, run `lrcourse roster FILE` on it, and collect again."
        )
    if untimed["brightspace"]:
        yield (
            f"The time of {untimed['brightspace']} could not be read. "
            "Download again with Brightspace set to English."
        )
    if any(label.time for label in labels) and not assignment.course.settings.timezone:
        yield "To make use of the download's times, put the LMS's timezone in course.toml."
