"""Read what the LMS and course.toml say about an assignment's groups."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePath

from lrcourse.lms.system import all_systems
from lrcourse.lms.table import read_table, roles
from lrcourse.model.errors import CourseError
from lrcourse.model.folder import Assignment
from lrcourse.model.names import is_name_of, printable, simplify, tidy
from lrcourse.store.attempts import Attempt
from lrcourse.store.groups import Groups
from lrcourse.store.lms_facts import LmsFacts
from lrcourse.store.roster import Roster
from lrcourse.store.sheets import Sheet, find_sheet, load_sheets

_GROUP_HEADINGS = {"group", "groupname", "team", "teamname"}


def read_facts(assignment: Assignment, roster: Roster, sheets: list[Sheet]) -> LmsFacts:
    """Return what an API last said, or else what a sheet says."""
    found = [LmsFacts.load(assignment)]
    found += [each.facts(assignment, roster, sheets) for each in all_systems()]
    revealed = {hidden: who for each in found for hidden, who in each.revealed.items()}
    return replace(next((each for each in found if each.students), LmsFacts()), revealed=revealed)


def read_groups(assignment: Assignment, roster: Roster, lms: LmsFacts) -> Groups:
    return Groups(assignment, _stated(assignment, roster) or lms.groups, lms.revealed)


def load_groups(assignment: Assignment) -> Groups:
    roster, sheets = Roster.load(assignment.course), load_sheets(assignment.course)
    return read_groups(assignment, roster, read_facts(assignment, roster, sheets))


def sign_of_groups(
    roster: Roster, sheets: list[Sheet], groups: Groups, held: dict[str, Attempt | None]
) -> str:
    """Say which work came under a name that is not its student's, or return ""."""
    matched_by_hand = set()
    for each in all_systems():
        sheet = find_sheet(sheets, each.name)
        listed = sheet.column(each.formats[0].key_heading) if sheet else []
        keys = each.keys(roster, groups.assignment.name).keys() - set(map(str.casefold, listed))
        matched_by_hand |= {(each.name, key) for key in keys}
    for student, attempt in held.items():
        if not attempt or attempt.label.anonymous or student not in roster.students:
            continue
        label, key = attempt.label, attempt.label.key.casefold()
        name = roster.students[student].name
        if label.name:  # It may be like Team A - Ada Li.
            has_two_names = " - " in label.name and " - " not in name
            is_own = not name or (is_name_of(label.name, name) and not has_two_names)
        else:
            is_own = (label.system, key) not in matched_by_hand or key == student.casefold()
            is_own = is_own and not groups.named(PurePath(key).stem)
        if not is_own:
            return f"The work of {student} came under the name {label.name or label.key!r}."
    return ""


def _stated(assignment: Assignment, roster: Roster) -> dict[str, list[str]]:
    """Return the groups that course.toml gives, or raise CourseError."""
    given = assignment.course.settings.of(assignment.name).groups
    if not given:
        return {}
    try:
        if isinstance(given, str):
            return _resolved(_from_file(assignment, given), roster)
        return _resolved(((name, who) for name, group in given.items() for who in group), roster)
    except (ValueError, OSError) as error:
        source = given if isinstance(given, str) else "course.toml"
        why = error.strerror if isinstance(error, OSError) else error
        message = f"The groups of {assignment.name} were not read from {source}: {why}."
        raise CourseError(printable(message)) from None


def _from_file(assignment: Assignment, name: str) -> list[tuple[str, str]]:
    table = read_table(assignment.course.root / name)
    columns = roles(table.header)
    ids = [columns[role] for role in ("username", "email", "number") if role in columns]
    groups = [at for at, heading in enumerate(table.header) if simplify(heading) in _GROUP_HEADINGS]
    if not groups or not ids:
        raise ValueError("it needs a column called Group, and Username, Student ID or Email")
    return [
        (group, next(filter(None, (tidy(row[at]).removeprefix("#") for at in ids)), ""))
        for row in table.rows.values()
        if (group := tidy(row[groups[0]]))
    ]


def _resolved(pairs: Iterable[tuple[str, str]], roster: Roster) -> dict[str, list[str]]:
    by_id = roster.by_id()
    group_of: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for name, who in pairs:
        found = by_id.get(who.casefold(), set())
        if len(found) != 1:
            raise ValueError(f"{who!r} in {name} is not one student on the roster")
        if (other := spellings.setdefault(simplify(name), name)).casefold() != name.casefold():
            raise ValueError(f"{other!r} and {name!r} look the same in a download. Rename one")
        if group_of.setdefault(student := min(found), other) != other:
            raise ValueError(f"{who} is in both {group_of[student]} and {name}")
    groups = defaultdict(list)
    for student, name in group_of.items():
        groups[name].append(student)
    return groups
