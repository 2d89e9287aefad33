"""The time that one submission may use in all, over every process that it gets."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from lrcourse.model.errors import SetAside

# In multiples of the limit for one call.
SUBMISSION_SHARE = 15
EXERCISE_SHARE = 7.5  # So that one slow answer leaves time for the others.
HINT_SHARE = 2
SCRATCH_SHARE = 0.1  # For a statement that no answer needs.


class TimeBudget:
    """Counts computing and sleeping. Running out never gives a 0: the work waits for review."""

    def __init__(self, seconds: float, share: float = math.inf) -> None:
        self.seconds, self.spent = seconds, 0.0
        self.limits = [(seconds * share, f"The notebook takes over {seconds * share:g} s in all")]

    def spend(self, seconds: float) -> None:
        self.spent += seconds
        for until, what in self.limits:
            if self.spent > until:
                raise SetAside(f"{what}. To wait longer, raise `seconds` in course.toml.")

    @contextmanager
    def part(self, share: float) -> Iterator[None]:
        most = self.seconds * share
        self.limits.append((self.spent + most, f"The answer takes over {most:g} s in all"))
        try:
            yield
        finally:
            self.limits.pop()
