"""`lrcourse export`."""

import sys
from pathlib import Path

from lrcourse.commands import say
from lrcourse.model.errors import CourseError
from lrcourse.model.files import write_whole
from lrcourse.model.folder import Assignment
from lrcourse.model.names import printable
from lrcourse.store.migrate import open_course
from lrcourse.workflows import export


def run(
    names: list[str],
    by: str,
    to: str | None,
    feedback: Path | None,
    output: Path | None,
    without_unmarked: bool,
) -> None:
    course = open_course(Path())
    if by == "exercise" and (to or without_unmarked):
        raise CourseError("--by exercise gives every mark as it is, so it takes only --output.")
    assignments = export.with_work(course) if to and not names else course.released(names)
    if feedback:
        _check_feedback(feedback, to, assignments)
    if output:
        _check_output(output, feedback)
    found, messages = export.scores(assignments, without_unmarked)
    text, more = export.lms_csv(found, to, feedback) if to else (export.plain_csv(found, by), [])
    if output:
        write_whole(output, text)
        more.append(f"The grades are in {output}.")
    else:
        sys.stdout.write(text)
    for message in messages + more:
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
