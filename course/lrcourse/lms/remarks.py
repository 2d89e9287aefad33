"""Say who has no plain score in an export, why, and what to do about it."""

from collections import defaultdict
from collections.abc import Iterator

from lrcourse.folder import Assignment
from lrcourse.lms.names import some
from lrcourse.lms.standing import Standing

_MARK = "Mark them in Formgrader, or export with --without-unmarked."
_SETTLE = "Run `lrcourse collect` again, and settle what it lists."


def remarks(assignment: Assignment, standings: dict[str, Standing]) -> Iterator[str]:
    name, settings = assignment.name, assignment.course.settings
    due, section = settings.of(name).due, f"under [assignments.{name}] in course.toml"
    groups = defaultdict(list)
    for student, standing in standings.items():
        zero = standing.state == "missing" and standing.score == 0
        aside = standing.state == "review" and standing.result and standing.result.reasons_to_wait()
        groups["zero" if zero else "aside" if aside else standing.state].append(student)
        if standing.state in {"ungraded", "review"} and standing.lateness.percent is None:
            groups["how_late"].append(student)  # Asked now, to save another round.
        if standing.state == "graded":
            untimed = standing.untimed and due and settings.late.percent_per_day
            flags = {"late": standing.penalty, "partial": standing.unmarked, "untimed": untimed}
            for flag in filter(flags.get, flags):
                groups[flag].append(student)
    reviewed = (standings[student].result for student in groups["review"] + groups["partial"])
    rows = (row for result in reviewed if result for row in result.rows)
    pending = some(dict.fromkeys(row.exercise for row in rows if row.entry.score is None), 5)
    example = ", ".join(f'"{student}" = 1' for student in groups["how_late"])
    how_late = f"Add how late to days_late {section}, as in days_late = {{ {example} }}"
    uncollected = "Nothing is collected yet." if due else f"For a 0, give a due date {section}."
    for group, what, then in (
        ("ungraded", "not graded yet, so left empty", "Run `lrcourse grade`."),
        ("review", "pending, so left empty", f"Waiting: {pending}. {_MARK}"),
        ("aside", "waiting for review, so left empty", "`lrcourse grade` says why."),
        ("partial", "exported without unmarked answers", f"Left out: {pending}."),
        ("how_late", "late by an unknown time, so left empty", how_late),
        ("unmatched", "left empty, as an unmatched file may be theirs", _SETTLE),
        ("zero", "missing, so given 0", ""),
        ("missing", "missing, and left empty", uncollected),
        ("not_due", "not due yet, so left empty", ""),
        ("excused", "excused", ""),
        ("late", "penalised as late", ""),
        ("untimed", "with no time known, so taken as on time", ""),
    ):
        if students := groups[group]:
            yield f"{name}: {len(students)} {what}: {some(students)}. {then}".rstrip()
    if settings.of(name).reveal and groups["not_due"]:
        yield f"{name}: feedback reveals the fixed answers, though some work is not due yet."
    if settings.late.percent_per_day and not due and groups["graded"]:
        yield f"{name}: the late policy does not apply, as there is no due date {section}."
