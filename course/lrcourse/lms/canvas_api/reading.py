"""Read the class, and an assignment's due dates, groups and work."""

import io
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial

from lrcourse.lms.canvas_api.answers import File, Named, Submission, Task, User, Version
from lrcourse.lms.canvas_api.connection import Connection, RequestFailed
from lrcourse.lms.columns import Column, choose_column
from lrcourse.lms.download import Entry
from lrcourse.lms.sheet import Person, person
from lrcourse.lms.system import Labelled
from lrcourse.lms.systems.canvas import SYSTEM
from lrcourse.model.errors import CourseError, SetAside
from lrcourse.model.folder import Assignment
from lrcourse.model.names import printable, simplify, some, tidy
from lrcourse.store.attempts import Label
from lrcourse.store.lms_facts import LmsFacts, StudentFacts
from lrcourse.store.roster import Roster

_NEVER = datetime(2999, 1, 1, tzinfo=UTC)  # The due date of a student who has none.


def read_people(canvas: Connection) -> list[Person]:
    sections = {each.id: each.name for each in canvas.all_pages("{course}/sections", Named)}
    people = []
    for user in _students(canvas):
        own = {sections.get(each.course_section_id) or "" for each in user.enrollments} - {""}
        last, _, first = user.sortable_name.partition(",")
        fields = {"first": first, "last": last, "section": " and ".join(sorted(own))}
        ids = {"username": user.login_id, "number": user.sis_user_id, "email": user.email}
        cells = {role: tidy(text or "") for role, text in (fields | ids).items()}
        people.append(person(cells | {"key": str(user.id)}, f"Canvas user {user.id}"))
    return people


def _students(canvas: Connection) -> list[User]:
    """Canvas leaves out its test student, and those who have left."""
    options = {"enrollment_type": ["student"], "include": ["enrollments", "email"]}
    return canvas.all_pages("{course}/users", User, **options)


class CanvasAssignment:
    """An assignment as Canvas has it now. A `user` is Canvas's number for a student."""

    def __init__(self, canvas: Connection, assignment: Assignment, include: str) -> None:
        self.canvas, self.assignment = canvas, assignment
        self.roster, self.task = Roster.load(assignment.course), _find_task(canvas, assignment)
        keys = SYSTEM.keys(self.roster, assignment.name)
        self.students = {int(key): student for key, student in keys.items() if key.isdecimal()}
        self.enrolled = {user.id: user.sortable_name for user in _students(canvas)}
        if new := [name for user, name in self.enrolled.items() if user not in self.students]:
            names = printable(some(map(repr, new), 3))
            raise CourseError(f"Not on the roster: {names}. Run `lrcourse roster --canvas` first.")
        self.path = f"{{course}}/assignments/{self.task.id}/submissions"
        found = canvas.all_pages(self.path, Submission, include=["group", include])
        self.submissions = {each.user_id: each for each in found if each.user_id in self.students}
        self.groups: dict[int | None, list[int]] = {}
        if category := self.task.group_category_id:
            for group in canvas.all_pages(f"group_categories/{category}/groups", Named):
                users = [user.id for user in canvas.all_pages(f"groups/{group.id}/users", User)]
                self.groups[group.id] = [user for user in users if user in self.submissions]

    def facts(self) -> LmsFacts:
        # Those to whom it is not assigned have no submission, and must get no 0.
        students = dict.fromkeys(self.students.values(), StudentFacts(due=_minute(_NEVER)))
        students |= {self.students[user]: self.facts_of(x) for user, x in self.submissions.items()}
        groups = {
            f"Canvas group {group}": [self.students[user] for user in self._sharing(group)]
            for group in self.groups
        }
        return LmsFacts(SYSTEM.name, _minute(self.task.due_at), students, groups)

    def facts_of(self, submission: Submission) -> StudentFacts:
        due, status = submission.cached_due_date, submission.late_policy_status
        if status == "late" and submission.submitted_at:
            due = submission.submitted_at - timedelta(seconds=submission.seconds_late)
        elif status in {"none", "extended"} or (self.task.due_at and not due):
            due = _NEVER
        excused, attempts = bool(submission.excused), submission.attempt or 0
        return StudentFacts(due=_minute(due), excused=excused, attempts=attempts)

    def files(self, on_download: Callable[[], object]) -> Iterator[Labelled]:
        """Yield the files of every attempt. Each is downloaded only if it is read."""
        handed_in = {user: x.submitted_at for user, x in self.submissions.items() if x.submitted_at}
        for group in self.groups:  # Canvas gives each member a copy, and one is enough.
            copies = sorted((handed_in[x], x) for x in self._sharing(group) if x in handed_in)
            for _, user in copies[:-1]:
                del handed_in[user]
        for user in handed_in:
            latest = self.submissions[user]
            versions = {each.submitted_at: each for each in (*latest.submission_history, latest)}
            for when, version in versions.items():
                if when:
                    yield from self._files_of(user, when, version, partial(self._open, on_download))

    def _sharing(self, group: int | None) -> list[int]:
        """Return the members, but not one whose work is from before they joined."""
        own = (self.submissions[user] for user in self.groups[group])
        return [x.user_id for x in own if not x.submitted_at or (x.group and x.group.id == group)]

    def _files_of(
        self, user: int, when: datetime, version: Version, fetch: Callable[[File], io.BytesIO]
    ) -> Iterator[Labelled]:
        name = self.roster.students[self.students[user]].name or self.students[user]
        label = partial(Label, SYSTEM.name, str(user), name, _iso(when), late=version.late)
        entry = partial(Entry, date=when.timestamp(), saved=time.time())
        for file in version.attachments:
            route = f"{simplify(name)}_{user}_{file.id}_"  # As in Canvas's own zip.
            own = entry((tidy(file.display_name),), file.size or 0, open=partial(fetch, file))
            yield label(file.id, route=route), own
        if not version.attachments:  # Text or a link. It then waits for review, and gets no 0.
            text = (version.body or version.url or "").encode()
            yield label(), entry(("text.html",), len(text), open=partial(io.BytesIO, text))

    def _open(self, on_download: Callable[[], object], file: File) -> io.BytesIO:
        on_download()
        try:
            if not file.url:
                raise RequestFailed("Canvas gives no link to it")
            return self.canvas.download(file.url, file.size or 0)
        except RequestFailed as error:
            raise SetAside(f"It was not downloaded, so collect again. The cause: {error}") from None


def _find_task(canvas: Connection, assignment: Assignment) -> Task:
    tasks = canvas.all_pages("{course}/assignments", Task, override_assignment_dates=False)
    columns = [Column(at, f"{x.name} ({x.id})", x.name) for at, x in enumerate(tasks)]
    task = tasks[choose_column(columns, assignment, "Canvas course").position]
    if task.anonymize_students:
        raise CourseError(
            f"Canvas hides the students' names in {task.name!r}, and its API would show them. "
            "Collect its zip of submissions instead."
        )
    return task


def _iso(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%dT%H:%M:%S}Z"


def _minute(due: datetime | None) -> str:
    """Canvas keeps a due time of 23:59 as 23:59:59. Here a due minute always lasts to its end."""
    return _iso(due.replace(second=0)) if due else ""
