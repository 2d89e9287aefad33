"""Give the feedback pages the names and formats in which an LMS hands them out."""

import io
import json
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from lrcourse.lms.system import System
from lrcourse.marking.final.score import FinalScore, State
from lrcourse.model.files import write_whole
from lrcourse.model.folder import Assignment
from lrcourse.notebook.rendering import on_one_line
from lrcourse.notebook.submission import NOTEBOOK_NAME
from lrcourse.pages.feedback import Feedback
from lrcourse.store.attempts import read_attempt


def feedback_pages(
    assignment: Assignment, final_scores: dict[str, FinalScore]
) -> Iterator[tuple[str, list[str], str]]:
    """Yield the folder, the authors and the page of each piece of work that is fully marked."""
    authors, pages = defaultdict(list), Feedback(assignment)
    for student, final in final_scores.items():
        if final.state is not State.REVIEW:
            authors[final.folder].append(student)
    for folder, students in authors.items():
        # A group shares one page, whose score is not that of a member who is excused.
        counted = [x for x in students if final_scores[x].state is not State.EXCUSED] or students
        if (final := final_scores[counted[0]]).result:
            yield folder, counted, pages.page(", ".join(counted), final)


def write_feedback_zip(
    path: Path, lms: System, assignment: Assignment, final_scores: dict[str, FinalScore]
) -> tuple[list[str], list[str]]:
    """Return who has a page in the zip, and who the LMS cannot reach."""
    sent: list[str] = []
    unreachable: list[str] = []
    with zipfile.ZipFile(zipped := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for folder, students, page in feedback_pages(assignment, final_scores):
            names = lms.feedback_names(read_attempt(assignment.submitted(folder)), students)
            files = {name: data for name in names if (data := _as_file(name, page))}
            for name, data in files.items():
                archive.writestr(name, data)
            (sent if files else unreachable).extend(students)
    write_whole(path, zipped.getvalue())
    return sent, unreachable


def _as_file(name: str, page: str) -> bytes:
    """Return the page in the format that `name` promises, or nothing if there is none."""
    data = page.encode("utf-8", "replace")
    if NOTEBOOK_NAME.fullmatch(name):
        return _as_notebook(page)
    if name.lower().endswith(".zip"):
        with zipfile.ZipFile(zipped := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("feedback.html", data)
        return zipped.getvalue()
    return data if name.lower().endswith(".html") else b""


def _as_notebook(page: str) -> bytes:
    body = re.split(r"</?body[^>]*>", page)[1].strip()
    cell = {"id": "feedback", "cell_type": "markdown", "metadata": {}}
    cells = [cell | {"source": on_one_line(body)}]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {"cells": cells, "metadata": {"kernelspec": kernel}}
    return json.dumps(notebook | {"nbformat": 4, "nbformat_minor": 5}).encode()
