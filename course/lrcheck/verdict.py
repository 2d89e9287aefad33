"""How one answer did, as plain data."""

from dataclasses import dataclass, field
from enum import StrEnum, auto


class Status(StrEnum):
    CORRECT = auto()
    PARTIAL = auto()
    WRONG = auto()
    BLANK = auto()
    REVIEW = auto()  # A person must decide. The verdict's note says why.
    MANUAL = auto()  # A person has decided.
    ANSWERED = auto()  # In practice, a question with a valid choice.


@dataclass(frozen=True)
class FailedCheck:
    """A failed check, in words for the student."""

    check: str
    call: str
    got: str
    expected: str
    mistake: str
    hint: str


@dataclass
class Verdict:
    """How one answer did in its checks."""

    status: Status
    passed: int = 0
    checks: int = 0
    failures: list[FailedCheck] = field(default_factory=list)
    note: str = ""
    # For a wrong answer with no name: a call that is the same for the whole class, what it gave
    # and what it should have. The class report groups by it.
    example: list[str] = field(default_factory=list)

    @property
    def fine(self) -> bool:
        return self.status in {Status.CORRECT, Status.ANSWERED}

    @property
    def mistake(self) -> str:
        return next((loss.mistake for loss in self.failures if loss.mistake), "")
