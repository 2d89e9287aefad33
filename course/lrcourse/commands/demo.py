"""`lrcourse demo`."""

import time
from itertools import count
from pathlib import Path

from lrcheck.verdict import Status
from lrcourse.commands import say
from lrcourse.model.files import write_whole
from lrcourse.pages.summary import one_line
from lrcourse.workflows import grade as grading
from lrcourse.workflows.create import create
from lrcourse.workflows.simulate import simulate_class


def run(folder: Path | None, students: int) -> None:
    started = time.monotonic()
    unused = (Path("lrcourse-demo" + f"-{number}" * (number > 1)) for number in count(1))
    folder = folder or next(path for path in unused if not path.exists())
    course = create(folder)
    say(f"Making a course in {folder}, with a simulated class of {students}.")
    from lrcourse.pages.export import write_by_student
    from lrcourse.pages.report import report_page
    from lrcourse.sandbox.launcher import can_confine
    from lrcourse.workflows.release import release
    from lrcourse.workflows.scores import final_scores
    from lrcourse.workflows.share import write_shares

    assignments = course.assignments()
    confined = can_confine(course)  # All the code is our own, so going without is no risk.
    slips: dict[Path, int] = {}
    for seed, assignment in enumerate(assignments):
        release(assignment)
        simulate_class(assignment, students, seed)
        graded = grading.grade(assignment, confined=confined)
        print(one_line(assignment, graded), flush=True)
        for student, result in graded.results.items():
            slips[assignment.feedback(student)] = sum(
                r.status is Status.PARTIAL for r in result.rows
            )

    # Nobody has marked the written answers.
    found = {each: final_scores(each, without_unmarked=True) for each in assignments}
    grades, report = course.root / "grades.csv", course.root / "reports" / "class.html"
    with grades.open("w", encoding="utf-8", newline="") as out:
        write_by_student(found, out)
    write_whole(report, report_page(course.settings.title, found))
    [share], _ = write_shares(assignments[0], 1, course.root / "marking")

    print(f"\nDone in {time.monotonic() - started:.1f} s. Now open:")
    for label, path in (
        ("A feedback page", max(slips, key=slips.__getitem__)),
        ("The class report", report),
        ("A marking page", share.path),
        ("The first notebook", assignments[0].released),
        ("The grades", grades),
    ):
        print(f"  {label:19} {folder / path.relative_to(course.root)}")
    print(f"To mark the written answers, run `lrcourse mark {assignments[0].name}` in that course.")
