"""Write the class's final scores as CSV."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

from lrcourse.marking.final.score import WAITING, FinalScore, State, exercise_points
from lrcourse.model.folder import Assignment
from lrcourse.model.names import printable
from lrcourse.model.results import number

FinalScores = dict[Assignment, dict[str, FinalScore]]


def write_by_student(final_scores: FinalScores, out: TextIO) -> None:
    table: list[list[object]] = []
    names = [assignment.name for assignment in final_scores]
    full = {
        assignment.name: sum(exercise_points(assignment).values()) for assignment in final_scores
    }
    for student in sorted({student for of_class in final_scores.values() for student in of_class}):
        # An anonymous id is in one assignment only.
        own = {x.name: each[student] for x, each in final_scores.items() if student in each}
        rounded = {name: each.score and round(each.score, 2) for name, each in own.items()}
        scores = [rounded.get(name) for name in names]
        decided = [score for score in scores if score is not None]
        waits = not decided or any(final.state in WAITING for final in own.values())
        most = sum(final.points for final in own.values() if final.state is not State.EXCUSED)
        notes = "; ".join(
            f"{name}: {note}" for name in own if (note := _note(own[name], full[name]))
        )
        table.append([student, *scores, None if waits else sum(decided), most, notes])
    write_csv([["student", *names, "total", "max_total", "note"], *table], out)


def write_by_exercise(final_scores: FinalScores, out: TextIO) -> None:
    """These are the marks before any penalty."""
    lines: list[tuple[Any, ...]] = []
    for assignment, of_class in final_scores.items():
        points = exercise_points(assignment)
        for student, final in of_class.items():
            start = student, assignment.name
            if final.result and final.state is not State.EXCUSED:
                for row in final.result.rows:
                    facts = row.entry.score, row.mark.points, row.status, row.mark.verdict.mistake
                    lines.append((*start, row.exercise, *facts))
            else:
                lines += [(*start, x, final.score, points[x], final.state, "") for x in points]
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


def _note(final: FinalScore, full_points: float) -> str:
    if final.state is not State.GRADED:
        return final.state
    days, percent = final.lateness.days, final.lateness.percent
    notes = []
    if days != 0:
        notes.append(str(final.lateness))
    if percent:
        notes.append(f"{number(percent)}% off")
    if final.unmarked:
        notes.append(f"out of {number(final.points)}, without unmarked answers")
    elif number(final.points) != number(full_points):
        notes.append(f"out of {number(final.points)}, as their release was")
    return ", ".join(notes)
