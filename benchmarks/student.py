"""Time what a student waits for, in a real kernel that runs the released folder."""

import subprocess
import sys
import time
from pathlib import Path

import nbformat
from courses import run
from nbclient import NotebookClient

from lrcourse.model.folder import Assignment
from lrcourse.workflows.simulate import filled_in, solutions

# Each control is moved three times, and its median kept.
TIMER = """
import ipywidgets, statistics, time
def median_seconds(actions):
    times = []
    for action in actions:
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return statistics.median(times)

def moves(widget):
    if hasattr(widget, "options"):
        values = [widget.options[(widget.index + step) % len(widget.options)] for step in (1, 2, 3)]
    else:
        values = [widget.min, widget.max, (widget.min + widget.max) / 2]
    return [lambda value=value: setattr(widget, "value", value) for value in values]

widgets = ipywidgets.widgets.widget._instances.values()
controls = [w for w in widgets if isinstance(w, ipywidgets.FloatSlider | ipywidgets.Dropdown)]
redraw = max(median_seconds(moves(each)) for each in controls)
redraw
"""


def waits(assignment: Assignment) -> tuple[float, float, tuple[float, str]]:
    """Return the seconds for Run All, the slowest widget, and the slowest check with its name."""
    answers = solutions(assignment)
    notebook = nbformat.reads(filled_in(assignment, answers), as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(TIMER))
    clock = {}
    client = NotebookClient(
        notebook,
        resources={"metadata": {"path": assignment.released.parent}},
        on_cell_start=lambda cell, cell_index: clock.update({cell_index: time.perf_counter()}),
    )
    client.execute(stderr=subprocess.DEVNULL)
    redraw = float(notebook.cells[-1].outputs[-1].data["text/plain"])
    # The first call, as the student meets it, with the kernel's messages there and back.
    checks = [
        (clock[place + 1] - clock[place], cell.id.removeprefix("check_"))
        for place, cell in enumerate(notebook.cells)
        if cell.id.startswith("check_")
    ]
    return clock[max(clock)] - clock[0], redraw, max(checks)


def import_seconds(folder: Path, module: str) -> float:
    return min(run(folder, sys.executable, "-c", f"import {module}").seconds for _ in range(9))
