"""Print the table of speed targets. Every command starts cold, with its bytecode compiled."""

import argparse
import compileall
import csv
import platform
import shutil
import sysconfig
import tempfile
import zipfile
from importlib.metadata import version
from pathlib import Path

from courses import make_endless, new_class, notebook_of, run, store_figures
from stock import stock_for_the_class, stock_seconds

from lrcourse.model.folder import MATERIAL, Course
from lrcourse.model.settings import Settings
from lrcourse.sandbox.system import package_folder, usable_cores
from lrcourse.workflows.simulate import BLANK, CORRECT, WRITTEN
from student import import_seconds, waits

MAIN = "04_closed_form"
PARTS = ["notebooks", "hard", "large", "student"]


def row(what: str, ours: str, stock: str, target: str, met: bool | None) -> None:
    verdict = {True: "yes", False: "NO", None: ""}[met]
    print(f"| {what} | {ours} | {stock} | {target} | {verdict} |", flush=True)


def ratio(what: str, ours: float, stock: float, target: float | None) -> None:
    against = f"{stock:.0f} s: {stock / ours:.1f}×"
    row(
        what,
        f"{ours:.1f} s",
        against,
        f"{target}×" if target else "",
        target and stock / ours >= target,
    )


def limit(what: str, seconds: float, target: float) -> None:
    row(
        what,
        f"{seconds:.2g} s" if seconds < 1 else f"{seconds:.1f} s",
        "",
        f"{target} s",
        seconds <= target,
    )


def graded_rightly(root: Path, truth: dict[str, dict[str, str]]) -> str:
    """Return the export, having checked that each answer was judged as it was simulated."""
    export = run(root, "lrcourse", "export", "--by=exercise").output
    words = {"correct": CORRECT, "blank": BLANK, "review": WRITTEN}
    found = {
        (line["student"], line["exercise"]): words.get(line["status"], line["mistake"])
        for line in csv.DictReader(export.splitlines())
    }
    made = {(student, name): did for student in truth for name, did in truth[student].items()}
    assert found == made, sorted(found.items() ^ made.items())[:10]
    assert len(list(root.glob("feedback/*/*/*.html"))) == len(truth)
    return export


def notebooks(work: Path, options: argparse.Namespace) -> None:
    for name in options.names:
        assignment, truth = new_class(work / name, name, options.students, options.seed)
        stock, _ = stock_for_the_class(assignment, options.stock_sample)
        ours = run(work / name, "lrcourse", "grade").seconds
        ratio(f"`grade` {options.students} of {name}", ours, stock, 40 if name == MAIN else 20)
        export = graded_rightly(work / name, truth)
        if name == MAIN:
            ours = run(work / name, "lrcourse", "grade", "--force", "--workers=1").seconds
            same = graded_rightly(work / name, truth) == export
            row("The same on one worker", f"{ours:.1f} s", "", "the same marks", same)


def hard(work: Path, options: argparse.Namespace) -> None:
    size, sample = options.students, options.stock_sample
    assignment, truth = new_class(work / "loops", MAIN, size, options.seed)
    stock, one = stock_for_the_class(assignment, sample)
    endless = assignment.students()[::20]
    for student in endless:
        make_endless(notebook_of(assignment, student))
        truth[student]["r_squared"] = "never_finishes"
    stock += len(endless) * (stock_seconds(assignment, endless[:1]) - one)
    ratio(f"{MAIN}, 5% endless loops", run(work / "loops", "lrcourse", "grade").seconds, stock, 15)
    graded_rightly(work / "loops", truth)

    for label, stored, target in (
        ("5 MB of figures in each file", True, 15),
        ("no lecture figures", False, None),
    ):
        assignment, truth = new_class(work / "other", MAIN, size, options.seed, figures=stored)
        for student in assignment.students() * stored:
            store_figures(notebook_of(assignment, student))
        stock, _ = stock_for_the_class(assignment, sample)
        ratio(f"{MAIN}, {label}", run(work / "other", "lrcourse", "grade").seconds, stock, target)
        graded_rightly(work / "other", truth)
        shutil.rmtree(work / "other")


def large(work: Path, options: argparse.Namespace) -> None:
    size, root = 10 * options.students, work / "large"
    new_class(work / "small", MAIN, options.students, options.seed)
    small = run(work / "small", "lrcourse", "grade", watch_memory=True)
    assignment, truth = new_class(root, MAIN, size + 1, options.seed + 1)
    *students, late = assignment.students()
    stock = stock_seconds(assignment, [late])
    shutil.move(assignment.submitted(late).parent, work / "late")
    with zipfile.ZipFile(work / "download.zip", "w", zipfile.ZIP_DEFLATED) as download:
        for student in students:
            entry = f"{MAIN}_{student}_attempt_2026-03-02-13-10-31_{MAIN}.ipynb"
            download.write(notebook_of(assignment, student), entry)
            shutil.rmtree(assignment.submitted(student).parent)
    (work / "class.csv").write_text("\n".join(["Username", *students]))
    run(root, "lrcourse", "roster", str(work / "class.csv"))
    collect = run(root, "lrcourse", "collect", MAIN, str(work / "download.zip"))

    big = run(root, "lrcourse", "grade", watch_memory=True)
    growth = big.seconds / small.seconds
    times = f"{big.seconds:.0f} s: {growth:.1f} × {small.seconds:.1f} s"
    row(
        f"`grade` {size:,} of {MAIN}",
        times,
        "",
        f"11 × the time for {options.students}",
        growth <= 11,
    )
    memory = f"{big.megabytes:.0f} MB; {small.megabytes:.0f} MB for {options.students}"
    row("Its memory", memory, "", "1,500 MB", big.megabytes < 1500)
    shutil.move(work / "late", assignment.submitted(late).parent)
    ratio("One more, handed in late", run(root, "lrcourse", "grade").seconds, stock, 1)
    graded_rightly(root, truth)
    limit(f"`collect` a zip of {size:,}", collect.seconds, 5)
    for command, more in (("grade", " with nothing new"), ("export", ""), ("report", "")):
        limit(f"`{command}`{more}, for {size:,}", run(root, "lrcourse", command).seconds, 5)


def student(work: Path, options: argparse.Namespace) -> None:
    root = work / "student"
    run(work, "lrcourse", "init", root.name)
    run(root, "lrcourse", "release", *options.names)
    limit("`lrcourse --help`", min(run(root, "lrcourse", "--help").seconds for _ in range(5)), 0.3)
    assignments = Course.find(root).assignments(options.names)
    compileall.compile_dir(root / "release", quiet=2)
    folder = assignments[0].released.parent
    extra = import_seconds(folder, "lrlib") - import_seconds(folder, "numpy")
    limit("`import lrlib`, beyond `import numpy`", extra, 0.1)
    all_cells, redraws, checks = zip(*map(waits, assignments), strict=True)
    seconds, name = max(checks)
    limit(f'The slowest `check`: "{name}"', seconds, 0.1)
    for what, times, target in (("widget redraw", redraws, 0.15), ("Run All", all_cells, 10)):
        seconds, name = max(zip(times, options.names, strict=True))
        limit(f"The slowest {what}: {name}", seconds, target)


def main() -> None:
    names = [each.name for each in Course(MATERIAL, Settings()).assignments()]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--names", nargs="+", choices=names, default=names)
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--stock-sample", type=int, default=10, help="notebooks that stock grades; 200 takes hours"
    )
    options = parser.parse_args()
    for folder in [sysconfig.get_path("purelib"), *map(package_folder, ["lrlib", "lrcourse"])]:
        compileall.compile_dir(folder, quiet=2, workers=0)
    print(
        f"{usable_cores()} cores, {platform.machine()}, Python {platform.python_version()}, "
        f"nbgrader {version('nbgrader')}\n\n"
        "| What | lrcourse | Stock | Target | Met |\n| --- | --- | --- | --- | --- |"
    )
    for part in options.parts:
        with tempfile.TemporaryDirectory() as work:
            globals()[part](Path(work), options)


if __name__ == "__main__":
    main()
