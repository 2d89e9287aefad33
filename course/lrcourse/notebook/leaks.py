"""Prove that a notebook for students holds nothing that is meant for the instructor alone."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import takewhile
from typing import Any
from urllib.parse import unquote

from lrcourse.model.errors import CourseError
from lrcourse.notebook.cells import Cell, answer_cells, coded_cells, parse_cells
from lrcourse.notebook.program import defines

_REGIONS = ("SOLUTION", "HIDDEN TESTS", "MARK SCHEME")
_MARKERS = [f"{edge} {region}" for region in _REGIONS for edge in ("BEGIN", "END")]
_RUBRIC = re.compile(r"^\W*(\*\*|#+ *)(rubric|(a )?model answer)\b", re.IGNORECASE | re.MULTILINE)
_SHORTEST = 25  # Characters. Less than this of a solution can turn up by chance.


def remove_leftovers(notebook: Any) -> None:
    """Drop what nbgrader leaves of the hidden parts: their pictures, and what widgets showed."""
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        for name in list(cell.get("attachments", ())):
            if not re.search(rf"attachment:{re.escape(name)}(?![\w.-])", unquote(cell.source)):
                del cell.attachments[name]


def require_clean(source: list[Cell], notebook: Any) -> None:
    """Raise CourseError unless `notebook`, which was made from `source`, is safe to hand out."""
    released = parse_cells(json.dumps(notebook).encode())
    faults = [*_marker_faults(source), *_stub_faults(released), *_copy_faults(source, released)]
    metadata = _squeezed(str([notebook.metadata, *(cell.metadata for cell in notebook.cells)]))
    for name, part in _hidden_parts(source):
        if _squeezed(repr(part)[1:-1]) in metadata:
            raise CourseError(f"The notebook's metadata holds a copy of the answer to {name}.")
    if faults:
        cell, fault = faults[0]
        raise CourseError(f"The cell that starts {cell.source[:40]!r} {fault}.")


def _marker_faults(source: list[Cell]) -> Iterator[tuple[Cell, str]]:
    for cell in source:
        for line in cell.source.splitlines():
            if not any(marker in line for marker in _MARKERS) and (meant := _meant_marker(line)):
                yield cell, f"has {line.strip()!r}, which hides nothing. Write ### {meant}"
        for region in _REGIONS:
            if cell.source.count(f"BEGIN {region}") != cell.source.count(f"END {region}"):
                yield cell, f"needs one BEGIN {region} for each END {region}"


def _meant_marker(line: str) -> str:
    """Return the marker that a line looks like, or "" if it looks like none."""
    words = re.findall(r"[A-Z]+", line.upper().replace("START", "BEGIN").replace("STOP", "END"))
    if not 0 < len(words) <= 4:
        return ""

    def likeness(marker: str) -> float:
        orders = words, words[-1:] + words[:-1]
        return max(SequenceMatcher(None, "".join(x), _squeezed(marker)).ratio() for x in orders)

    meant = max(_MARKERS, key=likeness)
    # A heading such as "The solution" is also much like a marker, but is not in capitals.
    return meant if likeness(meant) >= (0.7 if line.isupper() else 0.88) else ""


def _stub_faults(released: list[Cell]) -> Iterator[tuple[Cell, str]]:
    for name, cell in coded_cells(released).items():
        with suppress(SyntaxError):
            for node in ast.parse(cell.source).body:
                if isinstance(node, ast.FunctionDef) and node.name == name:
                    before_gap = takewhile(_is_not_a_gap, node.body)
                    if any(isinstance(step, ast.Return) for step in before_gap):
                        yield cell, "returns its answer outside the solution markers"


def _is_not_a_gap(step: ast.stmt) -> bool:
    return "NotImplementedError" not in ast.unparse(step)


def _copy_faults(source: list[Cell], released: list[Cell]) -> Iterator[tuple[Cell, str]]:
    hidden, coded = list(_hidden_parts(source)), coded_cells(source)
    for cell in released:
        for name in coded:
            if cell.kind == "code" and cell.grade_id != name and defines([name], cell.source):
                yield cell, f"defines {name}, but is not its answer cell"
        text = _squeezed(_without_comments(cell.source))
        for name, part in hidden:
            if _squeezed(part) in text:
                yield cell, f"holds a copy of the answer to {name}"
        if cell.points is not None and _RUBRIC.search(cell.source):
            yield cell, "has its rubric or model answer outside the solution markers"


def _hidden_parts(source: list[Cell]) -> Iterator[tuple[str, str]]:
    """Yield each solution as a whole, and each paragraph of a rubric."""
    for name, cell in answer_cells(source).items():
        text = _without_comments(cell.solution)
        parts = [text] if cell.kind == "code" else text.split("\n\n")
        yield from ((name, part) for part in parts if len(_squeezed(part)) >= _SHORTEST)


def _without_comments(text: str) -> str:
    return re.sub(r"#.*", "", text)


def _squeezed(text: str) -> str:
    return "".join(text.split())
