"""List the small edits that undo a typical slip."""

import ast
from collections.abc import Iterator
from copy import copy
from typing import Any, NamedTuple

# The kinds of edit, and what the need for one says of the answer. If several edits would each fix
# an answer, the first is reported. So a kind that says something exact stands before a broad one.
ADVICE = {
    "shares_an_array": "One array gets two names, so a change to either changes both.",
    "loses_the_total": "This replaces the old value in each turn, so earlier turns are lost.",
    "keeps_the_old_value": "This builds on the old value, where a new one is needed.",
    "value_not_stored": "The result of this call is not stored anywhere.",
    "needs_new_start": "This loop adds to a variable that still holds an earlier total.",
    "never_updated": "This variable keeps its first value, but should change in each turn.",
    "pairs_all": "These loops do not take the two sequences side by side, one pair at a time.",
    "belongs_outside_loop": "A line runs in each turn of a loop, but belongs outside that loop.",
    "belongs_inside_loop": "A line stands outside a loop, but is needed in each turn of it.",
    "too_late_in_loop": "Two steps inside the loop happen in the wrong order.",
    "loops_over_values": "The loop runs over the values, but they are used as positions.",
    "loops_over_positions": "The loop runs over positions, but they are used as the values.",
    "range_starts_wrong": "This range starts at the wrong number.",
    "range_ends_wrong": "This range ends at the wrong number. A range stops before its end value.",
    "range_is_shifted": "Both ends of this range are off by one.",
    "needs_a_length": "A whole array stands where its length or its shape is needed.",
    "needs_one_entry": "A whole array stands where the loop needs one entry of it.",
    "wrong_start": "A variable starts from the wrong value.",
    "reuses_a_name": "This gives a name a new value, but its old value is needed again later.",
    "times_for_power": "* multiplies, and ** raises to a power. One stands for the other here.",
    "wrong_product": "* multiplies entry by entry, and @ gives the matrix product.",
    "not_an_inverse": "Dividing by a matrix works entry by entry. It does not give the inverse.",
    "wrong_division": "// rounds down to a whole number, and / always gives a float.",
    "takes_all_results": "This routine returns several things, and you need only one of them.",
    "list_for_array": "This is a list, which does not do arithmetic as an array does.",
    "adds_for_joins": "With an array or a NumPy number, + adds. It does not make a list longer.",
    "and_for_comma": "`and` gives only one of its two values. Several results take commas.",
    "not_columns": "This does not put the pieces side by side as columns. Print the shape.",
    "mean_comes_first": "The first argument of `normal` is the mean, and the second the spread.",
    "whole_number_array": "This array holds whole numbers only, so it cuts off any fraction.",
    "sum_or_mean": "A sum and a mean are mixed up.",
    "nested_list": "`append` adds one item, even if that item is a whole list or array.",
    "wrong_function": "This is not the function that is needed here, but a close relative of it.",
    "one_wrong_sign": "One sign is the wrong way round.",
    "misplaced_bracket": "Two operations happen in the wrong order. Check the brackets.",
    "wrong_axis": "NumPy works along the wrong axis, or over the whole array.",
    "rows_for_columns": "Rows and columns are mixed up. Print the shape.",
    "wrong_operator": "One operator does not do what the formula needs.",
    "wrong_order": "Two things stand in each other's place.",
    "wrong_test": "This comparison does not pick out the right cases.",
    "not_added_up": "These are many values, where the formula has one number made from them all.",
    "whole_matrix": "This is a whole matrix, where only some of its entries are needed.",
    "off_by_one": "A count, a power or an index is off by one.",
    "extra_power": "A power, a root or an absolute value here does not belong in the formula.",
    "extra_term": "This holds a term, a factor or a step that does not belong in the formula.",
    "missing_square": "Something here should be squared, and is not.",
    "missing_root": "A square root is missing.",
    "missing_logarithm": "A logarithm is missing.",
    "missing_inverse": "A matrix stands where its inverse is needed.",
    "wrong_index": "An index is missing, or it picks the wrong entries.",
    "wrong_variable": "One variable stands where another belongs.",
    "hard_coded_number": "A fixed number stands where the value depends on the arguments.",
    "missing_factor": "A factor or a divisor is missing.",
}
_RANK = {kind: rank for rank, kind in enumerate(ADVICE)}
_RELATIVES = [
    *[("sum", "mean"), ("min", "max"), ("std", "var"), ("zeros", "ones"), ("any", "all")],
    *[("sort", "argsort"), ("sqrt", "square"), ("empty", "zeros")],
    *[("log10", "log"), ("log2", "log"), ("median", "mean"), ("cumsum", "sum"), ("cdf", "inv_cdf")],
    *[("cdf", "ppf"), ("argmax", "max"), ("prod", "sum")],
]
_STACKS = {"array", "hstack", "vstack", "stack", "concatenate"}
_OPERATORS: dict[type, list[tuple[str, ast.operator]]] = {
    ast.Add: [("one_wrong_sign", ast.Sub()), ("wrong_operator", ast.Mult())],
    ast.Sub: [("one_wrong_sign", ast.Add())],
    ast.Mult: [
        ("wrong_product", ast.MatMult()),
        ("times_for_power", ast.Pow()),
        *[("wrong_operator", op) for op in (ast.Div(), ast.Add())],
    ],
    ast.MatMult: [("wrong_product", ast.Mult())],
    ast.Div: [("wrong_operator", ast.Mult()), ("wrong_division", ast.FloorDiv())],
    ast.FloorDiv: [("wrong_division", ast.Div())],
    ast.Pow: [("times_for_power", ast.Mult())],
}
_TESTS = [ast.Lt(), ast.LtE(), ast.Gt(), ast.GtE(), ast.Eq(), ast.NotEq()]

Rewrites = Iterator[tuple[str, Any]]


class Edit(NamedTuple):
    kind: str
    at: Any  # The node to point the student to.
    old: Any  # A node, or a block of statements.
    new: Any

    def control(self) -> "Edit | None":
        """Return the same edit with a senseless number. If that works too, this shows nothing."""
        match self.new:
            case ast.BinOp(left, _, ast.Constant()) if left is self.old:
                return self._replace(new=changed(self.new, right=ast.Constant(7)))
        return None

    def likeness(self) -> str:
        """Return a text that is equal for edits that undo the same slip in different places."""
        if isinstance(self.old, list):
            return str(id(self))
        if self.kind in {"wrong_product", "wrong_division", "loses_the_total", "wrong_start"}:
            return f"{self.kind} {type(getattr(self.new, 'op', None))}"
        if self.kind == "wrong_axis":
            return ast.unparse(self.new.keywords[-1])
        if self.kind in {"shares_an_array", "list_for_array", "whole_number_array", "not_columns"}:
            return self.kind
        return f"{self.kind} {ast.unparse(self.old)} {ast.unparse(self.new)}"


def apply(tree: Any, *changes: Edit) -> Any:
    """Return `tree` with the changes made. The tree itself stays as it is."""
    waiting = {id(edit.old): edit.new for edit in changes}

    def rebuilt(node: Any) -> Any:
        if not waiting or not isinstance(node, ast.AST | list):
            return node
        node = waiting.pop(id(node), node)
        old = node if isinstance(node, list) else [getattr(node, f, None) for f in node._fields]
        new = [*map(rebuilt, old)]
        if all(a is b for a, b in zip(old, new, strict=True)):
            return node
        if isinstance(node, list):
            return new
        return changed(node, **dict(zip(node._fields, new, strict=True)))

    return rebuilt(tree)


def parts(parent: ast.AST) -> Iterator[tuple[Any, Any]]:
    """Yield each node and each block under `parent`, after its own parent."""
    for _, value in ast.iter_fields(parent):
        if isinstance(value, list) and value and isinstance(value[0], ast.stmt):
            yield parent, value
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and not _only_shows(child):
                yield parent, child
                yield from parts(child)


def _only_shows(node: ast.AST) -> bool:
    match node:
        case ast.Expr(ast.Call(ast.Name("print")) | ast.Constant()) | ast.Raise() | ast.arguments():
            return True
    return False


def variables(function: ast.AST) -> list[str]:
    """Return a function's parameters, and then the other names that it gives a value."""
    nodes = list(ast.walk(function))
    names = [node.arg for node in nodes if isinstance(node, ast.arg)]
    names += [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    return [*dict.fromkeys(names)]


def edits(functions: list[ast.FunctionDef]) -> list[Edit]:
    """Return every edit of the functions, in the order of `ADVICE`."""
    found = []
    for function in functions:
        names = variables(function)
        for parent, old in parts(function):
            if isinstance(old, list):
                found += [Edit(kind, at, old, new) for kind, at, new in _moves(old)]
                found += [
                    Edit("reuses_a_name", at, old, new) for at, new in _renamed(old, function)
                ]
            elif isinstance(old, ast.expr | ast.stmt):
                for kind, new in _rewrites(old, parent, function, names):
                    found.append(Edit(kind, old, old, placed(new, old)))
    return sorted(found, key=lambda edit: _RANK[edit.kind])


def _moves(body: list[Any]) -> Iterator[tuple[str, Any, list[Any]]]:
    """Move one statement into a loop, out of it, or past its neighbour."""
    for place, loop in enumerate(body):
        before, after = body[:place], body[place + 1 :]
        if isinstance(loop, ast.For | ast.While):
            inside = loop.body
            out, into = "belongs_outside_loop", "belongs_inside_loop"
            moves = [(out, inside[-1], before, inside[:-1], inside[-1:] + after)]
            late = [line for line in after[:1] if not isinstance(line, ast.Return)]
            moves += [(into, line, before, [*inside, line], after[1:]) for line in late]
            moves += [("too_late_in_loop", inside[-1], before, inside[-1:] + inside[:-1], after)]
            for n, line in enumerate(inside[:3]):
                moves += [(out, line, [*before, line], inside[:n] + inside[n + 1 :], after)]
            for n, line in list(enumerate(before))[-3:]:
                moves += [(into, line, before[:n] + before[n + 1 :], [line, *inside], after)]
            for line in before:
                if _is_start(line) and line.targets[0].id in names_in(loop):
                    moves += [("needs_new_start", loop, [*before, copy(line)], inside, after)]
                for step in _updates(line, loop):
                    moves += [("never_updated", line, before, [*inside, placed(step, line)], after)]
            for kind, moved, first, middle, last in moves:
                if middle and not _only_shows(moved):
                    yield kind, moved, [*first, changed(loop, body=middle), *last]
        elif isinstance(loop, ast.AugAssign | ast.Expr) and len(body) > 1 and not _only_shows(loop):
            yield "extra_term", loop, before + after


def _is_start(line: Any) -> bool:
    match line:
        case ast.Assign([ast.Name()], ast.Constant() | ast.List([])):
            return True
    return False


def _updates(line: Any, loop: Any) -> Iterator[ast.stmt]:
    """Yield a step for a counter, or for a previous value, that the loop uses but never sets."""
    match line:
        case ast.Assign([ast.Name(used) as target], start) if used in names_in(loop):
            if used not in variables(loop) and isinstance(start, ast.Constant):
                yield ast.AugAssign(target, ast.Add(), ast.Constant(1))
            if used not in variables(loop) and (item := last_name(getattr(loop, "target", None))):
                yield ast.Assign([target], name(item))


def _renamed(body: list[Any], function: ast.FunctionDef) -> Iterator[tuple[Any, list[Any]]]:
    """Give the second value of a name a name of its own, in some of the lines that follow."""

    def renamed(tree: Any, old: str) -> Any:
        uses = [node for node in ast.walk(tree) if getattr(node, "id", "") == old]
        return apply(tree, *(Edit("", use, use, changed(use, id=f"{old}_2")) for use in uses))

    for place, line in enumerate(body):
        before, after = body[:place], body[place + 1 :]
        match line:
            case ast.Assign([ast.Name(old) as target]) if _is_set_before(line, old, function):
                first = changed(line, targets=[renamed(target, old)])
                for kept in {0, max(len(after) - 1, 0)}:
                    rest = after[:kept] + [renamed(each, old) for each in after[kept:]]
                    yield line, [*before, first, *rest]
            case ast.For(ast.Name(old)) if _is_set_before(line, old, function):
                yield line, [*before, changed(renamed(line, old), iter=line.iter), *after]


def _is_set_before(line: ast.stmt, variable: str, function: ast.FunctionDef) -> bool:
    return any(
        getattr(node, "id", getattr(node, "arg", "")) == variable and node.lineno < line.lineno  # type: ignore[attr-defined]
        for node in ast.walk(function)
    )


def _rewrites(node: Any, parent: Any, function: ast.FunctionDef, names: list[str]) -> Rewrites:
    if isinstance(getattr(node, "ctx", None), ast.Store):
        return
    yield from (("misplaced_bracket", new) for new in _rebracketed(node))
    yield from _of_statement(node, parent, names)
    yield from _of_operator(node)
    yield from _of_call(node)
    yield from _of_index(node)
    parameters = [each.arg for each in function.args.args]
    called = isinstance(parent, ast.Call) and parent.func is node
    own = isinstance(node, ast.Name) and node.id in names and not called
    number = isinstance(node, ast.Constant) and type(node.value) in (int, float)
    is_index = isinstance(parent, ast.Slice) or getattr(parent, "slice", None) is node
    if own:
        yield from (("wrong_variable", name(other)) for other in names if other != node.id)
        for index in _counters(function, node) if not isinstance(parent, ast.Subscript) else ():
            yield "needs_one_entry", ast.Subscript(node, name(index), ast.Load())
    elif isinstance(node, ast.Name) and not called and not isinstance(parent, ast.Attribute):
        yield from (("wrong_variable", name(other)) for other in names)
    if number and not isinstance(parent, ast.keyword):
        yield from (("hard_coded_number", name(other)) for other in names)
        yield from (("hard_coded_number", call("len", name(other))) for other in parameters)
    if own or number or isinstance(node, ast.Call) or (is_index and isinstance(node, ast.BinOp)):
        yield from (("off_by_one", _by(node, op, 1)) for op in (ast.Add(), ast.Sub()))
    if not (own or isinstance(node, ast.Call | ast.BinOp | ast.Subscript)) or is_index:
        return
    if not isinstance(parent, ast.Expr | ast.For | ast.Attribute | ast.Subscript):
        yield "missing_square", _by(node, ast.Pow(), 2)
        yield "missing_root", _by(node, ast.Pow(), 0.5)
    if own and node.id in parameters and isinstance(parent, ast.BinOp | ast.Call):
        yield "wrong_index", ast.Subscript(node, ast.Slice(ast.Constant(1)), ast.Load())
    whole = isinstance(parent, ast.Assign | ast.Return)
    if whole or isinstance(getattr(parent, "op", None), ast.MatMult):
        yield "rows_for_columns", call("np.transpose", node)
    if isinstance(node, ast.Call) and last_name(node.func) in {"inv", "pinv"}:
        yield "whole_matrix", call("np.diag", node)
    if whole or (isinstance(parent, ast.Call) and last_name(parent.func) in {"diag", "diagonal"}):
        yield "missing_inverse", call("np.linalg.inv", node)
    if isinstance(parent, ast.Return | ast.AugAssign):
        yield "missing_logarithm", call("np.log", node)
    if whole or isinstance(parent, ast.BinOp):
        yield "not_added_up", call("np.sum", node)
    if own and isinstance(parent, ast.BinOp) and node.id not in parameters:
        yield "list_for_array", call("np.array", node)
    if whole or isinstance(parent, ast.Tuple | ast.AugAssign):
        yield "one_wrong_sign", ast.UnaryOp(ast.USub(), node)
        yield from (("missing_factor", _by(node, op, 2)) for op in (ast.Mult(), ast.Div()))
        for other in parameters[:1]:
            yield "missing_factor", ast.BinOp(node, ast.Div(), call("len", name(other)))


def _of_statement(node: Any, parent: Any, names: list[str]) -> Rewrites:
    match node:
        case ast.For(first, one, [ast.For(second, other, body)]):
            both = ast.Tuple([first, second], ast.Store())
            yield "pairs_all", changed(node, target=both, iter=call("zip", one, other), body=body)
        case ast.For(ast.Tuple(), ast.Tuple(sequences)):
            yield "pairs_all", changed(node, iter=call("zip", *sequences))
        case ast.AugAssign(ast.Name(), ast.Add(), value) if isinstance(parent, ast.For):
            yield "adds_for_joins", changed(node, value=ast.List([value], ast.Load()))
        case ast.BinOp(ast.List(), ast.Add(), right):
            yield "adds_for_joins", changed(node, right=call("list", right))
        case ast.Return(ast.BoolOp(ast.And(), results)):
            yield "and_for_comma", changed(node, value=ast.Tuple(results, ast.Load()))
    match node:
        case ast.Expr(ast.Call(ast.Name(), given) as value):
            for each in (each for each in given if isinstance(each, ast.Name)):
                yield "value_not_stored", ast.Assign([changed(each, ctx=ast.Store())], value)
        case ast.For(iter=ast.Call(ast.Name("range"), [ast.Call(ast.Name("len"), [values])])):
            yield "loops_over_positions", changed(node, iter=values)
        case ast.Assign([_], ast.Constant(0 | 1 as start)):
            yield "wrong_start", changed(node, value=ast.Constant(1 - start))
        case ast.Assign([_], ast.List([])):
            yield "wrong_start", changed(node, value=ast.Constant(0))
        case ast.Assign([target], value):
            if isinstance(value, ast.Name | ast.Subscript) or "asarray" in ast.unparse(value):
                yield "shares_an_array", changed(node, value=call("np.copy", value))
            if isinstance(parent, ast.For | ast.While | ast.If):
                for step in (ast.Add(), ast.Sub()):
                    yield "loses_the_total", ast.AugAssign(target, step, value)  # type: ignore[arg-type]
        case ast.AugAssign(target, op, value):
            yield "keeps_the_old_value", ast.Assign([target], value)
            if isinstance(target, ast.Name):
                yield "shares_an_array", ast.Assign([target], ast.BinOp(name(target.id), op, value))
        case ast.For(iter=ast.Name(items)) if items in names:
            yield "loops_over_values", changed(node, iter=call("range", call("len", node.iter)))
        case ast.Compare(ops=[op]):
            yield from (
                ("wrong_test", changed(node, ops=[o])) for o in _TESTS if type(o) is not type(op)
            )
        case ast.Tuple([first, second, *rest]) | ast.List([first, second, *rest]):
            yield "wrong_order", changed(node, elts=[second, first, *rest])


def _of_operator(node: Any) -> Rewrites:
    if isinstance(node, ast.BinOp | ast.AugAssign):
        yield from ((kind, changed(node, op=op)) for kind, op in _OPERATORS.get(type(node.op), []))
    match node:
        case ast.UnaryOp(ast.USub(), operand):
            yield "one_wrong_sign", operand
        case ast.BinOp(left, ast.Pow(), power):
            yield "extra_power", left
            yield "wrong_order", ast.BinOp(power, ast.Pow(), left)
            if ast.unparse(power) == "-1":
                yield "not_an_inverse", call("np.linalg.inv", left)
        case ast.BinOp(left, op, right):
            by_one = isinstance(op, ast.Add | ast.Sub) and getattr(right, "value", 0) == 1
            yield "off_by_one" if by_one else "extra_term", left
            yield "extra_term", right
            if isinstance(right, ast.BinOp) and isinstance(right.right, ast.Call):
                yield "extra_term", right.right
            if isinstance(op, ast.Sub | ast.Div | ast.MatMult):
                kind = "one_wrong_sign" if isinstance(op, ast.Sub) else "wrong_order"
                yield kind, ast.BinOp(right, op, left)
            if isinstance(op, ast.Div):
                inverse = call("np.linalg.inv", right)
                one = getattr(left, "value", 0) == 1
                yield "not_an_inverse", inverse if one else ast.BinOp(inverse, ast.MatMult(), left)


def _of_call(node: Any) -> Rewrites:
    if not isinstance(node, ast.Call):
        return
    routine, given = last_name(node.func), node.args
    others = [b for pair in _RELATIVES for a, b in (pair, pair[::-1]) if a == routine]
    for other in others:
        plain = isinstance(node.func, ast.Name)
        new = name(f"np.{other}") if plain else changed(node.func, attr=other)
        kind = "sum_or_mean" if {routine, other} == {"sum", "mean"} else "wrong_function"
        yield kind, changed(node, func=new)
    if routine == "append" and len(given) == 1:
        yield "nested_list", changed(node, func=changed(node.func, attr="extend"))
    if routine in _STACKS:
        yield "not_columns", changed(node, func=name("np.column_stack"), keywords=[])
    if routine in {"zeros", "ones", "empty", "range", "arange", "normal"} and given:
        yield "needs_a_length", changed(node, args=[*given[:-1], call("len", given[-1])])
    if routine == "normal" and len(given) in (1, 2):
        yield "mean_comes_first", changed(node, args=[ast.Constant(0), *given])
    if routine in {"sum", "mean", "std", "var", "delete", "insert", "append", *_STACKS}:
        kept = [keyword for keyword in node.keywords if keyword.arg != "axis"]
        for axis in (0, 1, None):
            keywords = [*kept, ast.keyword("axis", ast.Constant(axis))]
            yield "wrong_axis", changed(node, keywords=keywords)
    if routine in {"array", "full", "zeros_like", "empty_like"} or "int" in map(
        last_name, (keyword.value for keyword in node.keywords)
    ):
        yield "whole_number_array", changed(node, keywords=[ast.keyword("dtype", name("float"))])
    if "linalg" in ast.unparse(node.func):
        yield "takes_all_results", ast.Subscript(node, ast.Constant(0), ast.Load())
    if routine in {"range", "arange"} and len(given) in (1, 2):
        start, stop = [ast.Constant(0), *given][-2:]
        starts = [ast.Constant(n) for n in (0, 1) if n != getattr(start, "value", None)]
        yield from (("range_starts_wrong", changed(node, args=[first, stop])) for first in starts)
        for last in (_by(stop, ast.Add(), 1), _by(stop, ast.Sub(), 1)):
            yield "range_ends_wrong", changed(node, args=[start, last])
            yield from (("range_is_shifted", changed(node, args=[first, last])) for first in starts)
    elif len(given) > 1:
        for n in range(len(given) - 1):
            swapped = [*given[:n], given[n + 1], given[n], *given[n + 2 :]]
            yield "wrong_order", changed(node, args=swapped)
    elif given and routine in {"abs", "sqrt"}:
        yield "extra_power", given[0]
        yield "missing_square", _by(given[0], ast.Pow(), 2)
    elif given and routine != "len":
        yield "extra_term", given[0]
    if routine == "round" and given:
        yield "extra_term", given[0]


def _of_index(node: Any) -> Rewrites:
    everything = ast.Slice()
    match node:
        case ast.Attribute(owner, "T"):
            yield "rows_for_columns", owner
        case ast.Attribute(owner, "size"):
            yield "wrong_function", call("len", owner)
        case ast.Call(ast.Name("len"), [owner]):
            yield "rows_for_columns", call("np.size", owner, ast.Constant(1))
        case ast.Subscript(ast.Attribute(attr="shape"), ast.Constant(0 | 1 as axis)):
            yield "rows_for_columns", changed(node, slice=ast.Constant(1 - axis))
        case ast.Subscript(_, ast.Tuple([first, second])):
            yield "rows_for_columns", changed(node, slice=ast.Tuple([second, first], ast.Load()))
        case ast.Subscript(owner, ast.Slice(lower, upper)):
            yield "wrong_index", owner
            yield "wrong_index", changed(node, slice=ast.Slice(upper, lower))
            if lower:
                yield "wrong_index", changed(node, slice=ast.Slice(ast.UnaryOp(ast.USub(), lower)))
        case ast.Subscript(owner, index):
            yield "wrong_index", owner
            yield (
                "rows_for_columns",
                changed(node, slice=ast.Tuple([everything, index], ast.Load())),
            )
            if isinstance(owner, ast.Subscript):
                inner = changed(owner, slice=index)
                yield "rows_for_columns", changed(node, value=inner, slice=owner.slice)


def _rebracketed(node: Any) -> Iterator[ast.AST]:
    if isinstance(node, ast.BinOp):
        left, op, right = node.left, node.op, node.right
        match left:
            case ast.BinOp(first, inner, second):
                yield ast.BinOp(first, inner, ast.BinOp(second, op, right))
                if isinstance(first, ast.BinOp):
                    tail = ast.BinOp(ast.BinOp(first.right, inner, second), op, right)
                    yield ast.BinOp(first.left, first.op, tail)
            case ast.UnaryOp(inner_sign, operand):
                yield ast.UnaryOp(inner_sign, ast.BinOp(operand, op, right))
            case ast.Call(ast.Name("len")):
                pass  # Inside `len` the operation would only vanish.
            case ast.Call(args=[first, *rest]):
                yield changed(left, args=[ast.BinOp(first, op, right), *rest])
            case ast.Call(ast.Attribute(owner, method)):
                inside = ast.Attribute(ast.BinOp(owner, op, right), method, ast.Load())
                yield changed(left, func=inside)
        if isinstance(right, ast.BinOp):
            yield ast.BinOp(ast.BinOp(left, op, right.left), right.op, right.right)
    match node:
        case ast.Call(args=[ast.BinOp(first, op, second), *rest]):
            yield ast.BinOp(changed(node, args=[first, *rest]), op, second)


def _counters(function: ast.FunctionDef, node: Any) -> list[str]:
    """Return the variables of the loops that `node` stands in."""
    return [
        loop.target.id
        for loop in ast.walk(function)
        if isinstance(loop, ast.For) and isinstance(loop.target, ast.Name)
        if loop.lineno < node.lineno <= (loop.end_lineno or 0) and loop.target.id != node.id
    ]


def _by(node: Any, op: ast.operator, number: float) -> ast.BinOp:
    return ast.BinOp(node, op, ast.Constant(number))


def name(dotted: str) -> Any:
    owner, _, last = dotted.rpartition(".")
    return ast.Attribute(name(owner), last, ast.Load()) if owner else ast.Name(last, ast.Load())


def names_in(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def last_name(node: Any) -> str:
    """Return "sum" for both `sum` and `np.sum`."""
    return str(getattr(node, "attr", getattr(node, "id", "")))


def call(routine: str, *arguments: Any) -> ast.Call:
    return ast.Call(name(routine), [*arguments], [])


def changed(node: Any, **fields: object) -> Any:
    vars(new := copy(node)).update(fields)
    return new


def placed(new: Any, old: Any) -> Any:
    """Give the new parts of `new` the place of `old` in the cell."""
    if not hasattr(new, "lineno"):
        ast.copy_location(new, old)
    for child in ast.iter_child_nodes(new):
        if isinstance(child, ast.expr | ast.keyword) and not hasattr(child, "lineno"):
            placed(child, old)
    return new
