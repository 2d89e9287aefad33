"""Say how a final score came about, in words that suit both the student and the instructor."""

from lrcourse.marking.final.score import FinalScore, State
from lrcourse.model.results import ExerciseResult, Kind, number


def rounded(score: float) -> str:
    """Write a score as the export does."""
    return number(round(score, 2))


def score_notes(final: FinalScore) -> list[str]:
    """Return a sentence for each reason why the score is not simply the sum of the marks."""
    result, late = final.result, final.lateness
    if final.state is State.EXCUSED:
        return ["This assignment is excused, so its marks do not count."]
    if not result:
        return []
    notes = []
    if result.score is None and not result.marks.set_aside:
        waiting = f"{number(result.open_points)} of the {number(result.points)} marks"
        notes.append(f"The instructor has yet to mark {waiting}. They are not counted so far.")
    if final.penalty and final.score is not None:
        lost = round(result.decided, 2) - round(final.score, 2)
        working = f"{rounded(result.decided)} − {rounded(lost)} = {rounded(final.score)}"
        notes.append(f"The work was {late}, so {number(late.percent)}% is taken off: {working}.")
    elif late.percent is None:
        notes.append("There is no final score until it is known if the work was late, or how late.")
    elif late.percent and final.score is None:
        notes.append(f"The work was {late}, so {number(late.percent)}% will be taken off.")
    elif late.days != 0:
        notes.append(f"The work was {late}. Nothing is taken off for that.")
    elif final.state not in {State.GRADED, State.REVIEW}:
        notes.append("There is no final score until the instructor confirms which work counts.")
    return notes


def overruled(row: ExerciseResult) -> str:
    """Say what was done to an automatic mark by hand, or return ""."""
    automatic, given = number(row.mark.score), number(row.entry.score)
    if not row.entry.manual or not automatic or row.mark.kind is Kind.WRITTEN:
        return ""
    if automatic == given:
        return "The instructor looked at this, and kept the automatic mark."
    return f"The instructor changed this mark from {automatic} to {given}."
