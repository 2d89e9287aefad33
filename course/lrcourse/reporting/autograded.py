"""Build the notebook that Formgrader shows: the released one, with the student's cells in it."""

import re
from collections import defaultdict
from typing import Any

from lrcourse.intake.notebook import Cell
from lrcourse.marking.marks import Marks
from lrlib.checking.display import as_text


def autograded_notebook(
    notebook: dict[str, Any], released: list[Cell], submitted: list[Cell], marks: Marks
) -> dict[str, Any]:
    """`notebook` is the released notebook's JSON, and `released` its cells."""
    places = {cell.source: place for place, cell in enumerate(released)}
    for place, cell in enumerate(released):
        if cell.grade_id in marks.exercises:
            places[marks.exercises[cell.grade_id].source] = place
    # A student's own cell stays below the last course cell that was above it.
    extra: dict[int, list[dict[str, Any]]] = defaultdict(list)
    place = 0
    for number, cell in enumerate(submitted):
        if cell.source in places:
            place = places[cell.source] if cell.source else place
        else:
            extra[place].append({"id": f"student-{number}", "metadata": {}, **_content(cell)})

    cells = []
    for place, (cell, data) in enumerate(zip(released, notebook["cells"], strict=True)):
        if mark := marks.exercises.get(cell.grade_id):
            text = marks.set_aside or as_text(cell.grade_id, mark.verdict)
            output = {"output_type": "stream", "name": "stdout", "text": text}
            data = data | {"source": mark.source or cell.source, "outputs": [output]}
        cells += [data, *extra[place]]
    return notebook | {"cells": cells}


def _content(cell: Cell) -> dict[str, Any]:
    if cell.kind == "code":
        return {"cell_type": "code", "source": cell.source, "outputs": [], "execution_count": None}
    # Formgrader would run a script in Markdown. As an indented code block it stays text.
    lines = re.split(r"[\r\n]", cell.source)
    return {"cell_type": "markdown", "source": "".join(f"    {line}\n" for line in lines)}
