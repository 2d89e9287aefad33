"""Where each student stands in an assignment. Every export and report starts from this."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from difflib import get_close_matches

from lrcourse import gradebook
from lrcourse.deadlines import Lateness, deadline, has_passed, lateness
from lrcourse.errors import CourseError
from lrcourse.folder import Assignment
from lrcourse.intake.notebook import points_of, read_course_cells
from lrcourse.lms import attempts
from lrcourse.lms.arrival import arrival
from lrcourse.lms.roster import Roster
from lrcourse.marking.marks import Marks, material_fingerprint
from lrcourse.reporting.results import Result, combine

# The states in which a score is still to come, so that no total is right yet.
WAITING = ("ungraded", "review", "how_late", "unmatched")


@dataclass(frozen=True)
class Standing:
    """`state` is graded, missing, not_due, excused, left, or one of `WAITING`."""

    state: str
    points: float  # What `score` is out of.
    score: float | None = None  # The final one, after any penalty.
    result: Result | None = None  # The marks before any penalty, if they are up to date.
    lateness: Lateness = field(default_factory=Lateness)
    penalty: float = 0  # In points.
    unmarked: float = 0  # The points that were left out of both `score` and `points`.
    untimed: bool = False  # Taken to be on time, for want of a time or a flag.


def standings(assignment: Assignment, *, without_unmarked: bool = False) -> dict[str, Standing]:
    """Return the standing of everyone in the course, in order of id."""
    course, roster = assignment.course, Roster.load(assignment.course)
    handed_in = set(assignment.students())
    students = {*gradebook.students(course), *roster.students}
    names = {each.name for each in course.assignments()}
    folders = (course.root / "submitted").glob("[!.]*/*/")
    students.update(folder.parent.name for folder in folders if folder.name in names)
    terms = course.settings.of(assignment.name)
    _check_ids(assignment, [*terms.extensions, *terms.days_late, *terms.excused], students)

    entries, material = gradebook.read(assignment), material_fingerprint(assignment)
    points = sum(exercise_points(assignment).values())
    doubts = roster.unsettled(assignment.name)
    doubted = {student for doubt in doubts for student in doubt.candidates}
    if attempts.staging(assignment).exists() or not all(doubt.candidates for doubt in doubts):
        doubted = students

    def standing(student: str) -> Standing:
        marks, result = Marks.load(assignment, student), None
        if marks and student in entries and marks.is_current(assignment, student, material):
            result = combine(marks, entries[student])
        if student in terms.excused:
            return Standing("excused", points, result=result)
        withdrawn = student not in handed_in and attempts.earlier(assignment, student).exists()
        if result or student in handed_in or (student in entries and not withdrawn):
            return _handed_in(assignment, student, result, points, without_unmarked)
        if student in roster.students and roster.students[student].gone:
            return Standing("left", points)
        if student in doubted:
            return Standing("unmatched", points)
        due = deadline(terms, student)
        if due and not has_passed(due, course.settings.late, datetime.now(UTC)):
            return Standing("not_due", points)
        # If nobody has any work, it has not been collected.
        return Standing("missing", points, 0 if due and handed_in else None)

    return {student: standing(student) for student in sorted(students)}


def exercise_points(assignment: Assignment) -> dict[str, float]:
    return points_of(read_course_cells(assignment.released))


def _handed_in(
    assignment: Assignment, student: str, result: Result | None, points: float, partial: bool
) -> Standing:
    settings = assignment.course.settings
    terms = settings.of(assignment.name)
    came = arrival(assignment.submitted(student), settings.zone(assignment.name))
    late = lateness(terms, settings.late, student, came)
    if result is None:
        return Standing("ungraded", points, lateness=late)
    # Only written answers can be left out. Without code that was set aside, 3 of 20 would be 100%.
    coded = any(row.entry.score is None and row.mark.kind != "written" for row in result.rows)
    if result.score is None and (coded or not partial or result.open_points >= result.points):
        return Standing("review", result.points, result=result, lateness=late)
    if late.percent is None:
        return Standing("how_late", result.points, result=result, lateness=late)
    penalty = max(result.decided, 0) * late.percent / 100
    return Standing(
        "graded",
        result.points - result.open_points,
        result.decided - penalty,
        result,
        late,
        penalty,
        unmarked=result.open_points,
        untimed=came.time is None and came.flagged is None and student not in terms.days_late,
    )


def _check_ids(assignment: Assignment, named: list[str], students: set[str]) -> None:
    for name in named:
        if name not in students:
            close = get_close_matches(name.lower(), students, n=1)
            raise CourseError(
                f"course.toml names {name!r} under [assignments.{assignment.name}], but there is "
                "no such student. "
                + (f"Is it {close[0]!r}?" if close else "Mend the id, or read a newer roster.")
            )
