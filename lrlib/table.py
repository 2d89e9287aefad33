"""Lay out a small table for a terminal or a notebook."""

import math
from html import escape
from typing import NamedTuple


class Table(NamedTuple):
    """Rows that each start with a name, between a title and a footer."""

    title: str
    header: list[str]
    rows: list[list[str]]
    footer: str

    def text(self) -> str:
        rows = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [
            "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
            for name, *cells in rows
        ]
        return "\n".join([self.title, *lines, self.footer])

    def html(self) -> str:
        # No colour is set, so the text follows the notebook's theme, light or dark.
        rule = "1px solid currentColor"
        width = len(self.header)
        return (
            '<table class="tex2jax_ignore mathjax_ignore" style="border-collapse:collapse;'
            'table-layout:auto;font-variant-numeric:tabular-nums">'
            f"<thead><tr>{_cell('th', self.title, 'left', width)}</tr>"
            f'<tr style="border-bottom:{rule}">{_row("th", self.header)}</tr></thead><tbody>'
            + "".join(f"<tr>{_row('td', row)}</tr>" for row in self.rows)
            + f'</tbody><tfoot><tr style="border-top:{rule}">'
            f"{_cell('td', self.footer, 'left', width)}</tr></tfoot></table>"
        )


def format_number(value: float, spread: float) -> str:
    """Return six digits, or as many more as it takes to show a change the size of `spread`."""
    ratio = abs(float(value)) / float(spread) if spread else 0.0
    return f"{value:.{3 + int(math.log10(min(max(ratio, 1e3), 1e9)))}g}"


def _row(tag: str, cells: list[str]) -> str:
    return _cell(tag, cells[0], "left") + "".join(_cell(tag, text, "right") for text in cells[1:])


def _cell(tag: str, text: str, align: str, span: int = 1) -> str:
    style = f"text-align:{align};padding:0.3em 0.8em"
    return f'<{tag} colspan="{span}" style="{style}">{escape(text)}</{tag}>'
