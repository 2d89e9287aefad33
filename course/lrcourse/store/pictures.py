"""Keep the pictures of students' Markdown cells, each under the digest of its contents."""

from base64 import b64encode
from collections.abc import Iterable
from pathlib import Path

from lrcourse.model.files import write_whole
from lrcourse.model.folder import Course
from lrcourse.notebook.cells import Cell
from lrcourse.notebook.pictures import with_pictures


def picture_file(course: Course, name: str) -> Path:
    return course.root / "autograded" / ".pictures" / name


def save_pictures(course: Course, notebooks: Iterable[list[Cell]]) -> None:
    for cell in (cell for cells in notebooks for cell in cells):
        for name, data in with_pictures(cell)[1].items():
            write_whole(picture_file(course, name), data)


def picture_as_address(course: Course, name: str) -> str:
    """Return an address that holds the picture itself, or "" if it is not stored."""
    path = picture_file(course, name)
    if not path.is_file():
        return ""
    return f"data:image/{path.suffix[1:]};base64,{b64encode(path.read_bytes()).decode()}"
