"""Inside the student's process: their variables, and which function answers each exercise."""

import ast
import builtins
import codeop
import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

from lrlib.checking.practice import is_blank

_BUILTINS = {name: value for name, value in vars(builtins).items() if name[0] != "_"}


@dataclass
class Answer:
    function: Callable[..., object]
    block: int
    rank: tuple[bool, bool, bool]  # Returns something; is the student's own; is in its own cell.
    scope: dict[str, Any] = field(default_factory=dict)  # The names as that block left them.
    overruled: bool = False  # A later definition lost only by standing outside the answer cell.


class Namespace:
    def __init__(self, exercises: list[str], blocks: list[tuple[str, str]]) -> None:
        self.exercises, self.blocks = exercises, blocks
        self.module = ModuleType("__main__")
        self.names: dict[str, Any] = vars(self.module)
        self.answers: dict[str, Answer] = {}
        self.stubs: dict[str, Callable[..., object]] = {}
        self.tools: dict[str, object] = {}
        self.reused: dict[str, object] = {}  # The data that took a tool's name.
        self.compile: Any = codeop.Compile()  # It remembers `from __future__` imports.
        self.block = -1

    def run(self, block: int, index: int) -> None:
        python, tagged = self.blocks[block]
        if block != self.block:
            self._end_block()
            self.block, self.nodes = block, ast.parse(python).body
        node = self.nodes[index]
        before = {name: self.names.get(name) for name in self.exercises}
        try:
            exec(self.compile(ast.Module([node], []), f"<cell {block}>", "exec"), self.names)
        finally:
            for name, old in before.items():
                if (new := self.names.get(name)) is not old and callable(new):
                    self._consider(name, new, node, tagged == name)

    def finish(self) -> None:
        self._end_block()
        self.names |= self.stubs | {name: answer.function for name, answer in self.answers.items()}
        self.last = dict(self.names)

    def scope(self, name: str, at_end: bool) -> dict[str, Any]:
        """Return the names as the answer's own cell left them, or as the whole notebook did."""
        own = self.reused if at_end else self.answers[name].scope
        return self.last | {key: value for key, value in own.items() if key not in self.exercises}

    def changed_since(self, name: str) -> bool:
        then, now = self.scope(name, at_end=False), self.scope(name, at_end=True)
        return any(now.get(key) is not value for key, value in then.items())

    def _consider(self, name: str, new: Callable[..., object], node: ast.AST, tagged: bool) -> None:
        if is_blank(new):
            self.stubs.setdefault(name, new)
            return
        is_def = isinstance(node, ast.FunctionDef)
        returns = any(isinstance(part, ast.Return) and part.value for part in ast.walk(node))
        own = is_def or getattr(inspect.unwrap(new), "__globals__", None) is self.names
        rank, best = (returns or not is_def, own, tagged), self.answers.get(name)
        if best is None or rank >= best.rank:
            self.answers[name] = Answer(new, self.block, rank)
        elif rank[:2] == best.rank[:2]:
            best.overruled = True

    def _end_block(self) -> None:
        # After `sum = 0` or `del np` in a scratch cell, answers still need the function or module.
        for name, value in list(self.names.items()):
            if callable(value) or isinstance(value, ModuleType):
                if self.tools.get(name) is not value:
                    self.reused.pop(name, None)
                self.tools[name] = value
            elif tool := self.tools.get(name) or _BUILTINS.get(name):
                self.tools[name], self.reused[name] = tool, value
        self.names |= self.tools
        for answer in self.answers.values():
            if answer.block == self.block:
                answer.scope = dict(self.names)
