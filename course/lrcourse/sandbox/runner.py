"""Inside the student's process: run their statements, find their answers, and call them."""

import ast
import builtins
import inspect
import random
import socket
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np
import numpy.random
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from lrcourse.sandbox import wire
from lrlib.checking.outcome import Outcome, Watch, observe
from lrlib.checking.practice import is_blank
from lrlib.checking.values import decode, encode

_BUILTINS = dict(vars(builtins))


class Runner:
    """Serves the requests of one `Session`. Each public method below `serve` is one of them."""

    def __init__(self) -> None:
        self.shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
        # `!pip install` must not change the grader, even where nothing confines it.
        vars(self.shell)["system"] = lambda _command: None
        self.namespace: dict[str, Any] = self.shell.user_ns
        self.tools = {name: value for name, value in _BUILTINS.items() if _is_tool(value)}
        self.answers: dict[str, Callable[..., object]] = {}
        self.homes: dict[str, int] = {}  # The block that each answer came from.
        self.scopes: dict[str, dict[str, Any]] = {}  # The names as they stood after that block.
        self.overruled: set[str] = set()
        self.block = -1

    def serve(self, channel: socket.socket) -> None:
        self.channel = channel
        while True:
            request, *arguments = wire.receive(channel)
            wire.send(channel, ["done", getattr(self, request)(*arguments)])

    def load(self, exercises: list[str], blocks: list[tuple[str, str]], seed: int) -> None:
        self.exercises, self.blocks = exercises, blocks
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002 - students use the global generator.
        # Where default_rng() gets a seed when it is given none.
        vars(numpy.random.bit_generator)["randbits"] = random.Random(seed).getrandbits

    def run(self, block: int, index: int) -> list[Any] | None:
        """Run one statement, and return its error if it has one."""
        python, tagged = self.blocks[block]
        if block != self.block:
            self._end_block()
            self.block, self.nodes = block, ast.parse(python).body
        before = {name: self.namespace.get(name) for name in self.exercises}
        try:
            module = ast.Module([self.nodes[index]], type_ignores=[])
            code = self.shell.compile(module, f"<cell {block}>", "exec")  # type: ignore[arg-type]
            exec(code, self.namespace)
        except BaseException as error:
            return Outcome.of_error(error).to_data()
        finally:
            for name, old in before.items():
                new = self.namespace.get(name)
                if new is old or not callable(new) or is_blank(new):
                    continue
                if name in self.homes and self.blocks[self.homes[name]][1] == name != tagged:
                    self.overruled.add(name)
                else:
                    self.answers[name], self.homes[name] = new, block
        return None

    def finish(self) -> list[Any]:
        self._end_block()
        self.last_scope = dict(self.namespace)
        return [self.homes, sorted(self.overruled)]

    def call(self, name: str, arguments: Any, ruled_out: list[str], replaced: list[str]) -> Any:
        """Call an answer, with the exercises in `replaced` answered from outside."""
        # An answer sees the names that it saw in its own cell, whatever later cells did to them.
        scope = self.last_scope | self.scopes[name] | self.answers
        for earlier in replaced:
            own = scope.setdefault(earlier, lambda: None)
            aliases = [alias for alias, value in scope.items() if value is own]
            scope |= dict.fromkeys(aliases, self._stand_in(earlier, own))
        self.namespace.update(scope)
        watch = Watch(ruled_out, {other: scope.get(other) for other in self.exercises})
        return observe(self.answers[name], decode(arguments), watch).to_data()

    def _end_block(self) -> None:
        # After `sum = 0` or `np = 5` in a scratch cell, answers still need the function or module.
        for name, value in list(self.namespace.items()):
            if _is_tool(value):
                self.tools[name] = value
            elif name in self.tools:
                self.namespace[name] = self.tools[name]
        for name, home in self.homes.items():
            if home == self.block:
                self.scopes[name] = dict(self.namespace)

    def _stand_in(self, name: str, own: Callable[..., object]) -> Callable[..., object]:
        def stand_in(*arguments: object, **keywords: object) -> object:
            if keywords:  # The student may have renamed the parameters.
                arguments = inspect.signature(own).bind(*arguments, **keywords).args
            wire.send(self.channel, ["ask", name, encode(arguments)])
            outcome = Outcome.from_data(wire.receive(self.channel))
            if outcome.raised:
                kinds = (_BUILTINS[kind] for kind in outcome.raised if kind in _BUILTINS)
                raise next(kinds, RuntimeError)(f"{name} cannot work with these arguments")
            return outcome.value

        return stand_in


def _is_tool(value: object) -> bool:
    return callable(value) or isinstance(value, ModuleType)
