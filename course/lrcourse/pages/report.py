"""Write the class report, which tells an instructor what to teach again."""

from collections import Counter, defaultdict
from typing import Any

from lrcheck.verdict import Status
from lrcourse.marking.final.score import FinalScore, State, exercise_points
from lrcourse.model.folder import Assignment
from lrcourse.model.results import ExerciseResult, SubmissionResult
from lrcourse.pages import behind
from lrcourse.pages.lost_marks import Group, lost_marks
from lrcourse.pages.spread import count_zeros, counted_work, spread_of
from lrcourse.pages.templates import template


def report_page(
    title: str, final_scores: dict[Assignment, dict[str, FinalScore]], *, overview: bool = True
) -> str:
    """With `overview`, the page starts with a summary of all the assignments together."""
    parts = [_part(assignment, of_class) for assignment, of_class in final_scores.items()]
    lost = [(part["name"], each) for part in parts for each in part["lost"]]
    by_name = {assignment.name: of_class for assignment, of_class in final_scores.items()}
    return template("report.html").render(
        title=title,
        parts=parts,
        overview=overview,
        most_lost=sorted(lost, key=lambda pair: -pair[1].lost),
        behind=behind.falling_behind(by_name),
        rules=behind,
    )


def _part(assignment: Assignment, final_scores: dict[str, FinalScore]) -> dict[str, Any]:
    finals = final_scores.values()
    results, zeros = counted_work(final_scores), count_zeros(finals)
    outcomes: dict[str, Counter[str]] = {
        name: Counter(missing=zeros) for name in exercise_points(assignment) if results
    }
    for result in results.values():
        for row in result.rows:
            if row.exercise in outcomes:
                outcomes[row.exercise][_outcome(row)] += 1
    return {
        "name": assignment.name,
        "graded": len(results),
        "zeros": zeros,
        "unmarked": sum(bool(final.unmarked) for final in finals),
        "spread": spread_of(finals),
        "settled": spread_of(final for final in finals if not final.unmarked),
        "lost": lost_marks(results),
        "outcomes": outcomes,
        "unnamed": _unnamed(results),
        "people": _people(final_scores),
    }


def _outcome(row: ExerciseResult) -> str:
    if row.status is not Status.MANUAL:
        return row.status
    score = row.entry.score or 0
    return "correct" if score >= row.mark.points else "partial" if score > 0 else "wrong"


def _unnamed(results: dict[str, SubmissionResult]) -> list[Group]:
    groups: dict[tuple[str, ...], Group] = {}
    for student, result in results.items():
        for row in result.rows:
            verdict = row.mark.verdict
            if verdict.failures and not verdict.mistake and _outcome(row) != Status.CORRECT:
                key = row.exercise, *verdict.example
                groups.setdefault(key, Group(row)).students.append(student)
    return sorted(groups.values(), key=lambda group: -len(group.students))


def _people(final_scores: dict[str, FinalScore]) -> dict[str, list[str]]:
    people = defaultdict(list)
    for student, final in final_scores.items():
        result, days = final.result, final.lateness.days
        if days != 0:
            people["late"].append(f"{student} ({final.lateness if days else 'time unknown'})")
        if result and result.score is None and final.state is not State.EXCUSED:
            if reasons := result.reasons_to_wait():
                people["review"].append(f"{final.folder}: {' '.join(reasons)}")
            if any(row.unmarked for row in result.rows):
                people["unmarked"].append(final.folder)
        if final.state is not State.REVIEW:
            people[final.state].append(student)
    # A group's work is marked once, under one id.
    return {state: list(dict.fromkeys(names)) for state, names in people.items()}
