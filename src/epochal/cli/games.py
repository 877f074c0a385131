"""`epochal save` and `epochal replay`."""

from dataclasses import asdict
from math import ceil, isfinite
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import is_zipfile

import click

from epochal.cli.output import json_option, load_simulation, set_option, show, tuning_option
from epochal.sim.kernel.scales import TICKS_PER_S

if TYPE_CHECKING:
    from epochal.match.match import Match

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
TIME_MAX_S = 86_400


@click.command()
@click.argument("source", type=FILE)
@click.option(
    "--t",
    "until_s",
    type=click.FloatRange(0, TIME_MAX_S),
    required=True,
    metavar="SECONDS",
    help="The game time to save at.",
)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), required=True, help="The save to write.")
@click.option("--seed", type=int, metavar="N", help="Use this seed instead of the scenario's.")
@tuning_option
@set_option
@json_option
def save(
    source: Path,
    until_s: float,
    out: Path,
    seed: int | None,
    tuning: str | None,
    settings: tuple[str, ...],
    as_json: bool,
) -> int:
    """Run a scenario, or go on from a save, and save the game. A save is also a replay.

    \b
    Examples:
      epochal save scenarios/combat/splash.json --t 40 --out half.epochal
      epochal save half.epochal --t 80 --out end.epochal
    """
    from epochal.match import saves

    last_tick = tick_at(until_s)
    match = open_match(source, last_tick, seed, tuning, settings)
    match.run_to(last_tick, checkpoint_ticks=TICKS_PER_S)
    saves.save(match, out)
    summary = _summary(match)
    show(
        as_json, {"out": str(out), **summary}, f"Saved {out} at tick {match.tick:,}; state hash {summary['state_hash']}"
    )
    return 0


@click.command()
@click.argument("file", type=FILE)
@click.option("--against", type=FILE, help="Another save, to run beside it.")
@json_option
def replay(file: Path, against: Path | None, as_json: bool) -> int:
    """Play a save again from its start, and check that it gives the same game.

    With --against, run two side by side, and name the tick, entity and field at which they first part.

    \b
    Examples:
      epochal replay end.epochal
      epochal replay mine.epochal --against theirs.epochal
    """
    from epochal.match import saves
    from epochal.match.divergence import run_side_by_side
    from epochal.match.replay import check_replay, restart

    saved, other = saves.load(file), against and saves.load(against)
    load_simulation()
    document = _summary(saved)
    if other:
        last_tick = min(saved.tick, other.tick)
        divergence = run_side_by_side(restart(saved), restart(other), last_tick)
        text = f"They part {divergence}" if divergence else f"They are the same game for {last_tick:,} ticks"
        holds = not divergence
    else:
        checked = check_replay(saved)
        divergence, holds = checked.divergence, checked.first_differing_tick is None
        document |= asdict(checked)
        text = f"The replay gives the same game: {saved.tick:,} ticks, state hash {document['state_hash']}"
        if not holds:
            ticks = f"{checked.last_agreeing_tick} and {checked.first_differing_tick}"
            text = f"The replay parts from the save between ticks {ticks}"
            text += f"; {divergence}" if divergence else ""
    document |= {"verdict": "pass" if holds else "fail", "divergence": divergence and asdict(divergence)}
    show(as_json, document, text)
    return 0 if holds else 1


def tick_at(time_s: float) -> int:
    if not isfinite(time_s):
        raise click.BadParameter("give a number of game seconds", param_hint="--t")
    return ceil(round(time_s * TICKS_PER_S, 6))


def open_match(
    source: Path, last_tick: int | None, seed: int | None, tuning: str | None, settings: tuple[str, ...]
) -> "Match":
    """A scenario at its start, or a save that is not beyond `last_tick`."""
    from epochal.lab.scenarios import read_scenario
    from epochal.match import saves
    from epochal.match.match import Match

    if source.suffix != ".epochal" and not is_zipfile(source):
        opening, cues = read_scenario(source, seed, tuning, settings)
        load_simulation()
        return Match.begin(opening, cues)
    if seed is not None or tuning or settings:
        raise click.UsageError("a save keeps its own seed and tuning; leave out --seed, --tuning and --set")
    match = saves.load(source)
    if last_tick is not None and match.tick > last_tick:
        raise click.BadParameter(f"{source} is already at {match.tick / TICKS_PER_S:g} s", param_hint="--t")
    load_simulation()
    return match


def _summary(match: "Match") -> dict[str, object]:
    opening = match.opening
    return {
        "tuning": opening.tuning,
        "seed": opening.seed,
        "ticks": match.tick,
        "t": match.tick / TICKS_PER_S,
        "state_hash": match.state_hash(),
    }
