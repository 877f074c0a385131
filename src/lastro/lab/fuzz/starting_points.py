"""The starting points of streams: the scenarios that the user names, the engine's own, or the default scenarios."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lastro.core.errors import BadInputError, EngineError
from lastro.lab.engine import Inventor, Request
from lastro.lab.fuzz.streams import CommandStream
from lastro.lab.registry import LoadedEngine, engine_guard
from lastro.lab.run.default_scenarios import default_experiments
from lastro.lab.run.experiment import Experiment, RunOptions, load_experiment, resolve_tuning
from lastro.lab.run.scenario_discovery import find_scenarios
from lastro.lab.scenario.model import Scenario
from lastro.lab.scenario.tunings import SUFFIXES, ResolvedTuning

_CHECKS = {"stop_when", "record", "measures"}


@dataclass(frozen=True)
class InventedStart:
    """A starting point that the engine generates for each seed, with the user's tuning and overrides applied."""

    tuning: str | None
    overrides: dict[str, object]

    def start(self, seed: int, engine: LoadedEngine) -> CommandStream:
        if (request := _invent(engine, seed)) is None:
            raise EngineError(f"the engine invented nothing for seed {seed}; let it answer for every seed")
        tuning = self.tuning or request.tuning or engine.description.tunings[0].name
        timed = {} if engine.description.frame.tick_s is None else {"t": 0}
        commands = [{**timed, **command} for command in request.commands]
        return CommandStream(seed, tuning, {**request.overrides, **self.overrides}, request.setup, commands)


StartingPoint = CommandStream | InventedStart


def choose_starts(
    paths: Sequence[Path], engine: LoadedEngine, options: RunOptions, *, folded: bool
) -> Sequence[StartingPoint]:
    """With `folded`, tuning files and options become plain values, so that a stream needs no other file."""
    if paths:
        experiments = [load_experiment(path, engine, options) for path in find_scenarios(paths, options.workspace)]
    elif request := _invent(engine, 0):
        return [_invention(request, engine, options) if folded else InventedStart(None, {})]
    elif not (experiments := default_experiments(engine, options)):
        name = engine.description.name
        raise BadInputError(f"{name} invents no starting point, and accepts no scenario here; name one to start from")
    return [_stream(each, each.tuning if folded else None) for each in experiments]


def _invent(engine: LoadedEngine, seed: int) -> Request | None:
    with engine_guard():
        return engine.engine.invent(seed) if isinstance(engine.engine, Inventor) else None


def _invention(request: Request, engine: LoadedEngine, options: RunOptions) -> InventedStart:
    name = request.tuning or engine.description.tunings[0].name
    tuning = resolve_tuning(Scenario.model_validate({"tuning": name}), Path(), engine.description, options)
    try:
        with engine_guard():
            overrides = {**request.overrides, **tuning.overrides}
            engine.engine.plan(replace(request, tuning=tuning.base.name, overrides=overrides))
    except BadInputError as error:
        raise tuning.relocate_error(error) from None
    return InventedStart(options.tuning and tuning.base.name, tuning.overrides)


def _stream(experiment: Experiment, folded: ResolvedTuning | None) -> CommandStream:
    scenario = experiment.scenario
    commands = [command.model_dump(exclude_unset=True) for command in scenario.commands]
    checks = scenario.model_dump(include=_CHECKS, by_alias=True)
    checks["tolerance"] = {name: each.as_written() for name, each in scenario.tolerance.items()}
    if scenario.opens_window:
        checks = {}  # A stream takes no steps, and these checks depend on them.
    if folded:
        return CommandStream(0, folded.base.name, folded.overrides, scenario.setup, commands, given=checks)
    beside = experiment.path.parent / scenario.tuning
    tuning = str(beside.resolve()) if beside.suffix in SUFFIXES and beside.is_file() else scenario.tuning
    return CommandStream(0, tuning, scenario.overrides, scenario.setup, commands, given=checks)
