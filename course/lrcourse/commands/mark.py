"""`lrcourse mark`."""

import signal
import threading
import webbrowser
from pathlib import Path
from statistics import mean

from lrcourse.commands import say
from lrcourse.model.errors import CourseError
from lrcourse.model.folder import Assignment
from lrcourse.model.names import printable
from lrcourse.store.migrate import open_course
from lrcourse.workflows.import_marks import import_marks
from lrcourse.workflows.mark_server import MarkingServer
from lrcourse.workflows.share import write_shares


def run(
    name: str,
    share: int | None,
    output: Path | None,
    by: str | None,
    files: list[Path] | None,
    port: int,
    no_browser: bool,
) -> None:
    if bool(share) != bool(output) or (by and not share):
        raise CourseError("To share the marking, give both --share N and --output DIR.")
    if port > 65535:
        raise CourseError(f"--port must be at most 65535, not {port}.")
    [assignment] = open_course(Path()).released([name])
    if share and output:
        _share(assignment, share, output, by_section=by == "section")
    elif files:
        _import(assignment, files)
    else:
        _serve(assignment, port, open_browser=not no_browser)


def _serve(assignment: Assignment, port: int, *, open_browser: bool) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with MarkingServer(assignment, port) as server:
        print(server.address(server.token), flush=True)
        say("Mark at this address, and keep it to yourself. Press Ctrl+C here when you are done.")
        if open_browser:
            address = server.address(server.first_token)
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.serve_until_interrupted()
    say("Your marks are in the gradebook and in the feedback pages.")


def _share(assignment: Assignment, count: int, folder: Path, *, by_section: bool) -> None:
    shares, notes = write_shares(assignment, count, folder, by_section=by_section)
    for share in shares:
        sections = f" ({', '.join(share.sections)})" if share.sections else ""
        print(printable(f"{share.path}: {share.answers} to mark{sections}"))
    for note in notes:
        say(note)
    say(
        "Give each assistant one page. It holds the rubric, so keep it from students. Read the "
        f"files that they send back with `lrcourse mark {assignment.name} --import FILE...`."
    )


def _import(assignment: Assignment, files: list[Path]) -> None:
    with assignment.course.locked():
        done = import_marks(assignment, files)
    lines = [f"{assignment.name}: {done.stored} marks stored, {done.known} imported before."]
    if done.scores:
        table = [("Question", "Marker", "Answers", "Mean")]
        table += [(*key, str(len(x)), f"{mean(x):.2f}") for key, x in done.scores.items()]
        first, second = (max(len(row[column]) for row in table) for column in (0, 1))
        lines += ["", *(f"  {a:{first}}  {b:{second}}  {c:>7}  {d:>5}" for a, b, c, d in table)]
    if done.refused:
        lines += ["", f"Not stored: {len(done.refused)}", *(f"  {x}." for x in done.refused)]
    if done.waiting or done.flagged:
        left = f"{done.waiting} to mark or to decide, {done.flagged} flagged"
        lines += ["", f"Left for `lrcourse mark {assignment.name}`: {left}."]
    print("\n".join(map(printable, lines)))
