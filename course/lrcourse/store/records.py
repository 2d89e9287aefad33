"""Keep a dataclass in a JSON file."""

import json
from pathlib import Path
from typing import TypeVar

import msgspec

from lrcourse.model.errors import CourseError, Damaged
from lrcourse.model.files import write_whole

FORMAT = 2  # Of the course folder as a whole. `migrate.py` brings older folders up to it.

Record = TypeVar("Record")


class _Header(msgspec.Struct):
    format: int = 1


def write_record(path: Path, record: object) -> None:
    write_whole(path, json.dumps({"format": FORMAT, **vars(record)}, default=vars))


def read_record(path: Path, kind: type[Record], remedy: str) -> Record | None:
    """Return None if there is no file. `remedy` is what to tell the user if it is damaged."""
    try:
        data = json.loads(path.read_bytes())
        if msgspec.convert(data, _Header).format > FORMAT:
            raise CourseError(f"{path} is from a later version. Upgrade lrcourse.")
        return msgspec.convert(data, kind)
    except FileNotFoundError:
        return None
    except (ValueError, msgspec.ValidationError):
        raise Damaged(f"{path} is damaged. {remedy}.") from None
