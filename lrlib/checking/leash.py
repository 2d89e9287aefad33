"""Run an edited answer so that it cannot hang, fill the memory or change the student's data."""

import copy
import re
import sys
import warnings
from collections.abc import Callable, Mapping
from types import FrameType
from typing import Any

import numpy as np

MAX_LINES = 20_000
MAX_BYTES = 100_000  # Of one variable. The checks' data take a few hundred.
_FILE = "<edited>"


class Runaway(Exception):
    """The edit is no repair."""


def edited(name: str, source: str, names: Mapping[str, Any]) -> Callable[..., object]:
    """Return the function `name` as `source` defines it among `names`."""

    def function(*arguments: object) -> object:
        lines = 0

        def count(frame: FrameType, *_: object) -> Any:
            nonlocal lines
            if frame.f_code.co_filename != _FILE:
                return None
            lines += 1
            sizes = map(sys.getsizeof, frame.f_locals.values())
            if lines > MAX_LINES or max(sizes, default=0) > MAX_BYTES:
                raise Runaway
            return count

        scope = dict(names)
        for key in scope.keys() & re.findall(r"\w+", source):
            if isinstance(scope[key], np.ndarray | list | dict | set):
                scope[key] = copy.deepcopy(scope[key])
        with warnings.catch_warnings(action="ignore"):
            exec(compile(source, _FILE, "exec"), scope)
        previous = sys.gettrace()
        sys.settrace(count)
        try:
            return scope[name](*arguments)
        finally:
            sys.settrace(previous)

    return function
