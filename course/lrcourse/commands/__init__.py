"""A module for each command. Whatever needs nbgrader is imported late, as that takes a second."""

import sys


def say(message: str) -> None:
    """Tell the instructor something that is not the command's result."""
    print(message, file=sys.stderr)
