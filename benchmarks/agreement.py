"""Compare the engine's marks with those from running each notebook in a real ipykernel.

The kernel runs the notebook's cells from top to bottom, but for the lecture's figures. The same
checks then call the functions that it holds. After an exercise fails, later ones are also tried
with its solution typed in.
"""

import argparse
import ast
import json
import tempfile
from functools import partial
from pathlib import Path

from courses import new_class, notebook_of, run
from jupyter_client.manager import run_kernel
from tqdm import tqdm

from lrcheck.call import CallResult
from lrcheck.judge import judge
from lrcheck.values import encode
from lrcourse.marking.checks import Checks
from lrcourse.model.folder import Assignment
from lrcourse.notebook.cells import read_cells
from lrcourse.store.marks import load_marks
from lrcourse.workflows.simulate import solutions

HELPER = """
def _call(function, arguments, adapter):
    import json
    from lrcheck import call as outcome
    from lrcheck import values
    return json.dumps(outcome.observe(function, values.decode(arguments), None, adapter).to_data())
"""


def passed_in_a_kernel(assignment: Assignment, checks: Checks, student: str) -> dict[str, int]:
    with run_kernel(cwd=assignment.released.parent) as kernel:

        def execute(code: str, **options: object) -> dict:
            quiet = {"output_hook": lambda _: None, "stop_on_error": False}
            return kernel.execute_interactive(code, **quiet, **options)["content"]

        def call(function: str, arguments: tuple) -> CallResult:
            given = f"{function}, {encode(arguments)}, {checks.exercises[function].adapter!r}"
            reply = execute("", user_expressions={"it": f"_call({given})"})
            text = reply["user_expressions"]["it"]["data"]["text/plain"]
            return CallResult.from_data(json.loads(ast.literal_eval(text)))

        def passed(name: str) -> int:
            results = checks.run(checks.exercises[name], partial(call, name), student)
            verdict = judge(name, results, [])
            totals[name] = verdict.checks
            return verdict.passed

        for cell in read_cells(notebook_of(assignment, student)):
            if cell.kind == "code":
                execute(cell.source)
        execute(HELPER)
        right, totals = solutions(assignment), {}
        marks = {name: passed(name) for name in right}
        for name, solution in right.items():
            marks[name] = max(marks[name], passed(name))
            if marks[name] < totals[name]:
                execute(solution)
        return marks


def compare(assignment: Assignment, checks: Checks) -> None:
    students, same = assignment.students(), 0
    for student in tqdm(students, disable=None):
        exercises = load_marks(assignment, student).exercises
        ours = {
            name: mark.verdict.passed for name, mark in exercises.items() if mark.kind != "written"
        }
        theirs = passed_in_a_kernel(assignment, checks, student)
        same += ours == theirs
        if ours != theirs:
            print(f"{student}: engine {ours}, kernel {theirs}")
    print(f"{same} of {len(students)} notebooks get the same mark on every exercise.")
    raise SystemExit(same != len(students))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", metavar="ASSIGNMENT")
    parser.add_argument("--students", type=int, default=200)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        root = Path(work, "course")
        assignment, _ = new_class(root, options.name, options.students, seed=2, figures=False)
        run(root, "lrcourse", "grade", options.name)
        Checks(assignment.checks, partial(compare, assignment)).open()


if __name__ == "__main__":
    main()
