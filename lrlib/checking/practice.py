"""The checks that a student runs in the notebook."""

import dis
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Any

from lrlib.checking import display, record
from lrlib.checking.outcome import Outcome
from lrlib.checking.verdict import Verdict
from lrlib.checking.watch import Watch
from lrlib.protect import arguments_copied

# Jupyter starts in the notebook's folder, and a later cell may move away from it.
_RECORD = Path(record.FILE_NAME).absolute()


class NotYet(AssertionError):
    def _render_traceback_(self) -> list[str]:
        """Have IPython show no traceback, which would push the hint out of Validate's dialog."""
        return [str(self)]


def check(name: str | None = None) -> None:
    """Try one of your functions on practice data, or all of them, and say how it went.

    Parameters
    ----------
    name : str, optional
        The exercise, such as ``"variance"``. Leave it out for a table of the whole notebook.
    """
    if not _RECORD.exists():
        display.note(f"Nothing was checked: {record.FILE_NAME} is not beside this notebook.")
        return
    exercises = _read(_RECORD, _RECORD.stat().st_mtime_ns)
    namespace = sys._getframe(1).f_globals
    if name is None:
        display.table({name: _try(name, exercises, namespace) for name in exercises})
    # check(variance) is an easy thing to type.
    elif (name := str(getattr(name, "__name__", name))) not in exercises:
        display.note(f"There is no exercise {name!r}. This notebook has: {', '.join(exercises)}.")
    else:
        verdict = _try(name, exercises, namespace)
        if not verdict.fine and os.environ.get("NBGRADER_EXECUTION") == "validate":
            raise NotYet(display.as_text(name, verdict))
        display.verdict(name, verdict)


@contextmanager
def trying() -> Iterator[None]:
    """Run lecture code that uses your functions, without stopping the notebook if one fails."""
    try:
        with arguments_copied(sys._getframe(2)):  # Frame 1 is contextlib's.
            yield
    except NotImplementedError:
        display.note("This cell uses an exercise that is still blank. Run it again afterwards.")
    except Exception as error:
        display.note(
            f"This cell needs the exercises above to pass. {Outcome.of_error(error).error}"
        )


def is_blank(function: object) -> bool:
    """Tell whether a function is still the stub, which does nothing but raise."""
    code = getattr(function, "__code__", None)
    if code is None or code.co_names != ("NotImplementedError",):
        return False
    return not any(step.opname.startswith("RETURN") for step in dis.get_instructions(code))


@cache
def _read(path: Path, _modified: int) -> dict[str, record.Practice]:
    return {exercise.name: exercise for exercise in record.loads(path.read_text("utf-8"))}


def _try(name: str, exercises: dict[str, record.Practice], namespace: dict[str, Any]) -> Verdict:
    function = namespace.get(name)
    if not callable(function):
        return Verdict("blank", note=f"There is no function called {name}. Run its cell again.")
    if is_blank(function):
        return Verdict(
            "blank", note="Put your answer in place of the `raise` line, and run its cell."
        )
    earlier = takewhile(lambda other: other != name, exercises)
    watch = Watch(exercises[name].ruled_out, {k: namespace[k] for k in earlier if k in namespace})
    verdict = exercises[name].replay(function, watch)
    for other in watch.called if not verdict.fine else ():
        if not _try(other, exercises, namespace).fine:
            # Any hint would be about the other function's slip.
            note = f"This calls your {other}, which does not pass yet. Mend that one first."
            return Verdict(verdict.status, verdict.passed, verdict.checks, note=note)
    return verdict
