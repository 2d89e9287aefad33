"""`lrcourse report`."""

import sys
from pathlib import Path

from lrcourse.commands import say
from lrcourse.model.files import write_whole
from lrcourse.store.migrate import open_course


def run(names: list[str]) -> None:
    course = open_course(Path())
    assignments = course.released(names)
    handed_in = [each for each in assignments if names or each.students()]
    from lrcourse.pages.report import report_page
    from lrcourse.workflows.scores import final_scores

    page = report_page(
        course.settings.title, {a: final_scores(a) for a in handed_in or assignments}
    )
    path = course.root / "reports" / f"{assignments[0].name if len(names) == 1 else 'class'}.html"
    write_whole(path, page)
    if not sys.stdout.isatty():
        print(page)
    say(f"The report is in {path}. Open it in a browser.")
