"""Blackboard Learn's files."""

import re
from contextlib import suppress
from dataclasses import replace

from lrcourse.lms.matching import Match, Matcher
from lrcourse.lms.system import Labelled, SheetFormat, System
from lrcourse.lms.table import Table
from lrcourse.model.errors import SetAside
from lrcourse.model.names import simplify
from lrcourse.store.attempts import Attempt


class Gradebook(SheetFormat):
    kind, title, rank = "blackboard", "Blackboard gradebook", 4
    key_heading = "username"
    grade_heading = r"(?P<title>.*?) *(\[total pts: (?P<most>[\d.,]+).*\])? *\|\d+"
    identity = "lastname firstname username studentid"
    how_to_import = "Import it in Blackboard under Grade Center, Work Offline, Upload."

    def recognises(self, table: Table) -> bool:
        return table.has("username") and (table.has("lastaccess") or table.has_like(r"\|\d+$"))


class Blackboard(System):
    formats = (Gradebook(),)
    pattern = r"(?P<key>.+?)_attempt_(?P<time>\d{4}(-\d\d){5})(_|(?=\.txt$))"
    has_folders = needs_roster = False

    def fix_keys(self, labelled: list[Labelled], matcher: Matcher) -> list[Labelled]:
        """Split `<title>_<username>`, where both halves may hold underscores."""
        keys = list({label.key for label, _ in labelled})
        in_receipts = set()
        for index, (label, entry) in enumerate(labelled):
            if entry.parts == (".txt",):
                labelled[index] = label, (entry := replace(entry, parts=("receipt.txt",)))
                with suppress(SetAside):
                    in_receipts.update(re.findall(rb"\((\S+)\)", entry.read().partition(b"\n")[0]))

        def fit(cut: int) -> tuple[int, bool, int]:
            names = [key[cut:] for key in keys]
            known = sum(matcher.knows(name) or name.encode() in in_receipts for name in names)
            is_title = simplify(keys[0][:cut]) == simplify(matcher.assignment.name)
            return known, is_title, -cut if known else cut

        # The title is the same for all, so a stranger t_lee is not taken for lee.
        cuts = [found.end() for found in re.finditer("_", keys[0])]
        shared = [cut for cut in cuts if all(key.startswith(keys[0][:cut]) for key in keys)]
        cut = max(shared, key=fit, default=0)
        return [(replace(label, key=label.key[cut:]), entry) for label, entry in labelled]

    def match(self, names: dict[str, str], matcher: Matcher) -> dict[str, Match]:
        return {key: matcher.by_username(key) for key in names}

    def feedback_names(self, attempt: Attempt | None, students: list[str]) -> list[str]:
        """Blackboard takes no zip, so the instructor must be able to find each page."""
        return [f"{student}_feedback.html" for student in students]


SYSTEM = Blackboard()
