"""Find the students who are falling behind over the course."""

from collections import defaultdict
from typing import NamedTuple

from lrcourse.marking.final.score import FinalScore, State
from lrcourse.model.names import is_anonymous

# report.html puts these rules in words.
LOW_SHARE, DROP, RECENT = 0.5, 0.25, 2


class Behind(NamedTuple):
    student: str
    scores: dict[str, FinalScore]  # By assignment.
    share: float
    reasons: list[str]


def falling_behind(by_assignment: dict[str, dict[str, FinalScore]]) -> list[Behind]:
    """Return them with the lowest share first. Only work that has a score plays a part."""
    by_student: dict[str, dict[str, FinalScore]] = defaultdict(dict)
    for name, of_class in by_assignment.items():
        for student, final in of_class.items():
            by_student[student][name] = final
    found = []
    for student, own in by_student.items():
        scored = [final for final in own.values() if final.score is not None and final.points]
        gone = is_anonymous(student) or any(x.state is State.LEFT for x in own.values())
        if scored and not gone and (reasons := _reasons(scored)):
            found.append(Behind(student, own, _share(scored), reasons))
    return sorted(found, key=lambda each: each.share)


def _reasons(scored: list[FinalScore]) -> list[str]:
    earlier, recent = scored[:-RECENT], scored[-RECENT:]
    reasons = []
    if _share(scored) < LOW_SHARE:
        reasons.append("low total")
    if any(final.state is State.MISSING for final in recent):
        reasons.append("recent work missing")
    elif earlier and round(_share(earlier) - _share(recent), 6) >= DROP:
        reasons.append(f"fell from {_share(earlier):.0%} to {_share(recent):.0%}")
    return reasons


def _share(scored: list[FinalScore]) -> float:
    return sum(round(x.score or 0, 2) for x in scored) / sum(x.points for x in scored)
