"""An answer's source code, parsed so that a hint can point into it."""

import ast
import warnings
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

MAX_NODES = 1500


@dataclass(frozen=True)
class Code:
    source: str  # The whole cell, so that lines have the numbers that the student sees.
    cell: ast.Module
    function: ast.FunctionDef
    functions: list[ast.FunctionDef]  # The answer, and the helpers in its cell that it uses.

    @property
    def parameters(self) -> list[str]:
        return [each.arg for each in self.function.args.args]

    def nodes(self, *kinds: type) -> list[Any]:
        """Return the answer's nodes of these kinds, from top to bottom."""
        found: list[Any] = [node for node in ast.walk(self.function) if isinstance(node, kinds)]
        return sorted(found, key=lambda node: (node.lineno, node.col_offset))

    def line(self, number: int) -> str:
        text = self.source.split("\n")[number - 1].partition("  #")[0].strip()
        return f"line {number}: `{text[:150]}`"

    def look_at(self, node: Any) -> str:
        part, line = ast.get_source_segment(self.source, node) or "", self.line(node.lineno)
        if isinstance(node, ast.expr) and "\n" not in part and 0 < len(part) < len(line) - 20:
            return f"Look at `{part}` in {line}"
        return f"Look at {line}"


def read(name: str, source: str) -> Code | None:
    """Find the last definition of `name`, unless it is far longer than any answer needs to be."""
    with suppress(SyntaxError, ValueError, RecursionError):
        with warnings.catch_warnings(action="ignore"):
            cell = ast.parse(source)
        defined = {node.name: node for node in cell.body if isinstance(node, ast.FunctionDef)}
        if function := defined.pop(name, None):
            used = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
            functions = [function, *(node for key, node in defined.items() if key in used)]
            if sum(1 for each in functions for _ in ast.walk(each)) <= MAX_NODES:
                return Code(source, cell, function, functions)
    return None


def sentences(*parts: str) -> str:
    """Join the parts of a hint, and put a full stop after any that ends in code."""
    kept = [part.strip() for part in parts if part.strip()]
    return " ".join(f"{part}." if part.endswith("`") else part for part in kept)
