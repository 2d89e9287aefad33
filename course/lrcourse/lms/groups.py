"""Say who shares one piece of work: a group, or a student and their anonymous id.

The work lies in one folder of `submitted/`, so it is graded and marked once.
"""

from collections import defaultdict
from collections.abc import Iterable

from lrcourse.lms.table import read_table, roles
from lrcourse.lms.worksheet import worksheet_of
from lrcourse.model.errors import CourseError
from lrcourse.model.folder import Assignment
from lrcourse.model.names import anonymous_id, printable, squash, tidy
from lrcourse.store.roster import Roster

_GROUP_HEADINGS = {"group", "groupname", "team", "teamname"}


class Groups:
    def __init__(self, assignment: Assignment, roster: Roster) -> None:
        self.assignment, self.worksheet = assignment, worksheet_of(roster, assignment.name)
        named = _stated(assignment, roster) or {
            name: [row.student for row in rows if row.student]
            for name, rows in self.worksheet.by_group.items()
        }
        self.by_name = {squash(name): tuple(members) for name, members in named.items() if members}
        self._sharing = {member: (*group,) for group in named.values() for member in group}

        keys = {row.number: row.student for row in self.worksheet.rows}
        keys |= roster.known("moodle", assignment.name)
        in_canvas = roster.known("canvas", assignment.name)
        keys |= {key: student for key, student in in_canvas.items() if not key.isdigit()}
        in_use = set(assignment.students()) if keys else set()
        self.revealed = {
            hidden: student
            for key, student in keys.items()
            if (hidden := anonymous_id(key)) in in_use and student not in {"", hidden}
        }
        for hidden, student in self.revealed.items():
            together = (*self.sharing(student), hidden)
            self._sharing |= dict.fromkeys(together, together)
        self._new_folders: dict[tuple[str, ...], str] = {}

    def sharing(self, student: str) -> tuple[str, ...]:
        """Return every id that the student's work may lie under, their own among them."""
        return self._sharing.get(student, (student,))

    def members(self, student: str) -> list[str]:
        return [each for each in self.sharing(student) if each not in self.revealed]

    def named(self, name: str) -> tuple[str, ...]:
        """Return a group's members. Brightspace may put the sender's name after the group's."""
        return self.by_name.get(squash(name)) or self.by_name.get(squash(name.split(" - ")[0]), ())

    def folder(self, student: str) -> str:
        """Return the id under which the student's work lies, or is to be put."""
        together = self.sharing(student)
        if len(together) == 1:
            return student
        for place in (self.assignment.submitted, self.assignment.autograded):
            for each in (student, *together):
                if place(each).exists():
                    return each
        return self._new_folders.setdefault(together, student)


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
    groups = [at for at, heading in enumerate(table.header) if squash(heading) in _GROUP_HEADINGS]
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
        if (other := spellings.setdefault(squash(name), name)).casefold() != name.casefold():
            raise ValueError(f"{other!r} and {name!r} look the same in a download. Rename one")
        if group_of.setdefault(student := min(found), other) != other:
            raise ValueError(f"{who} is in both {group_of[student]} and {name}")
    groups = defaultdict(list)
    for student, name in group_of.items():
        groups[name].append(student)
    return groups
