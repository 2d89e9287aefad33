"""Write a student's feedback page."""

from lrcourse.folder import Assignment
from lrcourse.intake.notebook import coded_cells, read_course_cells
from lrcourse.reporting.pages import template
from lrcourse.reporting.results import Result


class Feedback:
    def __init__(self, assignment: Assignment) -> None:
        settings = assignment.course.settings
        self.heading = {"title": settings.title, "assignment": assignment.name}
        # Only code is ever revealed, so a rubric cannot reach the page.
        reveal = settings.of(assignment.name).reveal
        cells = coded_cells(read_course_cells(assignment.source)) if reveal else {}
        self.revealed = {name: cell.solution for name, cell in cells.items()}

    def page(self, student: str, result: Result) -> str:
        return template("feedback.html").render(
            self.heading, student=student, result=result, revealed=self.revealed
        )
