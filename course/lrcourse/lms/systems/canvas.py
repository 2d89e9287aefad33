"""Canvas's files. Its API is in `lrcourse.lms.canvas_api`."""

from lrcourse.lms.download import Entry
from lrcourse.lms.matching import Matcher
from lrcourse.lms.system import Labelled, SheetFormat, System
from lrcourse.lms.table import Table
from lrcourse.model.folder import Assignment
from lrcourse.model.names import anonymous_id, is_anonymous
from lrcourse.store.attempts import Label, read_attempt
from lrcourse.store.lms_facts import LmsFacts
from lrcourse.store.roster import Roster
from lrcourse.store.sheets import Sheet


class Gradebook(SheetFormat):
    kind, title, rank = "canvas", "Canvas gradebook", 2
    key_heading = "id"
    grade_heading = r"(?P<title>.*) \(\d+\)"
    identity = (
        "student lastname firstname id sisuserid sisloginid integrationid rootaccount section"
    )
    excused_cell = "EX"
    how_to_import = "Import it in Canvas under Grades, Import."

    def recognises(self, table: Table) -> bool:
        is_export = table.has("sisloginid") or table.has_like(r"\(\d+\)$")
        return table.has("id", "section") and is_export

    def is_above_students(self, cells: dict[str, str]) -> bool:
        return not cells["key"] and not cells.get("username")

    def clean(self, cells: dict[str, str]) -> dict[str, str] | None:
        return None if cells.get("name") == "Student, Test" else super().clean(cells)


class Canvas(System):
    formats = (Gradebook(),)
    pattern = (
        r"(?P<name>.*?)(?P<late>(^|_)(?i:late))?(_|^(?=anon_))(?P<key>anon_[^\W_]{5}|[1-9]\d*)_"
        r"((?P<order>[1-9]\d*)_|(?=(text|link)\.html$))"
    )
    rank = 8  # Any name with two numbers in it fits.
    has_folders = groups_have_keys = False

    def is_anonymous(self, fields: dict[str, str]) -> bool:
        return fields["key"].startswith("anon_")

    def add_facts(self, labelled: list[Labelled], matcher: Matcher) -> list[Labelled]:
        """Find whose anonymous work was. A file keeps its number once the names are shown."""
        assignment, keys = matcher.assignment, matcher.keys(self.name)
        senders = {label.order: keys[label.key] for label, _ in labelled if label.key in keys}
        for folder in filter(is_anonymous, assignment.students()):
            held = read_attempt(assignment.submitted(folder))
            if held and held.label.anonymous and held.label.order and held.label.order in senders:
                keys[held.label.key.casefold()] = senders[held.label.order]
        return labelled

    def facts(self, assignment: Assignment, roster: Roster, sheets: list[Sheet]) -> LmsFacts:
        keys = self.keys(roster, assignment.name)
        return LmsFacts(revealed={anonymous_id(x): keys[x] for x in keys if not x.isdigit()})

    def feedback_route(self, label: Label, entry: Entry) -> str:
        return label.route + entry.parts[-1]  # Canvas gives it this name in any case.


SYSTEM = Canvas()
