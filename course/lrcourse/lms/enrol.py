"""Give each person on a class list an id that never changes."""

from collections import Counter
from collections.abc import Iterable

from lrcourse.lms.sheet import Person
from lrcourse.lms.system import SheetFormat
from lrcourse.lms.systems import PLAIN
from lrcourse.model.names import ID_RULE, is_id, simplify
from lrcourse.store.roster import Roster, Student


def enrol(
    roster: Roster, form: SheetFormat, people: list[Person], folders: Iterable[str]
) -> list[str]:
    """Add people to the roster and return their ids, or raise ValueError. `folders` are in use."""
    ids = _ids(roster, form, list(dict.fromkeys(people)), folders)
    for person, student in ids.items():
        _update(roster.students.setdefault(student, Student()), person)
        if person.key:
            roster.keys.setdefault(form.kind, {})[person.key.casefold()] = student
    if not form.for_one_assignment:
        listed = set(ids.values())
        for student, details in roster.students.items():
            details.gone = student not in listed
    return [ids.get(person, "") for person in people]


def _ids(
    roster: Roster, form: SheetFormat, people: list[Person], folders: Iterable[str]
) -> dict[Person, str]:
    known = {("id", name.casefold()): name for name in (*folders, *roster.students)}
    known |= {("key", key): name for key, name in roster.keys.get(form.kind, {}).items()}
    for name, details in roster.students.items():
        known |= {("email", details.email): name, ("number", details.number.lstrip("0")): name}
    clues = {person: _clues(form.kind, person) for person in people}
    uses = Counter(clue for person in people for clue in clues[person])
    local_parts = Counter(email.partition("@")[0] for email in {each.email for each in people})

    def new_id(person: Person) -> str:
        by_email = person.email.partition("@")[0]
        holder = roster.students.get(known.get(("id", by_email), ""))
        if local_parts[by_email] > 1 or (holder and holder.email):
            by_email = person.email
        choices = vars(person) | {"email": by_email}
        return next((choices[role] for role in form.id_from if choices[role]), "")

    ids: dict[Person, str] = {}
    places: dict[str, str] = {}
    for person in people:
        # A value on two rows, such as a placeholder, says nothing of who either is.
        old = (known[clue] for clue in clues[person] if clue in known and uses[clue] == 1)
        student = next(old, "") or known.get(("id", (new := new_id(person)).casefold()), new)
        if not student and form.for_one_assignment:
            continue  # It shows no e-mail addresses, so `collect` goes by name.
        if not student:
            raise ValueError(f"{person.place} has no username, id or e-mail. Fix or remove it")
        if student.lower() in {"total", "totals"}:
            raise ValueError(f"{person.place} is a total, not a student. Remove it")
        if not is_id(student):
            raise ValueError(f"{person.place} has the id {student!r}, but {ID_RULE}")
        if (place := places.setdefault(student.casefold(), person.place)) != person.place:
            raise ValueError(f"{place} and {person.place} differ, but both are {student}")
        ids[person] = student
    return ids


def _clues(kind: str, person: Person) -> list[tuple[str, str]]:
    """Return what a person may be known by from an earlier list, the surest first."""
    # Beside a username, a plain list's id may be no more than a row number.
    number = "" if kind == PLAIN and person.username else person.number.lstrip("0")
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
    elif person.name and simplify(person.name) != simplify(student.name):
        student.first, _, student.last = person.name.partition(" ")
    student.email = person.email or student.email
    student.number = person.number or student.number
    student.section = person.section or student.section
