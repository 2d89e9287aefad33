"""Work out which statements of a notebook an answer can depend on."""

import builtins
from collections import defaultdict
from collections.abc import Iterable

from lrcourse.notebook.statements import Statement

# With one of these, code can use or change a name that it does not spell out.
_INDIRECT = {"globals", "locals", "vars", "eval", "exec", "getattr", "setattr"}
_INDIRECT |= {".__dict__", ".__globals__", ".modules"}
_READS_A_FILE = {"open", ".open", ".load", ".loadtxt", ".genfromtxt", ".read_csv", ".read_text"}


class Reach:
    def __init__(self, statements: Iterable[Statement]) -> None:
        self.statements = set(statements)
        self.setters: dict[str, list[Statement]] = defaultdict(list)
        self.users: dict[str, list[Statement]] = defaultdict(list)
        for statement in self.statements:
            for name in statement.binds | statement.changes:
                self.setters[name].append(statement)
            for name in () if statement.only_shows else statement.reads:
                self.users[name].append(statement)
        self.indirect = any(statement.reads & _INDIRECT for statement in self.statements)

    def of(self, *answers: str) -> set[Statement]:
        """Return what sets a name that the answers use, and what could change their data."""
        if self.indirect:
            return self.statements
        setters, users = dict(self.setters), dict(self.users)
        found: set[Statement] = set()
        names, data = [*answers, "*"], list[str]()
        while names or data:
            through_data = not names
            index, name = (users, data.pop()) if through_data else (setters, names.pop())
            for statement in index.pop(name, []):
                if through_data or statement.holds_data:
                    data += statement.binds
                if statement not in found:
                    found.add(statement)
                    names += statement.reads
        # Any other statement may have written the file.
        return self.statements if any(each.reads & _READS_A_FILE for each in found) else found

    def is_simple(self, answer: str) -> bool:
        """Tell whether the answer is the same at every point below its definition.

        It is if it rests only on functions, imports and constants that each have one meaning.
        """
        found = self.of(answer)
        names = {name for statement in found for name in statement.binds}
        return not any(statement.holds_data for statement in found) and all(
            name != "*"
            and not hasattr(builtins, name)
            and len({statement.text for statement in self.setters[name]}) == 1
            for name in names
        )
