"""Scenarios and tunings for Epochal's own commands, read exactly as the lab reads them.

`settings` are the `PATH=VALUE` of each `--set`.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from epochal.data.errors import GameError
from epochal.data.schema import GameRules
from epochal.lab.engine import EpochalEngine
from epochal.lab.plan import EpochalPlan
from epochal.match.definition import GameDefinition, ScheduledCommand
from lastro.core.errors import LastroError
from lastro.core.workspace import find_workspace
from lastro.lab.registry import load_engine
from lastro.lab.run.experiment import Experiment, RunOptions, bind_scenario
from lastro.lab.scenario.model import Scenario
from lastro.lab.scenario.tunings import parse_settings


def read_scenario(
    path: Path, seed: int | None, tuning: str | None, settings: Sequence[str]
) -> tuple[GameDefinition, list[ScheduledCommand]]:
    with _as_game_error():
        experiment, plan = _bind(Scenario.read(path), path, seed, tuning, settings)
    cues = [
        ScheduledCommand(tick, plan.commands[index])
        for tick, indices in experiment.schedule.items()
        for index in indices
    ]
    return replace(plan.definition, tuning=experiment.tuning_name), cues


def read_rules(tuning: str | None, settings: Sequence[str]) -> GameRules:
    with _as_game_error():
        empty = Scenario.model_validate({"tuning": "scenario", "stop_when": "t > 0"})
        return _bind(empty, Path(), None, tuning, settings)[1].definition.rules


def _bind(
    scenario: Scenario, path: Path, seed: int | None, tuning: str | None, settings: Sequence[str]
) -> tuple[Experiment, EpochalPlan]:
    options = RunOptions(find_workspace(), EpochalEngine(), seed, tuning, parse_settings(settings))
    experiment = bind_scenario(scenario, path, load_engine(options.engine, options.workspace), options)
    assert isinstance(experiment.plan, EpochalPlan)
    return experiment, experiment.plan


@contextmanager
def _as_game_error() -> Iterator[None]:
    try:
        yield
    except LastroError as error:
        raise GameError(str(error)) from None
