"""The `student` fixture, for `autograde_tests/conftest.py`."""

from functools import partial

import numpy as np
import pytest

from lrcourse.authoring.exercise import Student
from lrcourse.authoring.solutions import load_solutions
from lrcourse.marking.checks import STUDENT, seed_from
from lrlib.checking.outcome import observe
from lrlib.checking.trial import CheckResult


@pytest.fixture
def student(request: pytest.FixtureRequest) -> Student:
    """Return the answer being graded. Under plain pytest, that is the source notebook's own."""
    if STUDENT in request.node.stash:
        graded: Student = request.node.stash[STUDENT]
        return graded
    exercise, _ = request.param
    name = request.path.stem.removeprefix("test_")
    solutions = load_solutions(
        request.path.parents[1] / "source_notebooks" / name / f"{name}.ipynb"
    )
    rng = np.random.default_rng(seed_from(request.node.name))
    answer = partial(observe, solutions[exercise.name])
    return Student(exercise, answer, rng, CheckResult(request.node.name))
