"""Scenario files for Epochal's own commands, read exactly as the lab reads them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from epochal.data.errors import GameError
from epochal.lab.engine import EpochalEngine
from epochal.lab.plan import EpochalPlan
from epochal.match.script import Cue, Opening
from lastro.core.errors import LastroError
from lastro.lab import load_request
from lastro.lab.tunings import parse_settings


def read_scenario(path: Path, seed: int | None, tuning: str | None, settings: Sequence[str]) -> tuple[Opening, list[Cue]]:
    """`settings` are the `PATH=VALUE` of each `--set`."""
    try:
        experiment = load_request(path, EpochalEngine(), seed=seed, tuning=tuning, overrides=parse_settings(settings))
    except LastroError as error:
        raise GameError(str(error)) from None
    plan = experiment.plan
    assert isinstance(plan, EpochalPlan)
    cues = [Cue(tick, plan.commands[index]) for tick, indices in experiment.schedule.items() for index in indices]
    return replace(plan.opening, tuning=experiment.tuning_name), cues
