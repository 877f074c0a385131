"""The scenarios that a conformance test runs, and what an engine is seen to do with them."""

import math
from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lastro.core.names import quote
from lastro.lab.engine import TIMING_KIND
from lastro.lab.protocol.values import as_lines
from lastro.lab.registry import LoadedEngine
from lastro.lab.run.default_scenarios import experiments_at_hand
from lastro.lab.run.experiment import Experiment, Options, load_experiment
from lastro.lab.run.scenario_discovery import find_scenarios

SAMPLES_MAX = 5
TICKS_MAX = 2_000
GAUGE_READINGS_MAX = 50

Sighting = dict[str, Any]
"""As a line of a trace: an event, a reading of the gauges, or the end."""


@dataclass
class Sample:
    experiment: Experiment
    ticks: int = 0
    """How long it ran in the lab."""
    sightings: list[Sighting] = field(default_factory=list)
    """With every kind of event, and no gauges."""

    def observe(self, kinds: Collection[str], *, gauges: bool = False, on: Experiment | None = None) -> list[Sighting]:
        """Run it again for as long, `on` another plan of the same scenario if one is given."""
        experiment, ticks = on or self.experiment, min(self.ticks, TICKS_MAX)
        names, stride = list(experiment.plan.gauges) if gauges else [], math.ceil(ticks / GAUGE_READINGS_MAX)
        sightings: list[Sighting] = []
        with closing(experiment.start(kinds)) as run:
            for tick in range(ticks + 1):
                if tick:
                    run.step(experiment.due(tick - 1))
                sightings += [{**line, "tick": tick} for batch in run.take_events() for line in as_lines(batch)]
                is_last = run.finished or tick == ticks
                if names and (is_last or tick % stride == 0):
                    readings = dict(zip(names, run.read_gauges(names), strict=True))
                    sightings.append({**readings, "event": "gauges", "tick": tick})
                if is_last:
                    break
            return [*sightings, {"event": "end", "tick": tick, "state_hash": run.state_hash()}]


def first_difference(one: Sequence[Sighting], other: Sequence[Sighting]) -> str | None:
    """Both end with `end`, so where one is shorter, they differ before it runs out."""
    steady = ([each for each in sightings if each["event"] != TIMING_KIND] for sightings in (one, other))
    for first, second in zip(*steady, strict=False):
        if first == second:
            continue
        key = next(key for key in first if first[key] != second.get(key))
        if (first["event"], first["tick"]) == (second["event"], second["tick"]):
            subject = key if first["event"] in ("gauges", "end") else f"{first['event']}.{key}"
            return f"at tick {first['tick']:,}, {subject} was {quote(first[key])} and then {quote(second[key])}"
        return f"{first['event']!r} at tick {first['tick']:,} became {second['event']!r} at tick {second['tick']:,}"
    return None


def choose_samples(paths: Sequence[Path], engine: LoadedEngine, options: Options) -> list[Sample]:
    """Every scenario that is named. Otherwise a spread of those at hand that the engine accepts, if any."""
    if paths:
        return [Sample(load_experiment(path, engine, options)) for path in find_scenarios(paths, options.workspace)]
    experiments = experiments_at_hand(engine, options)
    return [Sample(each) for each in experiments[:: math.ceil(len(experiments) / SAMPLES_MAX) or 1]]
