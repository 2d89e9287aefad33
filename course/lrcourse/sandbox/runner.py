"""Inside the student's process: serve the requests of one `Session`."""

import builtins
import inspect
import random
import socket
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import numpy.random
from IPython.core.getipython import get_ipython
from IPython.display import display

from lrcourse.sandbox import wire
from lrcourse.sandbox.namespace import Namespace
from lrlib.checking.guard import edited
from lrlib.checking.outcome import Outcome, observe
from lrlib.checking.values import decode, encode
from lrlib.checking.watch import Watch


class Runner:
    """Each public method below `serve` is a request."""

    def serve(self, channel: socket.socket) -> None:
        self.channel = channel
        while True:
            request, *arguments = wire.receive(channel)
            wire.send(channel, ["done", getattr(self, request)(*arguments)])

    def load(self, exercises: list[str], blocks: list[tuple[str, str]], seed: int) -> None:
        self.namespace = Namespace(exercises, blocks)
        sys.modules["__main__"] = self.namespace.module
        vars(builtins).update(display=display, get_ipython=get_ipython)
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002 - students use the global generator.
        # Where default_rng() gets a seed when it is given none.
        vars(numpy.random.bit_generator)["randbits"] = random.Random(seed).getrandbits

    def run(self, block: int, index: int) -> list[Any] | None:
        """Run one statement, and return its error if it has one."""
        try:
            self.namespace.run(block, index)
        except BaseException as error:
            return Outcome.of_error(error).to_data()
        return None

    def finish(self) -> dict[str, list[Any]]:
        self.namespace.finish()
        return {
            name: [answer.block, answer.overruled, self.namespace.changed_since(name)]
            for name, answer in self.namespace.answers.items()
        }

    def call(
        self,
        name: str,
        arguments: Any,
        adapter: str,
        ruled_out: list[str],
        replaced: list[str],
        at_end: bool,
        source: str,
    ) -> Any:
        """Call an answer, with the exercises in `replaced` answered from outside."""
        scope = self.namespace.scope(name, at_end)
        for earlier in replaced:
            own = scope[earlier]
            aliases = [alias for alias, value in scope.items() if value is own]
            scope |= dict.fromkeys(aliases, self._stand_in(earlier, own))
        self.namespace.names.update(scope)
        watch = Watch(ruled_out, {other: scope.get(other) for other in self.namespace.exercises})
        function = self.namespace.answers[name].function
        if source:
            function = edited(name, source, self.namespace.names)
        return observe(function, decode(arguments), watch, adapter).to_data()

    def _stand_in(self, name: str, own: Callable[..., object]) -> Callable[..., object]:
        def stand_in(*arguments: object, **keywords: object) -> object:
            if keywords:  # The student may have renamed the parameters.
                bound = inspect.signature(own).bind(*arguments, **keywords)
                arguments, keywords = bound.args, bound.kwargs
            stub = self.namespace.stubs.get(name, own)
            if keywords or len(arguments) > len(inspect.signature(stub).parameters):
                return own(*arguments, **keywords)  # Only it knows what its extra options mean.
            wire.send(self.channel, ["ask", name, encode(arguments)])
            outcome = Outcome.from_data(wire.receive(self.channel))
            if outcome.raised:
                kinds = (vars(builtins)[kind] for kind in outcome.raised if kind in vars(builtins))
                raise next(kinds, RuntimeError)(f"{name} cannot work with these arguments")
            return outcome.value

        return stand_in
