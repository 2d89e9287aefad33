"""Write the class's standings as CSV."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import TextIO

from lrcourse.folder import Assignment
from lrcourse.lms.names import printable
from lrcourse.lms.standing import WAITING, Standing, State, exercise_points
from lrcourse.reporting.results import number

Standings = dict[Assignment, dict[str, Standing]]


def write_by_student(standings: Standings, out: TextIO) -> None:
    table: list[list[object]] = []
    names = [assignment.name for assignment in standings]
    full = {assignment.name: sum(exercise_points(assignment).values()) for assignment in standings}
    for student in sorted({student for of_class in standings.values() for student in of_class}):
        # An anonymous id is in one assignment only.
        own = {x.name: each[student] for x, each in standings.items() if student in each}
        rounded = {name: each.score and round(each.score, 2) for name, each in own.items()}
        scores = [rounded.get(name) for name in names]
        decided = [score for score in scores if score is not None]
        waits = not decided or any(standing.state in WAITING for standing in own.values())
        most = sum(
            standing.points for standing in own.values() if standing.state is not State.EXCUSED
        )
        notes = "; ".join(
            f"{name}: {note}" for name in own if (note := _note(own[name], full[name]))
        )
        table.append([student, *scores, None if waits else sum(decided), most, notes])
    write_csv([["student", *names, "total", "max_total", "note"], *table], out)


def write_by_exercise(standings: Standings, out: TextIO) -> None:
    """These are the marks before any penalty."""
    lines = []
    for assignment, of_class in standings.items():
        points = exercise_points(assignment)
        for student, standing in of_class.items():
            start = student, assignment.name
            if standing.result and standing.state is not State.EXCUSED:
                for row in standing.result.rows:
                    facts = row.entry.score, row.mark.points, row.status, row.mark.verdict.mistake
                    lines.append((*start, row.exercise, *facts))
            else:
                lines += [
                    (*start, x, standing.score, points[x], standing.state, "") for x in points
                ]
    header = "student", "assignment", "exercise", "score", "max_score", "status", "mistake"
    write_csv([header, *sorted(lines, key=lambda line: line[0])], out)


def write_csv(table: Iterable[Sequence[object]], out: TextIO) -> None:
    csv.writer(out, lineterminator="\n").writerows(map(_field, row) for row in table)


def _field(value: object) -> str:
    if not isinstance(value, str):
        return number(value if isinstance(value, int | float) else None)
    text = "\n".join(map(printable, value.splitlines()))
    # A spreadsheet would run this as a formula. Moodle's dash for no grade is harmless.
    formula = text.lstrip().startswith(("=", "+", "-", "@")) and not re.fullmatch(r"-[\d.]*", text)
    return f"'{text}" if formula else text


def _note(standing: Standing, full_points: float) -> str:
    if standing.state is not State.GRADED:
        return standing.state
    days, percent = standing.lateness.days, standing.lateness.percent
    notes = []
    if days != 0:
        notes.append(str(standing.lateness))
    if percent:
        notes.append(f"{number(percent)}% off")
    if standing.unmarked:
        notes.append(f"out of {number(standing.points)}, without unmarked answers")
    elif number(standing.points) != number(full_points):
        notes.append(f"out of {number(standing.points)}, as their release was")
    return ", ".join(notes)
