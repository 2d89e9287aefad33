"""Tell whose a file is, or who it may belong to. Never guess."""

import re
from collections import defaultdict
from typing import NamedTuple

from lrcourse.lms.groups import Groups
from lrcourse.lms.labels import Label
from lrcourse.model.folder import Assignment
from lrcourse.model.names import anonymous_id, is_id, squash
from lrcourse.store.roster import Roster, student_folders

# What people put in a file's name beside their own.
_FILLER = (
    r"((hw|homework|assignment|lab|pset|copy|of|final|late|notebook|submissions?|untitled)"
    r"\d?\d?|v\d)"
)


class Match(NamedTuple):
    student: str = ""
    candidates: tuple[str, ...] = ()


class Matcher:
    def __init__(self, assignment: Assignment, roster: Roster) -> None:
        self.assignment, self.roster = assignment, roster
        self.folders = {name.casefold(): name for name in student_folders(assignment.course)}
        self.by_id, self.groups = roster.by_id(), Groups(assignment, roster)
        self.by_name: dict[str, set[str]] = defaultdict(set)
        for name, student in roster.students.items():
            words = student.name.split()
            for turn in range(len(words)):  # The family name may come first, and be any length.
                self.by_name[squash("".join(words[turn:] + words[:turn]))].add(name)

    def knows(self, text: str) -> bool:
        named = squash(text) in self.by_name or squash(text) in self.groups.by_name
        return named or text.casefold() in self.by_id

    def remembered(self, system: str) -> dict[str, str]:
        return self.roster.known(system, self.assignment.name)

    def match(self, labels: set[Label]) -> dict[str, Match]:
        """Return the match for each key. A group's work is matched to one of its members."""
        matches: dict[str, Match] = {}
        for system in {label.system for label in labels}:
            own = [label for label in labels if label.system == system]
            sure = {label.key: student for label in own if (student := self._known(label))}
            unknown = {label.key: label.name for label in own if label.key not in sure}
            matches |= {key: Match(student) for key, student in sure.items()}
            if system == "plain":
                matches |= {key: self._by_file_name(key) for key in unknown}
            elif system == "blackboard":
                matches |= {key: self.by_username(key) for key in unknown}
            else:
                taken = {*self.remembered(system).values()}
                taken.update(self.groups.worksheet.by_student if system == "moodle" else ())
                matches |= (by_name := self.by_full_name(unknown, taken))
                if system == "brightspace":  # So a namesake who joins later casts no doubt.
                    found = {key: by_name[key].student for key in sorted(by_name)}
                    self.remembered(system).update({k: who for k, who in found.items() if who})
        return matches

    def _known(self, label: Label) -> str:
        """Return whose it is by a key, a group's name or the worksheet, or else ""."""
        told = self.remembered(label.system).get(label.key.casefold(), "")
        members = self.groups.named(label.name or self._bare(label.key))
        # Canvas's key is a member's own. Any other may be a group's, and a student's too.
        if members and not (told and (label.system in {"canvas", "plain"} or told in members)):
            return members[0]
        row = label.system == "moodle" and self.groups.worksheet.sender(label.key, label.name)
        if student := told or (row and row.student):
            return student
        return anonymous_id(label.key) if label.anonymous else ""

    def _bare(self, name: str) -> str:
        """Return a file's name without its endings and the assignment's name."""
        text = re.sub(r"(?i)(\.(ipynb|json|txt|zip|py|pdf|html))+$| \(\d+\)", "", name)
        title = r"[\W_]*".join(map(re.escape, re.findall(r"[^\W_]+", self.assignment.name)))
        return re.sub(title, " ", text, flags=re.IGNORECASE)

    def by_username(self, text: str) -> Match:
        if self.roster.students:
            return _only(self.by_id.get(text.casefold(), set()))
        return Match(self.folders.setdefault(text.casefold(), text) if is_id(text) else "")

    def by_full_name(self, names: dict[str, str], taken: set[str]) -> dict[str, Match]:
        bearers = defaultdict(list)
        for key, name in names.items():
            bearers[squash(name)].append(key)
        matches: dict[str, Match] = {}
        for name, keys in bearers.items():
            students = self.by_name.get(name, set())
            # Two numbers for one name mean a namesake whom the roster lacks.
            sure = len(keys) == 1 and not students & taken
            match = _only(students) if sure else Match("", tuple(sorted(students - taken)))
            matches |= dict.fromkeys(keys, match)
        return matches

    def _by_file_name(self, name: str) -> Match:
        text = self._bare(name)
        core = re.sub(rf"(?i)^([\W_]|{_FILLER}(\b|_))+|([\W_]+{_FILLER})*[\W_]*$", "", text)
        if not self.roster.students:
            return self.by_username(core)
        if members := self.groups.named(core) or self._teammates(core):
            return Match(members[0])
        words = list(re.finditer(r"[^\W_]+", text))[:20]
        for length in range(len(words), 0, -1):  # The longest first: t_lee before lee.
            students = set()
            for start in range(len(words) - length + 1):
                run = text[words[start].start() : words[start + length - 1].end()]
                rest = [word[0] for word in words[:start] + words[start + length :]]
                found = self.by_id.get(run.casefold()) or self.by_name.get(squash(run), set())
                students |= {student for student in found if self._is_filler(rest, student)}
            if students:
                return _only(students)
        return Match()

    def _teammates(self, text: str) -> tuple[str, ...]:
        """Return the group whose ids make up a name such as ada_and_bo."""
        words = sorted(word for word in _words(text) if word != "and")
        groups = self.groups.by_name.values()
        return next((each for each in groups if sorted(_words(" ".join(each))) == words), ())

    def _is_filler(self, words: list[str], student: str) -> bool:
        """Whole words only: anna_lee is not Joanna Lee, and jsmith_2 may be jsmith2."""
        details = self.roster.students[student]
        parts = [student, details.first, details.last, details.name, details.last + details.first]
        own = {*map(squash, parts + re.findall(r"[^\W_]+", " ".join(parts)))}
        return all(
            (re.fullmatch(rf"(?i)\d{{1,2}}|{_FILLER}", word) or squash(word) in own)
            and f"{student}{word}".casefold() not in self.by_id
            for word in words
        )


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def _only(students: set[str]) -> Match:
    return Match(min(students)) if len(students) == 1 else Match("", tuple(sorted(students)))
