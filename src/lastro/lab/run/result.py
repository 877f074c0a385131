"""Verdicts, and the result of a run."""

import dataclasses
import enum
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lastro.core.atomic import write_json
from lastro.core.errors import BadInputError, LastroError
from lastro.core.names import quote
from lastro.lab.engine import GaugeValue
from lastro.lab.expressions.evaluator import UNKNOWN, Value
from lastro.lab.expressions.scope import CheckedExpression
from lastro.lab.plain_programs.crashes import expected_crash_advice, summarise_output
from lastro.lab.run.expected_crashes import unexpected_crash
from lastro.lab.run.experiment import Experiment
from lastro.lab.run.measures import MeasureEvaluator
from lastro.lab.trace.events import nest
from lastro.lab.trace.file import TraceEnd

RESULT_FILE = "result.json"
RESULT_FORMAT = 1


class Verdict(enum.StrEnum):
    """The outcome of a run or a check. The members are in order of precedence."""

    BAD_INPUT = "bad_input"
    FAIL = "fail"
    INCONCLUSIVE = "inconclusive"
    PASS = "pass"

    @property
    def exit_status(self) -> int:
        return {Verdict.PASS: 0, Verdict.FAIL: 1, Verdict.BAD_INPUT: 2, Verdict.INCONCLUSIVE: 3}[self]

    @property
    def label(self) -> str:
        """The form that starts a line of output."""
        return self.name.replace("_", " ")

    @classmethod
    def of_error(cls, error: LastroError) -> "Verdict":
        return cls.BAD_INPUT if isinstance(error, BadInputError) else cls.INCONCLUSIVE

    @classmethod
    def worst(cls, verdicts: Iterable["Verdict"]) -> "Verdict":
        return min(verdicts, key=list(cls).index, default=cls.PASS)


@dataclass(frozen=True)
class AssertionResult:
    """The verdict on one assertion, with the values of the names in it."""

    expression: str
    verdict: Verdict
    values: Mapping[str, GaugeValue]

    @property
    def evidence(self) -> str:
        return ", ".join(f"{label} = {quote(value)}" for label, value in self.values.items())


@dataclass(frozen=True)
class Result:
    """The result of one run: its verdict, measures and assertions."""

    name: str
    path: Path
    identity: Mapping[str, Any]
    """The engine, tuning, seed and scenario hash, as in the trace's header."""
    end: TraceEnd
    problem: str | None
    """Why the run proves nothing, if it did not end properly."""
    measures: Mapping[str, GaugeValue]
    assertions: Sequence[AssertionResult]
    crash: str | None = None
    """How a plain program crashed, if the scenario does not expect that."""
    output_summary: str | None = None
    """What a plain program did, in one line."""

    @property
    def verdict(self) -> Verdict:
        return Verdict.INCONCLUSIVE if self.problem else Verdict.worst(each.verdict for each in self.assertions)

    def to_json(self) -> dict[str, Any]:
        """The content of `result.json`."""
        return {
            "format": RESULT_FORMAT,
            "verdict": self.verdict,
            "name": self.name,
            "scenario": str(self.path),
            **self.identity,
            "ticks": self.end.tick,
            "t": self.end.t,
            "reason": self.end.reason,
            "problem": self.problem,
            "crash": self.crash,
            "state_hash": self.end.state_hash,
            "measures": dict(self.measures),
            "gauges": nest(self.end.gauges),
            "assertions": [dataclasses.asdict(each) for each in self.assertions],
        }

    def write(self, folder: Path) -> None:
        write_json(folder / RESULT_FILE, self.to_json())


def is_result_file(path: Path) -> bool:
    """Whether the lab wrote this file, as opposed to a scenario that happens to have the same name."""
    if path.name != RESULT_FILE:
        return False
    with path.open("rb") as file:
        return b'"verdict":' in file.read(64)


def evaluate_run(
    experiment: Experiment, evaluator: MeasureEvaluator, end: TraceEnd, problem: str | None = None
) -> Result:
    """The result of a run whose events have all been added to the evaluator."""
    evaluator.set_gauges(end.gauges)
    if end.reason == "limit":
        problem = (
            f"the run had not ended after {end.tick:,} ticks, at its time limit of {end.t:g} seconds; "
            "correct stop_when, or raise limit_s"
        )
    measures = {
        name: _null_if_unknown(evaluator.evaluate(each, end.t)) for name, each in experiment.checks.measures.items()
    }
    assertions = [_evaluate_assertion(each, evaluator, end.t) for each in experiment.checks.assertions]
    crash = unexpected_crash(end.output, experiment.checks) if end.output else None
    # An assertion that fails is evidence whatever the ending, unless a signal from outside may have caused both.
    if end.output and crash and (end.output.status < 0 or all(each.verdict != Verdict.FAIL for each in assertions)):
        problem = f"the program crashed: {crash}; {expected_crash_advice(end.output)}"
    if problem:
        assertions = [dataclasses.replace(each, verdict=Verdict.INCONCLUSIVE) for each in assertions]
    summary = summarise_output(end.output) if end.output else None
    end = dataclasses.replace(end, output=None, dependencies=None)  # A result may travel between processes.
    identity = experiment.identity()
    return Result(experiment.name, experiment.path, identity, end, problem, measures, assertions, crash, summary)


def inconclusive_result(experiment: Experiment, problem: str, tick: int = 0, t: float = 0.0) -> Result:
    """The result of a run that left no complete trace, and so has no measures."""
    end = TraceEnd(tick, t, "error", None, {})
    measures = dict.fromkeys(experiment.checks.measures)
    assertions = [AssertionResult(each.text, Verdict.INCONCLUSIVE, {}) for each in experiment.checks.assertions]
    return Result(experiment.name, experiment.path, experiment.identity(), end, problem, measures, assertions)


def _evaluate_assertion(assertion: CheckedExpression, evaluator: MeasureEvaluator, t: float) -> AssertionResult:
    holds = evaluator.evaluate(assertion, t)
    verdict = Verdict.INCONCLUSIVE if holds is UNKNOWN else Verdict.PASS if holds else Verdict.FAIL
    values = {label: _null_if_unknown(value) for label, value in evaluator.values_seen(assertion).items()}
    return AssertionResult(assertion.text, verdict, values)


def _null_if_unknown(value: Value) -> GaugeValue:
    return None if value is UNKNOWN else value
