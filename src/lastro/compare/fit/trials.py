"""Runs the remake with trial values, and computes the loss of its measures against the original's."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lastro.compare.events.comparer import EventComparer
from lastro.compare.events.gap import EventsGap
from lastro.compare.gaps.acceptance import entries_for
from lastro.compare.gaps.measures import MeasureGap, has_evidence, judge_measure
from lastro.compare.inputs.recorded_trace import InconclusiveError, RecordedTrace
from lastro.compare.pairing import ScenarioCase, SourcePair
from lastro.compare.suite import run_folders
from lastro.core.errors import BadInputError, in_file
from lastro.lab.decimal_arithmetic import Number, is_number
from lastro.lab.engine import GaugeValue
from lastro.lab.expressions.evaluator import UNKNOWN, Value
from lastro.lab.registry import LoadedEngine
from lastro.lab.run.experiment import Experiment, RunOptions, bind_scenario
from lastro.lab.run.runner import run_experiment
from lastro.lab.scenario.model import Tolerance
from lastro.lab.trace.events import flatten
from lastro.lab.trace.file import TRACE_FILE

Values = Mapping[str, Number]
MeasureId = tuple[int, str]
"""A target's index, and the name of one of its measures."""

LENGTH_FACTOR_MAX = 20
"""A trial is stopped when it has run this many times as long as the original."""
LOSS_MAX = 1e9
"""The loss of a measure that cannot be compared as a number, and the limit of any measure's loss."""
OUTSIDE_WEIGHT = 10
EXACT_SCALE = 0.01


@dataclass(frozen=True)
class FitTarget:
    """A scenario, and the original's measures on it."""

    case: ScenarioCase
    seeds: Sequence[int]
    tuning: str
    measures: Mapping[str, Sequence[Value]]
    """Each measure's values, one per seed."""
    tolerances: Mapping[str, Tolerance]
    length_s: float
    evidenced: Collection[str]
    """The measures whose values come from an event, a gauge or the time."""
    events: EventComparer | None = None
    """It has read the original's events. None for a fit to goals."""


def read_target(case: ScenarioCase, source_pair: SourcePair, seeds: Sequence[int]) -> FitTarget:
    seeds = seeds or source_pair.recorded_seeds(case) or [case.scenario.seed]
    summaries, events = [], None
    for seed in seeds:
        with run_folders(None, case.name, None) as folders:
            pair = source_pair.pair(case, seed, folders)
            with in_file(case.path):
                events = events or EventComparer(pair.terms)
            summaries.append(events.read(0, pair.original, pair.terms)[0])
        if problem := summaries[-1].problem:
            raise InconclusiveError(f"{case.path}: the original's trace {problem}")
    checks = pair.terms.checks
    measures = {name: [summary.measures[name] for summary in summaries] for name in checks.measures}
    waived = {name for name, tolerance in checks.tolerances.items() if tolerance.is_any}
    usable = {name: each for name, each in measures.items() if name not in waived and set(each) != {UNKNOWN}}
    length_s = max(summary.end.t for summary in summaries)
    evidenced = [name for name, measure in checks.measures.items() if has_evidence(measure, summaries)]
    tuning = pair.original.header.stands_for or ""
    return FitTarget(case, seeds, tuning, usable, checks.tolerances, length_s, evidenced, events)


class TrialRunner:
    """Runs the remake with trial values, and caches the measures of each run."""

    def __init__(self, targets: Sequence[FitTarget], engine: LoadedEngine, options: RunOptions, scratch: Path) -> None:
        self.targets = targets
        self.measure_ids = [(index, name) for index, target in enumerate(targets) for name in target.measures]
        self.runs = 0
        self._engine, self._options, self._scratch = engine, options, scratch
        self._cache: dict[tuple[int, tuple[tuple[str, Number], ...]], list[Mapping[str, GaugeValue]]] = {}

    def bind(self, target: FitTarget, values: Values, seed: int | None = None) -> Experiment:
        """The experiment for these values. As with a tuning file, the scenario's own `set` overrides them."""
        scenario = target.case.scenario
        limit_s = min(scenario.limit_s, LENGTH_FACTOR_MAX * target.length_s or scenario.limit_s)
        overrides = {**self._options.overrides, **values, **flatten(scenario.overrides)}
        trial = scenario.model_copy(update={"overrides": overrides, "record": [], "tolerance": {}, "limit_s": limit_s})
        return bind_scenario(trial, target.case.path, self._engine, replace(self._options, seed=seed, overrides={}))

    def gaps(self, values: Values, measure_ids: Collection[MeasureId]) -> dict[MeasureId, MeasureGap]:
        return {(index, name): self._gap(index, name, values) for index, name in measure_ids}

    def loss(self, values: Values, measure_ids: Collection[MeasureId]) -> float:
        return sum(map(_loss, self.gaps(values, measure_ids).values()))

    def event_gaps(self, target: FitTarget, values: Values) -> list[EventsGap]:
        """The kinds of event that differ with these values, unless the workspace accepts the difference."""
        if not (target.events and target.events.has_rules):
            return []
        terms = target.events.terms
        for seed in target.seeds:
            trial = self.bind(target, values, seed)
            kinds = [kind for kind in trial.description.events if kind in (*trial.checks.kinds, *terms.kinds)]
            if run_experiment(replace(trial, checks=replace(trial.checks, kinds=kinds)), self._scratch).problem:
                return []
            target.events.read(1, RecordedTrace.open(self._scratch / TRACE_FILE), terms, with_records=False)
        entries = entries_for(target.case.path, self._options.workspace).all
        return [
            gap
            for gap in target.events.gaps(target.seeds)
            if gap.is_gap
            and not any(each.what.casefold() == gap.what.casefold() and gap.matches(each) for each in entries)
        ]

    def is_refused(self, values: Values, index: int) -> bool:
        return not self._measure(index, values)

    def _gap(self, index: int, name: str, values: Values) -> MeasureGap:
        target = self.targets[index]
        # The remake's result has None for an unknown value, so convert the original's to match.
        originals = [None if value is UNKNOWN else value for value in target.measures[name]]
        remakes: list[Value] = [measures[name] for measures in self._measure(index, values)]
        return judge_measure(name, originals, remakes or [UNKNOWN], target.tolerances.get(name))

    def _measure(self, index: int, values: Values) -> list[Mapping[str, GaugeValue]]:
        """The measures of each seed, or an empty list if the engine refuses the values."""
        key = (index, tuple(sorted(values.items())))
        if key not in self._cache:
            try:
                self._cache[key] = [self._run(self.targets[index], values, seed) for seed in self.targets[index].seeds]
            except BadInputError:
                self._cache[key] = []
        return self._cache[key]

    def _run(self, target: FitTarget, values: Values, seed: int) -> Mapping[str, GaugeValue]:
        self.runs += 1
        result = run_experiment(self.bind(target, values, seed), self._scratch)
        return dict.fromkeys(result.measures) if result.problem else result.measures


def _loss(gap: MeasureGap) -> float:
    """The gap in units of its tolerance. It grows linearly, so that one hopeless measure does not dominate."""
    if gap.difference is None or not is_number(gap.original):
        return 0 if gap.within else LOSS_MAX
    scale = max(gap.allowed or 0, gap.noise or 0) or EXACT_SCALE * (abs(gap.original) or 1)
    size = abs(gap.difference) / scale
    return min(math.hypot(1, size) - 1 + (0 if gap.within else OUTSIDE_WEIGHT * size), LOSS_MAX)
