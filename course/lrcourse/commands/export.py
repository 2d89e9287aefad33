"""`lrcourse export`."""

import sys
from pathlib import Path

from lrcourse.commands import say
from lrcourse.folder import Course


def run(names: list[str], by: str) -> None:
    assignments = Course.find(Path()).released(names)
    from lrcourse.reporting import export

    lines = export.read_lines(assignments)
    if by == "exercise":
        export.write_by_exercise(lines, sys.stdout)
    else:
        export.write_by_student(lines, [assignment.name for assignment in assignments], sys.stdout)
    if waiting := {line.student for line in lines if line.status in {"ungraded", "review"}}:
        say(f"Scores are still empty for {len(waiting)} of the class. `lrcourse grade` says why.")
