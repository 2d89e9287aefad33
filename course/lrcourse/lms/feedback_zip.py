"""Zip the feedback pages under the names by which the LMS hands them out."""

import io
import json
import re
import zipfile
from collections import defaultdict
from pathlib import Path

from lrcourse.marking.final.score import FinalScore, State
from lrcourse.model.folder import Assignment
from lrcourse.notebook.rendering import on_one_line
from lrcourse.notebook.submission import NOTEBOOK_NAME
from lrcourse.pages.feedback import Feedback
from lrcourse.store.attempts import read_attempt


def write_feedback(
    path: Path, system: str, assignment: Assignment, final_scores: dict[str, FinalScore]
) -> tuple[list[str], list[str]]:
    """Zip the pages of finished work. Return who has one, and who the LMS cannot reach."""
    authors = defaultdict(list)
    for student, final in final_scores.items():
        if final.state is not State.REVIEW:
            authors[final.folder].append(student)
    sent: list[str] = []
    unreachable: list[str] = []
    pages = Feedback(assignment)
    draft = path.with_name(f".{path.name}.draft")
    try:
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
            for folder, students in authors.items():
                # A group shares one page, whose score is not that of a member who is excused.
                counted = [x for x in students if final_scores[x].state is not State.EXCUSED]
                students = counted or students
                if not (final := final_scores[students[0]]).result:
                    continue
                page = pages.page(", ".join(students), final)
                names = _names(system, assignment, folder, students)
                files = {name: data for name in names if (data := _as_file(name, page))}
                for name, data in files.items():
                    archive.writestr(name, data)
                (sent if files else unreachable).extend(students)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return sent, unreachable


def _names(system: str, assignment: Assignment, folder: str, students: list[str]) -> list[str]:
    if system == "blackboard":  # It takes no zip, so these are named to be found.
        return [f"{student}_feedback.html" for student in students]
    attempt = read_attempt(assignment.submitted(folder))
    if not attempt or attempt.label.system != system:
        return []
    usual = "feedback.ipynb" if system == "canvas" else "feedback.html"
    return list(attempt.routes) or [attempt.label.route + usual]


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
