"""Look for signs that a student with no work shares somebody else's, before they get a 0."""

from functools import cached_property
from pathlib import PurePath

from lrcourse.folder import Assignment
from lrcourse.lms.attempts import Attempt
from lrcourse.lms.groups import Groups
from lrcourse.lms.labels import Label
from lrcourse.lms.names import is_anonymous, is_name_of, squash, tidy
from lrcourse.lms.roster import Roster, Student

_TOP_BYTES = 8000  # Authors put their names at the top.
_MANY, _LARGE_SHARE = 5, 0.4  # Where all work in pairs, half of the class seem to have none.


class Signs:
    def __init__(
        self, assignment: Assignment, roster: Roster, groups: Groups, held: dict[str, Attempt]
    ) -> None:
        self.assignment, self.roster, self.groups = assignment, roster, groups
        self.held, self.handed_in = held, assignment.students()
        self.in_a_group = {member for group in groups.by_name.values() for member in group}

    def of_a_group(self, student: str) -> str:
        """Return the sign as a sentence, or "" if there is none."""
        if is_anonymous(student) or student in self.in_a_group:
            return ""
        return self._group_name or self._many_missing or self._mention(student)

    @cached_property
    def _group_name(self) -> str:
        for student, held in self.held.items():
            if student in self.roster.students and not held.label.anonymous:
                label = held.label
                if not self._is_from_one_person(label, student):
                    return f"The work of {student} came under the name {label.name or label.key!r}."
        return ""

    def _is_from_one_person(self, label: Label, student: str) -> bool:
        name, key = self.roster.students[student].name, label.key.casefold()
        if label.name:  # Brightspace may write Team A - Ada Li.
            has_two_names = " - " in label.name and " - " not in name
            return not name or (is_name_of(label.name, name) and not has_two_names)
        if self.groups.named(PurePath(key).stem):
            return False
        matched_by_hand = key in self.roster.known(label.system, self.assignment.name)
        return not matched_by_hand or key == student.casefold() or key in self._usernames

    @cached_property
    def _usernames(self) -> set[str]:
        sheet = self.roster.sheet("blackboard")
        return {name.casefold() for name in sheet.column("username")} if sheet else set()

    @cached_property
    def _many_missing(self) -> str:
        present = [name for name, student in self.roster.students.items() if not student.gone]
        with_work = {each for folder in self.handed_in for each in self.groups.sharing(folder)}
        missing = len(set(present) - with_work)
        many = missing >= max(_MANY, _LARGE_SHARE * len(present))
        return f"{missing} of {len(present)} have no work." if many else ""

    def _mention(self, student: str) -> str:
        details = self.roster.students.get(student, Student())
        full_name = details.name.casefold() if details.first and details.last else ""
        for text in filter(None, (full_name, details.email)):
            for author, top in self._tops.items():
                if text in top and not self._is_own(text, author):
                    return f"The notebook of {author} names {student}."
        return ""

    def _is_own(self, text: str, author: str) -> bool:
        details = self.roster.students.get(author, Student())
        return squash(text) in squash(details.name) or text in details.email

    @cached_property
    def _tops(self) -> dict[str, str]:
        tops = {}
        for student in self.handed_in:
            for path in self.assignment.submitted(student).glob("*.ipynb"):
                if path.is_file():
                    with path.open("rb") as file:
                        top = file.read(_TOP_BYTES).decode(errors="replace")
                    tops[student] = tidy(top).casefold()
        return tops
