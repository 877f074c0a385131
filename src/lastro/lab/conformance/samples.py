"""Chooses the scenarios for a conformance test, and records what an engine does with them."""

import math
from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lastro.core.names import quote
from lastro.lab.engine import TIMING_KIND
from lastro.lab.protocol.event_values import as_lines
from lastro.lab.registry import LoadedEngine
from lastro.lab.run.default_scenarios import default_experiments
from lastro.lab.run.experiment import Experiment, RunOptions, load_experiment
from lastro.lab.run.scenario_discovery import find_scenarios

SAMPLES_MAX = 5
TICKS_MAX = 2_000
GAUGE_READINGS_MAX = 50

Observation = dict[str, Any]
"""An event, a reading of the gauges, or the end, in the form of a trace's line."""


@dataclass
class SampleScenario:
    """A scenario under test, with what its first runs produced."""

    experiment: Experiment
    ticks: int = 0
    """How long it ran in the lab."""
    observations: list[Observation] = field(default_factory=list)
    """From a run with every kind of event, and no gauges."""

    def observe(
        self, kinds: Collection[str], *, gauges: bool = False, on: Experiment | None = None
    ) -> list[Observation]:
        """Runs it again for as many ticks. `on` is another plan of the same scenario, to run instead."""
        experiment, ticks = on or self.experiment, min(self.ticks, TICKS_MAX)
        names, stride = list(experiment.plan.gauges) if gauges else [], math.ceil(ticks / GAUGE_READINGS_MAX)
        observations: list[Observation] = []
        with closing(experiment.start(kinds)) as run:
            for tick in range(ticks + 1):
                if tick:
                    run.step(experiment.due(tick - 1))
                observations += [{**line, "tick": tick} for batch in run.take_events() for line in as_lines(batch)]
                is_last = run.finished or tick == ticks
                if names and (is_last or tick % stride == 0):
                    readings = dict(zip(names, run.read_gauges(names), strict=True))
                    observations.append({**readings, "event": "gauges", "tick": tick})
                if is_last:
                    break
            return [*observations, {"event": "end", "tick": tick, "state_hash": run.state_hash()}]


def first_difference(one: Sequence[Observation], other: Sequence[Observation]) -> str | None:
    """Describes where two runs diverge, or returns None. Both finish with `end`, so a shorter one differs there."""
    steady = ([each for each in observations if each["event"] != TIMING_KIND] for observations in (one, other))
    for first, second in zip(*steady, strict=False):
        if first == second:
            continue
        key = next(key for key in first if first[key] != second.get(key))
        if (first["event"], first["tick"]) == (second["event"], second["tick"]):
            subject = key if first["event"] in ("gauges", "end") else f"{first['event']}.{key}"
            return f"at tick {first['tick']:,}, {subject} was {quote(first[key])} and then {quote(second[key])}"
        return f"{first['event']!r} at tick {first['tick']:,} became {second['event']!r} at tick {second['tick']:,}"
    return None


def choose_samples(paths: Sequence[Path], engine: LoadedEngine, options: RunOptions) -> list[SampleScenario]:
    """Every scenario that is named, or else an even selection of the default ones that the engine accepts."""
    if paths:
        return [
            SampleScenario(load_experiment(path, engine, options)) for path in find_scenarios(paths, options.workspace)
        ]
    experiments = default_experiments(engine, options)
    return [SampleScenario(each) for each in experiments[:: math.ceil(len(experiments) / SAMPLES_MAX) or 1]]
