"""Say whose work may not be collected yet, so that neither an old mark nor a 0 goes out."""

from lrcourse.marking.final.facts import ClassFacts
from lrcourse.model.folder import is_text
from lrcourse.store import attempts
from lrcourse.store.doubts import load_doubts

_LISTED = "Run `lrcourse collect` again, and answer what it lists."
_STOPPED = "`lrcourse collect` did not finish. Run it again."
_IN_LMS = "The LMS's worksheet shows newer work. Download the zip again, and collect it."
_REGROUPED = "The groups have changed since this work was collected. Collect it again."
_NOT_TEXT = "The name of a folder in submitted/ is not UTF-8. Rename it to its student's id."


class Uncollected:
    """Each method returns the reason as a sentence, or "" if there is none."""

    def __init__(self, facts: ClassFacts) -> None:
        self.facts, assignment = facts, facts.assignment
        self.terms = assignment.course.settings.of(assignment.name)
        collected = filter(None, facts.held.values())
        self.collected_for = {student for held in collected for student in held.sharing}
        doubts = load_doubts(assignment)
        still_open = [doubt for doubt in doubts if not doubt.skipped]
        self.named = {student for doubt in still_open for student in doubt.candidates}
        self.replaceable = {student for doubt in still_open for student in doubt.may_replace}
        self.has_stranger = not all(doubt.candidates for doubt in still_open)
        self.skipped = {
            (student, doubt.when)
            for doubt in doubts
            if doubt.skipped
            for student in doubt.candidates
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
        return _IN_LMS if not self.terms.missing_is_zero and self._time_in_lms(sharing) else ""

    def may_replace_work(self, sharing: tuple[str, ...], folders: list[str]) -> str:
        if self.stopped:
            return _STOPPED
        if self.named.intersection(sharing) or self.replaceable.intersection(sharing):
            return _LISTED
        for folder in folders:
            if not (held := self.facts.held.get(folder)):
                continue
            if held.sharing and set(held.sharing) & set(sharing) == {folder}:
                return _REGROUPED
            timed = held.label.system == self.facts.lms.system and held.label.time
            newer = timed and self._time_in_lms(sharing) > held.label.time
            if newer and self.facts.decisions.chosen.get(folder) != held.id:
                return _IN_LMS
        return ""

    def _time_in_lms(self, sharing: tuple[str, ...]) -> str:
        rows = map(self.facts.lms.students.get, sharing)
        time = max((row.handed_in for row in rows if row), default="")
        return "" if any((each, time) in self.skipped for each in sharing) else time
