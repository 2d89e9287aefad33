"""Choose among several notebooks in one folder, without a guess."""

from lrcheck.verdict import Status
from lrcourse.model.errors import SetAside
from lrcourse.model.results import AutoMark, Kind


def choose_notebook(graded: dict[str, dict[str, AutoMark]]) -> str:
    """Return the first file that loses nothing of what any other holds."""
    for file, marks in graded.items():
        pairs = [(marks.get(name), mark) for each in graded.values() for name, mark in each.items()]
        if all(_holds_as_much(ours, theirs) for ours, theirs in pairs):
            return file
    raise SetAside(f"Several notebooks hold different answers: {', '.join(graded)}. Keep only one.")


def _holds_as_much(ours: AutoMark | None, theirs: AutoMark) -> bool:
    if theirs.verdict.status is Status.BLANK:
        return True
    if ours is None or ours.verdict.status is Status.BLANK:
        return False
    if ours.kind is Kind.WRITTEN:
        return " ".join(theirs.source.split()) in " ".join(ours.source.split())
    if ours.kind is Kind.QUESTION:  # Or copies could try every option.
        return ours.score == theirs.score
    return ours.score is None or ours.score >= (
        theirs.points if theirs.score is None else theirs.score
    )
