"""Plays a computer player against opponents over seeds, start epochs and maps, as sweeps."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from epochal.client.host.skirmish_settings import Skirmish, upgrades_up_to
from epochal.data.errors import GameError
from epochal.data.load import load_rules
from epochal.data.names import NameLookup
from epochal.data.opponents import OPPONENTS
from epochal.sim.maps.options import map_rules
from epochal.sim.new_game.validation import normalise_ai
from lastro.core.atomic import atomic_write
from lastro.core.errors import LastroError
from lastro.core.workspace import find_workspace
from lastro.lab import ReportProgress
from lastro.lab.confidence_intervals import proportion_interval
from lastro.lab.execution.jobs import ExecutionTarget
from lastro.lab.run.experiment import RunOptions
from lastro.lab.scenario.seeds import parse_seeds
from lastro.lab.scenario.tunings import parse_settings
from lastro.lab.sweep.runner import SweepRequest, run_sweeps

IDLE = "idle"
"""As an opponent, a player who gives no orders."""
PLAYER, OPPONENT = "Blue", "Red"


@dataclass(frozen=True)
class Schedule:
    """The games of a league. The seeds take the epochs in turn, and then the maps."""

    player: str
    opponents: Sequence[str]
    seeds: Sequence[int]
    epochs: Sequence[int]
    maps: Sequence[str]
    minutes: int

    def seeds_by_start(self) -> dict[tuple[int, str], list[int]]:
        starts = defaultdict(list)
        for seed in self.seeds:
            rounds, turn = divmod(seed, len(self.epochs))
            starts[self.epochs[turn], self.maps[rounds % len(self.maps)]].append(seed)
        return starts


@dataclass(frozen=True)
class Game:
    """How one game went for the player."""

    opponent: str
    seed: int
    epoch: int
    map: str
    outcome: Literal["won", "lost", "undecided", "failed"]
    minutes: float | None
    first_kill_minutes: float | None
    scenario: str
    problem: str | None
    """Why it could not be played."""


@dataclass(frozen=True)
class WinRate:
    """The share of some games that the player won, with its 95% confidence interval."""

    games: int
    won: int
    lost: int
    undecided: int
    failed: int
    share: float
    low: float
    high: float

    @classmethod
    def of(cls, games: Sequence[Game]) -> "WinRate":
        won, *others = (sum(game.outcome == each for game in games) for each in ("won", "lost", "undecided", "failed"))
        lost, undecided, failed = others
        return cls(len(games), won, lost, undecided, failed, won / len(games), *proportion_interval(won, len(games)))


def read_schedule(opponents: Sequence[str], player: str, seeds: str, epochs: str, maps: str, minutes: int) -> Schedule:
    """Reads what the command line gives."""
    rules = load_rules(Skirmish().tuning)
    epoch_names = NameLookup("epoch", [str(number) for number in range(len(rules.epochs))])
    for number, name in enumerate(rules.epochs):
        epoch_names.add(name, meaning=str(number))
    map_names = NameLookup("map", map_rules(rules).types)
    try:
        chosen_seeds = parse_seeds(seeds)
    except LastroError as error:
        raise GameError(str(error)) from None
    return Schedule(
        _ai_named(player),
        list(dict.fromkeys(map(_ai_named, opponents or OPPONENTS))),
        chosen_seeds,
        [int(epoch_names.normalise(each.strip())) for each in epochs.split(",")],
        [map_names.normalise(each.strip()) for each in maps.split(",")],
        minutes,
    )


def _ai_named(given: str) -> str:
    return IDLE if given.casefold() == IDLE else normalise_ai(given)


def play_league(
    schedule: Schedule,
    tuning: str | None,
    settings: Sequence[str],
    out: Path,
    jobs: int | None,
    cluster: str | None,
    report: ReportProgress,
) -> list[Game]:
    """Writes a scenario for each opponent and start into `out`, and sweeps it. Games played before are not repeated."""
    starts = [
        (each, *start, seeds) for each in schedule.opponents for start, seeds in schedule.seeds_by_start().items()
    ]
    try:
        requests = [_request(schedule, *start, out) for start in starts]
        options = RunOptions(find_workspace(), "epochal", None, tuning, parse_settings(settings))
        sweeps = run_sweeps(requests, options, placement=ExecutionTarget(jobs, cluster), report=report)
    except LastroError as error:
        raise GameError(str(error)) from None
    return [
        _game(opponent, seed, epoch, map_name, sweep.path, run)
        for (opponent, epoch, map_name, _), sweep in zip(starts, sweeps, strict=True)
        for seed, run in sweep.cells[0].runs.items()
    ]


def league_scenario(player: str, opponent: str, epoch: int, map_name: str, minutes: int) -> dict[str, Any]:
    """A game of two with the menu's defaults."""
    menu = Skirmish()
    start = {"epoch": epoch, "researched": upgrades_up_to(load_rules(menu.tuning), epoch)}
    return {
        "description": f"{player} against {opponent}, from epoch {epoch} on {map_name}.",
        "tuning": menu.tuning,
        "setup": {
            "map": {"generate": map_name, "size": [menu.side_tiles] * 2, "starting_stock": menu.starting_stock},
            "unit_limit": menu.unit_limit,
            "players": {
                name: start | ({} if ai == IDLE else {"ai": ai})
                for name, ai in ((PLAYER, player), (OPPONENT, opponent))
            },
        },
        "stop_when": f"winner != null or t >= {60 * minutes}",
        "limit_s": 60 * minutes + 1,
        "measure": {"won_by": "winner", "length_s": "t", "first_kill_s": f"first('died', player='{OPPONENT}')"},
        "assert": [f"winner == '{PLAYER}'"],
    }


def _request(schedule: Schedule, opponent: str, epoch: int, map_name: str, seeds: list[int], out: Path) -> SweepRequest:
    name = re.sub(r"[^\w-]+", "_", f"{schedule.player}-{opponent}-{epoch}-{map_name}")
    scenario = league_scenario(schedule.player, opponent, epoch, map_name, schedule.minutes)
    path = out / name / "scenario.json"
    if next(os.walk(path.parent), ("", [], []))[2] and not _is_from_league(path, scenario):
        raise GameError(f"{path.parent} has files that the league did not write; move them, or choose another --out")
    with atomic_write(path) as file:
        file.write(json.dumps(scenario, indent=2).encode())
    return SweepRequest(path, seeds, [{}], path.parent)


def _is_from_league(path: Path, scenario: Mapping[str, Any]) -> bool:
    """Whether the file is this scenario, but for its time limit."""
    try:
        found = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return False
    return isinstance(found, dict) and found | {key: scenario[key] for key in ("stop_when", "limit_s")} == scenario


def _game(opponent: str, seed: int, epoch: int, map_name: str, scenario: Path, run: Mapping[str, Any]) -> Game:
    found = run["measures"]
    length, first_kill = (found.get(each) and round(found[each] / 60, 1) for each in ("length_s", "first_kill_s"))
    outcome: Any = "failed" if run["problem"] else {PLAYER: "won", OPPONENT: "lost"}.get(found["won_by"], "undecided")
    return Game(
        opponent,
        seed,
        epoch,
        map_name,
        outcome,
        length,
        first_kill,
        str(scenario),
        run["why"] if run["problem"] else None,
    )
