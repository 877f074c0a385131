"""Runs one melee of 1,000 spearmen on 0 A.D. and on Epochal, and compares their CPU time per game second.

Counted: user and system time, on all threads, of the process that simulates, from the order to charge until the end.
Start-up and compiling are left out. 0 A.D. keeps a core busy while it waits for the adapter's next request, so it
also plays a control, in which the same soldiers stand idle, and the whole cost of that is subtracted from its time.
Nothing is subtracted from Epochal's.

Exit status: 0 if the target is met, 1 if not, 2 for a bad tuning, and 3 without the game.
"""

import argparse
import json
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from lastro.lab import BadInputError, EngineError, Run, load_request
from lastro.originals.zero_ad.run import ZeroAdRun

ROOT = Path(__file__).resolve().parents[1]
RATIO_MIN = 100
FILES, RANKS = 25, 20
GAP_TILES = 5
GAME_S = 30
CENTRE_TILES = 48
CAVEAT = """\
The games differ. 0 A.D. takes 5 turns a second, finds paths on a one-metre grid and scripts each unit in JavaScript.
Epochal takes 20 ticks a second, with simpler rules. This compares the cost of one fight, not of equal work."""


@dataclass(frozen=True)
class Measurement:
    """The CPU cost of one run, and the counts of its events."""

    cpu_per_game_s: float
    events: Counter[str]

    def describe(self, label: str) -> str:
        fight = f"{self.events['damage']:,} blows, {self.events['died']:,} deaths"
        return f"{label:<16}{self.cpu_per_game_s:8.4f} CPU s per game s   {fight}"


def melee(spacing_tiles: float, *, is_idle: bool = False) -> dict:
    depth, width = RANKS * spacing_tiles, FILES * spacing_tiles
    lefts = {"red": CENTRE_TILES - GAP_TILES / 2 - depth, "blue": CENTRE_TILES + GAP_TILES / 2}
    areas = {player: [left, CENTRE_TILES - width / 2, depth, width] for player, left in lefts.items()}
    goals = {"red": [2 * CENTRE_TILES - 1, CENTRE_TILES], "blue": [1, CENTRE_TILES]}
    setup = {
        "map": {"size": [2 * CENTRE_TILES] * 2},
        "players": {player: {"team": "friends" if is_idle else player} for player in areas},
        "units": [{"player": each, "type": "Spearman", "count": FILES * RANKS, "area": areas[each]} for each in areas],
    }
    charge = [{"t": 0, "do": "attack_move", "units": {"player": player}, "to": to} for player, to in goals.items()]
    return {"tuning": "zero-ad", "setup": setup, "commands": [] if is_idle else charge, "stop_when": f"t >= {GAME_S}"}


def cpu_clock(run: Run) -> Callable[[], float]:
    if not isinstance(run, ZeroAdRun):
        return time.process_time
    game = psutil.Process(run.game.child.pid)
    return lambda: sum(game.cpu_times()[:2])


def play(scenario: dict, engine: str, tuning: str | None = None) -> Measurement:
    with TemporaryDirectory() as folder:
        path = Path(folder, "melee.json")
        path.write_text(json.dumps(scenario), encoding="utf-8")
        experiment = load_request(path, engine, tuning=tuning)
    events = Counter[str]()
    with closing(experiment.plan.start(("damage", "died"))) as run:
        clock = cpu_clock(run)
        started_s = clock()
        for tick in range(round(GAME_S / experiment.description.frame.tick_s)):
            run.step(experiment.due(tick))
            events.update({batch.kind: len(batch.columns["unit"]) for batch in run.take_events()})
        return Measurement((clock() - started_s) / GAME_S, events)


def compare(tuning: str, spacing_tiles: float) -> bool:
    print(f"{2 * FILES * RANKS:,} spearmen, {spacing_tiles:g} tiles apart, for {GAME_S} game seconds")
    remake = play(melee(spacing_tiles), "epochal", tuning)
    print(remake.describe("Epochal"), flush=True)
    original = play(melee(spacing_tiles), "zero-ad")
    print(original.describe("0 A.D."), flush=True)
    control = play(melee(spacing_tiles, is_idle=True), "zero-ad")
    print(control.describe("0 A.D. control"))
    ratio = (original.cpu_per_game_s - control.cpu_per_game_s) / remake.cpu_per_game_s
    holds = ratio >= RATIO_MIN
    verdict = "PASS" if holds else "FAIL"
    print(f"{verdict} less its control, 0 A.D. uses {ratio:.0f} times Epochal's CPU; the target is {RATIO_MIN}")
    print(CAVEAT)
    return holds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tuning", default=str(ROOT / "tunings/zero-ad.toml"), help="Epochal's, by name or path")
    parser.add_argument("--spacing", type=float, default=0.6, help="tiles between soldiers (default: 0.6, a crowd)")
    options = parser.parse_args()
    try:
        sys.exit(0 if compare(options.tuning, options.spacing) else 1)
    except (BadInputError, EngineError) as error:
        parser.exit(2 if isinstance(error, BadInputError) else 3, f"{error}\n")
