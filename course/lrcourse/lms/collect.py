"""Collect a download: the latest attempt of each student, and a list of what is in doubt."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from lrcourse.errors import CourseError
from lrcourse.folder import Assignment
from lrcourse.lms import attempts, worksheet
from lrcourse.lms.download import Entry
from lrcourse.lms.labels import Labelled, label
from lrcourse.lms.matching import Match, Matcher
from lrcourse.lms.names import ID_RULE
from lrcourse.lms.placing import Placed, Upload, place
from lrcourse.lms.roster import Roster, Unmatched
from lrcourse.lms.unpack import Unpacker


@dataclass(frozen=True)
class Decisions:
    """The instructor's answers to an earlier run, by key."""

    match: dict[str, str]
    take: list[str]
    skip: list[str]


@dataclass(frozen=True)
class Collected:
    placed: list[tuple[Upload, Placed]]
    ignored: list[str]  # Files in a plain download that are nobody's, and no notebook.


def collect(
    assignment: Assignment, roster: Roster, path: Path, entries: list[Entry], decisions: Decisions
) -> Collected:
    """Store the work, and save the roster with what is left to settle."""
    matcher = Matcher(assignment, roster)
    labelled = label(entries, assignment.name, matcher.knows)
    before = roster.unmatched.get(assignment.name, [])
    _remember(matcher, labelled, before, decisions)
    if sheet := worksheet.claim(matcher, labelled):
        labelled = worksheet.with_times(labelled, sheet)
    matches = matcher.match({label for label, _ in labelled}, sheet)
    uploads, ignored = _uploads(labelled, matches, roster)

    unpacker = Unpacker(assignment)
    with attempts.collecting(assignment):
        _withdraw(assignment, {key: matches[key].student for key in decisions.match})
        placed = [
            (upload, place(assignment, upload, unpacker, forced=upload.label.key in decisions.take))
            for upload in uploads
        ]
        others = [result.other for _, result in placed]
        wrong_download = len(others) > 1 and all(others)
        if not wrong_download:
            roster.unmatched[assignment.name] = _doubts(before, path, placed, decisions.skip)
            roster.save(assignment.course)
    if wrong_download:
        raise CourseError(f"Nothing was collected: this download is the work for {others[0]}.")
    return Collected(placed, ignored)


def _remember(
    matcher: Matcher, labelled: list[Labelled], before: list[Unmatched], decisions: Decisions
) -> None:
    systems = {label.key: label.system for label, _ in labelled}
    if not matcher.roster.students and {*systems.values()} - {"plain", "blackboard"}:
        raise CourseError(
            "This download gives no usernames, so it needs the class list. Export the LMS's "
            "gradebook and run `lrcourse roster FILE` first."
        )
    for key in (*decisions.match, *decisions.take, *{*decisions.skip} - {x.key for x in before}):
        if key not in systems:
            raise CourseError(f"Nothing in this download has the key {key!r}.")
    for key, name in decisions.match.items():
        if not (student := matcher.by_username(name).student):
            why = "they are not on the roster" if matcher.roster.students else ID_RULE
            raise CourseError(f"{key} cannot be matched to {name!r}: {why}.")
        matcher.remembered(systems[key])[key.casefold()] = student


def _uploads(
    labelled: list[Labelled], matches: dict[str, Match], roster: Roster
) -> tuple[list[Upload], list[str]]:
    """Group the files into attempts, the newest first."""
    groups = defaultdict(list)
    for each, entry in labelled:
        student = matches[each.key].student
        groups[student, "" if student else each.key, each.system, each.time].append((each, entry))
    uploads, ignored = [], []
    for (student, _, system, _), group in groups.items():
        main, _ = max(group, key=lambda pair: (pair[0].late, pair[0].order, pair[1].is_notebook))
        entries = [entry for _, entry in group]
        if system != "plain" or student in roster.students or any(e.is_work for e in entries):
            uploads.append(Upload(main, matches[main.key], entries))
        elif main.key != "index.html":  # Brightspace's list of comments.
            ignored.append(main.key)
    if not uploads:
        raise CourseError("There is nothing to collect there: it holds no notebook or zip.")
    return sorted(uploads, key=lambda upload: upload.label.time, reverse=True), ignored


def _withdraw(assignment: Assignment, owners: dict[str, str]) -> None:
    """Undo an earlier match that the instructor has now corrected."""
    for student in assignment.students() if owners else []:
        held = attempts.read_attempt(assignment.submitted(student))
        if held and owners.get(held.label.key, student) != student:
            attempts.withdraw(assignment, student)


def _doubts(
    before: list[Unmatched], path: Path, placed: list[tuple[Upload, Placed]], skip: list[str]
) -> list[Unmatched]:
    # A doubt from another download stands until its files, or newer ones, are collected.
    looked_at = {(up.label.key, digest) for up, result in placed for digest in (result.digest, "")}
    renewed = {up.label.key for up, result in placed if result.outcome in {"new", "newer"}}
    doubts = [x for x in before if x.key not in renewed and (x.key, x.digest) not in looked_at]
    for upload, result in placed:
        if result.outcome == "doubt":
            whose = [upload.match.student] if upload.match.student else [*upload.match.candidates]
            entry = upload.label.route + "/".join(upload.entries[0].parts)
            facts = result.why, whose, result.remedy, result.digest
            doubts.append(Unmatched(str(path), upload.label.key, entry, *facts))
    skipped = {(doubt.key, doubt.digest) for doubt in before if doubt.skipped}
    for doubt in doubts:
        doubt.skipped = doubt.key in skip or (doubt.key, doubt.digest) in skipped
    return doubts
