"""Make the marking page: the one that `mark` serves, or one to give to an assistant."""

import hashlib
from base64 import b64encode
from collections.abc import Callable
from functools import partial
from html import escape
from pathlib import Path

from lrcourse.marking.queue import Answer, Question
from lrcourse.model.folder import Assignment
from lrcourse.notebook.rendering import as_html, is_plain
from lrcourse.notebook.rubric import Rubric, read_rubric
from lrcourse.pages.templates import template
from lrcourse.store.records import FORMAT


def marking_page(
    assignment: Assignment,
    questions: list[Question],
    address_of: Callable[[str], str],
    *,
    names: dict[str, str] | None = None,
    share: str = "",
    notice: str = "",
) -> str:
    """`share` is the title of an assistant's page. Without `names`, it holds no name or id."""
    data = {
        "format": FORMAT,
        "assignment": assignment.name,
        "share": share,
        "questions": [
            _question(each, address_of)
            | {"answers": [_answer(x, each, address_of, names) for x in each.answers]}
            for each in questions
        ],
    }
    script = Path(__file__).with_name("marking.js").read_text("utf-8")
    digest = b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return template("marking.html").render(
        data=data, notice=notice, script=script, script_digest=digest
    )


def _question(question: Question, address_of: Callable[[str], str]) -> dict[str, object]:
    cell, render = question.cell, partial(as_html, address_of=address_of)
    rubric = Rubric([], "", "") if cell.kind == "code" else read_rubric(cell)
    return {
        "name": cell.grade_id,
        "outOf": cell.points,
        "asked": render(question.asked),
        "points": [{"worth": worth, "html": render(text)} for worth, text in rubric.points],
        "notes": render(rubric.notes),
        "model": _as_code(cell.solution) if cell.kind == "code" else render(rubric.model_answer),
    }


def _answer(
    answer: Answer,
    question: Question,
    address_of: Callable[[str], str],
    names: dict[str, str] | None,
) -> dict[str, object]:
    first, is_code = answer.copies[0], question.cell.kind == "code"
    html = _as_code(answer.text) if is_code else as_html(answer.text, address_of)
    return {
        "versions": {each.grade.id: each.version for each in answer.copies},
        "html": html if answer.text else "<p><i>Nothing was found for this exercise.</i></p>",
        "typed": "" if is_code or is_plain(answer.text) else answer.text,
        "causes": answer.causes,
        "identical": answer.identical,
        "automatic": first.grade.auto,
        "mark": vars(first.mark),
        "marker": first.marker,
        "names": [names[each.grade.student] for each in answer.copies] if names else [],
    }


def _as_code(text: str) -> str:
    return f"<pre>{escape(text)}</pre>"
