"""The practice record: the visible checks, stored as inputs and results without any code."""

import inspect
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from lrlib.checking.adapters import choice
from lrlib.checking.inquiry import inquire
from lrlib.checking.leash import edited
from lrlib.checking.outcome import Outcome, observe
from lrlib.checking.probes import Probe
from lrlib.checking.shapes import Slip
from lrlib.checking.trial import Case, CheckResult, Measure, Trial
from lrlib.checking.values import decode, encode
from lrlib.checking.verdict import KnownMistake, Verdict, judge
from lrlib.checking.watch import Watch

FILE_NAME = "practice.json"


@dataclass(frozen=True)
class Practice:
    """One exercise's visible checks. A question has none, only its `letters`."""

    name: str
    ruled_out: list[str]
    checks: dict[str, list[Case]]
    mistakes: list[KnownMistake]
    letters: str
    probes: list[Probe]

    def replay(self, function: Callable[..., object], watch: Watch) -> Verdict:
        if self.letters:
            chosen = observe(function, [self.letters], adapter=choice.__name__)
            if chosen.raised:
                return Verdict("blank", note=f'Return one letter, such as "a". {chosen.error}')
            return Verdict("answered", note=f"You chose ({chosen.value}).")
        seen: dict[int, list[Outcome]] = {}  # Several measures may share their calls.
        results = []
        for title, cases in self.checks.items():
            results.append(result := CheckResult(title))
            for case in cases:
                if (key := id(case.calls)) not in seen:
                    seen[key] = [observe(function, c, watch, case.adapter) for c in case.calls]
                result.trials.append(trial := Trial(case, seen[key]))
                if not trial.passed:
                    result.failure = trial
                    break
        verdict = judge(self.name, results, self.mistakes)

        def run(arguments: tuple[Any, ...], source: str) -> Outcome:
            names = getattr(function, "__globals__", {})
            tried = edited(self.name, source, names) if source else function
            return observe(tried, arguments, adapter=case.adapter)

        inquire(self.name, _source(function), verdict, results, self.probes.copy, run)
        return verdict


def _source(function: Callable[..., object]) -> str:
    with suppress(OSError, TypeError):
        return inspect.getsource(function)
    return ""


def dumps(exercises: list[Practice]) -> str:
    return json.dumps([_to_data(exercise) for exercise in exercises], separators=(",", ":"))


def loads(text: str) -> list[Practice]:
    return [_from_data(data) for data in json.loads(text)]


def _to_data(exercise: Practice) -> dict[str, Any]:
    cases = [case for cases in exercise.checks.values() for case in cases]
    batches = {id(case.calls): case.calls for case in cases}

    def case_data(case: Case) -> dict[str, Any]:
        fields = vars(case) | {"calls": [*batches].index(id(case.calls))}
        return {key: encode(value) for key, value in fields.items()}

    return vars(exercise) | {
        "calls": [[encode(call) for call in calls] for calls in batches.values()],
        "probes": [encode(probe) for probe in exercise.probes],
        "checks": {title: [*map(case_data, cases)] for title, cases in exercise.checks.items()},
        "mistakes": [
            {
                "slip": mistake.slip,
                "only_fails": mistake.only_fails,
                "outcomes": [mistake.outcome(c).to_data() for c in cases if not mistake.only_fails],
            }
            for mistake in exercise.mistakes
            if cases and mistake.only_fails in {"", *exercise.checks}
        ],
    }


def _from_data(data: dict[str, Any]) -> Practice:
    batches = [tuple(map(decode, calls)) for calls in data["calls"]]

    def case(stored: dict[str, Any]) -> Case:
        fields = {key: decode(value) for key, value in stored.items()}
        calls, measure = fields.pop("calls"), fields.pop("measure")
        return Case(batches[calls], **fields, measure=measure and Measure(*measure))

    checks = {title: [*map(case, cases)] for title, cases in data["checks"].items()}
    cases = [case for cases in checks.values() for case in cases]
    mistakes = [
        KnownMistake(
            Slip(*mistake["slip"]),
            dict(zip(cases, map(Outcome.from_data, mistake["outcomes"]), strict=False)).__getitem__,
            mistake["only_fails"],
        )
        for mistake in data["mistakes"]
    ]
    probes = [Probe(*decode(probe)) for probe in data["probes"]]
    return Practice(data["name"], data["ruled_out"], checks, mistakes, data["letters"], probes)
