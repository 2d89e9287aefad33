"""Join a Moodle download to its grading worksheet, which has the times and the groups."""

from dataclasses import replace

from lrcourse.lms.labels import Labelled
from lrcourse.lms.matching import Matcher
from lrcourse.lms.sheet import Sheet
from lrcourse.lms.worksheet import Worksheet
from lrcourse.model.errors import CourseError


def claim(matcher: Matcher, labelled: list[Labelled]) -> None:
    """Tie the newest worksheet that fits the download to the assignment."""
    roster, assignment = matcher.roster, matcher.assignment.name
    folders = {(label.key, label.name) for label, _ in labelled if label.system == "moodle"}
    fitting = [
        sheet
        for sheet in roster.sheets
        if folders and sheet.assignment in {"", assignment} and _fits(sheet, folders)
    ]
    if own := roster.sheet("worksheet", assignment):
        fitting = [sheet for sheet in fitting if sheet.overlaps(own)] or fitting
    if not fitting:
        return
    sheet = fitting[-1]
    others = [old for old in roster.sheets if old not in fitting and old.assignment != assignment]
    if any(sheet.column("group")) and not all(map(sheet.overlaps, fitting)):
        # The same groups can work on several assignments, and nothing else tells these apart.
        roster.sheets = [old for old in roster.sheets if old.assignment or old not in fitting]
        roster.save(matcher.assignment.course)
        raise CourseError(
            "The worksheets of several assignments have these groups. Give the one for "
            f"{assignment} to `lrcourse roster` again, and then collect."
        )
    roster.sheets, sheet.assignment = [*others, sheet], assignment
    # Where the worksheet shows no e-mail addresses, its rows go by name.
    rows, told = Worksheet(sheet).rows, matcher.remembered("moodle")
    unknown = {row.number: row.name for row in rows if not row.student}
    by_name = matcher.by_full_name(unknown, set(sheet.students))
    told = {} if any(sheet.column("group")) else told  # Those are the numbers of groups.
    sheet.students = [
        told.get(row.number) or row.student or by_name[row.number].student for row in rows
    ]


def _fits(sheet: Sheet, folders: set[tuple[str, str]]) -> bool:
    worksheet = Worksheet(sheet if sheet.kind == "worksheet" else None)
    return any(worksheet.sender(number, name) for number, name in folders)


def with_times(labelled: list[Labelled], worksheet: Worksheet) -> list[Labelled]:
    timed = []
    for label, entry in labelled:
        if label.system == "moodle" and (row := worksheet.sender(label.key, label.name)):
            label = replace(label, time=row.time, late=row.late)
        timed.append((label, entry))
    return timed
