"""Inside a confined process: prove that the confinement works on this machine."""

import socket
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from importlib.machinery import PathFinder
from pathlib import Path

_LIBRARIES = ("fractions", "numpy", "scipy", "pandas", "sympy", "matplotlib", "lrlib")


def first_fault(secret: str, outside: str) -> str:
    """Say what is wrong, or return "" if all is as it should be."""
    forbidden: dict[str, Callable[[], object]] = {
        "read the course's secret": lambda: Path(secret).open("rb").close(),
        "write outside its own folder": lambda: _write(Path(outside)),
        "open a socket": lambda: socket.socket().close(),
    }
    for what, attempt in forbidden.items():
        with suppress(PermissionError):
            attempt()
            return f"confined code can still {what}"
    try:
        # Importing them all would take seconds, so read from each and load one with compiled code.
        for name in _LIBRARIES:
            spec = PathFinder.find_spec(name)
            Path(spec.origin if spec and spec.origin else name).read_bytes()
        import_module(name := "scipy.linalg")
    except (OSError, ImportError) as error:
        return (
            f"confined code cannot import {name} ({error}), so right answers would fail. Install "
            "lrcourse and Python on a Linux disk: in WSL, under your home folder and not /mnt/c"
        )
    return ""


def _write(path: Path) -> None:
    path.write_bytes(b"")
    path.unlink()
