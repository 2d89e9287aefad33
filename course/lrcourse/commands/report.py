"""`lrcourse report`."""

import sys
from pathlib import Path

from lrcourse.commands import say
from lrcourse.store.migrate import open_course
from lrcourse.workflows.report import write_report


def run(names: list[str]) -> None:
    path = write_report(open_course(Path()), names)
    if not sys.stdout.isatty():
        print(path.read_text(encoding="utf-8"))
    say(f"The report is in {path}. Open it in a browser.")
