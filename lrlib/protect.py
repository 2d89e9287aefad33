"""Keep the lecture's data safe from a function that changes its arguments."""

from typing import Any

from numpy.typing import NDArray


def read_only(*arrays: NDArray[Any]) -> None:
    """Make any later change to these arrays a ValueError. Their copies can be changed.

    Examples
    --------
    >>> import numpy as np
    >>> x = np.array([1.0, 2.0])
    >>> read_only(x)
    >>> x -= x.mean()
    Traceback (most recent call last):
    ValueError: output array is read-only
    """
    for array in arrays:
        array.setflags(write=False)
