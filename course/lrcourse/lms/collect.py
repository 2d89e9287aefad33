"""Collect a download: the latest attempt of each student, and a list of what is in doubt."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from lrcourse.lms import moodle
from lrcourse.lms.choosing import tie_days_late
from lrcourse.lms.download import Entry
from lrcourse.lms.groups import Groups
from lrcourse.lms.labels import Label, Labelled, label
from lrcourse.lms.matching import Match, Matcher
from lrcourse.lms.ordering import Placement
from lrcourse.lms.placing import Placed, Placer, Upload
from lrcourse.model.errors import CourseError
from lrcourse.model.folder import Assignment
from lrcourse.model.names import ID_RULE, is_anonymous
from lrcourse.store import attempts
from lrcourse.store.roster import Roster, Unmatched


@dataclass(frozen=True)
class Answers:
    """The instructor's answers to an earlier run, by key."""

    match: dict[str, str]
    take: list[str]
    skip: list[str]


@dataclass(frozen=True)
class Collected:
    placed: list[tuple[Upload, Placed]]
    ignored: list[str]  # Files in a plain download that are nobody's, and no code.


def collect(
    assignment: Assignment, roster: Roster, path: Path, entries: list[Entry], answers: Answers
) -> Collected:
    """Store the work, and save the roster with what is left to settle."""
    matcher = Matcher(assignment, roster)
    labelled = label(entries, assignment.name, matcher.knows)
    before = roster.unmatched.get(assignment.name, [])
    _remember(matcher, labelled, before, answers)
    _reveal(matcher, labelled)
    moodle.claim(matcher, labelled)
    groups = matcher.groups = Groups(assignment, roster)
    labelled = moodle.with_times(labelled, groups.worksheet)
    matches = matcher.match({label for label, _ in labelled})
    tie_days_late(assignment, groups)

    with attempts.collecting(assignment):
        _withdraw(groups, matches, answers)
        uploads, ignored = _uploads(labelled, matches, roster, groups)
        placer = Placer(assignment, before, answers.take)
        results = placer.place_all(uploads, zipped=not path.is_dir()) if uploads else []
        placed = list(zip(uploads, results, strict=True))
        others = [result.other for result in results]
        wrong_download = len(others) > 1 and all(others)
        if uploads and not wrong_download:
            doubts = _doubts(assignment, before, path, placed, answers.skip)
            roster.unmatched[assignment.name] = doubts
            roster.save(assignment.course)
    if not uploads:
        raise CourseError("There is nothing to collect there: it holds no notebook, script or zip.")
    if wrong_download:
        raise CourseError(f"Nothing was collected: this download is the work for {others[0]}.")
    return Collected(placed, ignored)


def _remember(
    matcher: Matcher, labelled: list[Labelled], before: list[Unmatched], answers: Answers
) -> None:
    systems = {label.key: label.system for label, _ in labelled}
    named = {label.system for label, _ in labelled if not label.anonymous}
    if not matcher.roster.students and named - {"plain", "blackboard"}:
        raise CourseError(
            "This download gives no usernames, so it needs the class list. Export the LMS's "
            "gradebook and run `lrcourse roster FILE` first."
        )
    for key in (*answers.match, *answers.take, *{*answers.skip} - {x.key for x in before}):
        if key not in systems:
            raise CourseError(f"Nothing in this download has the key {key!r}.")
    for key, name in answers.match.items():
        if not (student := matcher.by_username(name).student):
            why = "they are not on the roster" if matcher.roster.students else ID_RULE
            raise CourseError(f"{key} cannot be matched to {name!r}: {why}.")
        matcher.remembered(systems[key])[key.casefold()] = student


def _reveal(matcher: Matcher, labelled: list[Labelled]) -> None:
    """Find whose anonymous work was. A Canvas file keeps its number once the names are shown."""
    assignment, known = matcher.assignment, matcher.remembered("canvas")
    senders = {label.order: known[label.key] for label, _ in labelled if label.key in known}
    for folder in filter(is_anonymous, assignment.students()):
        held = attempts.read_attempt(assignment.submitted(folder))
        if held and held.label.anonymous and held.label.order and held.label.order in senders:
            known[held.label.key.casefold()] = senders[held.label.order]


def _withdraw(groups: Groups, matches: dict[str, Match], answers: Answers) -> None:
    """Undo an earlier match that the instructor has since corrected, by name or by group."""
    assignment = groups.assignment
    for student in assignment.students():
        held = attempts.read_attempt(assignment.submitted(student))
        if held and (owner := matches.get(held.label.key, Match()).student):
            corrected = held.label.key in answers.match or held.sharing or groups.by_name
            if corrected and owner not in groups.sharing(student):
                attempts.withdraw(assignment, student)


def _uploads(
    labelled: list[Labelled], matches: dict[str, Match], roster: Roster, groups: Groups
) -> tuple[list[Upload], list[str]]:
    """Sort the files into attempts, the newest first."""
    folders = {key: groups.folder(matches[key].student) for key in sorted(matches)}
    sent = defaultdict(list)
    for each, entry in labelled:
        student = folders[each.key]
        sent[student, "" if student else each.key, each.system, each.time].append((each, entry))
    uploads, ignored = [], []
    for (student, _, system, _), files in sent.items():
        main, _ = max(files, key=lambda pair: (pair[0].late, pair[0].order, pair[1].is_notebook))
        entries = [entry for _, entry in files]
        has_code = any(entry.is_work or entry.is_script for entry in entries)
        if system != "plain" or student in roster.students or has_code:
            match = matches[main.key]._replace(student=student)
            sharing = groups.sharing(student) if len(groups.members(student)) > 1 else ()
            uploads.append(Upload(main, match, entries, _routes(files), sharing))
        elif main.key != "index.html":  # Brightspace's list of comments.
            ignored.append(main.key)
    return sorted(uploads, key=lambda upload: upload.label.time, reverse=True), ignored


def _routes(files: list[tuple[Label, Entry]]) -> tuple[str, ...]:
    """Return a name for each sender's feedback. Canvas gives it that of one of their files."""
    routes = {}
    for each, entry in sorted(files, key=lambda pair: (pair[1].is_notebook, pair[1].is_zip)):
        name = entry.parts[-1] if each.system == "canvas" else "feedback.html"
        routes[each.key] = each.route + name
    return tuple(routes.values())


def _doubts(
    assignment: Assignment,
    before: list[Unmatched],
    path: Path,
    placed: list[tuple[Upload, Placed]],
    skip: list[str],
) -> list[Unmatched]:
    # A doubt from another download stands until its files, or newer ones, are collected.
    looked_at = {(up.label.key, digest) for up, result in placed for digest in (result.digest, "")}
    renewed = {up.label.key for up, x in placed if x.outcome in {Placement.NEW, Placement.NEWER}}
    # An old download can hold the very files that were listed, and says nothing of their return.
    superseded = {up.label.key for up, result in placed if result.outcome is Placement.OLDER}
    doubts = [
        doubt
        for doubt in before
        if doubt.key not in renewed
        and ((doubt.key, doubt.digest) not in looked_at or (doubt.when and doubt.key in superseded))
    ]
    elsewhere = sorted(set(assignment.students()) - {up.match.student for up, _ in placed})
    for upload, result in placed:
        if result.outcome is Placement.DOUBT:
            whose = [upload.match.student] if upload.match.student else [*upload.match.candidates]
            entry = upload.label.route + "/".join(upload.entries[0].parts)
            doubt = Unmatched(str(path), upload.label.key, entry, result.why, whose, result.remedy)
            doubt.digest, doubt.when = result.digest, result.when
            doubt.may_replace = [] if whose else elsewhere
            doubts.append(doubt)
    skipped = {(doubt.key, doubt.digest, doubt.when) for doubt in before if doubt.skipped}
    for doubt in doubts:
        doubt.skipped = doubt.key in skip or (doubt.key, doubt.digest, doubt.when) in skipped
    return doubts
