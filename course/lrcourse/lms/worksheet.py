"""Join a Moodle download to its grading worksheet, which has the times."""

import re
from dataclasses import replace

from lrcourse.lms.clock import clock_time
from lrcourse.lms.labels import Labelled
from lrcourse.lms.matching import Matcher
from lrcourse.lms.sheet import Sheet


def claim(matcher: Matcher, labelled: list[Labelled]) -> Sheet | None:
    """Tie the newest worksheet that has these participant numbers to the assignment."""
    roster, assignment = matcher.roster, matcher.assignment.name
    numbers = {label.key for label, _ in labelled if label.system == "moodle"}
    fitting = [
        sheet
        for sheet in roster.sheets
        if sheet.assignment in {"", assignment} and numbers & set(sheet.participants())
    ]
    if not fitting:
        return None
    sheet = fitting[-1]
    others = [old for old in roster.sheets if old not in fitting and old.assignment != assignment]
    roster.sheets, sheet.assignment = [*others, sheet], assignment
    # Where the worksheet shows no e-mail addresses, its rows go by name.
    rows = list(zip(sheet.participants(), sheet.column("fullname"), sheet.students, strict=True))
    unknown = {number: name for number, name, student in rows if not student}
    by_name, told = matcher.by_full_name(unknown, set(sheet.students)), matcher.remembered("moodle")
    sheet.students = [told.get(n) or student or by_name[n].student for n, _, student in rows]
    return sheet


def with_times(labelled: list[Labelled], sheet: Sheet) -> list[Labelled]:
    columns = sheet.participants(), sheet.column("lastmodifiedsubmission"), sheet.column("status")
    rows = {("moodle", number): row for number, *row in zip(*columns, strict=True)}
    timed = []
    for label, entry in labelled:
        if row := rows.get((label.system, label.key)):
            late = bool(re.search(r"\blate\b", row[1], re.IGNORECASE))
            label = replace(label, time=clock_time(row[0]), late=late)
        timed.append((label, entry))
    return timed
