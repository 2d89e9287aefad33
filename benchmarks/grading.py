"""Time grades plus feedback for a simulated class: lrcourse against stock nbgrader.

Both get the same files, start cold, and have their bytecode compiled. Stock takes most of the
time. With --without-figures the lecture's drawing cells are first taken out of the course, which
lrcourse would skip anyway, so that the ratio owes nothing to skipping them.
"""

import argparse
import compileall
import csv
import json
import os
import platform
import shutil
import subprocess
import sysconfig
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

from lrcourse.authoring.simulate import BLANK, CORRECT, simulate_class
from lrcourse.folder import Course
from lrcourse.sandbox.system import package_folder, usable_cores

NAME = "04_closed_form"
STOCK_CONFIG = """c = get_config()
c.CourseDirectory.source_directory = "source_notebooks"
c.CourseDirectory.course_id = "linear-regression"
"""


def run(folder: Path, *command: str) -> tuple[float, str]:
    """Return the command's wall-clock seconds and its output."""
    path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    started = time.perf_counter()
    done = subprocess.run(
        command, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    if done.returncode:
        raise SystemExit(f"{' '.join(command)} failed:\n{done.stderr[-3000:]}")
    return time.perf_counter() - started, done.stdout


def remove_figures(source: Path) -> None:
    notebook = json.loads(source.read_bytes())
    notebook["cells"] = [
        cell
        for cell in notebook["cells"]
        if not any("Figure" in json.dumps(output) for output in cell.get("outputs", []))
        and not cell["id"].startswith("explore_")
    ]
    source.write_text(json.dumps(notebook), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--without-figures", action="store_true")
    options = parser.parse_args()
    for folder in [sysconfig.get_path("purelib"), *map(package_folder, ["lrlib", "lrcourse"])]:
        compileall.compile_dir(folder, quiet=2, workers=0)

    with tempfile.TemporaryDirectory() as work:
        ours, stock = Path(work, "ours"), Path(work, "stock")
        run(Path(work), "lrcourse", "init", "ours")
        [assignment] = Course.find(ours).assignments([NAME])
        if options.without_figures:
            remove_figures(assignment.source)
        run(ours, "lrcourse", "release", NAME)
        truth = simulate_class(assignment, options.students, seed=1)
        files = {path.read_bytes() for path in ours.glob("submitted/*/*/*.ipynb")}
        assert len(files) == options.students
        shutil.copytree(ours, stock)
        (stock / "nbgrader_config.py").write_text(STOCK_CONFIG)

        our_seconds, _ = run(ours, "lrcourse", "grade", NAME)
        print(f"lrcourse grade              {our_seconds:8.1f} s", flush=True)
        autograde, _ = run(stock, "nbgrader", "autograde", NAME)
        print(f"nbgrader autograde          {autograde:8.1f} s", flush=True)
        feedback, _ = run(stock, "nbgrader", "generate_feedback", NAME)
        print(f"nbgrader generate_feedback  {feedback:8.1f} s")

        for course in (ours, stock):
            assert len(list(course.glob("feedback/*/*/*.html"))) == options.students
        rows = list(csv.DictReader(run(ours, "lrcourse", "export", "--by=exercise")[1].split("\n")))
        words = {"correct": CORRECT, "blank": BLANK}
        agree = sum(
            words.get(row["status"], row["mistake"]) == truth[row["student"]][row["exercise"]]
            for row in rows
        )
    print(f"Ratio                       {(autograde + feedback) / our_seconds:8.1f} ×")
    print(f"{agree} of {len(rows)} answers were judged as what they were simulated to be.")
    print(
        f"{options.students} notebooks, {usable_cores()} cores, {platform.machine()}, "
        f"Python {platform.python_version()}, nbgrader {version('nbgrader')}"
    )


if __name__ == "__main__":
    main()
