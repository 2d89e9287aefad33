"""Say whose work may not be collected yet, so that neither an old mark nor a 0 goes out."""

from lrcourse.lms.groups import Groups
from lrcourse.model.folder import Assignment, is_text
from lrcourse.store import attempts
from lrcourse.store.decisions import Decisions
from lrcourse.store.roster import Roster

_LISTED = "Run `lrcourse collect` again, and answer what it lists."
_STOPPED = "`lrcourse collect` did not finish. Run it again."
_IN_MOODLE = "Moodle's worksheet shows newer work. Download the zip again, and collect it."
_REGROUPED = "The groups have changed since this work was collected. Collect it again."
_NOT_TEXT = "The name of a folder in submitted/ is not UTF-8. Rename it to its student's id."


class Unsettled:
    """Each method returns the reason as a sentence, or "" if there is none."""

    def __init__(
        self,
        assignment: Assignment,
        roster: Roster,
        groups: Groups,
        held: dict[str, attempts.Attempt],
    ) -> None:
        self.assignment, self.held = assignment, held
        self.chosen = Decisions.load(assignment).chosen
        self.collected_for = {student for attempt in held.values() for student in attempt.sharing}
        self.rows = groups.worksheet.by_student
        doubts = roster.unsettled(assignment.name)
        self.named = {student for doubt in doubts for student in doubt.candidates}
        self.replaceable = {student for doubt in doubts for student in doubt.may_replace}
        self.has_stranger = not all(doubt.candidates for doubt in doubts)
        self.skipped = {
            (student, doubt.when)
            for doubt in roster.unmatched.get(assignment.name, [])
            for student in doubt.candidates
            if doubt.skipped
        }
        self.stopped = attempts.staging(assignment).exists()
        folders = (assignment.course.root / "submitted").glob("[!.]*/")
        misnamed = [folder for folder in folders if not is_text(folder.name)]
        self.has_misnamed = any((folder / assignment.name).is_dir() for folder in misnamed)

    def may_have_work(self, sharing: tuple[str, ...]) -> str:
        if self.stopped:
            return _STOPPED
        if self.has_stranger or self.named.intersection(sharing):
            return _LISTED
        if self.collected_for.intersection(sharing):
            return _REGROUPED
        if self.has_misnamed:
            return _NOT_TEXT
        sure = self.assignment.course.settings.of(self.assignment.name).missing_is_zero
        return _IN_MOODLE if not sure and self._time_in_moodle(sharing) else ""

    def may_replace_work(self, sharing: tuple[str, ...], folders: list[str]) -> str:
        if self.stopped:
            return _STOPPED
        if self.named.intersection(sharing) or self.replaceable.intersection(sharing):
            return _LISTED
        for folder in folders:
            if not (held := self.held.get(folder)):
                continue
            if held.sharing and set(held.sharing) & set(sharing) == {folder}:
                return _REGROUPED
            timed = held.label.system == "moodle" and held.label.time
            newer = timed and self._time_in_moodle(sharing) > held.label.time
            if newer and self.chosen.get(folder) != held.id:
                return _IN_MOODLE
        return ""

    def _time_in_moodle(self, sharing: tuple[str, ...]) -> str:
        times = [row.time for row in map(self.rows.get, sharing) if row and row.has_work]
        time = max(times, default="")
        return "" if any((each, time) in self.skipped for each in sharing) else time
