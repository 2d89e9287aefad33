"""Grade one submission after another, from its folder to its autograded notebook."""

import json
import traceback
from contextlib import closing
from typing import Any

from lrcourse.errors import CourseError, SetAside
from lrcourse.files import write_whole
from lrcourse.folder import Assignment
from lrcourse.intake.editions import all_given
from lrcourse.intake.notebook import Cell, points_of, read_course_cells
from lrcourse.intake.program import course_program, student_program
from lrcourse.intake.submission import fingerprint, read_submission
from lrcourse.intake.written import written_answer
from lrcourse.marking.checks import Checks, seed_from
from lrcourse.marking.exercises import mark_exercises
from lrcourse.marking.marks import Mark, Marks, engine_fingerprint, material_fingerprint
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
        self.engine = engine_fingerprint(assignment)
        self.released = read_course_cells(assignment.released)
        self.released_json = json.loads(assignment.released.read_bytes())
        self.points, self.given = points_of(self.released), all_given(assignment)
        source = read_course_cells(assignment.source)
        if points_of(source) != self.points:
            raise CourseError(
                "The exercises or their points have changed since the release. "
                f"Run `lrcourse release {assignment.name}` first."
            )
        self.setup = course_program(self.released)
        checks.require(self.setup.exercises)
        self.kinds = dict.fromkeys(self.points, "written")
        imports = self.setup.imports()
        for name in self.setup.exercises:
            exercise = checks.exercises[name]
            self.kinds[name] = "fixed" if exercise.fixed else "function"
            imports += [f"import {exercise.adapter}"] * bool(exercise.adapter)
        self.rubrics = {
            cell.grade_id: cell.solution
            for cell in source
            if self.kinds.get(cell.grade_id) == "written"
        }
        self.launcher = Launcher(assignment.course, imports, confined=confined)
        # The solutions get a process of their own: a student's code chooses their arguments.
        self.solutions = Session(self.launcher, course_program(source), self.seconds, seed=0)
        # Exercises that nobody can be graded on, and why. `rehearse` clears the sound ones.
        self.faults = dict.fromkeys(
            self.setup.exercises, "It has no solution in the source notebook."
        )

    def grade(self, student: str) -> Marks:
        folder = self.assignment.submitted(student)
        submission = fingerprint(folder)
        cells: list[Cell] = []
        try:
            file, cells = read_submission(folder, self.given)
            marks = Marks(submission, self.material, self.engine, file, self._mark(student, cells))
        except (CourseError, OSError):
            raise
        except Exception as cause:
            if not isinstance(cause, SetAside):  # Our bug, which must not hold up the class.
                traceback.print_exc()
                cause = SetAside(f"The grader itself failed on it, with {cause!r}.")
            waiting = {
                name: Mark(self.points[name], Verdict("review"), kind=kind)
                for name, kind in self.kinds.items()
            }
            marks = Marks(submission, self.material, self.engine, "", waiting, set_aside=str(cause))
        notebook = autograded_notebook(
            self.released_json, self.released, cells, marks, self.rubrics
        )
        write_whole(self.assignment.autograded(student), json.dumps(notebook))
        marks.save(self.assignment, student)  # Last, as it says that the work is done.
        return marks

    def close(self) -> None:
        self.solutions.close()
        self.launcher.close()

    def rehearse(self) -> None:
        """Grade the solutions, as they or the checks may have been edited since the release."""
        program = self.solutions.program
        with closing(Session(self.launcher, program, self.seconds, seed=0)) as session:
            self.checks.require(program.exercises)
            try:
                for name, verdict in mark_exercises(
                    session, self.checks, self._solution, "own"
                ).items():
                    self.faults.pop(name, None)
                    if verdict.status == "review":
                        self.faults[name] = verdict.note
                    elif verdict.status != "correct":
                        self.faults[name] = f"The course's own solution of {name} fails its checks."
            except SetAside as cause:
                raise CourseError(f"{self.assignment.source} does not run. {cause}") from None

    def _mark(self, student: str, cells: list[Cell]) -> dict[str, Mark]:
        program = student_program(self.setup, self.released, cells)
        # All of the student's code, or a helper could memorise the data shown in feedback.
        seed = str(seed_from(self.secret, student, self.assignment.name, program.tree))
        marks = {}
        own_seed = seed_from(seed, "the student's own randomness") % 2**32
        with closing(Session(self.launcher, program, self.seconds, own_seed)) as session:
            for name, verdict in mark_exercises(session, self.checks, self._solution, seed).items():
                if name in self.faults:
                    verdict = Verdict("review", note=self.faults[name])
                if verdict.status == "blank" and not any(name in cell.source for cell in cells):
                    verdict.note = "Your notebook lacks this. It may have been added later."
                found = session.answers.get(name)
                blocks = [found.block] if found else program.blocks_meant_for(name)
                source = program.blocks[blocks[0]].cell.source if blocks else ""
                marks[name] = Mark(self.points[name], verdict, source, self.kinds[name])
        return {name: marks.get(name) or self._written(name, cells) for name in self.points}

    def _written(self, name: str, cells: list[Cell]) -> Mark:
        text = written_answer(name, self.given, cells)
        note = "No answer was found under its heading. It may be elsewhere." * (text is None)
        verdict = Verdict("blank" if text == "" else "review", note=note)
        return Mark(self.points[name], verdict, text or "", "written")

    def _solution(self, name: str, arguments: tuple[Any, ...]) -> Outcome:
        if name in self.faults:
            raise SetAside(self.faults[name])
        # A student who works in lists hands lists to their earlier functions.
        arrays = [
            as_numbers(each) if isinstance(each, list | tuple) else None for each in arguments
        ]
        pairs = zip(arguments, arrays, strict=True)
        return self.solutions.call(name, tuple(old if new is None else new for old, new in pairs))
