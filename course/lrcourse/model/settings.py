"""Read `course.toml`."""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from datetime import UTC, date, datetime, time, tzinfo
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from lrcourse.model.errors import CourseError


@dataclass(frozen=True)
class Limits:
    """What one call or statement of a student's may use."""

    seconds: float = 4
    memory_mb: float = 1024


@dataclass(frozen=True)
class LatePolicy:
    grace_minutes: float = 0
    percent_per_day: float = 0
    max_percent: float = 100


@dataclass(frozen=True)
class Terms:
    """One `[assignments.<name>]` section. Every time in it has a zone."""

    due: datetime | None = None
    reveal: bool = False  # Whether feedback shows the fixed answers.
    extensions: dict[str, datetime | float] = field(default_factory=dict)  # A date, or days.
    days_late: dict[str, float] = field(default_factory=dict)
    excused: tuple[str, ...] = ()
    column: str = ""  # Its title in the LMS's gradebook, and what it is out of there.
    out_of: float | None = None
    groups: str | dict[str, tuple[str, ...]] = ""  # A file's name, or the members by group.
    missing_is_zero: bool = False  # Also where there are signs that the work is somewhere else.
    only_these_dates: bool = False  # Due dates in Moodle and nbgrader's gradebook play no part.


@dataclass(frozen=True)
class Settings:
    title: str = "Linear regression"
    limits: Limits = field(default_factory=Limits)
    timezone: ZoneInfo | None = None
    late: LatePolicy = field(default_factory=LatePolicy)
    assignments: dict[str, Terms] = field(default_factory=dict, hash=False)

    def of(self, assignment: str) -> Terms:
        return self.assignments.get(assignment, Terms())

    def zone(self, assignment: str) -> tzinfo:
        """Return the zone in which to read a time that has none."""
        due = self.of(assignment).due
        return self.timezone or (due and due.tzinfo) or UTC


_RANGES = {
    "seconds": (0.5, 600),  # Below these two a right answer could fail.
    "memory_mb": (256, 65536),
    "grace_minutes": (0, 10080),
    "percent_per_day": (0, 100),
    "max_percent": (0, 100),
    "out_of": (0.01, 100000),
    "days": (0, 1000),
}


def read_settings(path: Path) -> Settings:
    try:
        settings = _settings(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError:
        raise CourseError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise CourseError(f"{path} is not valid TOML: {error}.") from None
    except ValueError as error:
        raise CourseError(f"{path}: {error}.") from None
    names = sorted(folder.name for folder in path.parent.glob("source_notebooks/[!.]*/"))
    for name in settings.assignments:
        if names and name not in names:
            raise CourseError(
                f"{path} has a section for {name!r}, which is not an assignment. Fix or remove "
                f"it. There is: {', '.join(names)}."
            )
    return settings


def _settings(table: dict[str, Any]) -> Settings:
    table = _known(table, Settings, "at the top")
    zone = _zone(table["timezone"]) if "timezone" in table else None
    sections = _section(table.get("assignments", {}), "assignments")
    return Settings(
        _typed("title", table.get("title", Settings.title), str, "text in quotes"),
        Limits(**_numbers(table, "limits", Limits)),
        zone,
        LatePolicy(**_numbers(table, "late", LatePolicy)),
        {name: _terms(f"assignments.{name}", value, zone) for name, value in sections.items()},
    )


def _terms(name: str, section: Any, zone: ZoneInfo | None) -> Terms:
    def days(key: str, value: Any) -> float:
        return _number(key, value, "days")

    def extension(key: str, value: Any) -> datetime | float:
        return _moment(key, value, zone) if isinstance(value, str | date) else days(key, value)

    def by_student(key: str, value: Any, read: Callable[[str, Any], Any]) -> dict[str, Any]:
        # TOML splits an unquoted ada.lovelace at the dot.
        found = {}
        for who, given in _section(value, key).items():
            if isinstance(given, dict):
                raise ValueError(f'in {key}, put an id with a dot in quotes, as in "{who}.x"')
            found[who] = read(f"{key}.{who}", given)
        return found

    def students(key: str, value: Any) -> tuple[str, ...]:
        wanted = 'a list of ids in quotes, such as ["ada"]'
        return tuple(_typed(key, who, str, wanted) for who in _typed(key, value, list, wanted))

    def groups(key: str, value: Any) -> str | dict[str, tuple[str, ...]]:
        if isinstance(value, str):
            return value
        table = _typed(key, value, dict, 'a file\'s name, or like { "Team A" = ["ada", "bo"] }')
        return {group: students(f"{key}.{group}", members) for group, members in table.items()}

    def flag(key: str, value: Any) -> Any:
        return _typed(key, value, bool, "true or false")

    readers: dict[str, Callable[[str, Any], Any]] = {
        "due": lambda key, value: _moment(key, value, zone),
        "reveal": flag,
        "extensions": lambda key, value: by_student(key, value, extension),
        "days_late": lambda key, value: by_student(key, value, days),
        "excused": students,
        "column": lambda key, value: _typed(key, value, str, "text in quotes"),
        "out_of": lambda key, value: _number(key, value, "out_of"),
        "groups": groups,
        "missing_is_zero": flag,
        "only_these_dates": flag,
    }
    given = _known(_section(section, name), Terms, f"under [{name}]")
    terms = Terms(**{key: readers[key](f"{name}.{key}", value) for key, value in given.items()})
    for who, until in terms.extensions.items():
        if terms.due is None:
            raise ValueError(f"[{name}] has extensions, but no due date to extend")
        if isinstance(until, datetime) and until < terms.due:
            raise ValueError(f"{name}.extensions.{who} is before the due date")
    return terms


def _moment(key: str, value: Any, zone: ZoneInfo | None) -> datetime:
    """Read a TOML date or time, or the same in quotes. A date alone lasts until its end."""
    try:
        if isinstance(value, str):
            value = (date if len(value) <= len("2026-03-03") else datetime).fromisoformat(value)
        if not isinstance(value, date) or not 2000 <= value.year < 3000:
            raise ValueError
    except ValueError:
        raise ValueError(
            f'{key} must be like "2026-03-03 23:59" or "2026-03-03", not {str(value)!r}'
        ) from None
    moment = value if isinstance(value, datetime) else datetime.combine(value, time(23, 59))
    if moment.tzinfo:
        return moment.astimezone(zone or moment.tzinfo)
    if zone is None:
        raise ValueError(f'{key} needs a time zone. Put timezone = "Europe/Paris" or yours on top')
    # When the clocks change a time can have two readings. Students get the later one.
    return max((moment.replace(tzinfo=zone, fold=fold) for fold in (0, 1)), key=datetime.timestamp)


def _zone(name: Any) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, TypeError, OSError):
        for known in available_timezones():
            if known.lower() == str(name).lower().replace(" ", "_"):
                return ZoneInfo(known)
    raise ValueError(f'timezone must be a name such as "America/New_York", not {name!r}')


def _numbers(table: dict[str, Any], name: str, kind: type) -> dict[str, float]:
    given = _known(_section(table.get(name, {}), name), kind, f"under [{name}]")
    return {key: _number(key, value, key) for key, value in given.items()}


def _number(key: str, value: Any, measure: str) -> float:
    least, most = _RANGES[measure]
    if type(value) not in (int, float) or not least <= value <= most:
        raise ValueError(f"{key} must be a number from {least} to {most}, not {value!r}")
    return value  # type: ignore[no-any-return]


def _typed(key: str, value: Any, kind: type, wanted: str) -> Any:
    if not isinstance(value, kind):
        raise ValueError(f"{key} must be {wanted}, not {value!r}")
    return value


def _section(value: Any, name: str) -> dict[str, Any]:
    return dict(_typed(name, value, dict, f"a [{name}] section"))


def _known(table: dict[str, Any], kind: type, place: str) -> dict[str, Any]:
    keys = [each.name for each in fields(kind)]
    lowered = {key.lower(): value for key, value in table.items()}
    if len(lowered) < len(table):
        raise ValueError(f"a setting is given twice {place}, in different letter case")
    for key in table:
        if key.lower() not in keys and key.lower() in {"title", "timezone"}:
            raise ValueError(f"{key} belongs at the top, above the first [section]")
        if key.lower() not in keys:
            raise ValueError(f"{key!r} is not a setting {place}; there are {', '.join(keys)}")
    return lowered
