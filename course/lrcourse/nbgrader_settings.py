"""The settings that a course's `nbgrader_config.py` takes from lrcourse."""

import glob
from pathlib import Path
from typing import Any

from sqlalchemy import URL

from lrcourse.model.files import write_whole
from lrcourse.model.folder import Course

_LINES = """
try:
    from lrcourse.nbgrader_settings import add_settings
except ImportError:
    pass  # The three exporters then stop nbgrader.
else:
    add_settings(c)
"""


def add_settings(config: Any) -> None:
    root = config.CourseDirectory.get("root") or str(Path.cwd())
    config.CourseDirectory.setdefault("db_url", database_url(Path(root)).render_as_string())
    config.ExchangeFactory.setdefault(
        "release_feedback", "lrcourse.nbgrader_plugin.ReleaseFeedback"
    )
    if glob.escape(root) != root:
        _search_literally_in(root)


def database_url(root: Path) -> URL:
    """In a URL written by hand, a ? or a % in the folder's name would lead somewhere else."""
    return URL.create("sqlite", database=str(root / "gradebook.db"))


def update_config(course: Course) -> None:
    """Add the call of `add_settings` to a course of format 1. The rest of the file is kept."""
    path = course.root / "nbgrader_config.py"
    text = path.read_text(encoding="utf-8", errors="surrogateescape") if path.is_file() else ""
    if "lrcourse.nbgrader_plugin" in text and "add_settings" not in text:
        write_whole(path, f"{text}\n{_LINES}".encode(errors="surrogateescape"))


def _search_literally_in(root: str) -> None:
    """nbgrader puts the folder's name in its file patterns, where `Stats [A]` matches nothing."""
    search = glob.glob

    def literally(pattern: Any, **options: Any) -> Any:
        if isinstance(pattern, str) and pattern.startswith(root):
            pattern = glob.escape(root) + pattern.removeprefix(root)
        return search(pattern, **options)

    vars(glob)["glob"] = literally
