"""`lrcourse roster`."""

from copy import deepcopy
from dataclasses import replace
from pathlib import Path

from lrcourse.commands import say
from lrcourse.lms.enrol import copy_to_gradebook, enrol
from lrcourse.lms.sheet import KINDS, read_sheet
from lrcourse.lms.table import SAVE_AS_UTF8, read_table
from lrcourse.lms.worksheet import is_hidden
from lrcourse.model.errors import CourseError
from lrcourse.model.names import printable, some
from lrcourse.store.migrate import open_course
from lrcourse.store.roster import Roster, student_folders


def run(file: Path) -> None:
    course = open_course(Path())
    with course.locked():
        roster, folders = Roster.load(course), student_folders(course)
        before = deepcopy(roster.students)
        try:
            sheet, people = read_sheet(table := read_table(file))
            enrol(roster, sheet, people, folders)
        except ValueError as error:
            raise CourseError(printable(f"{file} was not read: {error}.")) from None
        copy_to_gradebook(course, roster)
        roster.save(course)

    changes = []
    for name, student in sorted(roster.students.items()):
        old = before.get(name)
        if not old or replace(old, number=student.number) != student:
            known = "gone" if student.gone else "back" if old and old.gone else "updated"
            changes.append((known if old else "new", name, student.name, student.email))
    count = len(set(filter(None, sheet.students))) + sheet.students.count("")
    width = max((len(change[1]) for change in changes), default=0)
    for change, name, *details in sorted(changes):
        print(f"  {change:7}  {name:{width}}  {'  '.join(filter(None, details))}".rstrip())
    print(f"Read a {KINDS[sheet.kind]} of {count}." + " Nobody has changed." * (not changes))

    if table.unsure_name:
        say(
            printable(
                f"{file} is not UTF-8, so it was read as Windows-1252. If {table.unsure_name!r} "
                f"is misspelt, it is in another code page, such as Windows-1250. {SAVE_AS_UTF8}."
            )
        )
    if before and folders and any(change[0] == "new" for change in changes):
        say("Those who are new get 0 for work that is past due, unless you excuse or extend it.")
    if any(change[0] == "gone" for change in changes):
        say("Those who are gone keep their work and marks, and get no 0 for missing work.")
    if strangers := sorted(set(folders) - roster.students.keys()):
        say(printable(f"In submitted/, but on no class list: {some(strangers)}."))
    if sheet.kind == "worksheet":
        if "" in sheet.students and not all(map(is_hidden, sheet.column("fullname"))):
            say("Rows with no e-mail address are matched by name, to the gradebook's students.")
        say("Now collect this assignment's zip, even if you have already: that enters the times.")
    elif sheet.kind == "moodle" and len(roster.sheets) == 1:
        say("For times and namesakes, also give each assignment's grading worksheet to `roster`.")
