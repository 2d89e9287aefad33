"""`lrcourse roster`."""

from pathlib import Path

from lrcourse.commands import say
from lrcourse.model.names import printable
from lrcourse.store.migrate import open_course
from lrcourse.workflows.roster import read_class_list


def run(file: Path | None, canvas: bool) -> None:
    course = open_course(Path())
    with course.locked():
        if file and not canvas:
            done = read_class_list(course, file)
        else:
            from lrcourse.workflows.canvas import read_class  # Slow to import.

            done = read_class(course)
    width = max((len(name) for _, name, _ in done.changes), default=0)
    for change, name, student in done.changes:
        details = "  ".join(filter(None, (student.name, student.email, student.section)))
        print(f"  {change:7}  {name:{width}}  {details}".rstrip())
    count = len(set(done.ids) - {""}) + done.ids.count("")
    print(f"Read a {done.title} of {count}.{'' if done.changes else ' Nobody has changed.'}")
    for message in done.messages:
        say(printable(message))
