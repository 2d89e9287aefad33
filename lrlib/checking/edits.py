"""List the small edits that undo a typical slip of the pen."""

import ast
from collections.abc import Callable, Iterator
from copy import copy
from functools import partial
from typing import Any

MAX_NODES = 600
MAX_EDITS = 500

# The kinds of edit, likeliest first, and what the need for one says of the answer.
ADVICE = {
    "misplaced_bracket": "Two operations happen in the wrong order. Check the brackets.",
    "one_wrong_sign": "One sign is the wrong way round.",
    "misplaced_in_loop": "One line runs at the wrong time. Is it before, inside or after the loop?",
    "loses_the_total": "Should the old value be added to, or replaced?",
    "wrong_operator": "One operator does not do what the formula needs.",
    "wrong_axis": "NumPy works along the wrong axis, or over the whole array.",
    "wrong_summary": "One function is a near relation of the one that the formula needs.",
    "off_by_one": "A count, a power or an index is off by one.",
    "hard_coded_number": "A fixed number stands where the value depends on the arguments.",
    "shares_an_array": "One array gets two names, so a change to either changes both.",
    "square_or_root": "A square, a root or an absolute value is missing, or is one too many.",
    "wrong_variable": "One variable stands where another belongs.",
}
_RELATIONS = {"sum": "mean", "min": "max", "std": "var", "zeros": "ones"}
_RELATIONS |= {second: first for first, second in _RELATIONS.items()}
_OPERATORS: dict[type, list[ast.operator]] = {
    ast.Mult: [ast.Div(), ast.MatMult()],
    ast.Div: [ast.Mult()],
    ast.FloorDiv: [ast.Div()],
    ast.BitXor: [ast.Pow()],
}

Edit = tuple[str, int, Callable[[Any], None], Any, Any]  # Kind, line, setter, old and new.


def variants(function: ast.FunctionDef) -> Iterator[tuple[str, int, str]]:
    """Yield the kind, the line and the whole new source of each edit."""
    nodes = list(ast.walk(function))
    # A `try` could catch the exception that stops a runaway edit.
    if len(nodes) > MAX_NODES or any(isinstance(node, ast.Try) for node in nodes):
        return
    names = [node.arg for node in function.args.args]
    names += [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    edits = [edit for node in nodes for edit in _edits_under(node, [*dict.fromkeys(names)])]
    edits.sort(key=lambda edit: [*ADVICE].index(edit[0]))
    for kind, line, put, old, new in edits[:MAX_EDITS]:
        put(new)
        source = ast.unparse(function)
        put(old)
        yield kind, line, source


def _edits_under(parent: ast.AST, names: list[str]) -> Iterator[Edit]:
    for field, value in ast.iter_fields(parent):
        put = partial(setattr, parent, field)
        slots = [(put, value)]
        if isinstance(value, list):
            slots = [(partial(value.__setitem__, n), child) for n, child in enumerate(value)]
            yield from ((kind, line, put, value, new) for kind, line, new in _moves(value))
        for setter, old in slots:
            for kind, new in _rewrites(old, names):
                yield kind, old.lineno, setter, old, ast.copy_location(new, old)


def _moves(body: list[Any]) -> Iterator[tuple[str, int, list[Any]]]:
    """Move one statement into a loop, or out of it."""
    for place, loop in enumerate(body):
        if isinstance(loop, ast.For | ast.While):
            before, inside, after = body[:place], loop.body, body[place + 1 :]
            for moved, parts in [
                (inside[-1:], (before, inside[:-1], inside[-1:] + after)),
                (inside[:1], (before + inside[:1], inside[1:], after)),
                (after[:1], (before, inside + after[:1], after[1:])),
                (before[-1:], (before[:-1], before[-1:] + inside, after)),
                (inside[-1:], (before, inside[-1:] + inside[:-1], after)),
            ]:
                if moved and parts[1]:
                    new = [*parts[0], _with(loop, body=parts[1]), *parts[2]]
                    yield "misplaced_in_loop", moved[0].lineno, new


def _rewrites(node: Any, names: list[str]) -> Iterator[tuple[str, ast.AST]]:
    for new in _rebracketed(node):
        yield "misplaced_bracket", new
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op):
            if isinstance(op, ast.Add | ast.Sub):
                other = ast.Sub() if isinstance(op, ast.Add) else ast.Add()
                yield "one_wrong_sign", _with(node, op=other)
            yield from (("wrong_operator", _with(node, op=o)) for o in _OPERATORS.get(type(op), []))
        case ast.UnaryOp(ast.USub(), operand):
            yield "one_wrong_sign", operand
        case ast.Assign([target], value):
            for step in (ast.Add(), ast.Sub()):
                yield "loses_the_total", ast.AugAssign(target, step, value)  # type: ignore[arg-type]
            yield (
                "shares_an_array",
                _with(node, value=ast.Call(ast.Attribute(value, "copy"), [], [])),
            )
        case ast.Attribute(attr=name) if name in _RELATIONS:
            yield "wrong_summary", _with(node, attr=_RELATIONS[name])
        case ast.Call(keywords=keywords):
            others = [keyword for keyword in keywords if keyword.arg != "axis"]
            for axis in (0, 1):
                new_axis = ast.keyword("axis", ast.Constant(axis))
                yield "wrong_axis", _with(node, keywords=[*others, new_axis])
        case ast.Constant(int() | float()):
            for variable in map(ast.Name, names):
                yield "hard_coded_number", variable
                yield "hard_coded_number", ast.Call(ast.Name("len"), [variable], [])
        case ast.Name(name, ast.Load()) if name in names:
            yield from (("wrong_variable", ast.Name(other)) for other in names if other != name)
    match node:
        case ast.BinOp(left, ast.Sub() | ast.Div() as op, right):
            kind = "one_wrong_sign" if isinstance(op, ast.Sub) else "wrong_operator"
            yield kind, ast.BinOp(right, op, left)
        case ast.BinOp(left, ast.Mult(), ast.Constant(2) as two):
            yield "wrong_operator", ast.BinOp(left, ast.Pow(), two)
        case ast.BinOp(left, ast.Pow(), _):
            yield "square_or_root", left
        case ast.Call(ast.Name("abs" | "sqrt") | ast.Attribute(attr="abs" | "sqrt"), [inner]):
            yield "square_or_root", inner
        case ast.AugAssign(target, _, value):
            yield "loses_the_total", ast.Assign([target], value)
    own = isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id in names
    if own or isinstance(node, ast.Call | ast.BinOp):
        for power in (2, 0.5):
            yield "square_or_root", ast.BinOp(node, ast.Pow(), ast.Constant(power))
    if own or isinstance(node, ast.Call) or type(getattr(node, "value", None)) is int:
        for step in (ast.Add(), ast.Sub()):
            yield "off_by_one", ast.BinOp(node, step, ast.Constant(1))


def _rebracketed(node: Any) -> Iterator[ast.AST]:
    if isinstance(node, ast.BinOp):
        left, op, right = node.left, node.op, node.right
        match left:
            case ast.BinOp(first, inner, second):
                yield ast.BinOp(first, inner, ast.BinOp(second, op, right))
            case ast.UnaryOp(inner_sign, operand):
                yield ast.UnaryOp(inner_sign, ast.BinOp(operand, op, right))
            case ast.Call(ast.Name("len")):
                pass  # Inside `len` the operation would only vanish.
            case ast.Call(args=[first, *rest]):
                yield _with(left, args=[ast.BinOp(first, op, right), *rest])
            case ast.Call(ast.Attribute(owner, method)):
                yield _with(left, func=ast.Attribute(ast.BinOp(owner, op, right), method))
        if isinstance(right, ast.BinOp):
            yield ast.BinOp(ast.BinOp(left, op, right.left), right.op, right.right)
    match node:
        case ast.Call(args=[ast.BinOp(first, op, second), *rest]):
            yield ast.BinOp(_with(node, args=[first, *rest]), op, second)


def _with(node: Any, **fields: object) -> Any:
    vars(changed := copy(node)).update(fields)
    return changed
