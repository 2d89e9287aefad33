"""Send grades and feedback. Each step first looks at what Canvas has, so it can be run again."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from lrcourse.lms.canvas_api.answers import LatePolicy, Submission
from lrcourse.lms.canvas_api.connection import Connection, RequestFailed
from lrcourse.lms.canvas_api.reading import CanvasAssignment
from lrcourse.lms.columns import scaled
from lrcourse.lms.feedback import feedback_pages
from lrcourse.marking.final.score import FinalScore, State
from lrcourse.model.errors import CourseError
from lrcourse.model.folder import Assignment
from lrcourse.model.results import number
from lrcourse.store.lms_facts import LmsFacts, StudentFacts
from lrcourse.store.sent import SentGrades

_EXCUSED = "EX"
_FILE_START = "lrcourse-feedback-"
_CHANGED = "someone gave another grade in Canvas. Clear it there if you want this one sent"
_OUTDATED = "Canvas has newer work or another due date. Run `lrcourse collect` with --canvas"
_TWICE = "both course.toml and Canvas's late policy would take marks off. Turn one of them off"
_GROUP = (
    "Canvas would give the grade to their whole group, and it is not right for every member. "
    "In Canvas, let the assignment grade each student individually"
)
_NOT_IN_CANVAS = "Canvas does not have them in this assignment"


@dataclass(frozen=True)
class Change:
    student: str
    user: int
    old: str  # A number, EX, or "" for no grade.
    new: str
    page: bytes  # Empty if there is no feedback, or Canvas has it already.


class Sender:
    def __init__(
        self, canvas: Connection, assignment: Assignment, scores: dict[str, FinalScore]
    ) -> None:
        self.canvas, self.assignment, self.scores = canvas, assignment, scores
        self.collected, self.sent = LmsFacts.load(assignment), SentGrades.load(assignment)
        if not self.collected.students:
            raise CourseError(
                f"Run `lrcourse collect {assignment.name} --canvas` before --send, so that the "
                "scores follow Canvas's times and due dates."
            )
        live = self.live = CanvasAssignment(canvas, assignment, "submission_comments")
        if live.task.grading_type in {"pass_fail", "not_graded"} or not live.task.points_possible:
            raise CourseError(f"In Canvas, let {live.task.name!r} be graded in points, above 0.")
        self.canvas_has_penalty = _has_late_policy(canvas)
        self.grades = {user: self._grade(live.students[user]) for user in live.submissions}
        pages = feedback_pages(assignment, scores)
        self.pages = {x: page.encode(errors="replace") for _, team, page in pages for x in team}
        teams = [] if live.task.grade_group_students_individually else live.groups.values()
        self.teammates = {
            user: [mate for mate in team if mate != user and mate in live.enrolled]
            for team in teams
            for user in team
        }

        self.left_alone: dict[str, list[str]] = defaultdict(list)  # Students, by the reason.
        self.changes = []
        for user in filter(self.grades.get, live.submissions):
            if reason := self._reason_to_leave(user):
                self.left_alone[reason].append(live.students[user])
            elif change := self._change(user):
                self.changes.append(change)
        # A group's grade skips a member who is excused by then.
        self.changes.sort(key=lambda change: (change.new != _EXCUSED, change.student))
        for student in sorted(scores.keys() - {live.students[user] for user in live.submissions}):
            if scores[student].state is State.GRADED:
                self.left_alone[_NOT_IN_CANVAS].append(student)

    def send(self) -> Iterator[tuple[str, str]]:
        """Yield each student, with the reason if nothing was sent for them."""
        for change in self.changes:  # Saved first, as the command may be killed at any request.
            self._ours(change.user).append(change.new)
        self.sent.save(self.assignment)
        try:
            for change in self.changes:
                try:
                    yield change.student, self._send_one(change.user)
                except RequestFailed as error:
                    yield change.student, str(error)
        finally:
            self.sent.save(self.assignment)

    def _send_one(self, user: int) -> str:
        path = f"{self.live.path}/{user}"
        for each in (user, *self.teammates.get(user, [])):  # They may have changed meanwhile.
            self.live.submissions[each] = self.canvas.request(
                "GET", f"{self.live.path}/{each}", Submission, include=["submission_comments"]
            )
        if reason := self._reason_to_leave(user):
            return reason
        if change := self._change(user):
            fields: dict[str, object] = {"prefer_points_over_scheme": True}
            if change.new != change.old:
                excuse = change.new == _EXCUSED
                fields["submission"] = {"excuse": True} if excuse else {"posted_grade": change.new}
            if page := change.page:
                name = f"{_file_stem(page)}.html"
                file = self.canvas.upload(f"{path}/comments/files", name, page)
                text = "Your feedback is attached. Download it, and open it in a browser."
                fields["comment"] = {"text_comment": text, "file_ids": [file]}
            self.live.submissions[user] = self.canvas.request("PUT", path, Submission, **fields)
            if self._change(user):
                return "Canvas took the request, but does not show the new grade or feedback"
        self._ours(user)[:] = [self.grades[user]]
        return ""

    def _grade(self, student: str) -> str:
        if student in self.assignment.course.settings.of(self.assignment.name).excused:
            return _EXCUSED
        final, most = self.scores[student], self.live.task.points_possible or 0
        return "" if final.score is None else number(scaled(final.score, final.points, most))

    def _change(self, user: int) -> Change | None:
        student, submission = self.live.students[user], self.live.submissions[user]
        page = self.pages.get(student, b"") if self.scores[student].state is State.GRADED else b""
        comments = sorted(submission.submission_comments, key=lambda comment: comment.id)
        names = [file.display_name for comment in comments for file in comment.attachments]
        ours = [name for name in names if name.startswith(_FILE_START)]
        if ours and ours[-1].startswith(_file_stem(page)):
            page = b""
        old, new = _grade_in(submission), self.grades[user]
        return Change(student, user, old, new, page) if page or old != new else None

    def _reason_to_leave(self, user: int) -> str:
        new = self.grades[user]
        if reason := self._own_reason(user):
            return reason
        if new not in {_EXCUSED, _grade_in(self.live.submissions[user])}:
            for mate in self.teammates.get(user, []):
                differs = self.grades[mate] not in {new, _EXCUSED} or self._own_reason(mate)
                if differs and not self.live.submissions[mate].excused:
                    return _GROUP
        return ""

    def _own_reason(self, user: int) -> str:
        student, submission = self.live.students[user], self.live.submissions[user]
        final, old = self.scores[student], _grade_in(submission)
        # Canvas's policy for missing work gives a grade too. Work that came later replaces it.
        automatic = not (submission.grader_id or submission.excused or final.state is State.MISSING)
        if old not in {"", self.grades[user], *self._ours(user)} and not automatic:
            return _CHANGED
        now, then = self.live.facts_of(submission), self.collected.students.get(student)
        if replace(then or StudentFacts(attempts=-1), excused=now.excused) != now:
            return _OUTDATED
        return _TWICE if final.penalty and submission.late and self.canvas_has_penalty else ""

    def _ours(self, user: int) -> list[str]:
        return self.sent.grades.setdefault(f"{self.live.task.id}/{user}", [])


def _grade_in(submission: Submission) -> str:
    score = submission.entered_score
    return _EXCUSED if submission.excused else number(score and round(score, 2))


def _file_stem(page: bytes) -> str:
    """The name shows which page it is, so that none is sent twice."""
    return _FILE_START + hashlib.sha256(page).hexdigest()[:10]


def _has_late_policy(canvas: Connection) -> bool:
    try:
        answer = canvas.request("GET", "{course}/late_policy", dict[str, LatePolicy])
    except RequestFailed as error:
        if error.status == 404:  # The course has never had one.
            return False
        raise
    return any(policy.late_submission_deduction_enabled for policy in answer.values())
