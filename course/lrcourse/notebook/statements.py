"""Describe each top-level statement of a cell by the names that it binds, reads and changes."""

import ast
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from lrcourse.notebook.syntax import top_level

_SHOWS = {"print", "display", "check"}


@dataclass(frozen=True, eq=False)
class Statement:
    """In `reads` and `changes`, an attribute counts as a name, and is written like ".mean"."""

    text: str  # Without its comments and layout.
    binds: frozenset[str]
    reads: frozenset[str]
    changes: frozenset[str]  # Attributes that it sets, and names that it deletes or makes global.
    calls: frozenset[str]  # What it calls as soon as it runs.
    checks: frozenset[str]  # The exercises that it gives to `check`.
    imports: bool
    holds_data: bool  # What it binds could be changed in place later, as a list can.

    @property
    def only_shows(self) -> bool:
        return not self.binds and not self.changes and self.calls <= _SHOWS


@lru_cache(maxsize=256)  # The course's own cells come again in every notebook.
def statements_of(python: str) -> tuple[Statement, ...]:
    return tuple(_describe(node, python) for node in top_level(python))


def _describe(node: ast.stmt, cell: str) -> Statement:
    parts, at_once = list(ast.walk(node)), list(_run_at_once(node))
    attributes = [part for part in parts if isinstance(part, ast.Attribute)]
    try:
        text = ast.unparse(node)
        with warnings.catch_warnings(action="ignore"):
            reads = set(_global_names(symtable.symtable(text, "", "exec")))
    except (RecursionError, SyntaxError, ValueError):  # As in a sum of hundreds of terms.
        text, reads = cell, {part.id for part in parts if isinstance(part, ast.Name)}
    changes = {f".{part.attr}" for part in attributes if not isinstance(part.ctx, ast.Load)}
    binds, calls, checks = set[str](), set[str](), set[str]()
    for part in parts:
        changes.update(part.names if isinstance(part, ast.Global) else ())
    for part in at_once:
        match part:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                binds.add(part.name)
            case ast.alias():
                binds.add((part.asname or part.name).partition(".")[0])
            case ast.Name(ctx=ast.Store()):
                binds.add(part.id)
            case ast.Name(id=name, ctx=ast.Del()):
                changes.add(name)
            case ast.Subscript(ctx=ast.Store() | ast.Del()):
                calls.add(".__setitem__")
            case ast.Call(func=function, args=arguments, keywords=keywords):
                name = getattr(function, "id", "") or f".{getattr(function, 'attr', '')}"
                calls.add(name)
                if name.lstrip(".") == "check":
                    given = [*arguments, *(each.value for each in keywords)]
                    checks.update(str(getattr(x, "id", getattr(x, "value", ""))) for x in given)
    return Statement(
        text,
        frozenset(binds),
        frozenset(reads | {f".{part.attr}" for part in attributes}),
        frozenset(changes),
        frozenset(calls),
        frozenset(checks),
        imports=any(isinstance(part, ast.alias) for part in at_once),
        holds_data=bool(changes) or not _is_fixed(node),
    )


def _run_at_once(statement: ast.AST) -> Iterator[ast.AST]:
    """Walk the statement, but for the bodies of functions and the variables of comprehensions."""
    waiting = [statement]
    while waiting:
        yield (node := waiting.pop())
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                waiting += node.decorator_list
            case ast.comprehension():
                waiting += [node.iter, *node.ifs]
            case ast.Lambda():
                pass
            case _:
                waiting += ast.iter_child_nodes(node)


def _global_names(table: symtable.SymbolTable) -> Iterator[str]:
    for symbol in table.get_symbols():
        if symbol.is_referenced() and symbol.is_global():
            yield symbol.get_name()
    for inner in table.get_children():
        yield from _global_names(inner)


def _is_fixed(node: ast.AST | None) -> bool:
    """Tell whether the node gives only a module, a constant or a function with no memory."""
    match node:
        case ast.Assign(value=value) | ast.UnaryOp(operand=value):
            return _is_fixed(value)
        case ast.BinOp(left=ast.Constant(), right=ast.Constant()):
            return True
        case ast.FunctionDef(decorator_list=[], args=given) | ast.Lambda(args=given):
            return all(map(_is_fixed, [*given.defaults, *given.kw_defaults]))
    return node is None or isinstance(node, ast.Constant | ast.Import | ast.ImportFrom)
