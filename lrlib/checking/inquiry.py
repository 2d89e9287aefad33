"""Look further into a wrong answer that no known mistake explains. This never changes a mark."""

import ast
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from lrlib.checking.edits import ADVICE, variants
from lrlib.checking.outcome import TIMEOUT, Outcome
from lrlib.checking.probes import Probe, symptom
from lrlib.checking.shapes import UNNAMED, Slip
from lrlib.checking.trial import Case, CheckResult, Trial
from lrlib.checking.verdict import Verdict

# Knowing the line adds to these. Any other name says enough.
_VAGUE = {
    "",
    "cancels_out",
    "wrong_shape",
    "raises_error",
    "not_finite",
    "constant_factor",
    "constant_offset",
}
SECONDS = 3  # Far more than it takes, unless the answer is slow.

# Calls the answer on some arguments or, given other source code for it, that instead.
Run = Callable[[tuple[Any, ...], str], Outcome]


def inquire(
    name: str,
    source: str,
    verdict: Verdict,
    results: Sequence[CheckResult],
    probes: Callable[[], Sequence[Probe]],
    call: Run,
) -> None:
    """Improve the verdict's hints. `source` is the code that defines the answer."""
    # An answer that draws would open hundreds of figures.
    if not verdict.losses or verdict.losses[0].mistake not in _VAGUE or "plt." in source:
        return
    first, deadline = verdict.losses[0], time.monotonic() + SECONDS

    def run(arguments: tuple[Any, ...], source: str = "") -> Outcome:
        in_time = time.monotonic() < deadline
        return call(arguments, source) if in_time else Outcome(raised=(TIMEOUT,))

    trials = sorted((t for r in results for t in r.trials), key=lambda trial: trial.passed)
    cases = [trial.case for trial in trials if not trial.case.measure]
    slip = None
    if not trials[0].case.measure:
        with suppress(Exception):  # Code that is too odd to edit keeps its plainer hint.
            slip = _one_edit(name, source, cases, run)
    if first.mistake:
        slip = slip and Slip(first.mistake, f"{first.hint} {slip.hint}")
    else:
        slip = slip or symptom(probes(), run) or _contrast(results)
        if slip and not slip.name:
            slip = Slip("", f"{first.hint.removesuffix(UNNAMED.hint)}{slip.hint}")
    if slip:
        verdict.losses = [
            replace(loss, mistake=slip.name, hint=slip.hint) if loss.hint == first.hint else loss
            for loss in verdict.losses
        ]


def _contrast(results: Sequence[CheckResult]) -> Slip | None:
    for result in results:
        if all(trial.passed and not trial.case.measure for trial in result.trials):
            return Slip("", f"It passes the check that {result.title}. What is different here?")
    return None


def typical(results: Sequence[CheckResult]) -> tuple[Any, ...]:
    """Return the arguments for probes to vary: the last ordinary ones, and failed if possible."""
    trials = [trial for result in results for trial in result.trials]
    plain = [t for t in trials if not (t.case.measure or t.case.raises or t.case.adapter)]
    failed = [trial for trial in plain if not trial.right_result]
    return (failed or plain)[-1].case.calls[0] if plain else ()


def definition(name: str, source: str) -> ast.FunctionDef | None:
    with suppress(SyntaxError, ValueError, RecursionError):
        for node in reversed(ast.parse(source).body):
            if isinstance(node, ast.FunctionDef) and node.name == name:
                return node
    return None


def _one_edit(name: str, source: str, cases: list[Case], run: Run) -> Slip | None:
    """Find a single small edit that makes every case come out right, and point at its line."""
    function = definition(name, source)
    for kind, line, edited in variants(function) if function else ():
        for case in cases:
            outcome = run(case.calls[0], edited)
            if outcome.stopped:
                return None
            if not Trial(case, [outcome]).right_result:
                break
        else:
            text = source.split("\n")[line - 1].strip()[:150]
            return Slip(kind, f"{ADVICE[kind]} Look at: {text}")
    return None
