"""Turn a cell's text into Python statements, keeping its line numbers."""

import ast
import re
import warnings
from collections.abc import Callable
from copy import copy
from itertools import pairwise

_DEFINITION = re.compile(r"^(@.*\n){0,9}(def|class|import|from) ", re.MULTILINE)

# Rewrites a cell that holds IPython's syntax as Python.
Translate = Callable[[str], str]


def to_python(source: str, translate: Translate) -> tuple[str, str]:
    """Return the code that can run, and the cell's first syntax error if it has one."""
    if not _syntax_error(source):
        return source, ""
    source = translate(source)
    if error := _syntax_error(source):
        # The cell's other imports and helpers may serve later exercises.
        starts = [0, *(found.start() for found in _DEFINITION.finditer(source)), len(source)]
        pieces = [source[start:end] for start, end in pairwise(starts)]
        source = "".join(map(_part_that_parses, pieces))
        source = "" if _syntax_error(source) else source
    return source, error


def _part_that_parses(piece: str) -> str:
    """Keep a whole function, even if a line below it is broken."""
    function = re.split(r"(?m)^(?!def |[\s@#)]|$)", piece)[0]
    kept = next(
        x for x in (piece, function if "return" in function else "", "") if not _syntax_error(x)
    )
    return kept + "\n" * (piece.count("\n") - kept.count("\n"))


def top_level(python: str) -> list[ast.stmt]:
    """Return the statements. `import a, b` counts as two, so that b does not fail with a."""
    statements: list[ast.stmt] = []
    with warnings.catch_warnings(action="ignore"):
        body = ast.parse(python).body
    for node in body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for name in node.names:
                statements.append(single := copy(node))
                single.names = [name]
        else:
            statements.append(node)
    return statements


def _syntax_error(source: str) -> str:
    try:
        top_level(source)
    except SyntaxError as error:
        return f"{type(error).__name__}: {error.msg} (line {error.lineno} of the cell)"
    except (ValueError, RecursionError, MemoryError):
        return "The cell holds a null character, or is nested too deeply."
    return ""
