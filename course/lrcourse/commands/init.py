"""`lrcourse init`."""

from pathlib import Path

from lrcourse.workflows.create import create


def run(folder: Path) -> None:
    create(folder)
    print(f"Made the course folder {folder}. Next, run `lrcourse release` in it.")
