"""Tell whose a file is, or who it may belong to. Never guess."""

import re
from collections import defaultdict
from typing import NamedTuple

from lrcourse.lms.groups import read_facts, read_groups
from lrcourse.lms.system import system
from lrcourse.model.folder import Assignment
from lrcourse.model.names import anonymous_id, is_id, simplify
from lrcourse.store.attempts import Label
from lrcourse.store.groups import Groups
from lrcourse.store.roster import Roster, student_folders
from lrcourse.store.sheets import load_sheets


class Match(NamedTuple):
    student: str = ""
    candidates: tuple[str, ...] = ()

    @classmethod
    def among(cls, students: set[str]) -> "Match":
        return cls(min(students)) if len(students) == 1 else cls("", tuple(sorted(students)))


class Matcher:
    """It works on its own copy of the roster and the sheets, which `collect` saves."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment, course = assignment, assignment.course
        self.roster, self.sheets = Roster.load(course), load_sheets(course)
        self.folders = {name.casefold(): name for name in student_folders(course)}
        self.by_id, self.groups = self.roster.by_id(), self.read_groups()
        self.in_sheet: dict[tuple[str, str], str] = {}  # Students, by system and key.
        self.by_name: dict[str, set[str]] = defaultdict(set)
        for name, student in self.roster.students.items():
            words = student.name.split()
            for turn in range(len(words)):  # The family name may come first, and be any length.
                self.by_name[simplify("".join(words[turn:] + words[:turn]))].add(name)

    def knows(self, text: str) -> bool:
        named = simplify(text) in self.by_name or simplify(text) in self.groups.by_name
        return named or text.casefold() in self.by_id

    def keys(self, system_name: str) -> dict[str, str]:
        return system(system_name).keys(self.roster, self.assignment.name)

    def read_groups(self) -> Groups:
        lms = read_facts(self.assignment, self.roster, self.sheets)
        return read_groups(self.assignment, self.roster, lms)

    def match(self, labels: set[Label]) -> dict[str, Match]:
        """Return the match for each key. A group's work is matched to one of its members."""
        matches: dict[str, Match] = {}
        for name in {label.system for label in labels}:
            own = [label for label in labels if label.system == name]
            sure = {label.key: Match(student) for label in own if (student := self._known(label))}
            unknown = {label.key: label.name for label in own if label.key not in sure}
            matches |= sure | system(name).match(unknown, self)
        return matches

    def _known(self, label: Label) -> str:
        """Return whose it is by a key, a group's name or a sheet, or else ""."""
        told = self.keys(label.system).get(label.key.casefold(), "")
        members = self.groups.named(label.name or self.without_title(label.key))
        # A group's own key may be the same as some student's.
        if members and (
            not told or (system(label.system).groups_have_keys and told not in members)
        ):
            return members[0]
        if student := told or self.in_sheet.get((label.system, label.key)):
            return student
        return anonymous_id(label.key) if label.anonymous else ""

    def without_title(self, name: str) -> str:
        """Return a file's name without its endings and the assignment's name."""
        text = re.sub(r"(?i)(\.(ipynb|json|txt|zip|py|pdf|html))+$| \(\d+\)", "", name)
        title = r"[\W_]*".join(map(re.escape, re.findall(r"[^\W_]+", self.assignment.name)))
        return re.sub(title, " ", text, flags=re.IGNORECASE)

    def by_username(self, text: str) -> Match:
        if self.roster.students:
            return Match.among(self.by_id.get(text.casefold(), set()))
        return Match(self.folders.setdefault(text.casefold(), text) if is_id(text) else "")

    def by_full_name(self, names: dict[str, str], taken: set[str]) -> dict[str, Match]:
        keys_by_name = defaultdict(list)
        for key, name in names.items():
            keys_by_name[simplify(name)].append(key)
        matches: dict[str, Match] = {}
        for name, keys in keys_by_name.items():
            students = self.by_name.get(name, set())
            # Two numbers for one name mean that the roster lacks a second student of that name.
            sure = len(keys) == 1 and not students & taken
            unsure = Match("", tuple(sorted(students - taken)))
            matches |= dict.fromkeys(keys, Match.among(students) if sure else unsure)
        return matches
