"""Collect an assignment's submissions, and sum up what came."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from lrcourse.lms.collect import Answers, Collected, Download, collect
from lrcourse.lms.download import opened
from lrcourse.lms.groups import load_groups
from lrcourse.lms.labels import read_labels
from lrcourse.lms.matching import Matcher
from lrcourse.lms.ordering import Placement
from lrcourse.lms.system import system
from lrcourse.lms.systems import PLAIN
from lrcourse.model.errors import CourseError
from lrcourse.model.folder import Assignment
from lrcourse.model.names import is_anonymous, some
from lrcourse.store.roster import Roster

_OUTCOMES = {
    Placement.NEW: "new",
    Placement.NEWER: "replacing earlier work",
    Placement.SAME: "unchanged",
    Placement.OLDER: "superseded, kept in attempts/",
    Placement.NOT_CHOSEN: "kept in attempts/, as you chose another attempt",
    Placement.DOUBT: "not collected",
}


def collect_download(assignment: Assignment, path: Path, answers: Answers) -> Collected:
    source, submitted = path.resolve(), assignment.course.root / "submitted"
    if source.is_relative_to(submitted) or submitted.is_relative_to(source):
        raise CourseError(f"{path} overlaps submitted/. Name the download itself.")
    with opened(path) as entries:
        matcher = Matcher(assignment)
        return collect(
            matcher, Download(str(path), read_labels(entries, matcher), path.is_dir()), answers
        )


def summary(assignment: Assignment, roster: Roster, done: Collected) -> Iterator[str]:
    if not done.placed:
        yield f"{assignment.name}: nobody has handed in yet."
        return
    [(name, _)] = Counter(upload.label.system for upload, _ in done.placed).most_common(1)
    counts = Counter(result.outcome for _, result in done.placed)
    outcomes = ", ".join(f"{counts[x]} {words}" for x, words in _OUTCOMES.items() if counts[x])
    origin = "files named by student" if name == PLAIN else name.title()
    yield f"{assignment.name}, from {origin}: {outcomes}."
    if late := sorted({up.match.student for up, _ in done.placed if up.label.late} - {""}):
        yield f"Marked late: {some(late)}."
    present = {student for student, details in roster.students.items() if not details.gone}
    groups = load_groups(assignment)
    with_work = {member for folder in assignment.students() for member in groups.members(folder)}
    if any(map(is_anonymous, with_work)):
        yield "The work is anonymous, so it is kept under ids that start with anonymous-."
    elif missing := sorted(present - with_work):
        yield f"Nothing yet from {len(missing)}: {some(missing)}."


def advice(assignment: Assignment, done: Collected) -> Iterator[str]:
    labels = [upload.label for upload, _ in done.placed]
    if done.ignored:
        yield f"Left out, as there is no notebook or script in them: {some(done.ignored)}."
    for name, count in Counter(label.system for label in labels if not label.time).items():
        if message := system(name).if_no_time:
            yield message.format(count=count)
    times = [datetime.fromisoformat(label.time) for label in labels if label.time]
    if not all(time.tzinfo for time in times) and not assignment.course.settings.timezone:
        yield "To make use of the download's times, put the LMS's timezone in course.toml."
