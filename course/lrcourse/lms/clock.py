"""Read the times that an LMS writes, and nothing that could be read two ways."""

import re
from calendar import month_name
from contextlib import suppress
from datetime import datetime

from lrcourse.model.names import tidy

_MONTH = "|".join(month_name[1:]).lower()
# No more than five: strptime keeps only that many compiled, and is slow beyond that.
_FORMATS = (
    "%Y-%m-%d-%H-%M-%S",
    "%b %d %Y %I:%M %p",
    "%b %d %Y %H:%M",
    "%Y-%m-%d %H:%M:%S",
    "%Y-%m-%d %H:%M",
)


def clock_time(text: str) -> str:
    """Return a time that names its month, or starts with its year, as ISO. Any other gives ""."""
    text = re.sub(r"(?<=[a-z])\.", "", text.lower())  # As in Sept. and p.m.
    text = tidy(re.sub(r"^\s*[a-z]+day|,", " ", text))
    text = re.sub(f"{_MONTH}|sept", lambda month: month[0][:3], text)
    text = re.sub(r"^(\d\d?) ([a-z]+)", r"\2 \1", text)
    text = re.sub(r" (\d\d?):?(\d\d) ?(?=[ap]m$)", r" \1:\2 ", text)  # Brightspace's 110 PM.
    text = re.sub(r"(?<=\d{4}) (\d\d?)(\d\d)$", r" \1:\2", text)  # And its 1426.
    for form in _FORMATS:
        with suppress(ValueError):
            return datetime.strptime(text, form).isoformat()
    return ""
