"""Converts between ticks and the engine's seconds without rounding errors."""

import math
from fractions import Fraction

from lastro.lab.decimal_arithmetic import to_fraction

TICKLESS_STEPS_MAX = 1_000_000


class Clock:
    """An engine's tick length. For an engine without ticks, no time passes: everything happens at t = 0."""

    def __init__(self, tick_s: float | None) -> None:
        # A tick of 1/30 s has no decimal form, so look for the simple fraction that the engine meant.
        self._tick_s = Fraction(tick_s or 0).limit_denominator(10**9)
        self._numerator, self._denominator = self._tick_s.as_integer_ratio()

    def time_s(self, ticks: int) -> float:
        return ticks * self._numerator / self._denominator

    def ticks_until(self, time_s: float) -> int:
        """The fewest ticks that last at least this long."""
        return math.ceil(to_fraction(time_s) / self._tick_s) if self._tick_s else 0

    def ticks_max(self, limit_s: float) -> int:
        return self.ticks_until(limit_s) if self._tick_s else TICKLESS_STEPS_MAX
