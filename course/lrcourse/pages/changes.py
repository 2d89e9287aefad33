"""Say whose marks move when work is graded again."""

from collections import Counter, defaultdict

from lrcourse.model.results import AutoMarks, SubmissionResult, number

Scores = tuple[float | None, float | None]  # Before and after. None is a mark that waits.


def changes(
    earlier: dict[str, AutoMarks], results: dict[str, SubmissionResult], verb: str = "moved"
) -> list[str]:
    """Return lines for the terminal: a count for each exercise, then the students, losers first."""
    if not earlier:
        return []
    tally: dict[str, Counter[str]] = defaultdict(Counter)
    moves = []
    for student, marks in earlier.items():
        scores = _before_and_after(marks, results[student])
        moved = {name: pair for name, pair in scores.items() if number(pair[0]) != number(pair[1])}
        for name, (old, new) in moved.items():
            tally[name]["waiting" if new is None else "down" if new < (old or 0) else "up"] += 1
        if moved:
            old, new = (sum(filter(None, side)) for side in zip(*scores.values(), strict=True))
            parts = ", ".join(f"{name} {_arrow(*pair)}" for name, pair in moved.items())
            moves.append((new - old, f"  {student}  {_arrow(old, new)}  ({parts})"))
    return [
        "",
        f"Marks {verb} for {len(moves)} of the {len(earlier)} graded again.",
        *(
            f"{name}: {', '.join(f'{count} {way}' for way, count in sorted(ways.items()))}"
            for name, ways in tally.items()
        ),
        *(line for _, line in sorted(moves)),
    ]


def _before_and_after(earlier: AutoMarks, result: SubmissionResult) -> dict[str, Scores]:
    before = {name: mark.score for name, mark in earlier.exercises.items()}
    after = {row.exercise: row.entry.score for row in result.rows}
    for row in result.rows:
        if row.entry.manual:  # It stands, scaled to the exercise's points.
            old = earlier.exercises.get(row.exercise, row.mark).points
            scale = old / row.mark.points if old and row.mark.points else 1
            before[row.exercise] = (row.entry.score or 0) * scale
        elif row.entry.outdated:  # The mark by hand is held back, so the automatic one is not used.
            before[row.exercise] = None
    return {name: (before.get(name, 0), after.get(name, 0)) for name in before | after}


def _arrow(old: float | None, new: float | None) -> str:
    return f"{number(old) or 'waiting'} → {number(new) or 'waiting'}"
