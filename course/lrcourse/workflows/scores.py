"""Work out the class's final scores. Every export and page starts from these."""

from lrcourse.marking.final import score
from lrcourse.marking.final.score import FinalScore
from lrcourse.model.folder import Assignment


def final_scores(
    assignment: Assignment, *, without_unmarked: bool = False
) -> dict[str, FinalScore]:
    """Return the score of everyone in the course, in order of id."""
    return score.final_scores(assignment, without_unmarked=without_unmarked)
