"""Read `course.toml`."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lrcourse.errors import CourseError


@dataclass(frozen=True)
class Limits:
    """What one call or statement of a student's may use."""

    seconds: float = 4
    memory_mb: float = 1024


@dataclass(frozen=True)
class Settings:
    title: str = "Linear regression"
    limits: Limits = field(default_factory=Limits)


# Below these a right answer could fail.
_RANGES = {"seconds": (0.5, 600), "memory_mb": (256, 65536)}


def read_settings(path: Path) -> Settings:
    try:
        return _settings(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError:
        raise CourseError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise CourseError(f"{path} is not valid TOML: {error}.") from None
    except ValueError as error:
        raise CourseError(f"{path}: {error}.") from None


def _settings(table: dict[str, Any]) -> Settings:
    table = _known(table, ["title", "limits"], "at the top")
    title, limits = table.get("title", Settings.title), table.get("limits", {})
    if not isinstance(title, str):
        raise ValueError(f"title must be text in quotes, not {title!r}")
    if not isinstance(limits, dict):
        raise ValueError(f"limits must be a [limits] section, not {limits!r}")
    limits = _known(limits, list(_RANGES), "under [limits]")
    for key, value in limits.items():
        least, most = _RANGES[key]
        if type(value) not in (int, float) or not least <= value <= most:
            raise ValueError(f"{key} must be a number from {least} to {most}, not {value!r}")
    return Settings(title, Limits(**limits))


def _known(table: dict[str, Any], keys: list[str], place: str) -> dict[str, Any]:
    lowered = {key.lower(): value for key, value in table.items()}
    if len(lowered) < len(table):
        raise ValueError(f"a setting is given twice {place}, in different letter case")
    for key in table:
        if key.lower() not in keys:
            raise ValueError(f"{key!r} is not a setting {place}; there are {' and '.join(keys)}")
    return lowered
