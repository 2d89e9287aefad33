"""Write a student's feedback page."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from lrcourse.folder import Assignment
from lrcourse.reporting.results import Result, number


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("lrcourse.reporting", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = number
    return environment.get_template("feedback.html")


def feedback_page(assignment: Assignment, student: str, result: Result) -> str:
    title = assignment.course.settings.title
    return _template().render(
        title=title, assignment=assignment.name, student=student, result=result
    )
