"""What each command does. Whatever needs nbgrader is imported late, as that takes a second."""

import sys
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from lrcourse.authoring.create import create
from lrcourse.authoring.simulate import simulate_class
from lrcourse.folder import Assignment, Course
from lrcourse.marking import grade as grading
from lrcourse.reporting.summary import summary
from lrcourse.sandbox.system import why_no_confinement


def init(folder: Path) -> None:
    create(folder)
    print(f"Made the course folder {folder}. Next, run `lrcourse release` in it.")


def release(names: list[str]) -> None:
    course = Course.find(Path())
    assignments = course.assignments(names)
    from lrcourse.authoring.release import release

    with course.locked():
        for assignment in assignments:
            release(assignment)
            print(f"Released {assignment.name}. Give students release/{assignment.name}/, whole.")


def grade(names: list[str], force: bool, workers: int, unconfined: bool) -> None:
    course = Course.find(Path())
    assignments = _released(course, names)
    if not unconfined:
        grading.require_confinement("pass --unconfined")
    with course.locked():
        for assignment in assignments:
            graded = grading.grade(
                assignment, confined=not unconfined, workers=workers, force=force
            )
            print(summary(assignment, graded.results, len(graded.fresh)))
            for student in _withdrawn(assignment):
                _say(
                    f"{student!r} keeps marks for {assignment.name}, which is no longer handed in."
                )
            if graded.results:
                print(f"\nFeedback is in feedback/<student>/{assignment.name}/.")
    for path in _misplaced(course):
        _say(f"Not graded, as it is not in submitted/<student>/<released assignment>/: {path!r}")


def export(names: list[str], by: str) -> None:
    assignments = _released(Course.find(Path()), names)
    from lrcourse.reporting import export

    lines = export.read_lines(assignments)
    if by == "exercise":
        export.write_by_exercise(lines, sys.stdout)
    else:
        export.write_by_student(lines, [assignment.name for assignment in assignments], sys.stdout)
    if waiting := {line.student for line in lines if line.status in {"ungraded", "review"}}:
        _say(f"Scores are still empty for {len(waiting)} of the class. `lrcourse grade` says why.")


def demo(folder: Path | None, students: int) -> None:
    started = time.monotonic()
    unused = (Path("lrcourse-demo" + f"-{number}" * (number > 1)) for number in count(1))
    folder = folder or next(path for path in unused if not path.exists())
    course = create(folder)
    _say(f"Making a course in {folder}, with a simulated class of {students}.")
    from lrcourse.authoring.release import release
    from lrcourse.reporting import export

    assignments = course.assignments()
    for assignment in assignments:
        release(assignment)
        simulate_class(assignment, students)
        # All the code is our own, so a machine with no confinement is no risk.
        graded = grading.grade(assignment, confined=not why_no_confinement())
        print(summary(assignment, graded.results, len(graded.fresh)), end="\n\n")
    with (folder / "grades.csv").open("w", encoding="utf-8", newline="") as out:
        export.write_by_student(export.read_lines(assignments), [a.name for a in assignments], out)

    def slips(student: str) -> int:
        return sum(row.status == "partial" for row in graded.results[student].rows)

    print(f"Done in {time.monotonic() - started:.1f} s. Now open:")
    for label, path in (
        ("A feedback page", assignment.feedback(max(graded.results, key=slips))),
        ("The student notebook", assignment.released),
        ("The grades", course.root / "grades.csv"),
    ):
        print(f"  {label:21} {folder / path.relative_to(course.root)}")


def _released(course: Course, names: list[str]) -> list[Assignment]:
    chosen = course.assignments(names)
    released = [assignment for assignment in chosen if assignment.released.is_file()]
    if names or not released:
        for assignment in chosen:
            assignment.require_released()
    return released


def _withdrawn(assignment: Assignment) -> list[str]:
    folders = (assignment.course.root / "autograded").glob("*/")
    graded = {folder.name for folder in folders if assignment.autograded(folder.name).exists()}
    return sorted(graded - {*assignment.students()})


def _misplaced(course: Course) -> Iterator[str]:
    """Yield what lies in `submitted/` where grading never looks."""
    released = {each.name for each in course.assignments() if each.released.is_file()}
    submitted = course.root / "submitted"
    loose = [path for path in submitted.glob("[!.]*") if not path.is_dir()]
    inner = [p for p in submitted.glob("[!.]*/[!.]*") if p.name not in released or not p.is_dir()]
    for path in sorted(loose + inner):
        yield path.relative_to(course.root).as_posix()


def _say(message: str) -> None:
    print(message, file=sys.stderr)
