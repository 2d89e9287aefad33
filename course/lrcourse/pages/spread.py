"""Work out the class's figures from the scores that the export gives."""

import math
from collections import Counter
from collections.abc import Iterable
from statistics import mean, median
from typing import NamedTuple

from lrcourse.marking.final.score import FinalScore, State
from lrcourse.model.results import SubmissionResult

_BINS = 10


class Spread(NamedTuple):
    scores: list[float]
    points: float
    scaled: bool  # Some were out of fewer points, and are scaled up as in an LMS's file.

    @property
    def mean(self) -> float:
        return mean(self.scores)

    @property
    def median(self) -> float:
        return median(self.scores)

    @property
    def bins(self) -> list[int]:
        places = (math.floor(round(_BINS * score / self.points, 6)) for score in self.scores)
        counts = Counter(min(max(place, 0), _BINS - 1) for place in places)
        return [counts[place] for place in range(_BINS)]


def counted_work(finals: dict[str, FinalScore]) -> dict[str, SubmissionResult]:
    return {
        student: final.result
        for student, final in finals.items()
        if final.result and final.state is not State.EXCUSED
    }


def count_zeros(finals: Iterable[FinalScore]) -> int:
    """Count the students who get 0 for missing work."""
    return sum(final.state is State.MISSING and final.score == 0 for final in finals)


def spread_of(finals: Iterable[FinalScore]) -> Spread | None:
    """Return None if nobody has a score."""
    pairs = [(round(x.score, 2), x.points) for x in finals if x.score is not None and x.points]
    if not pairs:
        return None
    points = max(most for _, most in pairs)
    scores = [score * (points / most) for score, most in pairs]
    return Spread(scores, points, any(most != points for _, most in pairs))
