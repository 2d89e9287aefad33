"""`lrcourse release`."""

from pathlib import Path

from lrcourse.folder import Course


def run(names: list[str]) -> None:
    course = Course.find(Path())
    assignments = course.assignments(names)
    from lrcourse.authoring.release import release

    with course.locked():
        for assignment in assignments:
            release(assignment)
            print(f"Released {assignment.name}. Give students release/{assignment.name}/, whole.")
