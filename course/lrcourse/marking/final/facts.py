"""What a final score depends on, apart from the marks."""

from dataclasses import dataclass

from lrcourse.model.folder import Assignment
from lrcourse.store.attempts import Attempt
from lrcourse.store.decisions import Decisions
from lrcourse.store.groups import Groups
from lrcourse.store.lms_facts import LmsFacts
from lrcourse.store.roster import Roster


@dataclass(frozen=True)
class ClassFacts:
    assignment: Assignment
    roster: Roster
    lms: LmsFacts
    groups: Groups
    held: dict[str, Attempt | None]  # Each folder of `submitted/`, with `collect`'s record.
    decisions: Decisions
    sign_of_groups: str  # Why there may be groups that nobody has listed, as a sentence.
