"""Notice group work that nobody has listed, before the teammates get a 0."""

from pathlib import PurePath

from lrcourse.lms.groups import Groups
from lrcourse.model.folder import Assignment
from lrcourse.model.names import is_name_of
from lrcourse.store.attempts import Attempt
from lrcourse.store.roster import Roster


def sign_of_groups(
    assignment: Assignment, roster: Roster, groups: Groups, held: dict[str, Attempt]
) -> str:
    """Say which work came under a name that is not its student's, or return ""."""
    sheet = roster.sheet("blackboard")
    usernames = {name.casefold() for name in sheet.column("username")} if sheet else set()
    for student, attempt in held.items():
        label, key = attempt.label, attempt.label.key.casefold()
        if student not in roster.students or label.anonymous:
            continue
        name = roster.students[student].name
        if label.name:  # Brightspace may write Team A - Ada Li.
            has_two_names = " - " in label.name and " - " not in name
            is_own = not name or (is_name_of(label.name, name) and not has_two_names)
        else:
            matched_by_hand = key in roster.known(label.system, assignment.name)
            is_own = not matched_by_hand or key == student.casefold() or key in usernames
            is_own = is_own and not groups.named(PurePath(key).stem)
        if not is_own:
            return f"The work of {student} came under the name {label.name or label.key!r}."
    return ""
