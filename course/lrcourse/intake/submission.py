"""Choose the notebook to grade from a student's folder."""

import hashlib
import os
import re
import stat
from pathlib import Path

from lrcourse.errors import SetAside
from lrcourse.intake.notebook import Cell, answer_cells, read_cells, written_cells
from lrcourse.intake.written import written_answer

MAX_NOTEBOOKS = 50
# Browsers add .json or .txt to a download.
NOTEBOOK_NAME = re.compile(r"[^.].*\.ipynb(\.json|\.txt)?", re.IGNORECASE)


def notebooks_in(folder: Path) -> list[Path]:
    """List what may be the notebook. A link is not: it could point at the solutions."""
    found = []
    for inside, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        found += [Path(inside, name) for name in names if NOTEBOOK_NAME.fullmatch(name)]
    return sorted(path for path in found if stat.S_ISREG(path.lstat().st_mode))


def fingerprint(folder: Path) -> str:
    """Return a digest that changes whenever the notebooks in `folder` do."""
    digest = hashlib.sha256()
    for path in notebooks_in(folder):
        digest.update(bytes(path.relative_to(folder)))
        try:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        except OSError as error:  # Reading it to grade will fail too, and say so.
            digest.update(str(error.errno).encode())
    return digest.hexdigest()


def read_submission(folder: Path, released: list[Cell]) -> tuple[str, list[Cell]]:
    """Return the name and cells of the student's notebook, or raise SetAside with the cause."""
    paths = notebooks_in(folder)
    if not paths:
        raise SetAside("The folder holds no notebook (.ipynb file).")
    if len(paths) > MAX_NOTEBOOKS:
        raise SetAside(f"The folder holds more than the limit of {MAX_NOTEBOOKS} notebooks.")
    exercises = "|".join(map(re.escape, answer_cells(released)))
    defines = re.compile(rf"\b(def|import|as) +({exercises})\b|^({exercises}) *=", re.MULTILINE)
    given = {cell.source for cell in released}
    written = written_cells(released)

    # Notebooks with the same answers count as one, so a stray copy is no cause for doubt.
    by_answers: dict[tuple[str, ...], tuple[str, list[Cell]]] = {}
    unreadable = []
    for path in sorted(paths, key=lambda path: path != folder / f"{folder.name}.ipynb"):
        try:
            cells = read_cells(path)
        except (SetAside, OSError) as error:
            if path.stem == folder.name:
                raise SetAside(str(error)) from None
            unreadable.append(str(error))
            continue
        definitions = [cell.source for cell in cells if defines.search(cell.source)]
        if definitions:
            prose = filter(None, (written_answer(name, released, cells) for name in written))
            answers = (*(source for source in definitions if source not in given), *prose)
            by_answers.setdefault(answers, (path.relative_to(folder).as_posix(), cells))

    worked = [found for answers, found in by_answers.items() if answers]
    if len(worked) > 1:
        names = ", ".join(name for name, _ in worked)
        raise SetAside(f"Several notebooks hold different answers: {names}. Keep only one.")
    if worked:
        return worked[0]
    if unreadable:
        raise SetAside(unreadable[0])
    if not by_answers:
        raise SetAside(f"{paths[0].name} has none of the exercises, so it may be other work.")
    for path in folder.glob("[!.]*"):
        if path.suffix.lower() in {".py", ".zip"}:
            raise SetAside(f"The notebook has no answers, but there may be some in {path.name}.")
    return by_answers[()]
