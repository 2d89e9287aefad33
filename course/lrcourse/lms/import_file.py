"""Write grades into the LMS's own export, to make its import file."""

import re
from collections import defaultdict

from lrcourse.lms.columns import find_column, maximum, scaled
from lrcourse.lms.system import SheetFormat, System, sheet_formats
from lrcourse.marking.final.score import FinalScore, State
from lrcourse.model.errors import CourseError
from lrcourse.model.folder import Assignment
from lrcourse.model.names import is_anonymous, simplify, some
from lrcourse.model.results import number
from lrcourse.store.sheets import Sheet

_KEPT = "Left as the LMS has it (excused there, or it has work that is missing here)"
_CAPPED = "Cut to the maximum, as the LMS skips a grade above it"
_NO_ROW = "Not in the LMS's file, so not exported"
_GAPS = (
    "Left out, as an empty cell could erase a grade. To send the scores that they do have, "
    "export one assignment at a time"
)
_EXEMPT = "Excused, which this file cannot say, so exempt them in the LMS"
_ANONYMOUS = "Anonymous, so with no row in this file. `lrcourse export` without --to has the scores"


def choose_sheet(lms: System, sheets: list[Sheet], assignments: list[Assignment]) -> Sheet:
    if sheet := lms.import_sheet(sheets, assignments):
        return sheet
    raise CourseError(
        f"The import file is made from {lms.name.title()}'s own. Export its gradebook and run "
        f"`lrcourse roster FILE`.{lms.if_no_sheet}"
    )


def import_file(
    sheet: Sheet, sheets: list[Sheet], graded: dict[Assignment, dict[str, FinalScore]]
) -> tuple[list[list[str]], list[str]]:
    """Return the instructor's export with our grades in it, and what to tell them of it."""
    form, rows = sheet_formats()[sheet.kind], [list(row) for row in sheet.rows]
    filled: dict[int, set[int]] = defaultdict(set)  # The rows that got a grade, by column.
    owners: dict[int, Assignment] = {}
    remarks: dict[str, list[str]] = defaultdict(list)
    for assignment, final_scores in graded.items():
        column = find_column(form, sheet, assignment)
        cells = [column.most, *(row[column.position] for row in sheet.above)]
        most = maximum(form, assignment, cells + form.maximum_cells(sheets, assignment.name))
        if (owner := owners.setdefault(column.position, assignment)) != assignment:
            raise CourseError(f"{owner.name} and {assignment.name} both go to {column.title!r}.")
        for index, student in enumerate(sheet.students):
            if student in final_scores:
                old = rows[index][column.position].strip()
                new, remark = _cell(form, final_scores[student], most, old)
                if new:
                    rows[index][column.position] = new
                    filled[column.position].add(index)
                if remark:
                    remarks[f"{assignment.name}: {remark}"].append(student)
        for student in sorted(final_scores.keys() - set(sheet.students)):
            if final_scores[student].state is State.GRADED:
                why = _ANONYMOUS if is_anonymous(student) else _NO_ROW
                remarks[f"{assignment.name}: {why}"].append(student)

    # An empty or outdated cell would erase whatever the LMS has there by now.
    whole = set.intersection(*filled.values()) if filled else set()
    if gaps := sorted(set().union(*filled.values()) - whole):
        remarks[_GAPS] = [sheet.students[index] for index in gaps]
    table = [sheet.header, *sheet.above, *(rows[index] for index in sorted(whole))]
    headings = [simplify(cell) for cell in sheet.header]
    # Any other cell may be weeks old, and would undo an edit.
    identity = [headings.index(name) for name in form.identity.split() if name in headings]
    kept = sorted({*identity, *(filled or owners)})
    return (
        [[_with_point(row[at]) for at in kept] for row in table],
        [f"{remark}: {some(students)}." for remark, students in remarks.items()],
    )


def _cell(form: SheetFormat, final: FinalScore, most: float, old: str) -> tuple[str, str]:
    if final.state is State.EXCUSED:
        return form.excused_cell, "" if form.excused_cell else _EXEMPT
    if final.score is None:
        return "", ""
    has_work = not re.fullmatch(r"-?|0+([.,]0*)? ?%?", old)
    if old.upper() in {"EX", "N/A"} or (final.state is State.MISSING and has_work):
        return "", _KEPT
    score = scaled(final.score, final.points, most)
    if score > most and not form.takes_extra_credit:
        return number(most), _CAPPED
    return number(score), ""


def _with_point(cell: str) -> str:
    """The file is written with commas between cells, which goes with decimal points."""
    return cell.replace(",", ".") if re.fullmatch(r"-?\d+,\d\d?", cell) else cell
