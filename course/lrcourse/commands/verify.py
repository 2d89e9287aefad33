"""`lrcourse verify`."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from lrcourse.marking.worker import Worker
from lrcourse.model.errors import CourseError
from lrcourse.model.folder import Assignment
from lrcourse.sandbox.system import usable_cores
from lrcourse.store.migrate import open_course
from lrcourse.workflows import simulate
from lrcourse.workflows.trial_run import release_faults
from lrcourse.workflows.verify import PRACTICE, answer_faults, notebook_faults


def run(names: list[str], seeds: int) -> None:
    unsound = []
    for assignment in open_course(Path()).assignments(names):
        try:
            faults, tried = _verify(assignment, seeds)
        except CourseError as error:
            faults = [str(error)]
        if faults:
            unsound.append(assignment.name)
            print(f"{assignment.name}: not sound.", *faults, sep="\n  ", flush=True)
        else:
            print(f"{assignment.name}: sound, with {tried}, on {seeds} seeds.", flush=True)
    if unsound:
        raise CourseError(f"Fix {', '.join(unsound)}, and verify again.")


def _verify(assignment: Assignment, count: int) -> tuple[list[str], str]:
    seeds, cores = [PRACTICE, *range(count)], usable_cores()

    def on_a_share(start: int) -> dict[str, list[int]]:
        with closing(Worker(assignment)) as worker:
            return worker.do(answer_faults, seeds[start::cores])

    with closing(Worker(assignment)) as worker:
        faults, wrong = worker.do(notebook_faults), worker.do(simulate.wrong_answers)
    found: dict[str, list[int]] = defaultdict(list)
    with ThreadPoolExecutor(cores) as threads:
        shares = [threads.submit(on_a_share, start) for start in range(min(cores, len(seeds)))]
        try:
            faults += release_faults(assignment)
        except CourseError as error:
            faults.append(f"It cannot be released: {error}")
        for share in shares:
            for fault, where in share.result().items():
                found[fault] += where
    for fault, where in found.items():
        graded = sum(seed != PRACTICE for seed in where)
        places = [f"on {graded} of {count} seeds"] * bool(graded) + ["in practice"] * (
            PRACTICE in where
        )
        faults.append(f"{fault} ({' and '.join(places).capitalize()}.)")
    return faults, f"{len(wrong)} exercises and {sum(map(len, wrong.values()))} known mistakes"
