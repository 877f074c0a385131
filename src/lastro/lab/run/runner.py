"""Runs one experiment in this process: steps the engine, streams the trace, and judges the run."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from lastro.core.atomic import atomic_write
from lastro.core.errors import EngineError, in_file
from lastro.core.processes.interrupts import raise_if_interrupted
from lastro.lab.engine import Dependent, Engine, GaugeValue, ReportProgress, Run
from lastro.lab.plain_programs.interface import PlainRun
from lastro.lab.registry import engine_guard
from lastro.lab.run.experiment import Experiment, load_request
from lastro.lab.run.measures import MeasureEvaluator
from lastro.lab.run.result import RESULT_FILE, Result, evaluate_run, inconclusive_result
from lastro.lab.trace.clock import Clock
from lastro.lab.trace.conversion import EventConverter
from lastro.lab.trace.events import Events, flatten, to_trace_value
from lastro.lab.trace.file import TRACE_FILE, TraceEnd, TraceWriter

REPORT_EVERY_TICKS = 100


def report_nothing(what: str, done: int, total: int) -> None:
    """A `ReportProgress` for callers that show no progress."""


def run_scenario(
    path: Path | str,
    *,
    out: Path | str,
    engine: Engine | str | None = None,
    seed: int | None = None,
    tuning: str | None = None,
    overrides: Mapping[str, Any] | None = None,
    report: ReportProgress = report_nothing,
) -> Result:
    """Run a scenario file, and write its trace and result into the folder `out`.

    Raises `BadInputError`, or `EngineError` if the engine breaks before the run can start.
    """
    experiment = load_request(path, engine, seed=seed, tuning=tuning, overrides=overrides)
    with engine_guard():
        experiment.engine.prepare(report)
    return run_experiment(experiment, Path(out), report)


def run_experiment(experiment: Experiment, out: Path, report: ReportProgress = report_nothing) -> Result:
    """The engine must be prepared. If it breaks, the trace so far is kept and the result is inconclusive."""
    with _new_trace(experiment, out) as trace:
        recorder = RunRecorder(experiment, trace)
        try:
            with in_file(experiment.path), engine_guard(), closing(experiment.start(experiment.checks.kinds)) as run:
                if isinstance(run, PlainRun):
                    run.require_events({each.kind for each in experiment.checks.needs.aggregates.values()})
                end = recorder.drive(run, report)
        except EngineError as error:
            result = inconclusive_result(experiment, str(error), recorder.tick, recorder.t)
        else:
            trace.write_end(end)
            result = evaluate_run(experiment, recorder.evaluator, end)
    result.write(out)
    return result


def record_engine_failure(experiment: Experiment, out: Path, problem: str) -> Result:
    """Writes an inconclusive result, and a trace with no end, for a run that could not write its own."""
    with _new_trace(experiment, out):
        result = inconclusive_result(experiment, problem)
    result.write(out)
    return result


@contextmanager
def _new_trace(experiment: Experiment, out: Path) -> Iterator[TraceWriter]:
    checks, frame = experiment.checks, dataclasses.asdict(experiment.description.frame)
    recorded = {"kinds": checks.kinds, "gauges": checks.gauges, "declares": experiment.declarations.to_json()}
    from_scenario = {"set": list(flatten(experiment.scenario.overrides))}
    with new_trace(out, {**experiment.identity(), **from_scenario, "frame": frame, **recorded}) as trace:
        yield trace


@contextmanager
def new_trace(out: Path, header: Mapping[str, Any]) -> Iterator[TraceWriter]:
    """Writes a trace into the folder atomically, and removes the result of any earlier run there."""
    with atomic_write(out / TRACE_FILE) as file:
        trace = TraceWriter(file)
        trace.write_header(header)
        yield trace
        # Removed last, so that a failure leaves the earlier pair of files, and a stale result never has a new trace.
        (out / RESULT_FILE).unlink(missing_ok=True)


class RunRecorder:
    """Steps a run to its end, and passes its events and gauges to both the trace and the measure evaluator."""

    def __init__(self, experiment: Experiment, trace: TraceWriter) -> None:
        self.evaluator = MeasureEvaluator(experiment.checks.needs)
        self.tick = 0
        self.t = 0.0
        self._experiment = experiment
        self._trace = trace
        self._fields = {kind: experiment.description.events[kind] for kind in experiment.checks.kinds}
        self._convert = EventConverter(experiment.description.frame, self._fields)
        self._watched = experiment.checks.gauges
        self._decimals = {name for name, each in experiment.plan.gauges.items() if each.kind == "decimal"}
        self._readings: list[GaugeValue] = []
        self._gauges: dict[str, GaugeValue] = {}

    def drive(self, run: Run, report: ReportProgress) -> TraceEnd:
        experiment, stop_when = self._experiment, self._experiment.checks.stop_when
        clock = Clock(experiment.description.frame.tick_s)
        self._collect(run)
        for tick in range(1, clock.ticks_max(experiment.scenario.limit_s) + 1):
            run.step(experiment.due(tick - 1))
            raise_if_interrupted()
            self.tick, self.t = tick, clock.time_s(tick)
            self._collect(run)
            if stop_when and self.evaluator.evaluate(stop_when, self.t) is True:
                return self._end(run, "stop_when")
            if run.finished:
                return self._end(run, "finished")
            if tick % REPORT_EVERY_TICKS == 0:
                report(f"{experiment.name}: {self.t:,.0f} s of simulated time", 0, 0)
        return self._end(run, "limit")

    def _collect(self, run: Run) -> None:
        for batch in run.take_events():
            if batch.kind in self._fields:
                events = Events.from_batch(batch, self._fields[batch.kind], self.tick, self.t)
                self._trace.write_events(events)
                self.evaluator.add(self._convert(events))
        if self._watched and (readings := list(run.read_gauges(self._watched))) != self._readings:
            self._readings = readings
            self._note_changes(self._by_name(self._watched, readings))

    def _note_changes(self, gauges: dict[str, GaugeValue]) -> None:
        changed = {name: value for name, value in gauges.items() if (name, value) not in self._gauges.items()}
        self._gauges = gauges
        if changed:
            self._trace.write_gauges(self.tick, self.t, changed)
            self.evaluator.set_gauges(changed)

    def _end(self, run: Run, reason: str) -> TraceEnd:
        names = list(self._experiment.declarations.gauges)
        state_hash, gauges = run.state_hash(), self._by_name(names, run.read_gauges(names))
        output = run.output() if isinstance(run, PlainRun) else None
        return TraceEnd(self.tick, self.t, reason, state_hash, gauges, output, self._dependencies(run))

    def _dependencies(self, run: Run) -> dict[str, Any] | None:
        """What the run depended on, if the engine may be an original.

        This is skipped for the remake, which changes all the time and runs far more often.
        """
        workspace, engine, name = self._experiment.workspace, self._experiment.engine, self._experiment.description.name
        if isinstance(engine, Dependent):
            return {"parts": dict(engine.dependencies())}
        if not workspace or name not in workspace.settings.engines:
            return None
        if name == workspace.remake and name not in workspace.originals:
            return None
        from lastro.lab.provenance.dependencies import find_dependencies

        found = run.dependencies() if isinstance(run, PlainRun) else find_dependencies(workspace, name)
        return found.model_dump(exclude_defaults=True)

    def _by_name(self, names: Sequence[str], readings: Sequence[GaugeValue]) -> dict[str, GaugeValue]:
        """The gauges' readings by name. A decimal becomes a number, since only events keep decimals as text."""
        return {
            name: float(reading) if isinstance(reading, str) and name in self._decimals else to_trace_value(reading)
            for name, reading in zip(names, readings, strict=True)
        }
