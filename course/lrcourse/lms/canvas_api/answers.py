"""The parts of Canvas's answers that are used. The field names are Canvas's."""

from datetime import datetime

from msgspec import Struct


class Named(Struct):
    """A section or a group."""

    id: int | None
    name: str | None


class Enrollment(Struct):
    course_section_id: int


class User(Struct):
    id: int
    sortable_name: str = ""
    # These three are left out if the token's owner may not see them.
    login_id: str | None = None
    sis_user_id: str | None = None
    email: str | None = None
    enrollments: list[Enrollment] = []


class Task(Struct):
    """An assignment in Canvas."""

    id: int
    name: str
    due_at: datetime | None
    points_possible: float | None
    grading_type: str
    group_category_id: int | None = None
    grade_group_students_individually: bool | None = False
    anonymize_students: bool = False


class File(Struct):
    id: int
    display_name: str
    size: int | None = None
    url: str | None = None


class Comment(Struct):
    id: int
    attachments: list[File] = []


class Version(Struct, kw_only=True):
    """One attempt."""

    submitted_at: datetime | None
    late: bool = False
    attachments: list[File] = []
    body: str | None = None
    url: str | None = None


class Submission(Version, kw_only=True):
    user_id: int
    attempt: int | None
    cached_due_date: datetime | None  # The student's own.
    entered_score: float | None  # Before Canvas's own late policy.
    grader_id: int | None  # None if no person has graded it.
    excused: bool | None
    late_policy_status: str | None = None  # Set by hand in Canvas's gradebook.
    seconds_late: float = 0
    group: Named | None = None  # The one that it was handed in for.
    submission_history: list[Version] = []
    submission_comments: list[Comment] = []


class LatePolicy(Struct):
    late_submission_deduction_enabled: bool
