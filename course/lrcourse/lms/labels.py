"""Read what a download's file names say about each file."""

import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from lrcourse.lms.clock import clock_time
from lrcourse.lms.download import Entry
from lrcourse.model.errors import SetAside
from lrcourse.model.names import squash

# Each matches the start of one part of a path. What follows it is the student's own file name.
_PATTERNS = {
    "moodle": r"(?P<name>.*?)(_(?P<key>\d+))?_assignsubmission_[a-z]+(_|$)",
    "blackboard": r"(?P<key>.+?)_attempt_(?P<time>\d{4}(-\d\d){5})(_|(?=\.txt$))",
    "brightspace": r"(?P<key>\d+)-\d+ - (?P<name>.+?) ?- (?P<time>((?!- ).)*20\d\d.*?)( - |$)",
    "canvas": r"(?P<name>.*?)(?P<late>(^|_)(?i:late))?(_|^(?=anon_))"
    r"(?P<key>anon_[^\W_]{5}|[1-9]\d*)_"
    r"((?P<order>[1-9]\d*)_|(?=(text|link)\.html$))",
}


@dataclass(frozen=True)
class Label:
    system: str
    key: str  # What stands for the student: a number, a username, or a file or folder name.
    name: str = ""
    time: str = ""  # ISO, by the LMS's clock.
    order: int = 0  # Canvas's file id, which grows with each upload.
    late: bool = False
    route: str = ""  # How a file's name must start to go back to this submission.

    @property
    def anonymous(self) -> bool:
        if self.system == "canvas":
            return self.key.startswith("anon_")
        return self.system == "moodle" and squash(self.name) == "participant"


Labelled = tuple[Label, Entry]  # The entry's parts are now the student's own.


def label(entries: list[Entry], assignment: str, knows: Callable[[str], bool]) -> list[Labelled]:
    """Label every entry. `knows` says whether a text stands for a student on the roster."""
    parsed = [_from_lms(entry) for entry in entries]
    # A student's own file name can look like an LMS's by chance, so the work takes a vote.
    work = [each for each, e in zip(parsed, entries, strict=True) if e.is_work]
    votes = Counter(each[0].system if each else "plain" for each in work or parsed)
    system = max(votes, key=lambda name: (votes[name], name != "plain"), default="plain")
    labelled, others = [], []
    for each, entry in zip(parsed, entries, strict=True):
        if each and each[0].system == system:
            labelled.append(each)
        else:
            others.append(entry)
    if system == "blackboard":
        labelled = _with_usernames(labelled, assignment, knows)
    return labelled + _plain(others, assignment, knows)


def _from_lms(entry: Entry) -> Labelled | None:
    for system, pattern in _PATTERNS.items():
        for depth, part in enumerate(entry.parts):
            if found := re.match(pattern, part[:300]):
                facts, rest = found.groupdict(), part[found.end() :]
                flat = system in {"canvas", "blackboard"}
                route = found[0] if flat else f"{found[0].rstrip('_ -') if rest else part}/"
                own = tuple(filter(None, (rest, *entry.parts[depth + 1 :]))) or (part,)
                return Label(
                    system,
                    facts["key"] or facts["name"],  # Moodle's default group has no number.
                    facts.get("name", ""),
                    clock_time(facts["time"]) if "time" in facts else "",
                    int(facts.get("order") or 0),
                    bool(facts.get("late")),
                    route,
                ), replace(entry, parts=own)
    return None


def _with_usernames(
    labelled: list[Labelled], assignment: str, knows: Callable[[str], bool]
) -> list[Labelled]:
    """Part Blackboard's `<title>_<username>`, where both halves may hold underscores."""
    heads = list({label.key for label, _ in labelled})
    receipts = set()
    for index, (label, entry) in enumerate(labelled):
        if entry.parts == (".txt",):
            labelled[index] = label, (entry := replace(entry, parts=("receipt.txt",)))
            with suppress(SetAside):
                receipts.update(re.findall(rb"\((\S+)\)", entry.read().partition(b"\n")[0]))

    def fit(cut: int) -> tuple[int, bool, int]:
        known = sum(knows(head[cut:]) or head[cut:].encode() in receipts for head in heads)
        return known, squash(heads[0][:cut]) == squash(assignment), -cut if known else cut

    # The title is the same for all, which keeps a stranger t_lee from passing for lee.
    cuts = [found.end() for found in re.finditer("_", heads[0])]
    shared = [cut for cut in cuts if all(head.startswith(heads[0][:cut]) for head in heads)]
    cut = max(shared, key=fit, default=0)
    return [(replace(label, key=label.key[cut:]), entry) for label, entry in labelled]


def _plain(entries: list[Entry], assignment: str, knows: Callable[[str], bool]) -> list[Labelled]:
    """Label each entry by its top folder or its own name, once any wrappers are taken off."""
    inside_a_students = {(f"{assignment}.ipynb",), (assignment, f"{assignment}.ipynb")}
    while len(tops := {e.parts[0] for e in entries if e.is_work or e.is_script}) == 1:
        top = tops.pop()
        inner = [replace(e, parts=e.parts[1:]) for e in entries if e.parts[0] == top]
        if knows(top) or any(not e.parts or e.parts in inside_a_students for e in inner):
            break
        entries = inner
    labelled = []
    for entry in entries:
        top, *own = entry.parts
        late = bool(re.search(r"(?i)[\W_]late(\b|_)", top))
        plain = Label("plain", top, late=late, route=f"{top}/" if own else "")
        labelled.append((plain, replace(entry, parts=tuple(own or [top]))))
    return labelled
