"""Loads the match that a command names, from a scenario or a save."""

from math import ceil, isfinite
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import is_zipfile

import click

from epochal.cli.output import load_simulation
from epochal.sim.kernel.constants import TICKS_PER_S

if TYPE_CHECKING:
    from epochal.match.match import Match


def tick_at(time_s: float) -> int:
    if not isfinite(time_s):
        raise click.BadParameter("give a number of game seconds", param_hint="--t")
    return ceil(round(time_s * TICKS_PER_S, 6))


def open_match(
    source: Path, last_tick: int | None, seed: int | None, tuning: str | None, settings: tuple[str, ...]
) -> "Match":
    """Returns a scenario at its start, or a save, which must not be beyond `last_tick`."""
    from epochal.lab.player_files import add_outside_players
    from epochal.lab.scenarios import read_scenario
    from epochal.match import saves
    from epochal.match.match import Match
    from epochal.match.outside_players import create_stand_ins

    if source.suffix != ".epochal" and not is_zipfile(source):
        definition, cues = read_scenario(source, seed, tuning, settings)
        load_simulation()
        return add_outside_players(Match.begin(definition, cues))
    if seed is not None or tuning or settings:
        raise click.UsageError("a save has its own seed and tuning; leave out --seed, --tuning and --set")
    match = saves.load(source, load_simulation)
    match.outside_players = create_stand_ins(match.definition)
    if last_tick is not None and match.tick > last_tick:
        raise click.BadParameter(
            f"{source} is already at {match.tick / TICKS_PER_S:g} s; give a later time", param_hint="--t"
        )
    return match
