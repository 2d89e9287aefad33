"""Work out which code to run for a notebook, statement by statement."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from lrcourse.errors import SetAside
from lrcourse.intake.notebook import Cell, coded_cells
from lrcourse.intake.syntax import to_python

MAX_STATEMENTS = 20_000


@dataclass(frozen=True)
class Statement:
    """One top-level statement. Each runs by itself, so that an error stops no other."""

    block: int
    index: int
    binds: frozenset[str]
    reads: frozenset[str]
    imports: bool


@dataclass(frozen=True)
class Block:
    """A cell that will run."""

    cell: Cell
    python: str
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
        python, module, syntax_error = to_python(cell.source)
        statements = [_statement(len(self.blocks), *each) for each in enumerate(module.body)]
        # Lecture illustrations bind no names, so no answer can depend on them. A student's copy
        # differs from the course's if it is from an earlier release.
        lecture = from_course or (cell.grade_id and not answers)
        if lecture and not any(each.binds for each in statements) and not syntax_error:
            return
        self.blocks.append(Block(cell, python, answers, from_course, syntax_error))
        self.statements += statements
        with suppress(RecursionError):  # A sum of hundreds of terms is too deep to write out.
            self.tree += f"{ast.unparse(module)}\n"

    def imports(self) -> list[str]:
        nodes = (node for block in self.blocks for node in ast.parse(block.python).body)
        return [
            ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)
        ]

    def needed(self) -> set[Statement]:
        """Return the imports, and the statements that bind a name which an answer may rest on."""
        binders = defaultdict(list)
        for statement in self.statements:
            for name in statement.binds:
                binders[name].append(statement)
        needed = {statement for statement in self.statements if statement.imports}
        names = list(self.exercises)
        while names:
            for statement in binders.pop(names.pop(), []):
                needed.add(statement)
                names += statement.reads
        return needed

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
    """Return the cells of a course notebook that define something: its set-up and its answers."""
    program = Program(list(coded_cells(cells)))
    for cell in cells:
        if cell.kind == "code":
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


def _statement(block: int, index: int, node: ast.stmt) -> Statement:
    parts = list(ast.walk(node))
    reads = {part.id for part in parts if isinstance(part, ast.Name)}
    if isinstance(node, ast.FunctionDef):
        reads -= {part.arg for part in node.args.args}
        reads -= {name for step in node.body for name in _bindings(step)}
    imports = not isinstance(node, ast.FunctionDef) and ast.alias in map(type, parts)
    return Statement(block, index, frozenset(_bindings(node)), frozenset(reads), imports)


def _bindings(statement: ast.AST) -> Iterator[str]:
    waiting = [statement]
    while waiting:
        match node := waiting.pop():
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                yield node.name
            case ast.alias():
                yield (node.asname or node.name).partition(".")[0]
            case ast.Name(ctx=ast.Store()):
                yield node.id
            case ast.Lambda() | ast.comprehension():
                pass
            case _:
                waiting += ast.iter_child_nodes(node)
