"""Find the folder of work that several ids share: a group's, or a student's and an anonymous one.

The work lies in one folder of `submitted/`, so it is graded and marked once.
"""

from lrcourse.model.folder import Assignment
from lrcourse.model.names import simplify


class Groups:
    def __init__(
        self, assignment: Assignment, named: dict[str, list[str]], revealed: dict[str, str]
    ) -> None:
        self.assignment = assignment
        self.by_name = {simplify(name): (*members,) for name, members in named.items() if members}
        self._sharing = {member: (*group,) for group in named.values() for member in group}
        in_use = set(assignment.students()) if revealed else set()
        self.revealed = {
            hidden: student
            for hidden, student in revealed.items()
            if hidden in in_use and student not in {"", hidden}
        }
        for hidden, student in self.revealed.items():
            together = (*self.sharing(student), hidden)
            self._sharing |= dict.fromkeys(together, together)
        self._new_folders: dict[tuple[str, ...], str] = {}

    def sharing(self, student: str) -> tuple[str, ...]:
        """Return every id that the student's work may lie under, their own among them."""
        return self._sharing.get(student, (student,))

    def members(self, student: str) -> list[str]:
        return [each for each in self.sharing(student) if each not in self.revealed]

    def named(self, name: str) -> tuple[str, ...]:
        """Return a group's members. An LMS may put the sender's name after the group's."""
        whole, start = simplify(name), simplify(name.split(" - ")[0])
        return self.by_name.get(whole) or self.by_name.get(start, ())

    def folder(self, student: str) -> str:
        """Return the id under which the student's work lies, or is to be put."""
        together = self.sharing(student)
        if len(together) == 1:
            return student
        for place in (self.assignment.submitted, self.assignment.autograded):
            for each in (student, *together):
                if place(each).exists():
                    return each
        return self._new_folders.setdefault(together, student)
