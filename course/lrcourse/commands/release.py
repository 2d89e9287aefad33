"""`lrcourse release`."""

from pathlib import Path

from lrcourse.commands import say
from lrcourse.model.folder import Course


def run(names: list[str], discard_marks: bool) -> None:
    course = Course.find(Path())
    assignments = course.assignments(names)
    from lrcourse.workflows.release import release

    with course.locked():
        for assignment in assignments:
            for news in release(assignment, discard_marks=discard_marks):
                say(news)
            print(f"Released {assignment.name}. Give students release/{assignment.name}/, whole.")
