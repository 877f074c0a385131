"""`epochal league`."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING, Any

import click

from epochal.cli.options import json_option, set_option, tuning_option
from epochal.cli.output import STATUSES, print_result, show_progress

if TYPE_CHECKING:
    from epochal.lab.league import Game, WinRate

PERCENT = click.FloatRange(0, 100)


@click.command()
@click.argument("opponents", metavar="[OPPONENT...]", nargs=-1)
@click.option("--player", default="hard", metavar="AI", help="The computer player to measure. Default: hard.")
@click.option(
    "--seeds", default="20", metavar="SEEDS", help="A number of seeds, or a range such as 101-120. Default: 20."
)
@click.option("--epochs", default="0,5,10,13", metavar="LIST", help="The start epochs, from 0. Default: 0,5,10,13.")
@click.option("--maps", default="plains", metavar="LIST", help="The types of map. Default: plains.")
@click.option(
    "--minutes", type=click.IntRange(1, 600), default=90, help="Game time after which a game is undecided. Default: 90."
)
@tuning_option
@set_option
@click.option("--pass-percent", type=PERCENT, default=80, help="The share to win against each opponent. Default: 80.")
@click.option(
    "--overall-percent", type=PERCENT, help="The share of all games to win. Default: 90 for the whole league."
)
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="Games at a time. Default: one for each core.")
@click.option("--cluster", metavar="ADDRESS", help="Play on this Dask scheduler.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="runs/league",
    help="The folder for the scenarios and their sweeps. Default: runs/league.",
)
@json_option
def league(opponents: tuple[str, ...], as_json: bool, **given: Any) -> int:
    """Play a computer player against the league, and give its win rates.

    The games have the menu's defaults. Each seed is one game: the seeds take the epochs in turn, and then the maps.
    An OPPONENT is one of the league's, a level, idle, or FILE.py:CLASS. With none,
    all of the league play, which takes about 25 minutes on two cores. Run it again to resume.

    \b
    Example:
      epochal league trickle idle --seeds 4
    """
    from epochal.lab.league import WinRate, play_league, read_schedule

    schedule = read_schedule(opponents, *(given[name] for name in ("player", "seeds", "epochs", "maps", "minutes")))
    with show_progress() as report:
        games = play_league(
            schedule, given["tuning"], given["settings"], given["out"], given["jobs"], given["cluster"], report
        )
    groups = {name: [game for game in games if game.opponent == name] for name in schedule.opponents}
    rates, overall = {name: WinRate.of(each) for name, each in groups.items()}, WinRate.of(games)
    overall_percent = given["overall_percent"] if given["overall_percent"] is not None else 0 if opponents else 90
    is_met = all(100 * each.won >= given["pass_percent"] * each.games for each in rates.values())
    verdict = (
        "inconclusive"
        if overall.failed
        else "pass"
        if is_met and 100 * overall.won >= overall_percent * overall.games
        else "fail"
    )
    document = {
        "verdict": verdict,
        "player": schedule.player,
        "opponents": {name: asdict(rate) for name, rate in rates.items()},
        "overall": asdict(overall),
        "games": [asdict(game) for game in games],
    }
    width = max(map(len, [*groups, "opponent"]))
    lines = [f"{'opponent':{width}}  won  lost  undecided  win rate (95% interval)  median minutes  first kill"]
    lines += [f"{name:{width}}{_row(rates[name], each)}" for name, each in groups.items()]
    lines += [f"{'all':{width}}{_row(overall, games)}"] * (len(groups) > 1)
    lines += list(dict.fromkeys(f"{game.opponent}: {game.problem}" for game in games if game.problem))
    if missed := next((game for game in games if game.outcome in ("lost", "undecided")), None):
        end_s = 60 * (missed.minutes or 0)
        saving = f"epochal save {missed.scenario} --seed {missed.seed} --t {end_s:.0f} --out missed.epochal"
        lines.append(f"To watch a game that was not won, run `{saving}` and `epochal play missed.epochal --replay`.")
    print_result(document, "\n".join([*lines, verdict.upper()]), as_json=as_json)
    return STATUSES[verdict]


def _row(rate: "WinRate", games: Sequence["Game"]) -> str:
    times = (
        [game.minutes for game in games if game.minutes],
        [game.first_kill_minutes for game in games if game.first_kill_minutes],
    )
    length, first_kill = (f"{median(each):.0f}" if each else "-" for each in times)
    share = f"{rate.share:.0%} ({rate.low:.0%} to {rate.high:.0%})" if rate.failed < rate.games else "-"
    return f"{rate.won:5}{rate.lost:6}{rate.undecided:11}{share:>25}{length:>16}{first_kill:>12}"
