"""Write a file so that a crash or a full disk never leaves half of it."""

import os
from contextlib import suppress
from pathlib import Path


def write_whole(path: Path, text: str | bytes) -> None:
    """Put `text` in `path`, leaving the file untouched if it holds that already."""
    data = text if isinstance(text, bytes) else text.encode("utf-8", "replace")
    with suppress(FileNotFoundError):
        if path.read_bytes() == data:
            return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
