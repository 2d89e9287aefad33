"""Name the pictures in a Markdown cell by their contents.

The text then changes whenever a picture does, and stays small enough to store with the marks.
"""

import hashlib
import re
from base64 import b64decode
from contextlib import suppress
from urllib.parse import quote

from lrcourse.notebook.cells import Cell

MAX_PICTURE_BYTES = 8_000_000
FORMATS = ("png", "jpeg", "gif", "webp")  # Not SVG, which can hold a script.
PICTURE_NAME = re.compile(rf"[0-9a-f]{{32}}\.({'|'.join(FORMATS)})")
TOO_LARGE, UNREADABLE = ".large", ".unreadable"  # How the name of such a picture ends.

_IN_THE_TEXT = r"data:(image/[\w+.-]+);base64,([\w+/=]+)"  # Colab pastes a picture like this.


def with_pictures(cell: Cell) -> tuple[str, dict[str, bytes]]:
    """Return the cell's text with each picture as `attachment:NAME`, and the pictures by name."""
    if cell.kind != "markdown" or not (cell.attachments or "data:image/" in cell.source):
        return cell.source, {}
    pictures: dict[str, bytes] = {}

    def named(kind: str, encoded: str) -> str:
        name = hashlib.sha256(encoded.encode(errors="replace")).hexdigest()[:32]
        data, ending = b"", kind.removeprefix("image/").replace("jpg", "jpeg")
        with suppress(ValueError):
            data = b64decode(encoded)
        if not data or ending not in FORMATS:
            return f"attachment:{name}{UNREADABLE}"
        if len(data) > MAX_PICTURE_BYTES:
            return f"attachment:{name}{TOO_LARGE}"
        pictures[f"{name}.{ending}"] = data
        return f"attachment:{name}.{ending}"

    text = re.sub(_IN_THE_TEXT, lambda found: named(found[1], found[2]), cell.source)
    for name, kind, encoded in sorted(cell.attachments, key=lambda each: -len(each[0])):
        as_address = quote(name, safe="/!#$&'()*+,:;=?@", errors="replace")  # JupyterLab's way.
        for spelling in {name, as_address}:
            link = re.compile(rf"attachment:{re.escape(spelling)}(?![\w.%-])")
            if link.search(text):
                text = link.sub(named(kind, encoded), text)
    return text, pictures
