"""Sum up a graded class for the terminal."""

from collections import Counter
from statistics import mean, median

from lrcheck.verdict import Status
from lrcourse.model.folder import Assignment
from lrcourse.model.names import printable
from lrcourse.model.results import ExerciseResult, GradedClass, SubmissionResult, number
from lrcourse.pages.changes import changes

_BAR = 10


def summary(assignment: Assignment, graded: GradedClass) -> str:
    results, fresh = graded.results, len(graded.fresh)
    if not results:
        return f"{assignment.name}: nothing to grade in submitted/<student>/{assignment.name}/."
    whole = [result for result in results.values() if not result.reasons_to_wait()]
    counts = [f"{fresh} new or changed", f"{len(results) - fresh} unchanged"]
    counts += [f"{len(results) - len(whole)} waiting for review"] * (len(whole) < len(results))
    lines = [f"{assignment.name}: {len(results)} handed in ({', '.join(counts)})"]
    unmarked = Counter(row.exercise for each in whole for row in each.rows if row.unmarked)
    if whole:
        scores = [result.decided for result in whole]
        points = number(max(each.points for each in whole)) + (", so far" if unmarked else "")
        lines.append(
            f"Out of {points}: mean {mean(scores):.1f}, median {median(scores):.1f}, "
            f"lowest {number(min(scores))}, highest {number(max(scores))}"
        )
        lines += ["", *_table(list(results.values()))]
    for name, count in unmarked.items():
        lines += ["", f"Written answers to mark with `lrcourse mark`: {count} in {name}."]
    for name, count in Counter(x for each in whole for x in each.marks.left_out).items():
        lines += ["", f"Scored without {name}, which their release lacked: {count}."]
    lines += changes(graded.earlier, results)
    for student, result in results.items():
        lines += _waiting(assignment, student, result)
    # A file name or an error of a student's must not steer the terminal.
    return "\n".join(map(printable, lines))


def _table(results: list[SubmissionResult]) -> list[str]:
    columns: dict[str, list[ExerciseResult]] = {}
    for result in results:
        for row in result.rows[: len(result.marks.exercises)]:
            columns.setdefault(row.exercise, []).append(row)
    width = max(map(len, ["Exercise", *columns]))
    lines = [f"  {'Exercise':{width}}  {'Full marks':{_BAR + 5}}  Blank  Commonest mistake"]
    for column in columns.values():
        rows: list[ExerciseResult] = [row for row in column if row.entry.score is not None]
        if not rows or any(row.unmarked for row in column):
            continue
        share = sum((row.entry.score or 0) >= row.mark.points for row in rows) / len(rows)
        bar = ("█" * round(share * _BAR)).ljust(_BAR, "░")
        blank = sum(row.status is Status.BLANK for row in rows)
        mistakes = Counter(filter(None, (row.mark.verdict.mistake for row in rows)))
        commonest = "".join(f"{name} ({count})" for name, count in mistakes.most_common(1))
        line = f"  {column[0].exercise:{width}}  {bar} {share:4.0%}  {blank:5}  {commonest}"
        lines.append(line.rstrip())
    return lines


def _waiting(assignment: Assignment, student: str, result: SubmissionResult) -> list[str]:
    if not result.reasons_to_wait():
        return []
    return [
        "",
        f"Waiting for review, without a score: {student}",
        *(f"  Why   {why}" for why in result.reasons_to_wait()),
        f"  In    {assignment.submitted(student).relative_to(assignment.course.root)}",
        "  Next  Give the marks with `lrcourse mark`, or mend the cause and grade again.",
    ]
