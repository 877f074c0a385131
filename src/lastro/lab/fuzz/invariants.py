"""The oracle for one engine: its own invariants, the end of its work, and the user's assertions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lastro.core.errors import BadInputError, EngineError
from lastro.lab.engine import TIMING_KIND, VIOLATED, ReportProgress
from lastro.lab.fuzz.input_usage import count_consumed_input
from lastro.lab.fuzz.oracles import (
    BREAKDOWN,
    STREAM_FILE,
    Oracle,
    StreamResult,
    advice_of,
    command_types_of,
    during_calm,
    without_commands,
)
from lastro.lab.fuzz.streams import CommandStream
from lastro.lab.registry import LoadedEngine
from lastro.lab.run.experiment import Experiment, bind_scenario
from lastro.lab.run.result import Result, Verdict
from lastro.lab.run.runner import run_experiment
from lastro.lab.trace.file import Trace

CALM = "calm"
NO_VIOLATION = f"count('{VIOLATED}') == 0"
_VIOLATION = {field: f"first('{VIOLATED}.{field}')" for field in ("invariant", "detail")}


@dataclass(frozen=True, kw_only=True)
class InvariantOracle(Oracle):
    """Checks a run against the engine's invariants, its `settled` condition and the user's `--assert` options."""

    assertions: Sequence[str] = ()

    def checks(self, stream: CommandStream, start: Experiment, engine: LoadedEngine) -> dict[str, Any]:
        advice, early, required = advice_of(start), [], []
        if advice.invariants:
            early.append(f"count('{VIOLATED}') > 0")
            required.append(NO_VIOLATION)
        if advice.settled:
            early.append(during_calm(stream, advice.settled))
            required.append(advice.settled)
        measures = _VIOLATION if advice.invariants else {}
        checks = {"measure": measures, "assert": [*self.assertions, *required]}
        self._check_expressions(
            replace(without_commands(stream), checks={**checks, **without_commands(stream).checks}), engine
        )
        return {**self.ending(stream, start, advice.calm_s, *early), **checks}

    def judge(self, stream: CommandStream, engine: LoadedEngine, scratch: Path, report: ReportProgress) -> StreamResult:
        everything = [kind for kind in engine.description.events if kind != TIMING_KIND]
        recorded = replace(stream, checks={**stream.checks, "record": everything})
        experiment = bind_scenario(recorded.scenario(), STREAM_FILE, engine, self.options)
        result, advice = run_experiment(experiment, scratch, report), advice_of(experiment)
        checked = [*advice.invariants, *[CALM] * bool(advice.settled), *self.assertions]
        unknown = (each for each in result.assertions if each.verdict == Verdict.INCONCLUSIVE)
        doubt = next((f"{each.expression} depends on a null" for each in unknown), None)
        trial = StreamResult(stream, dict(_faults(result, advice.settled)), checked, doubt)
        trial.coverage.count_run(stream, scratch, command_types_of(engine), advice.states)
        return count_consumed_input(trial, engine, Trace(scratch).read_output())

    def replay_arguments(self, scenario: Path, engine: str) -> list[str]:
        return ["lab", "run", str(scenario), "--engine", engine]

    def _check_expressions(self, stream: CommandStream, engine: LoadedEngine) -> None:
        """Validates the expressions, and attributes an error to `--assert` or to the engine's advice."""
        try:
            bind_scenario(stream.scenario(), STREAM_FILE, engine, self.options)
        except BadInputError as error:
            if error.place[:1] == ("assert",) and int(error.place[1]) < len(self.assertions):
                raise BadInputError(error.problem, file="--assert") from None
            raise EngineError(f"the engine's advice does not fit its events and gauges: {error.problem}") from None


def _faults(result: Result, settled: str | None) -> Iterator[tuple[str, str]]:
    """Yields each fault's name and detail. If the run was cut short, its assertions are not evidence."""
    failed = [each for each in result.assertions if each.verdict == Verdict.FAIL]
    if result.problem:
        yield BREAKDOWN, result.problem
    elif any(each.expression == NO_VIOLATION for each in failed) and result.measures:
        yield str(result.measures["invariant"] or VIOLATED), f"at {result.end.t:g} s, {result.measures['detail']}"
    else:
        for each in failed:
            name = CALM if each.expression == settled else each.expression
            moment = f"at {result.end.t:g} s, " if result.end.t else ""
            yield name, f"{moment}{each.expression} does not hold ({each.evidence})"
