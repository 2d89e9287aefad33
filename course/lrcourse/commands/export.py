"""`lrcourse export`."""

import io
import sys
from pathlib import Path

from lrcourse.commands import say
from lrcourse.model.errors import CourseError
from lrcourse.model.files import write_whole
from lrcourse.model.folder import Assignment
from lrcourse.model.names import printable, some
from lrcourse.store.migrate import open_course
from lrcourse.store.roster import Roster

_WHERE = {
    "canvas": "Import it in Canvas under Grades, Import.",
    "moodle": "Import it in Moodle under Grades, Import, matching students by e-mail address.",
    "worksheet": "Upload it in Moodle on the assignment's page, under Upload grading worksheet. "
    "Moodle skips whoever got a grade since the worksheet was downloaded, so before a second "
    "upload, give a new worksheet to `lrcourse roster`.",
    "blackboard": "Import it in Blackboard under Grade Center, Work Offline, Upload.",
    "brightspace": "Import it in Brightspace under Grades, Import. Students may see it at once.",
}


def run(
    names: list[str],
    by: str,
    to: str | None,
    feedback: Path | None,
    output: Path | None,
    without_unmarked: bool,
) -> None:
    course = open_course(Path())
    assignments, roster = course.released(names), Roster.load(course)
    if by == "exercise" and (to or without_unmarked):
        raise CourseError("--by exercise gives every mark as it is, so it takes only --output.")
    if to and not names:
        assignments = [each for each in assignments if each.students()]
        if not assignments:
            raise CourseError("No work has been collected yet. Run `lrcourse collect` first.")
    if feedback:
        _check_feedback(feedback, to, assignments)
    if output:
        _check_output(output, feedback)
    from lrcourse.lms.feedback_zip import write_feedback
    from lrcourse.lms.import_file import choose_sheet, import_file
    from lrcourse.lms.remarks import remarks
    from lrcourse.pages import export
    from lrcourse.workflows.scores import final_scores

    sheet = choose_sheet(roster, to, assignments) if to else None
    found = {each: final_scores(each, without_unmarked=without_unmarked) for each in assignments}
    messages = [line for each in assignments for line in remarks(each, found[each])]
    for each in assignments:
        if doubts := [doubt.entry for doubt in roster.unsettled(each.name)]:
            messages.append(f"{each.name}: not collected, and not yet settled: {some(doubts, 3)}")
    out = io.StringIO()
    if sheet:
        table, more = import_file(roster, sheet, found)
        count = len(table) - len(sheet.above) - 1
        then = _WHERE[sheet.kind] if count else "There is nothing to import yet."
        messages += [*more, f"The file has grades for {count} of the class. {then}"]
        if to and feedback:
            sent, unreachable = write_feedback(feedback, to, assignments[0], found[assignments[0]])
            messages.append(f"{feedback} has the feedback of {len(sent)} of the class.")
            if unreachable:
                messages.append(
                    f"Not in it, as the LMS has no notebook of theirs: {some(unreachable)}."
                )
        export.write_csv(table, out)
    elif by == "exercise":
        export.write_by_exercise(found, out)
    else:
        export.write_by_student(found, out)
    if output:
        write_whole(output, out.getvalue())
        messages.append(f"The grades are in {output}.")
    else:
        sys.stdout.write(out.getvalue())
    for message in messages:
        say(printable(message))


def _check_output(path: Path, feedback: Path | None) -> None:
    if path.is_dir() or not path.parent.is_dir() or path == feedback:
        raise CourseError(f"--output takes the name of a .csv in an existing folder, not {path}.")
    if path.exists() and path.suffix.lower() not in {".csv", ".txt"}:
        raise CourseError(f"{path} exists and is no .csv, so --output will not replace it.")


def _check_feedback(path: Path, system: str | None, assignments: list[Assignment]) -> None:
    if not system or len(assignments) > 1:
        raise CourseError("--feedback needs --to, and one assignment named.")
    if path.suffix.lower() != ".zip" or not path.parent.is_dir():
        raise CourseError(f"--feedback takes the name of a .zip in an existing folder, not {path}.")
