"""List the files in a zip or a folder, and read them within limits."""

import os
import re
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO

from lrcourse.model.errors import CourseError, SetAside
from lrcourse.model.names import tidy
from lrcourse.notebook.cells import MAX_BYTES
from lrcourse.notebook.submission import NOTEBOOK_NAME

MAX_ENTRIES = 200_000
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)
_CLUTTER = {"__MACOSX", "__pycache__", "site-packages", "node_modules", "Thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class Entry:
    parts: tuple[str, ...]  # Only ever read. No path is made from them.
    size: int
    date: float  # It never makes work late, but it can put a replacement in doubt.
    open: Callable[[], IO[bytes]]
    saved: float = 0  # When it came to this machine. A copy keeps `date`, but not this.

    @property
    def is_notebook(self) -> bool:
        return bool(NOTEBOOK_NAME.fullmatch(self.parts[-1]))

    @property
    def is_zip(self) -> bool:
        return self.parts[-1].lower().endswith(".zip")

    @property
    def is_script(self) -> bool:
        return self.parts[-1].lower().endswith((".py", ".py.txt"))

    @property
    def is_work(self) -> bool:
        return self.is_notebook or self.is_zip

    def read(self) -> bytes:
        if self.size > MAX_BYTES:
            raise SetAside(f"{self.parts[-1]} is over the limit of {MAX_BYTES // 10**6} MB.")
        try:
            with self.open() as file:
                return file.read(self.size + 1)  # A zip may hold more than it declares.
        except (*ZIP_ERRORS, OSError):
            raise SetAside(
                f"{self.parts[-1]} cannot be read: it is damaged, locked or unusually compressed."
            ) from None


@contextmanager
def opened(path: Path) -> Iterator[list[Entry]]:
    """Yield the files of a zip, a folder or a single notebook."""
    if path.is_dir():
        yield _limited(path, _in_folder(path))
    elif (single := _on_disk(path, (path.name,))).is_notebook:
        yield [single]
    else:
        try:
            archive = zipfile.ZipFile(path)
        except ZIP_ERRORS:
            raise CourseError(
                f"{path} is not a folder, a notebook or a whole zip. Was the download cut short?"
            ) from None
        with archive:
            yield _limited(path, (replace(entry, saved=single.date) for entry in in_zip(archive)))


def in_zip(archive: zipfile.ZipFile) -> Iterator[Entry]:
    for info in archive.infolist():
        name = info.filename
        if not info.flag_bits & 0x800:  # Macs write UTF-8 without saying so.
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        parts = tuple(tidy(part) for part in re.split(r"[/\\]", name) if part.strip(". "))
        if parts and name[-1] not in "/\\" and not any(map(_is_clutter, parts)):
            date = time.mktime((*info.date_time, 0, 0, -1))
            yield Entry(parts, info.file_size, date, partial(_open_member, archive, info))


def _open_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    # zipfile unpacks the other methods with no bound on memory.
    if info.compress_type not in {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise zipfile.BadZipFile
    return archive.open(info)


def _in_folder(folder: Path, above: tuple[str, ...] = ()) -> Iterator[Entry]:
    with os.scandir(folder) as found:
        items = sorted((item for item in found if not _is_clutter(item.name)), key=os.fspath)
    for item in items:  # A link is left out: it could point at the solutions.
        if item.is_dir(follow_symlinks=False):
            yield from _in_folder(Path(item), (*above, item.name))
        elif item.is_file(follow_symlinks=False):
            yield _on_disk(Path(item), (*above, item.name))


def _on_disk(path: Path, parts: tuple[str, ...]) -> Entry:
    facts = path.stat()
    parts = tuple(map(tidy, parts))
    return Entry(parts, facts.st_size, facts.st_mtime, lambda: path.open("rb"), facts.st_ctime)


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name in _CLUTTER


def _limited(path: Path, entries: Iterator[Entry]) -> list[Entry]:
    listed = [entry for entry, _ in zip(entries, range(MAX_ENTRIES + 1), strict=False)]
    if len(listed) > MAX_ENTRIES:
        raise CourseError(f"{path} holds more than the limit of {MAX_ENTRIES:,} files.")
    return listed
