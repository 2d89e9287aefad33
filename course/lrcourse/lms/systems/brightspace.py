"""D2L Brightspace's files."""

from lrcourse.lms.matching import Match, Matcher
from lrcourse.lms.system import SheetFormat, System
from lrcourse.lms.table import Table


class Gradebook(SheetFormat):
    kind, title, rank = "brightspace", "Brightspace gradebook", 3
    grade_heading = r"(?P<title>.*) points grade( <.*maxpoints:(?P<most>[\d.,]+).*)?.*"
    identity = "orgdefinedid username endoflineindicator"
    how_to_import = "Import it in Brightspace under Grades, Import. Students may see it at once."

    def recognises(self, table: Table) -> bool:
        return table.has("endoflineindicator") or table.has_like(r" points grade\b")

    def clean(self, cells: dict[str, str]) -> dict[str, str] | None:
        return super().clean({role: cell.removeprefix("#") for role, cell in cells.items()})


class Brightspace(System):
    formats = (Gradebook(),)
    pattern = r"(?P<key>\d+)-\d+ - (?P<name>.+?) ?- (?P<time>((?!- ).)*20\d\d.*?)( - |$)"
    if_no_time = (
        "The time of {count} could not be read. Download again with Brightspace set to English."
    )

    def match(self, names: dict[str, str], matcher: Matcher) -> dict[str, Match]:
        """Remember each key, so that it stays sure if a student of the same name joins."""
        matches = super().match(names, matcher)
        found = {key: match.student for key, match in sorted(matches.items()) if match.student}
        matcher.keys(self.name).update(found)
        return matches


SYSTEM = Brightspace()
