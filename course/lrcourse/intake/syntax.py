"""Turn a cell's text into Python, keeping its line numbers.

IPython's own translation is not used. Its time grows with the square of a cell's length, and
grading wants only the code inside magics: not `%timeit`'s loops, nor `!pip`'s changes.
"""

import ast
import re
import textwrap
import warnings
from itertools import pairwise

_CELL_MAGIC = re.compile(r"\A\s*%%(\w+).*")
_WRAPS_PYTHON = {"time", "capture", "prun"}
_LINE_MAGICS = [
    (re.compile(pattern, re.MULTILINE), python)
    for pattern, python in [
        (r"^(>>>|\.\.\.) ", ""),
        (r"^([ \t]*(\w+ *= *)?)%time ", r"\1"),
        (r"^([ \t]*)%pylab\b.*", r"\1from pylab import *"),
        # The file is not there, just as if it had been imported.
        (r"^([ \t]*)%run\b.*", r"\1from the_file_given_to_run import *"),
        (r"^([ \t]*)((\w+ *= *)?(%\w|!(?!=)|\?).*|[\w.]+\?+ *$)", r"\1pass"),
    ]
]
_DEFINITION = re.compile(r"^(@.*\n){0,9}(def|class|import|from) ", re.MULTILINE)


def to_python(source: str) -> tuple[str, ast.Module, str]:
    """Return the code that can run, its tree, and the cell's first syntax error if it has one."""
    module, error = _parse(source)
    if error:
        source = _without_magics(source)
        module, error = _parse(source)
    if error:
        # The cell's other imports and helpers may serve later exercises.
        starts = [0, *(found.start() for found in _DEFINITION.finditer(source)), len(source)]
        pieces = [source[start:end] for start, end in pairwise(starts)]
        source = "".join("\n" * each.count("\n") if _parse(each)[1] else each for each in pieces)
        module, _ = _parse(source)
    return source, module, error


def _without_magics(source: str) -> str:
    if magic := _CELL_MAGIC.match(source):
        if magic[1] not in _WRAPS_PYTHON:
            return ""
        source = "\n" * magic[0].count("\n") + source[magic.end() :]
    for pattern, python in _LINE_MAGICS:
        source = pattern.sub(python, source)
    return textwrap.dedent(source)


def _parse(source: str) -> tuple[ast.Module, str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source), ""
    except SyntaxError as error:
        problem = f"{type(error).__name__}: {error.msg} (line {error.lineno} of the cell)"
    except (ValueError, RecursionError, MemoryError):
        problem = "The cell holds a null character, or is nested too deeply."
    return ast.Module([], type_ignores=[]), problem
