"""Scenarios and tunings for Epochal's own commands, read exactly as the lab reads them.

`settings` are the `PATH=VALUE` of each `--set`.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from epochal.data.errors import GameError
from epochal.data.schema import Rules
from epochal.lab.engine import EpochalEngine
from epochal.lab.plan import EpochalPlan
from epochal.match.definition import Cue, Opening
from lastro.core.errors import LastroError
from lastro.core.workspace import find_workspace
from lastro.lab.registry import load_engine
from lastro.lab.run.experiment import Experiment, Options, bind
from lastro.lab.scenario.model import Scenario
from lastro.lab.scenario.tunings import parse_settings


def read_scenario(
    path: Path, seed: int | None, tuning: str | None, settings: Sequence[str]
) -> tuple[Opening, list[Cue]]:
    with _as_game_error():
        experiment, plan = _bind(Scenario.read(path), path, seed, tuning, settings)
    cues = [Cue(tick, plan.commands[index]) for tick, indices in experiment.schedule.items() for index in indices]
    return replace(plan.opening, tuning=experiment.tuning_name), cues


def read_rules(tuning: str | None, settings: Sequence[str]) -> Rules:
    with _as_game_error():
        empty = Scenario.model_validate({"tuning": "scenario", "stop_when": "t > 0"})
        return _bind(empty, Path(), None, tuning, settings)[1].opening.rules


def _bind(
    scenario: Scenario, path: Path, seed: int | None, tuning: str | None, settings: Sequence[str]
) -> tuple[Experiment, EpochalPlan]:
    options = Options(find_workspace(), EpochalEngine(), seed, tuning, parse_settings(settings))
    experiment = bind(scenario, path, load_engine(options.engine, options.workspace), options)
    assert isinstance(experiment.plan, EpochalPlan)
    return experiment, experiment.plan


@contextmanager
def _as_game_error() -> Iterator[None]:
    try:
        yield
    except LastroError as error:
        raise GameError(str(error)) from None
