"""Load the templates of the HTML pages. Everything put into one is escaped."""

import re
from functools import cache, partial

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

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
    environment.filters["with_code"] = _with_code
    environment.filters["without_pictures"] = partial(re.sub, r"!\[.*?\]\(.*?\)", "[A picture]")
    return environment.get_template(name)


def _with_code(hint: str) -> Markup:
    """Set what stands between backticks as code."""
    parts = enumerate(hint.split("`"))
    return Markup().join(Markup("<code>{}</code>").format(x) if n % 2 else x for n, x in parts)
