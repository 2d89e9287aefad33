"""Load the templates of the HTML pages. Everything put into one is escaped."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from lrcourse.model.results import number
from lrcourse.pages.explanation import overruled, rounded


@cache
def template(name: str) -> Template:
    environment = Environment(
        loader=PackageLoader("lrcourse.pages", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": number, "rounded": rounded, "overruled": overruled}
    return environment.get_template(name)
