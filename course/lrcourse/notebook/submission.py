"""Read what is in a student's folder: notebooks, and scripts that may hold answers too."""

import hashlib
import os
import re
import stat
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from lrcourse.model.errors import SetAside
from lrcourse.notebook.cells import (
    MAX_CODE_CHARACTERS,
    Cell,
    answer_cells,
    read_cells,
    written_cells,
)
from lrcourse.notebook.written import written_answer

MAX_NOTEBOOKS = 50
# Browsers add .json or .txt to a download.
NOTEBOOK_NAME = re.compile(r"[^.].*\.ipynb(\.json|\.txt)?", re.IGNORECASE)
_SCRIPT_NAME = re.compile(r"[^.].*\.(py|py\.txt|zip)", re.IGNORECASE)
_NOT_THEIR_OWN = {"lrlib", "site-packages"}


class Fingerprint(NamedTuple):
    """Digests that change whenever the files do. They are stored, so keep their recipe."""

    notebooks: str
    scripts: str  # Empty if there are none.


@dataclass
class Submission:
    """Both tables are by file name. `problem` says why none of it can be graded."""

    notebooks: dict[str, list[Cell]] = field(default_factory=dict)
    scripts: dict[str, str] = field(default_factory=dict)
    problem: str = ""

    def shown_for(self, exercise: str) -> str:
        """Return all the code that may answer `exercise`, for a marker to read."""
        found = [
            (file, cell.source)
            for file, cells in self.notebooks.items()
            for cell in cells
            if cell.grade_id == exercise or _definition([exercise]).search(cell.source)
        ]
        found += [(file, self.scripts[file]) for file in self.scripts_with(exercise)]
        return "\n\n".join(f"# In {file}:\n{source}" for file, source in dict.fromkeys(found))

    def scripts_with(self, exercise: str) -> list[str]:
        return [name for name, text in self.scripts.items() if _definition([exercise]).search(text)]


def fingerprint(folder: Path) -> Fingerprint:
    notebooks, scripts = _files_in(folder)
    return Fingerprint(_digest(folder, notebooks), _digest(folder, scripts) if scripts else "")


def read_submission(folder: Path, released: list[Cell]) -> Submission:
    """Return the different notebooks that hold work, the rightly named one first."""
    paths, scripts = _files_in(folder)
    if len(paths) > MAX_NOTEBOOKS:
        return Submission(problem=f"The folder holds over the limit of {MAX_NOTEBOOKS} notebooks.")
    notebooks, unreadable = {}, {}
    for path in sorted(paths, key=lambda path: path != folder / f"{folder.name}.ipynb"):
        try:
            notebooks[_name(folder, path)] = read_cells(path)
        except (SetAside, OSError) as error:
            unreadable[path.stem] = str(error)
    texts = {_name(folder, path): _script(path) for path in scripts[:MAX_NOTEBOOKS]}

    definition, given = _definition([*answer_cells(released)]), {cell.source for cell in released}
    ours, worked, seen = {}, {}, set()
    for name, cells in notebooks.items():
        if definitions := {cell.source for cell in cells if definition.search(cell.source)}:
            ours[name] = cells
            prose = any(written_answer(each, released, cells) for each in written_cells(released))
            if (definitions - given or prose) and tuple(cells) not in seen:
                worked[name] = cells
                seen.add(tuple(cells))

    problem = unreadable.get(folder.name, "")
    if not paths:
        problem = "The folder holds no notebook (.ipynb file)."
    elif not worked and unreadable:
        problem = problem or next(iter(unreadable.values()))
    elif not ours:
        problem = f"{paths[0].name} has none of the exercises, so it may be other work."
    elif not worked and texts:
        problem = f"The notebook has no answers, but there may be some in {min(texts)}."
    return Submission(worked or ours or notebooks, texts, problem)


def _definition(exercises: list[str]) -> re.Pattern[str]:
    names = "|".join(map(re.escape, exercises))
    return re.compile(rf"\b(def|import|as) +({names})\b|^({names}) *=", re.MULTILINE)


def _files_in(folder: Path) -> tuple[list[Path], list[Path]]:
    """List the notebooks and the scripts. A link is neither: it could point at the solutions."""
    notebooks, scripts = [], []
    for inside, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        notebooks += [Path(inside, name) for name in names if NOTEBOOK_NAME.fullmatch(name)]
        if _NOT_THEIR_OWN.isdisjoint(Path(inside).parts[len(folder.parts) :]):
            scripts += [Path(inside, name) for name in names if _SCRIPT_NAME.fullmatch(name)]

    def regular(paths: list[Path]) -> list[Path]:
        return sorted(path for path in paths if stat.S_ISREG(path.lstat().st_mode))

    return regular(notebooks), regular(scripts)


def _digest(folder: Path, paths: list[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        digest.update(bytes(path.relative_to(folder)))
        try:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        except OSError as error:  # Reading it to grade will fail too, and say so.
            digest.update(str(error.errno).encode())
    return digest.hexdigest()


def _name(folder: Path, path: Path) -> str:
    return path.relative_to(folder).as_posix().encode(errors="replace").decode()


def _script(path: Path) -> str:
    if path.suffix.lower() == ".zip" or not os.access(path, os.R_OK):
        return ""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(MAX_CODE_CHARACTERS)
