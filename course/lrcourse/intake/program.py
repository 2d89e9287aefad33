"""Work out which code to run for a notebook, statement by statement."""

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field

from lrcourse.errors import SetAside
from lrcourse.intake.notebook import Cell, answer_cells

MAX_STATEMENTS = 20_000


@dataclass(frozen=True)
class Statement:
    """One top-level statement. Each runs by itself, so that an error stops no other."""

    block: int
    index: int
    binds: frozenset[str]


@dataclass(frozen=True)
class Block:
    """A cell that will run."""

    cell: Cell
    python: str  # With magics translated; empty if there is a syntax error.
    answers: str = ""  # The exercise that the cell is tagged with.
    from_course: bool = False
    syntax_error: str = ""


@dataclass
class Program:
    exercises: list[str]
    blocks: list[Block] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    # The code without its comments and layout. The test data depend on it.
    tree: str = ""

    def add(self, cell: Cell, *, from_course: bool = False) -> None:
        answers = cell.grade_id if cell.kind == "code" and cell.grade_id in self.exercises else ""
        try:
            python, module = _parse(cell.source)
            bindings = [frozenset(_bindings(node)) for node in module.body]
            tree = ast.unparse(module)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            self.blocks.append(Block(cell, "", answers, from_course, _describe(error)))
            return
        # Lecture illustrations bind no names, so no answer can depend on them.
        if from_course and not any(bindings):
            return
        block = len(self.blocks)
        self.blocks.append(Block(cell, python, answers, from_course))
        self.statements += [Statement(block, i, names) for i, names in enumerate(bindings)]
        self.tree += f"{tree}\n"

    def imports(self) -> list[str]:
        nodes = (node for block in self.blocks for node in ast.parse(block.python).body)
        return [
            ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)
        ]

    def blocks_meant_for(self, exercise: str) -> list[int]:
        """List the blocks that look like attempts at `exercise`, the likeliest first."""
        meant = [
            (block.answers == exercise, number)
            for number, block in enumerate(self.blocks)
            if not block.from_course
            and (block.answers == exercise or _defines([exercise], block.cell))
        ]
        return [number for _, number in sorted(meant, reverse=True)]


def course_program(cells: list[Cell]) -> Program:
    """Return the set-up that a course notebook's locked cells do, and its answer cells."""
    program = Program(list(answer_cells(cells)))
    for cell in cells:
        if cell.kind == "code" and (cell.locked or cell.points is not None):
            program.add(cell, from_course=True)
    return program


def student_program(setup: Program, given: list[Cell], cells: list[Cell]) -> Program:
    """Return the course's set-up, followed by every cell that is not as the course gave it."""
    program = Program(setup.exercises, list(setup.blocks), list(setup.statements))
    untouched = {cell.source for cell in given}
    own = [cell for cell in cells if cell.source not in untouched]
    # An answer whose cell became text by a stray key still counts. It runs first, so that a
    # discarded attempt kept as text never beats one in code.
    as_text = [cell for cell in own if cell.kind != "code" and _defines(program.exercises, cell)]
    for cell in as_text + [cell for cell in own if cell.kind == "code"]:
        program.add(cell)
        if len(program.statements) > MAX_STATEMENTS:
            raise SetAside(f"The notebook has more than {MAX_STATEMENTS:,} statements.")
    return program


def _defines(exercises: list[str], cell: Cell) -> bool:
    names = "|".join(map(re.escape, exercises))
    return bool(re.search(rf"^[ \t]*def +({names})\b", cell.source, re.MULTILINE))


def _parse(source: str) -> tuple[str, ast.Module]:
    with warnings.catch_warnings(action="ignore"):
        try:
            return source, ast.parse(source)
        except SyntaxError:
            # Slow to import and to run, and most notebooks have no magics.
            from IPython.core.inputtransformer2 import TransformerManager

            python = TransformerManager().transform_cell(source)
            return python, ast.parse(python)


def _describe(error: Exception) -> str:
    if isinstance(error, SyntaxError):
        return f"{type(error).__name__}: {error.msg} (line {error.lineno} of the cell)"
    return f"The cell cannot be parsed: {error or 'it is nested too deeply'}"


def _bindings(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            yield node.name
        case ast.alias():
            yield (node.asname or node.name).partition(".")[0]
        case ast.Name(ctx=ast.Store()):
            yield node.id
        case ast.Name(id="get_ipython"):  # A magic such as %%time may bind anything.
            yield "*"
        case ast.Lambda() | ast.comprehension():
            pass
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _bindings(child)
