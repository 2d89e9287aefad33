"""Bring the roster up to date with a class list."""

from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path

from lrcourse.lms.enrol import enrol
from lrcourse.lms.sheet import Person, read_sheet
from lrcourse.lms.system import SheetFormat
from lrcourse.lms.table import SAVE_AS_UTF8, read_table
from lrcourse.model.errors import CourseError
from lrcourse.model.folder import Course
from lrcourse.model.names import printable, some
from lrcourse.store.database import gradebook_file
from lrcourse.store.roster import Roster, Student, student_folders
from lrcourse.store.sheets import load_sheets, save_sheets
from lrcourse.store.students import save_names


@dataclass
class Enrolled:
    title: str  # What was read.
    ids: list[str]  # One for each row, or "" if the row does not say who it is.
    changes: list[tuple[str, str, Student]]  # New, updated, gone or back, and the id.
    messages: list[str]


def read_class_list(course: Course, file: Path) -> Enrolled:
    sheets = load_sheets(course)
    try:
        form, sheet, people = read_sheet(table := read_table(file))
        done = enrol_people(course, form, people)
    except ValueError as error:
        raise CourseError(printable(f"{file} was not read: {error}.")) from None
    sheet.students = done.ids
    if not form.for_one_assignment:
        sheets = [old for old in sheets if old.kind != sheet.kind]
    if form.grade_heading and sheet not in sheets[-1:]:
        save_sheets(course, sheets := [*sheets, sheet])
    if table.unsure_name:
        done.messages.append(
            f"{file} is not UTF-8, so it was read as Windows-1252. If {table.unsure_name!r} is "
            f"misspelt, it is in another code page, such as Windows-1250. {SAVE_AS_UTF8}."
        )
    done.messages += form.advice(sheet, sheets)
    return done


def enrol_people(course: Course, form: SheetFormat, people: list[Person]) -> Enrolled:
    roster, folders = Roster.load(course), student_folders(course)
    before = deepcopy(roster.students)
    ids = enrol(roster, form, people, folders)
    if not gradebook_file(course).exists():
        from lrcourse.store.layout import opened  # Slow to import.

        with opened(course):
            pass
    save_names(course, [(key, x.first, x.last, x.email) for key, x in roster.students.items()])
    roster.save(course)

    changes, messages = [], []
    for name, student in sorted(roster.students.items()):
        if not (old := before.get(name)):
            changes.append(("new", name, student))
        elif replace(old, number=student.number) != student:
            change = "gone" if student.gone else "back" if old.gone else "updated"
            changes.append((change, name, student))
    kinds = {change for change, _, _ in changes}
    if before and folders and "new" in kinds:
        messages.append(
            "New students get 0 for work that is past due, unless you excuse or extend it."
        )
    if "gone" in kinds:
        messages.append(
            "Those who are gone keep their work and marks, and get no 0 for missing work."
        )
    if strangers := sorted(set(folders) - roster.students.keys()):
        messages.append(f"In submitted/, but on no class list: {some(strangers)}.")
    return Enrolled(form.title, ids, sorted(changes), messages)
