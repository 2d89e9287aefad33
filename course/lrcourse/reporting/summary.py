"""Sum up a graded class for the terminal."""

from collections import Counter
from statistics import mean, median

from lrcourse.folder import Assignment
from lrcourse.reporting.results import Result, Row, number

_BAR = 10


def summary(assignment: Assignment, results: dict[str, Result], fresh: int) -> str:
    if not results:
        return f"{assignment.name}: nothing to grade in submitted/<student>/{assignment.name}/."
    scores = [result.score for result in results.values() if result.score is not None]
    counts = [f"{fresh} new or changed", f"{len(results) - fresh} unchanged"]
    counts += [f"{len(results) - len(scores)} waiting for review"] * (len(scores) < len(results))
    lines = [f"{assignment.name}: {len(results)} handed in ({', '.join(counts)})"]
    if scores:
        points = number(next(iter(results.values())).points)
        lines.append(
            f"Out of {points}: mean {mean(scores):.1f}, median {median(scores):.1f}, "
            f"lowest {number(min(scores))}, highest {number(max(scores))}"
        )
        lines += ["", *_table(list(results.values()))]
    for student, result in results.items():
        lines += _waiting(assignment, student, result)
    # A file name or an error of a student's must not steer the terminal.
    return "\n".join("".join(c if c.isprintable() else "?" for c in line) for line in lines)


def _table(results: list[Result]) -> list[str]:
    width = max(len("Exercise"), *(len(row.exercise) for row in results[0].rows))
    lines = [f"  {'Exercise':{width}}  {'Full marks':{_BAR + 5}}  Blank  Commonest mistake"]
    for column in zip(*(result.rows for result in results), strict=False):
        rows: list[Row] = [row for row in column if row.entry.score is not None]
        share = mean((row.entry.score or 0) >= row.mark.points for row in rows)
        bar = ("█" * round(share * _BAR)).ljust(_BAR, "░")
        blank = sum(row.status == "blank" for row in rows)
        mistakes = Counter(filter(None, (row.mark.verdict.mistake for row in rows)))
        commonest = "".join(f"{name} ({count})" for name, count in mistakes.most_common(1))
        line = f"  {column[0].exercise:{width}}  {bar} {share:4.0%}  {blank:5}  {commonest}"
        lines.append(line.rstrip())
    return lines


def _waiting(assignment: Assignment, student: str, result: Result) -> list[str]:
    if result.score is not None:
        return []
    causes: dict[str, list[str]] = {}
    for row in result.rows:
        if row.entry.score is None:
            changed = "The automatic score has changed since your manual one. Enter yours again."
            cause = row.mark.verdict.note if row.mark.score is None else changed
            causes.setdefault(cause, []).append(row.exercise)
    reasons = [f"{', '.join(names)}: {cause}" for cause, names in causes.items()]
    return [
        "",
        f"Not graded, and left without a score: {student}",
        *(
            f"  Why   {why}"
            for why in ([result.marks.set_aside] if result.marks.set_aside else reasons)
        ),
        f"  In    {assignment.submitted(student).relative_to(assignment.course.root)}",
        "  Next  Mend the cause and grade again, or give the marks yourself in Formgrader.",
    ]
