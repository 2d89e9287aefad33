"""See which ready-made routines, and which of the student's other answers, a call runs."""

import sys
import threading
import traceback
from collections.abc import Collection, Mapping
from types import CodeType, FrameType, FunctionType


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
