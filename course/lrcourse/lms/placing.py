"""Store each upload as the work that counts or as an earlier attempt, or leave it in doubt."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime

from lrcourse.lms.download import Entry
from lrcourse.lms.matching import Match
from lrcourse.lms.ordering import Placement, compare
from lrcourse.lms.system import system
from lrcourse.lms.unpack import Unpacker
from lrcourse.model.errors import SetAside
from lrcourse.model.folder import Assignment
from lrcourse.store import attempts
from lrcourse.store.arrival import attempt_in
from lrcourse.store.attempts import Attempt, Label
from lrcourse.store.decisions import Decisions
from lrcourse.store.doubts import Doubt

_STRANGER = (
    "It fits nobody in the class. If they are new, run `lrcourse roster` again. If it is a "
    "group's, give the assignment its `groups` in course.toml and collect again."
)
_OLD_WORKSHEET = (
    " A fresh grading worksheet may: read one with `lrcourse roster`, and collect again."
)
_OLD_ZIP = (
    "The worksheet says that it was changed on {}, but these files may be from before that. "
    "Download the zip again, and collect it."
)
_YEAR_2000 = 946_684_800  # A zip's entry with no date says 1980.


@dataclass(frozen=True)
class Upload:
    label: Label
    match: Match
    entries: list[Entry]
    routes: tuple[str, ...]
    sharing: tuple[str, ...]


@dataclass(frozen=True)
class Placed:
    outcome: Placement
    digest: str = ""
    why: str = ""
    remedy: str = ""
    other: str = ""  # The assignment that it belongs to instead.
    when: str = ""  # The time or file date that is in doubt.


class Placer:
    def __init__(self, assignment: Assignment, listed: list[Doubt], take: list[str]) -> None:
        self.assignment, self.take = assignment, take
        self.listed = {(doubt.key, doubt.digest, doubt.when) for doubt in listed}
        self.unpacker, self.chosen = Unpacker(assignment), Decisions.load(assignment).chosen
        self.zone = assignment.course.settings.zone(assignment.name)
        self.newest_date = 0.0
        self.unchanged_files_have_new_dates = False

    def place_all(self, uploads: list[Upload], *, zipped: bool) -> list[Placed]:
        self.newest_date = max(entry.date for upload in uploads for entry in upload.entries)
        placed = [self._place(upload, Placement.RETURNED) for upload in uploads]
        # Only the rest of the download shows whether it is a copy of an old folder.
        outcomes = [result.outcome for result in placed]
        has_new_work = Placement.NEW in outcomes or Placement.NEWER in outcomes
        like_a_copy = outcomes.count(Placement.RETURNED) > 1 or self.unchanged_files_have_new_dates
        returned = Placement.NEWER if zipped or has_new_work or not like_a_copy else Placement.DOUBT
        return [
            self._place(upload, returned) if result.outcome is Placement.RETURNED else result
            for upload, result in zip(uploads, placed, strict=True)
        ]

    def _place(self, upload: Upload, if_returned: Placement) -> Placed:
        if stored := self._already_stored(upload):
            return stored
        try:
            files, digest, other = self.unpacker.unpack(upload.entries)
        except SetAside as error:
            return Placed(Placement.DOUBT, why=str(error))
        assignment, student = self.assignment, upload.match.student
        if not student:
            why = "The name does not tell who sent it." if upload.match.candidates else _STRANGER
            return Placed(Placement.DOUBT, digest, why, "match", other)

        held = attempt_in(assignment, assignment.submitted(student))
        folders = attempts.earlier_folders(assignment, student)
        earlier = [old for folder in folders if (old := attempt_in(assignment, folder))]
        new = _attempt(upload, digest, [held, *earlier] if held else [])
        when = new.label.time or str(new.file_date)
        outcome = compare(new, held, earlier, self.zone) if held else Placement.NEW
        if outcome is Placement.RETURNED:
            listed = (new.label.key, digest, when) in self.listed
            outcome = Placement.DOUBT if listed else if_returned
        if outcome is not Placement.OLDER and self._is_before_its_time(new, held):
            outcome = Placement.DOUBT
        forced = upload.label.key in self.take
        if outcome is Placement.DOUBT and forced:
            outcome = Placement.NEWER if held else Placement.NEW
        if held and outcome is not Placement.SAME and self.chosen.get(student) == held.id:
            outcome = Placement.NOT_CHOSEN

        if held and outcome is Placement.SAME:
            self._add_facts(student, new, held)
        elif held and outcome in {Placement.OLDER, Placement.NOT_CHOSEN}:
            own_time = new.label.time and not _time_is_from_sheet(new.label)
            if own_time or new.label.order or digest not in {x.digest for x in (held, *earlier)}:
                attempts.keep_earlier(assignment, student, new, files)
        elif other and not forced:
            return Placed(Placement.DOUBT, digest, f"It is the notebook of {other}.", "take", other)
        elif outcome is Placement.DOUBT:
            return Placed(outcome, digest, _why(new, student), "take", when=when)
        elif outcome is not Placement.RETURNED:
            attempts.make_current(assignment, student, new, files)
        return Placed(outcome, digest)

    def _already_stored(self, upload: Upload) -> Placed | None:
        """A time and a file number together identify an attempt, so it need not be read again."""
        label, student = upload.label, upload.match.student
        if not (student and label.time and label.order):
            return None
        held = attempts.read_attempt(self.assignment.submitted(student))
        if not held or held.sharing != upload.sharing:
            return None
        earlier = map(attempts.read_attempt, attempts.earlier_folders(self.assignment, student))
        for old in filter(None, (held, *earlier)):
            outcome = compare(old, held, [], self.zone)
            if old.label == label and outcome in {Placement.SAME, Placement.OLDER}:
                return Placed(outcome, old.digest)
        return None

    def _is_before_its_time(self, new: Attempt, held: Attempt | None) -> bool:
        """Say whether a download is older than the time that a sheet gives it."""
        label = new.label
        is_new_time = label.time and not (held and held.label.time == label.time)
        if not is_new_time or not _time_is_from_sheet(label):
            return False
        bounds = []
        if self.assignment.course.settings.timezone:
            bounds.append(new.saved)
            if held and held.digest == new.digest and held.saved:
                bounds.append(held.saved)
        time = datetime.fromisoformat(label.time)
        # The zip's own dates are by the server's clock, so they count only against a penalty.
        by_dates = label.late and _YEAR_2000 < self.newest_date < time.timestamp()
        return by_dates or any(
            bound < time.replace(tzinfo=self.zone).timestamp() for bound in bounds
        )

    def _add_facts(self, student: str, new: Attempt, held: Attempt) -> None:
        """The same files can come with more facts, as when a worksheet is read later."""
        self.unchanged_files_have_new_dates |= new.file_date > held.file_date
        ours, theirs = (new.label.order, new.file_date), (held.label.order, held.file_date)
        knows_more = new.label.time or (not held.label.time and ours >= theirs)
        merged = replace(
            new if knows_more else held,
            file_date=max(new.file_date, held.file_date),
            collected=held.collected or new.collected,
            saved=held.saved or new.saved,
            sharing=new.sharing,
        )
        attempts.describe(self.assignment, self.assignment.submitted(student), merged)


def _attempt(upload: Upload, digest: str, others: list[Attempt]) -> Attempt:
    label = upload.label
    times = {old.label.time for old in others if old.digest != digest}
    if _time_is_from_sheet(label) and label.time in times:  # The sheet is about other files.
        label = replace(label, time="", late=None)
    return Attempt(
        label,
        digest,
        max(entry.date for entry in upload.entries),
        datetime.now(UTC).isoformat(),
        max(entry.saved for entry in upload.entries),
        upload.routes,
        upload.sharing,
    )


def _time_is_from_sheet(label: Label) -> bool:
    return system(label.system).time_is_from_sheet


def _why(new: Attempt, student: str) -> str:
    from_sheet = _time_is_from_sheet(new.label)
    if from_sheet and new.label.time:
        return _OLD_ZIP.format(new.label.time.replace("T", " at ")[:-3])
    why = f"It differs from the work held for {student}, and nothing shows that it is newer."
    return why + _OLD_WORKSHEET if from_sheet else why
