"""Read the answer to a concept question, however the letter is dressed."""

from collections.abc import Callable


def call(function: Callable[[], object], letters: str) -> str:
    choice = function()
    letter = choice.strip(" ().").lower() if isinstance(choice, str) else ""
    if letter not in {*letters}:
        raise ValueError(f"{choice!r} is not one of the letters {', '.join(letters)}, in quotes")
    return letter


def spell(name: str, letters: str) -> str:
    return f"{name}()"
