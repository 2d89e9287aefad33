"""Grade a class: what is new on all cores, then the gradebook, then the feedback."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing, contextmanager
from queue import SimpleQueue

from tqdm import tqdm

from lrcourse.marking.worker import Worker, WorkerContext
from lrcourse.model.folder import Assignment
from lrcourse.model.results import AutoMarks, GradedClass, combine
from lrcourse.sandbox.system import usable_cores
from lrcourse.store import gradebook
from lrcourse.store.exchange import pass_on_time
from lrcourse.store.marks import are_for, engine_fingerprint, load_marks, material_fingerprint
from lrcourse.workflows.feedback import write_pages


def grade_one(context: WorkerContext, student: str) -> AutoMarks:
    return context.marker.grade(student)


def grade(
    assignment: Assignment, *, confined: bool, workers: int = 0, force: bool = False
) -> GradedClass:
    tools = material_fingerprint(assignment), engine_fingerprint(assignment)
    marks: dict[str, AutoMarks] = {}
    stale, earlier = [], {}
    for student in assignment.students():
        old = load_marks(assignment, student)
        if old and are_for(old, assignment.submitted(student)):
            # What was set aside is tried again, as its cause may lie outside the course folder.
            if (old.material, old.engine) == tools and not old.undecided and not force:
                marks[student] = old
                continue
            earlier[student] = old
        stale.append(student)

    with _grading(assignment, stale, confined, workers or usable_cores()) as pending:
        progress = {"desc": f"Grading {assignment.name}", "unit": " notebooks", "leave": False}
        for done in tqdm(as_completed(pending), total=len(stale), disable=None, **progress):
            marks[pending[done]] = done.result()

    # These steps cover everyone, which finishes whatever an interrupted run left undone.
    times = {student: pass_on_time(assignment, student) for student in marks}
    entries = gradebook.save(assignment, marks, times)
    results = {student: combine(marks[student], entries[student]) for student in sorted(marks)}
    write_pages(assignment, results)
    return GradedClass(results, stale, earlier)


@contextmanager
def _grading(
    assignment: Assignment, students: list[str], confined: bool, most_workers: int
) -> Iterator[dict[Future[AutoMarks], str]]:
    idle: SimpleQueue[Worker] = SimpleQueue()

    def on_a_free_worker(student: str) -> AutoMarks:
        worker = idle.get()
        try:
            return worker.do(grade_one, student)
        finally:
            idle.put(worker)

    with ExitStack() as stack:
        for _ in range(min(most_workers, len(students))):
            idle.put(stack.enter_context(closing(Worker(assignment, confined=confined))))
        threads = ThreadPoolExecutor(max(idle.qsize(), 1))
        stack.callback(threads.shutdown, cancel_futures=True)
        yield {threads.submit(on_a_free_worker, student): student for student in students}
