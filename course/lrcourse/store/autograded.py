"""Build the notebook that Formgrader shows: the released one, with the student's cells in it."""

from collections import defaultdict
from html import escape
from typing import Any

from lrcheck.practice.display import as_text
from lrcourse.model.results import AutoMarks, Kind
from lrcourse.notebook.cells import Cell

_LEFT_OUT = "# This was not in the student's notebook, and does not count."
_NOTHING_FOUND = "# No answer to this was found. The student's files are in submitted/."


def autograded_notebook(
    notebook: dict[str, Any],
    released: list[Cell],
    submitted: list[Cell],
    marks: AutoMarks,
    rubrics: dict[str, str],
) -> dict[str, Any]:
    """`notebook` is the released notebook's JSON, and `released` its cells."""
    places = {cell.source: place for place, cell in enumerate(released)}
    tagged = {cell.grade_id: place for place, cell in enumerate(released)}
    places |= {mark.source: tagged[name] for name, mark in marks.exercises.items() if mark.source}
    # A student's own cell stays below the last course cell that was above it.
    extra: dict[int, list[dict[str, Any]]] = defaultdict(list)
    place = 0
    for number, cell in enumerate(submitted):
        if cell.source in places:
            place = places[cell.source]
        elif cell.grade_id in rubrics or (marks.set_aside and cell.grade_id in marks.exercises):
            place = tagged[cell.grade_id]
        elif cell.source:
            extra[place].append({"id": f"student-{number}", "metadata": {}, **_content(cell)})

    cells = []
    for place, (cell, data) in enumerate(zip(released, notebook["cells"], strict=True)):
        mark = marks.exercises.get(cell.grade_id)
        if mark and mark.kind is Kind.WRITTEN:
            text = mark.source or marks.set_aside or mark.verdict.note or "Not answered."
            cells += [data | {"source": _as_text(text)}, _rubric(place, rubrics.get(cell.grade_id))]
        elif mark:
            text = marks.set_aside or as_text(cell.grade_id, mark.verdict)
            output = {"output_type": "stream", "name": "stdout", "text": text}
            source = mark.source or (_NOTHING_FOUND if marks.set_aside else cell.source)
            cells.append(data | {"source": source, "outputs": [output]})
        elif cell.grade_id in marks.left_out:
            cells.append(data | {"source": _LEFT_OUT})
        else:
            cells.append(data)
        cells += extra[place]
    return notebook | {"cells": cells}


def _rubric(place: int, rubric: str | None) -> dict[str, Any]:
    lines = ["**For the marker only**", "", *(rubric or "There is no rubric.").splitlines()]
    source = "".join(f"> {line}\n" for line in lines)
    return {"id": f"rubric-{place}", "cell_type": "markdown", "metadata": {}, "source": source}


def _content(cell: Cell) -> dict[str, Any]:
    if cell.kind == "code":
        return {"cell_type": "code", "source": cell.source, "outputs": [], "execution_count": None}
    return {"cell_type": "markdown", "source": _as_text(cell.source)}


def _as_text(markdown: str) -> str:
    """Formgrader would run a script in Markdown. Inside one line of HTML, it stays text."""
    text = "<br>".join(escape(markdown).splitlines())
    return f'<div class="tex2jax_ignore" style="white-space:pre-wrap">{text}</div>'
