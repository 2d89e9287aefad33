"""Set up the test run as a whole."""

from pathlib import Path

from nbval.plugin import IPyNbCell

from lrcourse.model.folder import Course
from lrcourse.model.settings import Settings
from lrcourse.workflows.practice import write_practice


def pytest_addoption(parser):
    parser.addoption("--seeds", type=int, default=8, help="data sets to try each answer on")
    parser.addoption("--kills", type=int, default=4, help="how often to kill a grading run")


def pytest_collection_finish(session):
    notebooks = {item.parent for item in session.items if isinstance(item, IPyNbCell)}
    for notebook in notebooks:
        notebook.skip_compare += ("text/html",)  # Only plain text is stored.
        [assignment] = Course(Path(__file__).parent, Settings()).assignments([notebook.path.stem])
        write_practice(assignment)
