"""Grade one submission after another, from its folder to its autograded notebook."""

import json
from contextlib import closing
from typing import Any

from lrcourse.errors import SetAside
from lrcourse.files import write_whole
from lrcourse.folder import Assignment
from lrcourse.intake.notebook import Cell, answer_cells, read_course_cells
from lrcourse.intake.program import course_program, student_program
from lrcourse.intake.submission import fingerprint, read_submission
from lrcourse.marking.checks import Checks, seed_from
from lrcourse.marking.exercises import mark_exercises
from lrcourse.marking.marks import Mark, Marks, material_fingerprint
from lrcourse.reporting.autograded import autograded_notebook
from lrcourse.sandbox.launcher import Launcher
from lrcourse.sandbox.session import Session
from lrlib.checking.outcome import Outcome
from lrlib.checking.values import as_numbers
from lrlib.checking.verdict import Verdict


class Marker:
    def __init__(self, assignment: Assignment, checks: Checks, *, confined: bool) -> None:
        self.assignment, self.checks = assignment, checks
        self.secret = assignment.course.secret()
        self.seconds = assignment.course.settings.limits.seconds
        self.material = material_fingerprint(assignment)
        self.released = read_course_cells(assignment.released)
        self.released_json = json.loads(assignment.released.read_bytes())
        self.points = {name: cell.points or 0 for name, cell in answer_cells(self.released).items()}
        checks.require(self.points)
        self.setup = course_program(self.released)
        self.launcher = Launcher(assignment.course, self.setup.imports(), confined=confined)
        # The solutions get a process of their own: a student's code chooses their arguments.
        solutions = course_program(read_course_cells(assignment.source))
        self.solutions = Session(self.launcher, solutions, self.seconds, seed=0)

    def grade(self, student: str) -> Marks:
        folder = self.assignment.submitted(student)
        submission = fingerprint(folder)
        cells: list[Cell] = []
        try:
            file, cells = read_submission(folder, self.released)
            marks = Marks(submission, self.material, file, self._mark(student, cells))
        except SetAside as cause:
            waiting = {
                name: Mark(points, Verdict("review")) for name, points in self.points.items()
            }
            marks = Marks(submission, self.material, "", waiting, set_aside=str(cause))
        notebook = autograded_notebook(self.released_json, self.released, cells, marks)
        write_whole(self.assignment.autograded(student), json.dumps(notebook))
        marks.save(self.assignment, student)  # Last, as it says that the work is done.
        return marks

    def close(self) -> None:
        self.solutions.close()
        self.launcher.close()

    def _mark(self, student: str, cells: list[Cell]) -> dict[str, Mark]:
        program = student_program(self.setup, self.released, cells)
        # All of the student's code, or a helper could memorise the data shown in feedback.
        seed = str(seed_from(self.secret, student, self.assignment.name, program.tree))
        marks = {}
        own_seed = seed_from(seed, "the student's own randomness") % 2**32
        with closing(Session(self.launcher, program, self.seconds, own_seed)) as session:
            for name, verdict in mark_exercises(session, self.checks, self._solution, seed):
                homes = [session.homes[name]] if name in session.homes else []
                blocks = homes or program.blocks_meant_for(name)
                source = program.blocks[blocks[0]].cell.source if blocks else ""
                marks[name] = Mark(self.points[name], verdict, source)
        return marks

    def _solution(self, name: str, arguments: tuple[Any, ...]) -> Outcome:
        # A student who works in lists hands lists to their earlier functions.
        arrays = [
            as_numbers(each) if isinstance(each, list | tuple) else None for each in arguments
        ]
        pairs = zip(arguments, arrays, strict=True)
        return self.solutions.call(name, tuple(old if new is None else new for old, new in pairs))
