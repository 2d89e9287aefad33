"""Collect a download: the latest attempt of each student, and a list of what is in doubt."""

from collections import defaultdict
from dataclasses import dataclass

from lrcourse.lms.matching import Match, Matcher
from lrcourse.lms.ordering import Placement
from lrcourse.lms.placing import Placed, Placer, Upload
from lrcourse.lms.system import Labelled, system
from lrcourse.lms.systems import PLAIN
from lrcourse.model.errors import CourseError
from lrcourse.model.folder import Assignment
from lrcourse.model.names import ID_RULE
from lrcourse.store import attempts
from lrcourse.store.decisions import save_days_late
from lrcourse.store.doubts import Doubt, load_doubts, save_doubts
from lrcourse.store.groups import Groups
from lrcourse.store.sheets import save_sheets


@dataclass(frozen=True)
class Download:
    source: str  # What to give `lrcourse collect` to get it again.
    files: list[Labelled]
    is_folder: bool = False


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


def collect(matcher: Matcher, download: Download, answers: Answers) -> Collected:
    """Store the work, the matches, and the doubts that are left."""
    assignment, before = matcher.assignment, load_doubts(matcher.assignment)
    _remember(matcher, download.files, before, answers)
    labelled = []
    for name in dict.fromkeys(label.system for label, _ in download.files):
        own = [(label, entry) for label, entry in download.files if label.system == name]
        labelled += system(name).add_facts(own, matcher)
    groups = matcher.groups = matcher.read_groups()
    matches = matcher.match({label for label, _ in labelled})
    save_days_late(groups)

    with attempts.collecting(assignment):
        _withdraw(groups, matches, answers)
        uploads, ignored = _uploads(labelled, matches, matcher)
        placer = Placer(assignment, before, answers.take)
        results = placer.place_all(uploads, zipped=not download.is_folder) if uploads else []
        placed = list(zip(uploads, results, strict=True))
        others = [result.other for result in results]
        wrong_download = len(others) > 1 and all(others)
        if uploads and not wrong_download:
            matcher.roster.save(assignment.course)
            save_sheets(assignment.course, matcher.sheets)
            save_doubts(assignment, _doubts(assignment, before, download, placed, answers.skip))
    if not uploads:
        raise CourseError("There is nothing to collect there: it holds no notebook, script or zip.")
    if wrong_download:
        raise CourseError(f"Nothing was collected: this download is the work for {others[0]}.")
    return Collected(placed, ignored)


def _remember(
    matcher: Matcher, labelled: list[Labelled], before: list[Doubt], answers: Answers
) -> None:
    systems = {label.key: label.system for label, _ in labelled}
    named = {label.system for label, _ in labelled if not label.anonymous}
    if not matcher.roster.students and any(system(name).needs_roster for name in named):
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
        matcher.keys(systems[key])[key.casefold()] = student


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
    labelled: list[Labelled], matches: dict[str, Match], matcher: Matcher
) -> tuple[list[Upload], list[str]]:
    """Sort the files into attempts, the newest first."""
    groups = matcher.groups
    folders = {key: groups.folder(matches[key].student) for key in sorted(matches)}
    sent = defaultdict(list)
    for each, entry in labelled:
        student = folders[each.key]
        sent[student, "" if student else each.key, each.system, each.time].append((each, entry))
    uploads, ignored = [], []
    for (student, _, source, _), files in sent.items():
        main, _ = max(files, key=lambda x: (bool(x[0].late), x[0].order, x[1].is_notebook))
        entries = [entry for _, entry in files]
        has_code = any(entry.is_work or entry.is_script for entry in entries)
        if source != PLAIN or student in matcher.roster.students or has_code:
            match = matches[main.key]._replace(student=student)
            sharing = groups.sharing(student) if len(groups.members(student)) > 1 else ()
            uploads.append(Upload(main, match, entries, _routes(files), sharing))
        elif main.key != "index.html":  # An LMS's own list of the submissions.
            ignored.append(main.key)
    return sorted(uploads, key=lambda upload: upload.label.time, reverse=True), ignored


def _routes(files: list[Labelled]) -> tuple[str, ...]:
    """Return a name for each sender's feedback, made from their notebook or zip if any."""
    routes = {}
    for each, entry in sorted(files, key=lambda pair: (pair[1].is_notebook, pair[1].is_zip)):
        routes[each.key] = system(each.system).feedback_route(each, entry)
    return tuple(routes.values())


def _doubts(
    assignment: Assignment,
    before: list[Doubt],
    download: Download,
    placed: list[tuple[Upload, Placed]],
    skip: list[str],
) -> list[Doubt]:
    # A doubt from another download stays until its files, or newer ones, are collected.
    looked_at = {(up.label.key, digest) for up, result in placed for digest in (result.digest, "")}
    renewed = {up.label.key for up, x in placed if x.outcome in {Placement.NEW, Placement.NEWER}}
    # An old download may hold the listed files. That does not show whether they were sent again.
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
            doubt = Doubt(
                download.source, upload.label.key, entry, result.why, whose, result.remedy
            )
            doubt.digest, doubt.when = result.digest, result.when
            doubt.may_replace = [] if whose else elsewhere
            doubts.append(doubt)
    skipped = {(doubt.key, doubt.digest, doubt.when) for doubt in before if doubt.skipped}
    for doubt in doubts:
        doubt.skipped = doubt.key in skip or (doubt.key, doubt.digest, doubt.when) in skipped
    return doubts
