"""Runs the remake with trial values, and scores its measures against the original's."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lastro.compare.inputs.recorded_trace import InconclusiveError
from lastro.compare.inputs.trace_reader import read_trace
from lastro.compare.measures import MeasureGap, has_evidence, weigh
from lastro.compare.pairing import Case, Matchup
from lastro.compare.suite import run_folders
from lastro.core.errors import BadInputError
from lastro.lab.decimal_arithmetic import Number, is_number
from lastro.lab.engine import GaugeValue
from lastro.lab.expressions.evaluator import UNKNOWN, Value
from lastro.lab.registry import LoadedEngine
from lastro.lab.run.experiment import Experiment, Options, bind
from lastro.lab.run.runner import run_experiment
from lastro.lab.scenario.model import Tolerance
from lastro.lab.trace.events import flatten

Values = Mapping[str, Number]
Goal = tuple[int, str]
"""A target's index, and one of its measures."""

LENGTH_FACTOR_MAX = 20
"""A trial that lasts this many times as long as the original is given up."""
MISS = 1e9
"""The loss of a measure that is not even a number like the original's."""
OUTSIDE_WEIGHT = 10
EXACT_SCALE = 0.01


@dataclass(frozen=True)
class Target:
    """A scenario, and what the original makes of it."""

    case: Case
    seeds: Sequence[int]
    tuning: str
    measures: Mapping[str, Sequence[Value]]
    """Seed by seed."""
    tolerances: Mapping[str, Tolerance]
    length_s: float
    evidenced: Collection[str]
    """The measures that rest on something that happened."""


def read_target(case: Case, matchup: Matchup, seeds: Sequence[int]) -> Target:
    seeds = seeds or matchup.recorded_seeds(case) or [case.scenario.seed]
    readings = []
    for seed in seeds:
        with run_folders(None, case.name, None) as folders:
            pair = matchup.pair(case, seed, folders)
            readings.append(read_trace(pair.original, pair.terms)[0])
        if problem := readings[-1].problem:
            raise InconclusiveError(f"{case.path}: the original's trace {problem}")
    checks = pair.terms.checks
    measures = {name: [reading.measures[name] for reading in readings] for name in checks.measures}
    waived = {name for name, tolerance in checks.tolerances.items() if tolerance.is_any}
    usable = {name: each for name, each in measures.items() if name not in waived and set(each) != {UNKNOWN}}
    length_s = max(reading.end.t for reading in readings)
    evidenced = [name for name, measure in checks.measures.items() if has_evidence(measure, readings)]
    return Target(case, seeds, pair.original.header.stands_for or "", usable, checks.tolerances, length_s, evidenced)


class Trials:
    def __init__(self, targets: Sequence[Target], engine: LoadedEngine, options: Options, scratch: Path) -> None:
        self.targets = targets
        self.goals = [(index, name) for index, target in enumerate(targets) for name in target.measures]
        self.runs = 0
        self._engine, self._options, self._scratch = engine, options, scratch
        self._seen: dict[tuple[int, tuple[tuple[str, Number], ...]], list[Mapping[str, GaugeValue]]] = {}

    def bind(self, target: Target, values: Values, seed: int | None = None) -> Experiment:
        """The values lie where a tuning file's would: under the scenario's own."""
        scenario = target.case.scenario
        limit_s = min(scenario.limit_s, LENGTH_FACTOR_MAX * target.length_s or scenario.limit_s)
        overrides = {**self._options.overrides, **values, **flatten(scenario.overrides)}
        trial = scenario.model_copy(update={"overrides": overrides, "record": [], "tolerance": {}, "limit_s": limit_s})
        return bind(trial, target.case.path, self._engine, replace(self._options, seed=seed, overrides={}))

    def gaps(self, values: Values, goals: Collection[Goal]) -> dict[Goal, MeasureGap]:
        return {(index, name): self._gap(index, name, values) for index, name in goals}

    def loss(self, values: Values, goals: Collection[Goal]) -> float:
        return sum(map(_loss, self.gaps(values, goals).values()))

    def is_refused(self, values: Values, index: int) -> bool:
        return not self._measure(index, values)

    def _gap(self, index: int, name: str, values: Values) -> MeasureGap:
        target = self.targets[index]
        # A result writes the unknown as null, so the original's is too.
        originals = [None if value is UNKNOWN else value for value in target.measures[name]]
        remakes: list[Value] = [measures[name] for measures in self._measure(index, values)]
        return weigh(name, originals, remakes or [UNKNOWN], target.tolerances.get(name))

    def _measure(self, index: int, values: Values) -> list[Mapping[str, GaugeValue]]:
        """Seed by seed, or nothing if the engine refuses the values."""
        key = (index, tuple(sorted(values.items())))
        if key not in self._seen:
            try:
                self._seen[key] = [self._run(self.targets[index], values, seed) for seed in self.targets[index].seeds]
            except BadInputError:
                self._seen[key] = []
        return self._seen[key]

    def _run(self, target: Target, values: Values, seed: int) -> Mapping[str, GaugeValue]:
        self.runs += 1
        result = run_experiment(self.bind(target, values, seed), self._scratch)
        return dict.fromkeys(result.measures) if result.problem else result.measures


def _loss(gap: MeasureGap) -> float:
    """Counted in tolerances. It grows like a line, so one hopeless measure does not drag all the others."""
    if gap.difference is None or not is_number(gap.original):
        return 0 if gap.within else MISS
    scale = max(gap.allowed or 0, gap.noise or 0) or EXACT_SCALE * (abs(gap.original) or 1)
    size = abs(gap.difference) / scale
    return min(math.hypot(1, size) - 1 + (0 if gap.within else OUTSIDE_WEIGHT * size), MISS)
