"""Say whose marks moved when the same work was graded again."""

from lrcourse.marking.marks import Marks
from lrcourse.reporting.results import Result, number


def changes(earlier: dict[str, Marks], results: dict[str, Result]) -> list[str]:
    """Return lines for the terminal."""
    lines = [
        f"  {student}  {moves}"
        for student, marks in sorted(earlier.items())
        if (moves := _moves(marks, results[student]))
    ]
    if not earlier:
        return []
    return ["", f"Marks moved for {len(lines)} of the {len(earlier)} graded again.", *lines]


def _moves(earlier: Marks, result: Result) -> str:
    before = {name: mark.score for name, mark in earlier.exercises.items()}
    after = {row.exercise: row.entry.score for row in result.rows}
    for row in result.rows:
        if row.entry.manual:  # It stands, scaled to the exercise's points.
            old = earlier.exercises.get(row.exercise, row.mark).points
            scale = old / row.mark.points if old and row.mark.points else 1
            before[row.exercise] = row.entry.score and row.entry.score * scale

    def shown(scores: dict[str, float | None], name: str) -> str:
        return (number(scores[name]) or "waiting") if name in scores else "none"

    pairs = {name: (shown(before, name), shown(after, name)) for name in before | after}
    moved = [f"{name} {old} → {new}" for name, (old, new) in pairs.items() if old != new]
    old_total, new_total = (sum(filter(None, scores.values())) for scores in (before, after))
    return f"{number(old_total)} → {number(new_total)}  ({', '.join(moved)})" if moved else ""
