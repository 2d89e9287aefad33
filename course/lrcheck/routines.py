"""Find the functions that an exercise rules out: in their libraries, or pasted into a notebook."""

import dis
import sys
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from types import CodeType, FunctionType
from typing import Any

from lrcheck import LIBRARY

# Code with fewer steps or attributes than this could be the same by chance.
_MIN_STEPS, _MIN_ATTRIBUTES = 10, 6
_ATTRIBUTE_STEPS = {"LOAD_ATTR", "LOAD_METHOD", "STORE_ATTR"}


def loaded(ruled_out: frozenset[str]) -> dict[FunctionType, str]:
    """Return the ruled-out functions of the modules imported so far, each with a name to show."""
    packages = {entry.partition(".")[0] for entry in ruled_out}
    found: dict[FunctionType, str] = {}
    for module in list(sys.modules):
        package = module.partition(".")[0]
        if package in packages and not module.startswith(f"{LIBRARY}.checking"):
            whole = f"{package}.*" in ruled_out
            for name, functions in _defined_in(module).items():
                if whole or name in ruled_out:
                    found |= dict.fromkeys(functions, package if whole else name)
    return found


def copies(ruled_out: frozenset[str]) -> dict[FunctionType, str]:
    """Return the notebook's functions that are copies of ours, if ours are ruled out."""
    if f"{LIBRARY}.*" not in ruled_out:
        return {}
    own = _functions(vars(sys.modules["__main__"]).values(), "__main__")
    return {each: f"code copied from {LIBRARY}" for each in own if is_copy(each.__code__)}


@lru_cache(maxsize=1000)
def is_copy(code: CodeType) -> bool:
    """Tell whether `code`, or a function inside it, does the same steps as one that we ship.

    Names of variables and functions, comments and type annotations make no difference.
    """
    if any(is_copy(inner) for inner in code.co_consts if isinstance(inner, CodeType)):
        return True
    steps = _steps(code) if len(code.co_names) >= _MIN_ATTRIBUTES else ()
    attributes = {step for step in steps if step.isidentifier()}
    if len(steps) < _MIN_STEPS or len(attributes) < _MIN_ATTRIBUTES:
        return False
    return any(attributes <= {*ours.co_names} and _steps(ours) == steps for ours in _shipped())


def _steps(code: CodeType) -> tuple[str, ...]:
    """List the attributes and the operators that the code uses, in order."""
    return tuple(
        step.argval if step.opname in _ATTRIBUTE_STEPS else step.argrepr
        for step in dis.get_instructions(code)
        if step.opname in _ATTRIBUTE_STEPS or step.opname == "BINARY_OP"
    )


@cache
def _shipped() -> list[CodeType]:
    return [function.__code__ for function in loaded(frozenset([f"{LIBRARY}.*"]))]


@cache
def _defined_in(module: str) -> dict[str, list[FunctionType]]:
    package = module.partition(".")[0]
    found: dict[str, list[FunctionType]] = {}
    for function in _functions(getattr(sys.modules[module], "__dict__", {}).values(), module):
        found.setdefault(f"{package}.{function.__name__.lstrip('_')}", []).append(function)
    return found


def _functions(values: Iterable[object], module: str) -> Iterator[FunctionType]:
    """Yield the functions of `module` among `values`, also inside classes and decorators."""
    waiting: list[Any] = list(values)
    seen = set()
    while waiting:
        value = waiting.pop()
        kind: Any = type(value)  # isinstance would run the code of a lazy object.
        if id(value) in seen:
            continue
        seen.add(id(value))
        if issubclass(kind, type):
            # A library may say that a class is in its package, as pandas does of DataFrame.
            if f"{module}.".startswith(f"{vars(value).get('__module__')}."):
                waiting += vars(value).values()
        elif kind in (property, cached_property, classmethod, staticmethod):
            waiting += [getattr(value, part, None) for part in ("fget", "func", "__func__")]
        elif kind.__dictoffset__ and hasattr(kind, "__get__"):  # A function, or a wrapper of one.
            waiting.append(vars(value).get("__wrapped__"))
            if kind is FunctionType and value.__globals__.get("__name__") == module:
                yield value
