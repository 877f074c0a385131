"""Measures a recorded run. The engine checks the scenario's names, but simulates nothing."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lastro.lab.engine import Engine
from lastro.lab.plain_programs.engine import PlainProgramEngine
from lastro.lab.plain_programs.output_events import RereadTrace
from lastro.lab.run.experiment import Experiment, load_request
from lastro.lab.run.measures import MeasureEvaluator
from lastro.lab.run.result import Result, evaluate_run, inconclusive_result
from lastro.lab.trace.conversion import EventConverter
from lastro.lab.trace.file import Trace


def measure_recording(
    path: Path | str,
    recording: Path | str,
    *,
    engine: Engine | str | None = None,
    seed: int | None = None,
    tuning: str | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> Result:
    """Judge a scenario file by a run's folder. Pass the seed, tuning and overrides that the run was given."""
    trace = Trace(recording)
    engine = trace.header.get("engine") if engine is None else engine
    return measure_trace(load_request(path, engine, seed=seed, tuning=tuning, overrides=overrides), trace)


def measure_trace(experiment: Experiment, trace: Trace) -> Result:
    """Evaluates the experiment's measures and assertions on a trace. A stale or incomplete one is inconclusive."""
    if trace.header.get("scenario_hash") != experiment.scenario_hash:
        changed = "another seed, tuning, setup, commands or stop_when"
        return inconclusive_result(experiment, f"{trace.path} was recorded with {changed}; record it again")
    if isinstance(experiment.engine, PlainProgramEngine) and (end := trace.read_end()) and end.output:
        trace = RereadTrace(trace, end, experiment.engine.reader)
    needs = experiment.checks.needs
    meter, convert = (
        MeasureEvaluator(needs),
        EventConverter(experiment.description.frame, experiment.description.events),
    )
    recorded = set(trace.header.get("kinds", ()))
    for events in trace:
        recorded.add(events.kind)
        meter.add(convert(events))
    if trace.end is None:
        return inconclusive_result(experiment, f"{trace.path} has no end, so its run was cut short; record it again")
    kinds = {aggregate.kind for aggregate in needs.aggregates.values()} - recorded
    meter.mark_unrecorded(kinds)
    lacking = ", ".join(sorted(kinds | (set(needs.gauges.values()) - set(trace.end.gauges))))
    problem = f"{trace.path} did not record {lacking}; record it again" if lacking else None
    return evaluate_run(experiment, meter, trace.end, problem)
