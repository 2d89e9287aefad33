"""`lrcourse grade`."""

from collections import defaultdict
from pathlib import Path

from lrcourse.commands import say
from lrcourse.model.errors import NoConfinement
from lrcourse.model.folder import Assignment, Course, is_text
from lrcourse.model.results import GradedClass
from lrcourse.pages.summary import summary
from lrcourse.sandbox.system import why_no_confinement
from lrcourse.store.migrate import open_course
from lrcourse.workflows import grade as grading


def run(names: list[str], force: bool, workers: int, unconfined: bool) -> None:
    course = open_course(Path())
    assignments = course.released(names)
    if not unconfined and (reason := why_no_confinement()):
        raise NoConfinement(reason)
    with course.locked():
        for assignment in assignments:
            graded = grading.grade(
                assignment, confined=not unconfined, workers=workers, force=force
            )
            print(summary(assignment, graded))
            for student in _withdrawn(assignment, graded):
                say(f"{student!r} keeps marks for {assignment.name}, which is no longer handed in.")
            if graded.results:
                print(f"\nFeedback is in feedback/<student>/{assignment.name}/.")
    for path in (course.root / "submitted").glob("[!.]*/"):
        if not is_text(path.name):
            say(f"Not graded, as its name is not UTF-8, so rename it in submitted/: {path.name!a}")
    for first, *alike in _misplaced(course):
        more = f", and {len(alike)} more of that name" * bool(alike)
        say(f"Not graded, as it is not in submitted/<student>/<released name>/: {first!r}{more}")


def _withdrawn(assignment: Assignment, graded: GradedClass) -> list[str]:
    others = {path.name for path in assignment.course.root.glob("autograded/*")} - {*graded.results}
    return sorted(name for name in others if assignment.autograded(name).exists())


def _misplaced(course: Course) -> list[list[str]]:
    """List what lies in `submitted/` where grading never looks, grouped by name."""
    released = {each.name for each in course.assignments() if each.released.is_file()}
    submitted = course.root / "submitted"
    loose = [path for path in submitted.glob("[!.]*") if not path.is_dir()]
    inner = [p for p in submitted.glob("[!.]*/[!.]*") if p.name not in released or not p.is_dir()]
    by_name = defaultdict(list)
    for path in sorted(loose + inner):
        by_name[path.name].append(path.relative_to(course.root).as_posix())
    return [*by_name.values()]
