"""Stop a loop of the student's own that does not end, before it fills the memory."""

import math
import sys
import time
import tracemalloc
from collections.abc import Callable
from types import FrameType
from typing import Any

from lrlib.checking.outcome import Endless

# Time on the processor, so a busy machine changes nothing. A right answer needs a few milliseconds.
MAX_SECONDS = 2
MAX_BYTES = 25_000_000
_FREE_TURNS = 8  # Counting memory is slow, and a few turns cannot use much.


def limited(function: Callable[..., object], max_turns: float = math.inf) -> Callable[..., object]:
    """Return `function`, with limits that are tested at each turn of the student's loops."""
    names = getattr(function, "__globals__", None)

    def call(*arguments: object) -> object:
        previous, counting = sys.gettrace(), tracemalloc.is_tracing()
        sys.settrace(_Turns(names, max_turns).enter)
        try:
            return function(*arguments)
        finally:
            sys.settrace(previous)
            if not counting:
                tracemalloc.stop()

    return call


class _Turns:
    def __init__(self, names: object, most: float) -> None:
        self.names, self.most, self.count = names, most, 0

    def enter(self, frame: FrameType, *_: object) -> Any:
        if frame.f_globals is not self.names:
            return None
        last = frame.f_lasti

        def step(frame: FrameType, event: str, _: object) -> Any:
            nonlocal last
            if event == "line":
                # The top of a loop lies outside any `try` in its body, which would catch the stop.
                if frame.f_lasti <= last:
                    self._turn(frame)
                last = frame.f_lasti
            return step

        return step

    def _turn(self, frame: FrameType) -> None:
        self.count += 1
        for name, value in frame.f_locals.items():
            # NumPy would unfold such a list for ever, inside one call that nothing can stop.
            if type(value) is list and value and value[-1] is value:
                raise ValueError(f"the list {name} contains itself")
        if self.count > self.most:
            raise Endless("stopped after too many turns of a loop")
        if self.count == _FREE_TURNS:
            tracemalloc.start()
            self.bytes, self.began = tracemalloc.get_traced_memory()[0], time.thread_time()
        elif self.count > _FREE_TURNS:
            if tracemalloc.get_traced_memory()[0] - self.bytes > MAX_BYTES:
                raise Endless("stopped, as a loop kept using more memory")
            if time.thread_time() - self.began > MAX_SECONDS:
                raise Endless(f"stopped, as a loop was still running after {MAX_SECONDS} seconds")
