"""One run of a scenario on 0 A.D."""

import time
from collections.abc import Collection, Sequence

from lastro.lab import Batch, GaugeValue
from lastro.originals.zero_ad import messages
from lastro.originals.zero_ad.game import HeadlessGame
from lastro.originals.zero_ad.roster import Roster
from lastro.originals.zero_ad.translation import ReportTranslator


class ZeroAdRun:
    """Steps the game one turn at a time, and collects its events."""

    finished = False

    def __init__(self, roster: Roster, orders: Sequence[messages.Message], seed: int, kinds: Collection[str]) -> None:
        self._orders = orders
        self._translator = ReportTranslator(roster, kinds)
        self.game = HeadlessGame(messages.barriers(roster.map))
        try:
            self._batches = self._translator.translate(
                *self.game.begin(messages.new_game_attributes(roster, seed, kinds))
            )
        except BaseException:
            self.close()
            raise

    def step(self, commands: Sequence[int]) -> None:
        started_s = time.perf_counter()
        game_events, stocks = self.game.play_turn([self._orders[index] for index in commands])
        timing = {"kind": "tick_ms", "ms": (time.perf_counter() - started_s) * 1000}
        self._batches += self._translator.translate([*game_events, timing], stocks)

    def take_events(self) -> Sequence[Batch]:
        batches, self._batches = self._batches, []
        return batches

    def read_gauges(self, names: Sequence[str]) -> Sequence[GaugeValue]:
        return [self._translator.gauge(name) for name in names]

    def state_hash(self) -> None:
        """None: the game has a state hash, but scripts cannot read it."""

    def close(self) -> None:
        self.game.close()
