"""`epochal save` and `epochal replay`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from epochal.cli.match_loading import open_match, tick_at
from epochal.cli.options import (
    GAME_TIME,
    OUTPUT_FILE,
    FileOrSave,
    check_output_path,
    json_option,
    seed_option,
    set_option,
    tuning_option,
)
from epochal.cli.output import load_simulation, print_result
from epochal.sim.kernel.constants import TICKS_PER_S

if TYPE_CHECKING:
    from epochal.match.match import Match


@click.command()
@click.argument("source", type=FileOrSave())
@click.option(
    "--t",
    "until_s",
    type=GAME_TIME,
    required=True,
    metavar="SECONDS",
    help="The game time to save at.",
)
@click.option("--out", type=OUTPUT_FILE, required=True, help="The save to write.")
@seed_option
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
    """Run a scenario or continue a save, and save the result.

    Every save can also be replayed.

    \b
    Examples:
      epochal save scenarios/combat/splash.json --t 40 --out half.epochal
      epochal save half.epochal --t 80 --out end.epochal
    """
    from epochal.match import saves

    check_output_path(out, [source], ".epochal", saves.SIGNATURE)
    last_tick = tick_at(until_s)
    match = open_match(source, last_tick, seed, tuning, settings)
    match.run_to(last_tick, checkpoint_ticks=TICKS_PER_S)
    saves.save(match, out)
    summary = _summary(match)
    print_result(
        {"out": str(out), **summary},
        f"Saved {out} at tick {match.tick:,}; state hash {summary['state_hash']}",
        as_json=as_json,
    )
    return 0


@click.command()
@click.argument("file", type=FileOrSave())
@click.option("--against", type=FileOrSave(), help="Another save to compare it with, tick by tick.")
@json_option
def replay(file: Path, against: Path | None, as_json: bool) -> int:
    """Replay a save, and check that it gives the same game.

    With --against, replay two saves together, and report the tick, entity and field where they first diverge.

    \b
    Examples:
      epochal replay end.epochal
      epochal replay mine.epochal --against theirs.epochal
    """
    from epochal.match import saves
    from epochal.match.divergence import run_side_by_side
    from epochal.match.replay import check_replay, restart

    saved, other = saves.load(file, load_simulation), against and saves.load(against, load_simulation)
    document = _summary(saved)
    if other:
        last_tick = min(saved.tick, other.tick)
        divergence = run_side_by_side(restart(saved), restart(other), last_tick)
        text = f"The games diverge {divergence}" if divergence else f"The games are identical for {last_tick:,} ticks"
        holds = not divergence
    else:
        checked = check_replay(saved)
        divergence, holds = checked.divergence, checked.first_differing_tick is None
        document |= asdict(checked)
        text = f"The replay gives the same game: {saved.tick:,} ticks, state hash {document['state_hash']}"
        if not holds:
            ticks = f"{checked.last_agreeing_tick} and {checked.first_differing_tick}"
            text = f"The replay diverges from the save between ticks {ticks}"
            text += f"; {divergence}" if divergence else ""
    document |= {"verdict": "pass" if holds else "fail", "divergence": divergence and asdict(divergence)}
    print_result(document, text, as_json=as_json)
    return 0 if holds else 1


def _summary(match: "Match") -> dict[str, object]:
    definition = match.definition
    return {
        "tuning": definition.tuning,
        "seed": definition.seed,
        "ticks": match.tick,
        "t": match.tick / TICKS_PER_S,
        "state_hash": match.state_hash(),
    }
