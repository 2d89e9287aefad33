"""`lrcourse demo`."""

import time
from itertools import count
from pathlib import Path

from lrcourse.authoring.create import create
from lrcourse.authoring.simulate import simulate_class
from lrcourse.commands import say
from lrcourse.marking import grade as grading
from lrcourse.reporting.summary import summary
from lrcourse.sandbox.system import why_no_confinement


def run(folder: Path | None, students: int) -> None:
    started = time.monotonic()
    unused = (Path("lrcourse-demo" + f"-{number}" * (number > 1)) for number in count(1))
    folder = folder or next(path for path in unused if not path.exists())
    course = create(folder)
    say(f"Making a course in {folder}, with a simulated class of {students}.")
    from lrcourse.authoring.release import release
    from lrcourse.lms.standing import standings
    from lrcourse.reporting import export

    assignments = course.assignments()
    for assignment in assignments:
        release(assignment)
        simulate_class(assignment, students)
        # All the code is our own, so a machine with no confinement is no risk.
        graded = grading.grade(assignment, confined=not why_no_confinement())
        print(summary(assignment, graded), end="\n\n")
    with (folder / "grades.csv").open("w", encoding="utf-8", newline="") as out:
        export.write_by_student({each: standings(each) for each in assignments}, out)

    def slips(student: str) -> int:
        return sum(row.status == "partial" for row in graded.results[student].rows)

    print(f"Done in {time.monotonic() - started:.1f} s. Now open:")
    for label, path in (
        ("A feedback page", assignment.feedback(max(graded.results, key=slips))),
        ("The student notebook", assignment.released),
        ("The grades", course.root / "grades.csv"),
    ):
        print(f"  {label:21} {folder / path.relative_to(course.root)}")
