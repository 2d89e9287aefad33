"""Read the class and its work from Canvas's API, and send the grades back."""

from collections.abc import Iterator

from tqdm import tqdm

from lrcourse.lms.canvas_api.connection import Connection
from lrcourse.lms.canvas_api.reading import CanvasAssignment, read_people
from lrcourse.lms.canvas_api.sending import Sender
from lrcourse.lms.collect import Answers, Collected, Download, collect
from lrcourse.lms.matching import Matcher
from lrcourse.lms.systems.canvas import Gradebook
from lrcourse.model.errors import CourseError
from lrcourse.model.folder import Assignment, Course
from lrcourse.model.names import printable, some
from lrcourse.workflows.export import scores
from lrcourse.workflows.roster import Enrolled, enrol_people


def read_class(course: Course) -> Enrolled:
    try:
        if not (people := read_people(Connection(course))):
            raise ValueError("it has no students")
        done = enrol_people(course, Gradebook(), people)
    except ValueError as error:
        raise CourseError(printable(f"The class in Canvas was not read: {error}.")) from None
    done.title = "Canvas class"
    return done


def collect_work(assignment: Assignment, answers: Answers) -> Collected:
    live = CanvasAssignment(Connection(assignment.course), assignment, "submission_history")
    live.facts().save(assignment)
    with tqdm(desc="Downloading", unit=" files", leave=False, disable=None) as progress:
        if not (files := list(live.files(progress.update))):
            return Collected([], [])
        return collect(Matcher(assignment), Download("--canvas", files), answers)


def prepare_to_send(
    course: Course, assignments: list[Assignment], without_unmarked: bool
) -> tuple[list[Sender], list[str]]:
    """Find what would change, and what to say about the scores. Nothing is sent yet."""
    canvas = Connection(course)
    found, messages = scores(assignments, without_unmarked)
    senders = [Sender(canvas, assignment, found[assignment]) for assignment in assignments]
    if len({sender.live.task.id for sender in senders}) < len(senders):
        raise CourseError("Two assignments go to the same one in Canvas. Correct their `column`.")
    return senders, messages


def preview(sender: Sender) -> Iterator[str]:
    task, count = sender.live.task, len(sender.changes)
    target = f"{task.name!r}, out of {task.points_possible:g}"
    yield f"{sender.assignment.name} to {target}: {count} to send."
    width = max((len(change.student) for change in sender.changes), default=0)
    for change in sender.changes:
        grade = (
            change.new if change.new == change.old else f"{change.old or 'none'} -> {change.new}"
        )
        yield f"  {change.student:{width}}  {grade}{', with feedback' if change.page else ''}"
    for reason, students in sender.left_alone.items():
        yield f"  Left alone, as {reason}: {some(students, 50)}."


def send(sender: Sender) -> Iterator[str]:
    """Send the changes. Yield a line for each that was not sent."""
    name, total = sender.assignment.name, len(sender.changes)
    for student, reason in tqdm(sender.send(), f"Sending {name}", total, leave=False, disable=None):
        if reason:
            yield f"{name}: not sent for {student}: {reason}."
