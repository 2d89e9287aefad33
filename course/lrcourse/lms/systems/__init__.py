"""One module for each LMS. Each has `SYSTEM`, a `lrcourse.lms.system.System`."""

from pathlib import Path

PLAIN = "plain"  # Class lists and folders that come from no LMS.


def lms_names() -> list[str]:
    """List the systems without importing them, so that --help is instant."""
    names = {path.stem for folder in __path__ for path in Path(folder).glob("[a-z]*.py")}
    return sorted(names - {PLAIN})
