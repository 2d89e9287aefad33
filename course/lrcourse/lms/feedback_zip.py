"""Zip the feedback pages under the names by which the LMS hands them out."""

import zipfile
from pathlib import Path

from lrcourse.folder import Assignment
from lrcourse.lms.attempts import read_attempt
from lrcourse.lms.standing import Standing
from lrcourse.reporting.feedback import Feedback


def write_feedback(
    path: Path, system: str, assignment: Assignment, standings: dict[str, Standing]
) -> tuple[list[str], list[str]]:
    """Zip the pages of finished work. Return who has one, and who the LMS cannot reach."""
    sent, unreachable = [], []
    pages = Feedback(assignment)
    draft = path.with_name(f".{path.name}.draft")
    try:
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
            for student, standing in standings.items():
                if not standing.result or standing.state == "review":
                    continue
                attempt = read_attempt(assignment.submitted(student))
                if system == "blackboard":  # It takes no zip, so these are named to be found.
                    route = f"{student}_"
                elif attempt and attempt.label.system == system:
                    route = attempt.label.route
                else:
                    unreachable.append(student)
                    continue
                page = pages.page(student, standing.result)
                archive.writestr(f"{route}feedback.html", page.encode("utf-8", "replace"))
                sent.append(student)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return sent, unreachable
