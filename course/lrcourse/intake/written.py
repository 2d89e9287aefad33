"""Find a written answer in a student's notebook."""

from itertools import takewhile

from lrcourse.intake.notebook import Cell, answer_cells


def written_answer(name: str, released: list[Cell], cells: list[Cell]) -> str | None:
    """Return what the student wrote, "" if surely nothing, or None if there is no telling.

    The answer starts at the tagged cell, at its heading or under its question, and takes in the
    student's own cells below that.
    """
    given = {cell.source for cell in released}
    place = next(place for place, cell in enumerate(released) if cell.grade_id == name)
    stub = [*filter(None, map(_plain, released[place].source.splitlines()))]
    question = released[place - 1].source if place else None
    # A heading that the notebook has twice points at nothing.
    answers = answer_cells(released)
    unique = stub and sum(_has_line(cell, stub[0]) for cell in answers.values()) == 1
    others = {(key, cell.kind) for key, cell in answers.items() if key != name}

    def is_own(number: int) -> bool:
        cell = cells[number]
        return cell.source not in given and (cell.grade_id, cell.kind) not in others

    starts = [
        number
        for number, cell in enumerate(cells)
        if cell.grade_id == name or cell.source == question or (unique and _has_line(cell, stub[0]))
    ]
    near: set[int] = set()
    for start in starts:
        if start not in near:
            near.update([start], takewhile(is_own, range(start + 1, len(cells))))
    lines = [line for n in sorted(near) if is_own(n) for line in cells[n].source.splitlines()]
    if text := "\n".join(line for line in lines if _plain(line) not in stub).strip():
        return text
    elsewhere = any(_is_prose(cell) for n, cell in enumerate(cells) if is_own(n) and n not in near)
    untouched = any(cells[n].grade_id == name or _has_line(cells[n], stub[0]) for n in near if stub)
    return "" if untouched and not elsewhere else None


def _is_prose(cell: Cell) -> bool:
    lines = [line.strip() for line in cell.source.splitlines() if line.strip()]
    return bool(lines) and (cell.kind != "code" or all(line[0] == "#" for line in lines))


def _has_line(cell: Cell, wanted: str) -> bool:
    return wanted in map(_plain, cell.source.splitlines())


def _plain(line: str) -> str:
    return line.strip("#* \t").casefold()
