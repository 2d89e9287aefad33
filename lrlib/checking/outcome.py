"""Call a function and note what it does."""

import copy
import io
import sys
import traceback
from collections.abc import Callable, Collection, Sequence
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from types import CodeType, FrameType
from typing import Any, Self

from lrlib.checking.values import decode, encode

# Not exceptions: the grader reports these when it has to stop a student's process.
TIMEOUT = "<timeout>"
CRASH = "<crash>"


@dataclass(frozen=True)
class Outcome:
    """What one call did, as plain data."""

    value: Any = None
    raised: tuple[str, ...] = ()  # The exception's class, then its bases.
    error: str = ""
    changed_arguments: bool = False
    ready_made: str = ""  # A ruled-out routine that ran.

    @property
    def stopped(self) -> bool:
        return self.raised in {(TIMEOUT,), (CRASH,)}

    @classmethod
    def of_error(cls, error: BaseException, ready_made: str = "") -> Self:
        raised = tuple(kind.__name__ for kind in type(error).__mro__)
        text = f"{raised[0]}: {error}".removesuffix(": ")[:500]
        frames = traceback.walk_tb(error.__traceback__)
        own = [(frame, line) for frame, line in frames if _module(frame) == "__main__"]
        if own:
            frame, line = own[-1]
            inside = frame.f_code.co_name
            text += f" (line {line} of the cell{f', in {inside}' * inside.isidentifier()})"
        return cls(raised=raised, error=text, ready_made=ready_made)

    def to_data(self) -> list[Any]:
        value, raised = encode(self.value), list(self.raised)
        return [value, raised, self.error, self.changed_arguments, self.ready_made]

    @classmethod
    def from_data(cls, data: Any) -> Self:
        match data:
            case [value, list(raised), str(error), bool(changed), str(ready_made)]:
                names = tuple(name for name in raised if isinstance(name, str))
                return cls(decode(value), names, error[:1000], changed, ready_made[:100])
        raise ValueError("not an encoded outcome")


class Watch:
    """Sees which functions run, whatever name they are called by.

    `ruled_out` holds entries such as "numpy.polyfit" (any function of that name in the package)
    and "sklearn.*" (the whole package).
    """

    def __init__(self, ruled_out: Collection[str]) -> None:
        self.ruled_out = ruled_out
        self.ran: set[CodeType] = set()
        self.ready_made = ""

    def __call__(self, frame: FrameType, event: str, _: object) -> None:
        if event != "call" or frame.f_code in self.ran or self.ready_made:
            return
        module = _module(frame)
        package = module.partition(".")[0]
        name = f"{package}.{frame.f_code.co_name.lstrip('_')}"
        if name not in self.ruled_out and f"{package}.*" not in self.ruled_out:
            self.ran.add(frame.f_code)
        elif not module.startswith("lrlib.checking") and not _importing(frame):
            self.ready_made = name if name in self.ruled_out else package


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def _importing(frame: FrameType) -> bool:
    """Tell whether a library is only setting itself up, which does nobody's exercise."""
    for caller, _ in traceback.walk_stack(frame):
        if _module(caller) == "__main__":
            return False
        if caller.f_code.co_name == "<module>":
            return True
    return False


def observe(
    function: Callable[..., object], arguments: Sequence[Any], watch: Watch | None = None
) -> Outcome:
    """Call `function` on copies of `arguments`, in silence."""
    copies = copy.deepcopy(arguments)
    profiler = sys.getprofile()
    try:
        with redirect_stdout(_Discard()), redirect_stderr(_Discard()):
            sys.setprofile(watch)
            try:
                value = function(*copies)
            finally:
                sys.setprofile(profiler)
            value = decode(encode(value))
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        return Outcome.of_error(error, watch.ready_made if watch else "")
    changed = encode(copies) != encode(arguments)
    return Outcome(value, changed_arguments=changed, ready_made=watch.ready_made if watch else "")


class _Discard(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)
