"""Load a source notebook's own solutions into this process. Never used on a student's code."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import Mock

from lrcourse.errors import CourseError
from lrcourse.intake.notebook import read_course_cells
from lrcourse.intake.program import course_program


@cache
def load_solutions(source: Path) -> dict[str, Callable[..., object]]:
    program = course_program(read_course_cells(source))
    namespace: dict[str, Any] = {"get_ipython": Mock}  # Magics have nothing to do here.
    for block in program.blocks:
        error = block.syntax_error
        try:
            exec(block.python, namespace)
        except Exception as raised:
            error = repr(raised)
        if error:
            raise CourseError(f"The cell {block.cell.grade_id} of {source} fails: {error}.")
    for name in program.exercises:
        if not callable(namespace.get(name)):
            raise CourseError(f"The graded cell {name} of {source} defines no function {name}.")
    return {name: namespace[name] for name in program.exercises}
