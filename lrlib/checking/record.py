"""The practice record: the visible checks, stored as inputs and results without any code."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from lrlib.checking.outcome import Outcome, Watch, observe
from lrlib.checking.shapes import Slip
from lrlib.checking.trial import Case, CheckResult, Trial
from lrlib.checking.values import decode, encode
from lrlib.checking.verdict import KnownMistake, Verdict, judge

FILE_NAME = "practice.json"


@dataclass(frozen=True)
class Practice:
    """One exercise's visible checks."""

    name: str
    ruled_out: list[str]
    checks: dict[str, list[Case]]
    mistakes: list[KnownMistake]

    def replay(self, function: Callable[..., object], watch: Watch) -> Verdict:
        results = []
        for title, cases in self.checks.items():
            results.append(result := CheckResult(title))
            for case in cases:
                result.trials.append(trial := Trial(case, observe(function, case.arguments, watch)))
                if not trial.passed:
                    result.failure = trial
                    break
        return judge(self.name, results, self.mistakes)


def dumps(exercises: list[Practice]) -> str:
    return json.dumps([_to_data(exercise) for exercise in exercises], separators=(",", ":"))


def loads(text: str) -> list[Practice]:
    return [_from_data(data) for data in json.loads(text)]


def _to_data(exercise: Practice) -> dict[str, Any]:
    cases = [case for cases in exercise.checks.values() for case in cases]
    return {
        "name": exercise.name,
        "ruled_out": exercise.ruled_out,
        "checks": {
            title: [{key: encode(value) for key, value in asdict(case).items()} for case in cases]
            for title, cases in exercise.checks.items()
        },
        "mistakes": [
            {
                "slip": mistake.slip,
                "only_fails": mistake.only_fails,
                "outcomes": [mistake.outcome(case).to_data() for case in cases],
            }
            for mistake in exercise.mistakes
            if mistake.only_fails in {"", *exercise.checks}
        ],
    }


def _from_data(data: dict[str, Any]) -> Practice:
    checks = {
        title: [Case(**{key: decode(value) for key, value in case.items()}) for case in cases]
        for title, cases in data["checks"].items()
    }
    cases = [case for cases in checks.values() for case in cases]
    mistakes = [
        KnownMistake(
            Slip(*mistake["slip"]),
            dict(zip(cases, map(Outcome.from_data, mistake["outcomes"]), strict=True)).__getitem__,
            mistake["only_fails"],
        )
        for mistake in data["mistakes"]
    ]
    return Practice(data["name"], data["ruled_out"], checks, mistakes)
