"""Show practice results, as HTML in a notebook and as plain text anywhere."""

import sys
from html import escape

from lrlib.checking.verdict import Verdict

# Only the edge and a faint tint are coloured, so the text keeps the theme's own contrast.
_GREEN, _AMBER, _GREY = "#009e73", "#e69f00", "#8a8a8a"
_CELL = "padding:.15em 1em .15em 0;text-align:left;vertical-align:top"


def note(message: str) -> None:
    _show(message, escape(message), _GREY)


def verdict(name: str, result: Verdict) -> None:
    rows = [
        (f"<b>{label}</b>", escape(text) if label == "Hint" else _code(text))
        for label, text in _details(result)
    ]
    html = f"<b>{_sign(result)} {_code(name)}: {_state(result)}</b>"
    html += f"<div>{escape(result.note)}</div>{_grid(rows)}"
    _show(as_text(name, result), html, _colour([result]))


def table(results: dict[str, Verdict]) -> None:
    done = sum(result.fine for result in results.values())
    title = f"{done} of {len(results)} exercises and questions are ready to hand in"
    width = max(map(len, results))
    lines, rows = [], []
    for name, result in results.items():
        state = _state(result) + f". {result.note}" * bool(result.checks and result.note)
        lines.append(f"  {name:{width}}  {state}")
        rows.append((f"{_sign(result)} {_code(name)}", escape(state)))
    _show("\n".join([title, *lines]), f"<b>{title}</b>{_grid(rows)}", _colour([*results.values()]))


def as_text(name: str, result: Verdict) -> str:
    lines = [f"{name}: {_state(result)}", *[f"  {result.note}"] * bool(result.note)]
    return "\n".join(lines + [f"  {label:9} {text}" for label, text in _details(result)])


def _state(result: Verdict) -> str:
    if result.status == "blank":
        return "not answered yet"
    if result.status == "answered":
        return "answered, and marked after you hand in"
    if result.status == "correct":
        return f"all {result.checks} checks pass"
    return f"not yet ({result.passed} of {result.checks} checks pass)"


def _details(result: Verdict) -> list[tuple[str, str]]:
    if not result.losses:
        return []
    loss = result.losses[0]
    return [
        ("Called", loss.call),
        ("Got", loss.got),
        ("Expected", loss.expected),
        ("Hint", loss.hint),
    ]


def _sign(result: Verdict) -> str:
    return {"correct": "✓", "answered": "●", "blank": "○"}.get(result.status, "✗")


def _colour(results: list[Verdict]) -> str:
    statuses = {result.status for result in results}
    if statuses in ({"blank"}, {"answered"}):
        return _GREY
    return _GREEN if all(result.fine for result in results) else _AMBER


def _code(text: str) -> str:
    style = "font-family:var(--jp-code-font-family,monospace);overflow-wrap:anywhere"
    return f'<span style="{style}">{escape(text)}</span>'


def _grid(rows: list[tuple[str, str]]) -> str:
    cells = "".join(f'<div style="{_CELL}">{cell}</div>' for row in rows for cell in row)
    return f'<div style="display:grid;grid-template-columns:max-content 1fr">{cells}</div>'


def _show(text: str, html: str, colour: str) -> None:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is None:
        print(text)
        return
    style = f"border-left:4px solid {colour};background:{colour}1a;padding:.5em .9em"
    box = f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{html}</div>'
    shell.display_pub.publish({"text/plain": text, "text/html": box})
