"""Give each person on a class list an id that never changes."""

from collections import Counter
from collections.abc import Iterable

from lrcourse.lms.sheet import Person, Sheet
from lrcourse.model.folder import Course
from lrcourse.model.names import ID_RULE, is_id, squash
from lrcourse.store.database import gradebook_file
from lrcourse.store.roster import Roster, Student
from lrcourse.store.students import save_names


def enrol(roster: Roster, sheet: Sheet, people: list[Person], folders: Iterable[str]) -> None:
    """Add a sheet to the roster, or raise ValueError. `folders` are ids that are in use already."""
    ids = _ids(roster, sheet.kind, list(dict.fromkeys(people)), folders)
    sheet.students = [ids.get(person, "") for person in people]
    for person, student in ids.items():
        _update(roster.students.setdefault(student, Student()), person)
        if person.key:
            roster.keys.setdefault(sheet.kind, {})[person.key.casefold()] = student
    # A worksheet may show one group only, so nobody leaves by it.
    if sheet.kind != "worksheet":
        listed = set(sheet.students)
        for student, details in roster.students.items():
            details.gone = student not in listed
        roster.sheets = [old for old in roster.sheets if old.kind != sheet.kind]
    if sheet.kind != "plain" and sheet not in roster.sheets[-1:]:
        roster.sheets.append(sheet)


def _ids(
    roster: Roster, kind: str, people: list[Person], folders: Iterable[str]
) -> dict[Person, str]:
    known = {("id", name.casefold()): name for name in (*folders, *roster.students)}
    known |= {("key", key): name for key, name in roster.keys.get(kind, {}).items()}
    for name, details in roster.students.items():
        known |= {("email", details.email): name, ("number", details.number.lstrip("0")): name}
    clues = {person: _clues(kind, person) for person in people}
    uses = Counter(clue for person in people for clue in clues[person])
    local_parts = Counter(email.partition("@")[0] for email in {each.email for each in people})

    def new_id(person: Person) -> str:
        by_email = person.email.partition("@")[0]
        holder = roster.students.get(known.get(("id", by_email), ""))
        if local_parts[by_email] > 1 or (holder and holder.email):
            by_email = person.email
        if kind == "plain":
            return person.username or person.number or by_email
        if kind in {"moodle", "worksheet"}:
            return by_email or person.username or person.number
        return person.username or by_email or person.number or person.key

    ids: dict[Person, str] = {}
    lines: dict[str, int] = {}
    for person in people:
        # A value on two rows, such as a placeholder, says nothing of who either is.
        old = (known[clue] for clue in clues[person] if clue in known and uses[clue] == 1)
        student = next(old, "") or known.get(("id", (new := new_id(person)).casefold()), new)
        if not student and kind == "worksheet":
            continue  # It shows no e-mail addresses, so `collect` goes by name.
        if not student:
            raise ValueError(f"line {person.line} has no username, id or e-mail. Fix or remove it")
        if student.lower() in {"total", "totals"}:
            raise ValueError(f"line {person.line} is a total, not a student. Remove it")
        if not is_id(student):
            raise ValueError(f"line {person.line} has the id {student!r}, but {ID_RULE}")
        if (line := lines.setdefault(student.casefold(), person.line)) != person.line:
            raise ValueError(f"lines {line} and {person.line} differ, but both are {student}")
        ids[person] = student
    return ids


def _clues(kind: str, person: Person) -> list[tuple[str, str]]:
    """Return what a person may be known by from an earlier list, the surest first."""
    # Beside a username, a plain list's id may be no more than a row number.
    number = "" if kind == "plain" and person.username else person.number.lstrip("0")
    clues = {
        "key": person.key.casefold(),
        "id": person.username.casefold(),
        "email": person.email,
        "number": number,
    }
    return [clue for clue in clues.items() if clue[1]]


def _update(student: Student, person: Person) -> None:
    if person.first or person.last:
        student.first, student.last = person.first, person.last
    elif person.name and squash(person.name) != squash(student.name):
        student.first, _, student.last = person.name.partition(" ")
    student.email = person.email or student.email
    student.number = person.number or student.number


def copy_to_gradebook(course: Course, roster: Roster) -> None:
    """Give nbgrader the names and addresses."""
    if not gradebook_file(course).exists():
        from lrcourse.store.layout import opened  # Slow to import.

        with opened(course):
            pass
    save_names(course, [(key, x.first, x.last, x.email) for key, x in roster.students.items()])
