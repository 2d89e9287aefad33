"""Keep the lecture's data safe from a function that changes its arguments."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from types import FrameType, FunctionType
from typing import Any

import numpy as np
from numpy.typing import NDArray


def read_only(*arrays: NDArray[Any]) -> None:
    """Make any later change to these arrays a ValueError. Their copies can be changed.

    Examples
    --------
    >>> x = np.array([1.0, 2.0])
    >>> read_only(x)
    >>> x -= x.mean()
    Traceback (most recent call last):
    ValueError: output array is read-only
    """
    for array in arrays:
        array.setflags(write=False)


@contextmanager
def arguments_copied(cell: FrameType) -> Iterator[None]:
    """Inside the block, call the notebook's functions on copies of the arrays given to them.

    Calls among those functions are left as they are, as a helper may be meant to fill an array.
    """
    # `check` must meet the real function, or it could not see that an argument was changed.
    namespace = {} if "check" in cell.f_code.co_names else cell.f_globals
    running = False

    def on_copies(function: Callable[..., object]) -> Callable[..., object]:
        @wraps(function)
        def call(*arguments: object, **named: object) -> object:
            nonlocal running
            if running:
                return function(*arguments, **named)
            running = True
            try:
                return function(*map(_copy, arguments), **{k: _copy(v) for k, v in named.items()})
            finally:
                running = False

        return call

    originals = {
        name: value
        for name, value in namespace.items()
        if isinstance(value, FunctionType) and not str(value.__module__).startswith("lrlib.")
    }
    wrapped = {name: on_copies(function) for name, function in originals.items()}
    namespace.update(wrapped)
    try:
        yield
    finally:
        for name, function in originals.items():
            if namespace.get(name) is wrapped[name]:  # The block may have defined it again.
                namespace[name] = function


def _copy(value: object) -> object:
    return value.copy() if isinstance(value, np.ndarray) else value
