"""Work out the class's final scores. Every export and page starts from these."""

from collections.abc import Container

from lrcourse.marking.final import score
from lrcourse.marking.final.score import FinalScore
from lrcourse.model.folder import Assignment
from lrcourse.store.results import StoredResults


def final_scores(
    assignment: Assignment,
    *,
    without_unmarked: bool = False,
    stored: StoredResults | None = None,
    only: Container[str] | None = None,
) -> dict[str, FinalScore]:
    """Return the score of everyone in the course, or `only` of some, in order of id.

    A caller that has read the results already passes them as `stored`.
    """
    return score.final_scores(
        assignment, without_unmarked=without_unmarked, stored=stored, only=only
    )
