"""Tell whose a file is, or who it may belong to. Never guess."""

import re
from collections import defaultdict
from typing import NamedTuple

from lrcourse.folder import Assignment
from lrcourse.lms.labels import Label
from lrcourse.lms.names import is_id, squash
from lrcourse.lms.roster import Roster, student_folders
from lrcourse.lms.sheet import Sheet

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
        self.by_id: dict[str, set[str]] = defaultdict(set)
        self.by_name: dict[str, set[str]] = defaultdict(set)
        for name, student in roster.students.items():
            for alias in filter(None, (student.email, student.number)):
                self.by_id[alias.casefold()].add(name)
            words = student.name.split()
            for turn in range(len(words)):  # The family name may come first, and be any length.
                self.by_name[squash("".join(words[turn:] + words[:turn]))].add(name)
        self.by_id |= {name.casefold(): {name} for name in roster.students}

    def knows(self, text: str) -> bool:
        return text.casefold() in self.by_id or squash(text) in self.by_name

    def remembered(self, system: str) -> dict[str, str]:
        """Return the system's keys. Moodle's numbers and a file's name hold for one assignment."""
        scope = f"{system} {self.assignment.name}" if system in {"moodle", "plain"} else system
        return self.roster.keys.setdefault(scope, {})

    def match(self, labels: set[Label], worksheet: Sheet | None) -> dict[str, Match]:
        """Return the match for each key."""
        matches: dict[str, Match] = {}
        for system in {label.system for label in labels}:
            own = {label.key: label.name for label in labels if label.system == system}
            known = dict(self.remembered(system))
            if system == "moodle" and worksheet:
                rows = zip(worksheet.participants(), worksheet.students, strict=True)
                known = {number: student for number, student in rows if student} | known
            unknown = {key: name for key, name in own.items() if key.casefold() not in known}
            matches |= {key: Match(known[key.casefold()]) for key in own.keys() - unknown}
            if system == "plain":
                matches |= {key: self._by_file_name(key) for key in unknown}
            elif system == "blackboard":
                matches |= {key: self.by_username(key) for key in unknown}
            else:
                matches |= (by_name := self.by_full_name(unknown, set(known.values())))
                if system == "brightspace":  # So a namesake who joins later casts no doubt.
                    found = {key: by_name[key].student for key in sorted(by_name)}
                    self.remembered(system).update({k: who for k, who in found.items() if who})
        return matches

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
        text = re.sub(r"(?i)(\.(ipynb|json|txt|zip|py|pdf|html))+$| \(\d+\)", "", name)
        title = r"[\W_]*".join(map(re.escape, re.findall(r"[^\W_]+", self.assignment.name)))
        text = re.sub(title, " ", text, flags=re.IGNORECASE)
        if not self.roster.students:
            ends = rf"(?i)^([\W_]|{_FILLER}(\b|_))+|([\W_]+{_FILLER})*[\W_]*$"
            return self.by_username(re.sub(ends, "", text))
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


def _only(students: set[str]) -> Match:
    return Match(min(students)) if len(students) == 1 else Match("", tuple(sorted(students)))
