"""Plays eight `hard` players on 512 by 512 with the `epic` tuning, and checks how large the game grows.

A game stops once it has met the targets for size. The seeds take the start epochs in turn, as in `epochal league`.

Exit status: 0 if every game meets the targets, and 1 if not.
"""

import argparse
import sys
import time

import numpy as np

from epochal.bench.epic_game import PLAYERS, define_epic_game
from epochal.match.match import Match, load_compiled_systems
from epochal.sim.kernel.constants import TICKS_PER_S
from epochal.sim.kernel.enums import EntityKind, EventKind

EPOCHS = (0, 5, 10, 13)
TRAINED_EACH, TRAINED_BY_MINUTE = 5_000, 40
ALIVE, FALLEN, LAST_MINUTE = 40_000, 10_000, 60
AI_SHARE_MAX = 0.25


class EpicGame:
    """One game, with its counts so far."""

    def __init__(self, seed):
        self.epoch = EPOCHS[seed % len(EPOCHS)]
        self.match = Match.begin(define_epic_game(seed, self.epoch), (), [EventKind.DIED, EventKind.TRAINED])
        self.trained, self.fallen, self.most_alive = np.zeros(PLAYERS + 1, int), 0, 0
        self.ai_s = self.whole_s = 0.0
        self._play_turn, self.match.computers.play = self.match.computers.play, self._timed_turn

    def play_minute(self):
        state = self.match.state
        for _ in range(60 * TICKS_PER_S):
            start = time.process_time()
            self.match.step()
            self.whole_s += time.process_time() - start
            for events in state.events:
                self.trained += np.bincount(
                    events["player"][events["kind"] == EventKind.TRAINED], minlength=PLAYERS + 1
                )
                dead = events[(events["kind"] == EventKind.DIED) & (events["player"] > 0)]
                self.fallen += int((state.type_stats["kind"][0][dead["type"]] == EntityKind.UNIT).sum())
        alive = sum(state.world.players[number].units for number in range(1, PLAYERS + 1))
        self.most_alive = max(self.most_alive, alive)

    def _timed_turn(self, name):
        start = time.process_time()
        self._play_turn(name)
        self.ai_s += time.process_time() - start


def measure(seed):
    """Prints the figures of one game, and returns whether it met the targets."""
    game, trained_minute = EpicGame(seed), None
    for minute in range(1, LAST_MINUTE + 1):
        game.play_minute()
        if trained_minute is None and game.trained[1:].min() >= TRAINED_EACH:
            trained_minute = minute
        is_large = game.most_alive >= ALIVE and game.fallen >= FALLEN
        if is_large and (trained_minute or minute >= TRAINED_BY_MINUTE):
            break
    share = game.ai_s / game.whole_s
    print(
        f"seed {seed}, epoch {game.epoch}: each had trained {TRAINED_EACH:,} at minute {trained_minute}. "
        f"By minute {minute}, {game.most_alive:,} were alive at once and {game.fallen:,} had fallen. "
        f"The computer players took {share:.0%} of {game.whole_s:.0f} s.",
        flush=True,
    )
    return is_large and (trained_minute or LAST_MINUTE) <= TRAINED_BY_MINUTE and share <= AI_SHARE_MAX


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", nargs="*", type=int, default=range(1001, 1006))
    seeds = parser.parse_args().seeds
    load_compiled_systems(threads=1)
    results = [measure(seed) for seed in seeds]
    sys.exit(0 if all(results) else 1)
