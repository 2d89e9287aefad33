"""Read assistants' files of marks into the gradebook, without ever choosing between two."""

import sqlite3
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from lrcourse.marking.queue import disagreement
from lrcourse.model.errors import CourseError, Damaged
from lrcourse.model.folder import Assignment, is_text
from lrcourse.model.results import number
from lrcourse.store.database import connected
from lrcourse.store.hand_marks import (
    HandMark,
    ImportedMark,
    StoredAnswer,
    read_answers,
    remember_import,
    write_mark,
)
from lrcourse.store.records import read_record
from lrcourse.workflows.feedback import refresh_feedback
from lrcourse.workflows.mark import Change, fault_of


@dataclass
class MarksFile:
    assignment: str
    marker: str
    marks: list[Change]


@dataclass
class Imported:
    stored: int = 0
    known: int = 0  # Marks that an earlier import had read.
    flagged: int = 0
    waiting: int = 0
    refused: list[str] = field(default_factory=list)
    # Of all imports so far, by exercise and marker. Identical answers count once.
    scores: dict[tuple[str, str], list[float]] = field(default_factory=dict)


def import_marks(assignment: Assignment, paths: list[Path]) -> Imported:
    """Store nothing unless every file can be read."""
    files, done = [_read(assignment, path) for path in paths], Imported()
    with connected(assignment.course, write=True) as db:
        answers = read_answers(db, assignment)
        given: dict[str, list[tuple[str, HandMark]]] = defaultdict(list)
        for file in files:
            for change in (each for each in file.marks if each.now != HandMark()):
                for key, version in change.versions.items():
                    if why := fault_of(change.now, version, answers.get(key)):
                        gave = f"{file.marker} gave {number(change.now.score) or 'no score'}"
                        done.refused.append(f"{_name(answers.get(key))}: {gave}, but {why}")
                    else:
                        given[key].append((file.marker, change.now))
        for key, marks in given.items():
            is_new = _store(db, answer := answers[key], marks)
            if answer.mark.doubt == "disputed":
                done.refused.append(f"{_name(answer)}: {disagreement(answer)}")
            elif is_new:
                done.stored += 1
            else:
                done.known += 1
    refresh_feedback(assignment, sorted({answers[key].grade.student for key in given}))

    handed_in = set(assignment.students())
    scores: dict[tuple[str, str], dict[str | None, float]] = defaultdict(dict)
    for each in (each for each in answers.values() if each.grade.student in handed_in):
        done.flagged += each.mark.flagged
        done.waiting += bool(each.grade.needs_marking or each.mark.doubt)
        for mark in each.imported:
            if mark.score is not None:
                scores[each.grade.exercise, mark.marker][each.grade.answer] = mark.score
    done.scores = {key: [*scores[key].values()] for key in sorted(scores)}
    return done


def _store(db: sqlite3.Connection, answer: StoredAnswer, marks: list[tuple[str, HandMark]]) -> bool:
    """Return whether any mark is new. One read before never undoes the instructor's decision."""
    new = []
    for marker, mark in marks:
        imported = ImportedMark(marker, mark.score, mark.comment, mark.flagged)
        if imported not in answer.imported:
            remember_import(db, answer, imported)
            new.append((marker, mark))
    if not new:
        return False
    # A mark that is held back was for another answer, so it is no second opinion.
    old = answer.mark
    opinions = [] if old.doubt == "held" else [(answer.marker, old)]
    scored = [(who, mark) for who, mark in [*opinions, *new] if mark.score is not None]
    comments = {mark.comment for _, mark in scored} - {""}
    if old.doubt == "disputed" or len({x.score for _, x in scored}) > 1 or len(comments) > 1:
        marker, chosen = answer.marker, replace(old, doubt="disputed")
        chosen = replace(chosen, score=None) if old.doubt == "held" else chosen
    else:
        marker, chosen = scored[0] if scored else ("", old)
        unsent = old.comment or ("" if scored else new[-1][1].comment)
        chosen = replace(chosen, comment=min(comments, default=unsent))
    flagged = old.flagged or any(mark.flagged for _, mark in new)
    write_mark(db, answer, replace(chosen, flagged=flagged), marker)
    return True


def _read(assignment: Assignment, path: Path) -> MarksFile:
    try:
        file = read_record(path, MarksFile, "")
    except Damaged:
        raise CourseError(
            f"{path} is not a file of marks, or is cut short. Nothing was imported. "
            'It must be the .json file that "Save marks" writes.'
        ) from None
    if not file:
        raise CourseError(f"There is no file {path}. Nothing was imported.")
    if file.assignment != assignment.name:
        raise CourseError(f"{path} holds marks for {file.assignment!r}. Nothing was imported.")
    return file if file.marker and is_text(file.marker) else replace(file, marker="an assistant")


def _name(answer: StoredAnswer | None) -> str:
    return f"{answer.grade.student}, {answer.grade.exercise}" if answer else "An answer"
