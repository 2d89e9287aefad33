"""Call a function and note what it does."""

import copy
import io
import sys
import threading
import traceback
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import nullcontext, redirect_stderr, redirect_stdout
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from types import CodeType, FrameType, FunctionType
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
    called: tuple[str, ...] = ()  # The student's other exercises that ran.

    @property
    def stopped(self) -> bool:
        return self.raised in {(TIMEOUT,), (CRASH,)}

    @classmethod
    def of_error(cls, error: BaseException) -> Self:
        raised = tuple(kind.__name__ for kind in type(error).__mro__)
        text = f"{raised[0]}: {error}".removesuffix(": ")[:500]
        frames = traceback.walk_tb(error.__traceback__)
        own = [(frame, line) for frame, line in frames if _module(frame) == "__main__"]
        if own:
            frame, line = own[-1]
            inside = frame.f_code.co_name
            text += f" (line {line} of the cell{f', in {inside}' * inside.isidentifier()})"
        return cls(raised=raised, error=text)

    def to_data(self) -> list[Any]:
        return [encode(self.value), *list(vars(self).values())[1:]]

    @classmethod
    def from_data(cls, data: Any) -> Self:
        match data:
            case [value, list(raised), str(error), bool(changed), str(routine), list(called)]:
                kinds, names = tuple(map(str, raised)), tuple(map(str, called))
                return cls(decode(value), kinds, error[:1000], changed, routine[:100], names)
        raise ValueError("not an encoded outcome")


class Watch:
    """Sees which functions run, whatever name they are called by.

    `ruled_out` holds entries such as "numpy.polyfit" (any function of that name in the package)
    and "sklearn.*" (the whole package). `exercises` are the student's functions, by name.
    """

    def __init__(self, ruled_out: Collection[str], exercises: Mapping[str, object]) -> None:
        self.ruled_out, self.exercises = ruled_out, exercises
        self.ran: set[CodeType] = set()
        self.ready_made = ""

    @property
    def called(self) -> tuple[str, ...]:
        """The exercises that ran. One that is not a plain function cannot be seen, so it counts."""
        return tuple(
            name
            for name, function in self.exercises.items()
            if not isinstance(function, FunctionType) or function.__code__ in self.ran
        )

    def __enter__(self) -> None:
        self.previous = sys.getprofile()
        sys.setprofile(self)
        threading.setprofile(self)

    def __exit__(self, error: object, *_: object) -> None:
        if error is None and sys.getprofile() is not self:
            self.ready_made = self.ready_made or "code that it hides from the checks"
        sys.setprofile(self.previous)
        threading.setprofile(None)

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
    function: Callable[..., object],
    arguments: Sequence[Any],
    watch: Watch | None = None,
    adapter: str = "",
) -> Outcome:
    """Call `function` on copies of `arguments`, in silence. `adapter` names a module to go by."""

    def watched(*given: object) -> object:
        with watch or nullcontext():
            return function(*given)

    call = partial(import_module(adapter).call, watched) if adapter else watched
    copies = copy.deepcopy(arguments)
    try:
        with redirect_stdout(_Discard()), redirect_stderr(_Discard()):
            value = decode(encode(call(*copies)))
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        outcome = Outcome.of_error(error)
    else:
        outcome = Outcome(value, changed_arguments=encode(copies) != encode(arguments))
    return replace(outcome, ready_made=watch.ready_made, called=watch.called) if watch else outcome


class _Discard(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)
