"""Write the class report, which tells an instructor what to teach again."""

import math
from collections import Counter, defaultdict
from statistics import mean, median
from typing import Any, NamedTuple

from lrcheck.verdict import Status
from lrcourse.marking.final.score import FinalScore, State
from lrcourse.model.folder import Assignment
from lrcourse.model.results import ExerciseResult, SubmissionResult
from lrcourse.pages.templates import template

_BINS = 10


class Group(NamedTuple):
    """The students who went wrong in one way, and the answer of one of them."""

    example: ExerciseResult
    students: list[str]

    @property
    def hint(self) -> str:
        verdict = self.example.mark.verdict
        return next(failed.hint for failed in verdict.failures if failed.mistake == verdict.mistake)


def report_page(title: str, final_scores: dict[Assignment, dict[str, FinalScore]]) -> str:
    parts = [_part(assignment.name, of_class) for assignment, of_class in final_scores.items()]
    return template("report.html").render(title=title, parts=parts)


def _part(name: str, final_scores: dict[str, FinalScore]) -> dict[str, Any]:
    results = {student: each.result for student, each in final_scores.items() if each.result}
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    named: dict[tuple[str, ...], Group] = {}
    unnamed: dict[tuple[str, ...], Group] = {}
    for student, result in results.items():
        for row in result.rows:
            verdict = row.mark.verdict
            outcomes[row.exercise][_outcome(row)] += 1
            if verdict.failures and _outcome(row) is not Status.CORRECT:
                groups = named if verdict.mistake else unnamed
                key = row.exercise, verdict.mistake, *verdict.example
                groups.setdefault(key, Group(row, [])).students.append(student)
    return {
        "name": name,
        "graded": len(results),
        "spread": _spread([each for each in results.values() if not each.reasons_to_wait()]),
        "outcomes": outcomes,
        "named": _commonest_first(named),
        "unnamed": _commonest_first(unnamed),
        "people": _people(final_scores),
    }


def _commonest_first(groups: dict[tuple[str, ...], Group]) -> list[Group]:
    return sorted(groups.values(), key=lambda group: -len(group.students))


def _outcome(row: ExerciseResult) -> str:
    if row.status is not Status.MANUAL:
        return row.status
    score = row.entry.score or 0
    return "correct" if score >= row.mark.points else "partial" if score > 0 else "wrong"


def _spread(results: list[SubmissionResult]) -> dict[str, Any] | None:
    """Compare like with like: an answer that anyone waits for is left out for everyone."""
    waiting = {row.exercise for result in results for row in result.rows if row.unmarked}
    rows = [[row for row in result.rows if row.exercise not in waiting] for result in results]
    totals = [
        (sum(row.entry.score or 0 for row in own), sum(row.mark.points for row in own))
        for own in rows
    ]
    points = max((most for _, most in totals), default=0)
    if not points:
        return None
    # An earlier release may have held fewer points.
    scores = [score * points / most for score, most in totals if most]
    places = (math.floor(round(_BINS * score / points, 6)) for score in scores)
    counts = Counter(min(max(place, 0), _BINS - 1) for place in places)
    return {
        "points": points,
        "scaled": any(most != points for _, most in totals),
        "without": sorted(waiting),
        "mean": mean(scores),
        "median": median(scores),
        "bins": [counts[place] for place in range(_BINS)],
    }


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
        else:
            people[final.state].append(student)
    # A group's work is marked once, under one id.
    return {state: list(dict.fromkeys(names)) for state, names in people.items()}
