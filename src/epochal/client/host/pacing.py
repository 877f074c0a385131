"""Decides when the host steps, sends a scene and autosaves, so that no tick has to do all three at their slowest."""

import gc
import time
from collections.abc import Callable

from epochal.client.host.host import GameHost
from epochal.sim.kernel.constants import TICKS_PER_S

AUTOSAVE_EVERY_S = 120
LAG_MAX_S = 0.2
"""A game that falls further behind real time runs slowly, and does not speed up afterwards to catch up."""
REPORT_INTERVAL_S = 0.03
SCENE_DELAY_MAX_S = 0.1
"""However slow the ticks are, no scene is left out once the last is this old."""
AUTOSAVE_DELAY_MAX_S = 2
AUTOSAVE_NOTICE_S = 5
SPARE_SHARE = 0.8
"""A tick's work is planned to take at most this share of its time."""
QUICKER_SHARE = 0.75


def freeze_long_lived_objects() -> None:
    """Call this when a game has opened. A full garbage collection would otherwise hold up a tick by 50 to 100 ms."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()


class Pacer:
    """Keeps a host to real time."""

    def __init__(
        self, host: GameHost, clock: Callable[[], float] = time.monotonic, autosave_every_s: float = AUTOSAVE_EVERY_S
    ) -> None:
        self._host, self._clock, self._autosave_every_s = host, clock, autosave_every_s
        self._due_s = self._reported_s = self._saved_s = clock()
        self._report_took_s = 0.0
        self._left_out_step_s = 0.0
        """The time of the last tick, if its scene was left out."""
        self._is_autosave_prepared = False

    @property
    def wait_s(self) -> float:
        """The time until the next tick is due."""
        return max(self._due_s - self._clock(), 0)

    def restart(self) -> None:
        """The next tick is due now, as after a pause."""
        self._due_s = self._clock()

    def step(self) -> None:
        """Runs a tick. After a slow one, such as a computer player's turn, the scene waits for the next."""
        started_s, period_s = self._clock(), 1 / (TICKS_PER_S * (self._host.speed or 1))
        self._due_s = max(self._due_s, started_s - LAG_MAX_S) + period_s
        self._host.step()
        step_s = self._clock() - started_s
        # A scene that has waited takes the first quicker tick, or it would at last be forced into a slower one.
        is_slow = (
            step_s + self._report_took_s > SPARE_SHARE * period_s and step_s >= QUICKER_SHARE * self._left_out_step_s
        )
        self._left_out_step_s = step_s * is_slow
        self.report_or_save(is_slow=is_slow and self._host.is_running)

    def report_or_save(self, *, is_slow: bool = False) -> None:
        host, now_s = self._host, self._clock()
        autosave_s = self._saved_s + self._autosave_every_s
        if now_s >= autosave_s - AUTOSAVE_NOTICE_S and not self._is_autosave_prepared:
            self._is_autosave_prepared = True
            host.prepare_autosave()
        if now_s >= autosave_s + AUTOSAVE_DELAY_MAX_S * is_slow:
            self._saved_s, self._is_autosave_prepared = now_s, False
            host.begin_autosave()
            if host.is_running:
                return
        is_fast = host.speed > 1 and host.is_running
        if now_s >= self._reported_s + (SCENE_DELAY_MAX_S if is_slow else REPORT_INTERVAL_S * is_fast):
            self._reported_s = now_s
            if host.report():
                self._report_took_s = self._clock() - now_s
