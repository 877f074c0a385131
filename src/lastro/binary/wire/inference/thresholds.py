"""Finds the settings of a knob at which the code may change its course, and so how long a list may be.

That a branch went both ways does not show that all its ways were seen: compilers fold `n == 0 || n > 500` into one
test, and `i < 500` does not mention the count at all. But between two runs the compared numbers move, and that rate
tells at which setting they will meet, or wrap round.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from lastro.binary.wire.emulation.interpreter import TOTAL_STEPS_MAX
from lastro.binary.wire.emulation.machine import Comparison
from lastro.binary.wire.emulation.values import mask, signed
from lastro.binary.wire.inference.shapes import Insert, Shape
from lastro.binary.wire.inference.tracing import LENGTH_MAX, Knob, Settings, Tracer
from lastro.binary.wire.inference.wire_bytes import Trace
from lastro.binary.wire.layouts import EXTENT_BYTES_MAX

THRESHOLDS_MAX = 12
GAUGE_LENGTHS = 9, 17
"""A loop that is unrolled up to eight times ends in the same way for both."""
_LONG_RUN_STEPS_MAX = 80_000
_NUDGES = -1, 0, 1, 2, 33
"""A loop that tests at its end, or is unrolled, shows its limit only some elements later."""


def find_thresholds(tracer: Tracer, knob: Knob, runs: Sequence[tuple[int, Trace]], *, is_list: bool) -> list[int]:
    """From two runs, each with its setting. A list's loop is judged by its last round."""
    (low, early), (high, late) = runs
    before, found = _by_site(early), set[int]()
    for site, after in _by_site(late).items():
        rounds = slice(-1 if is_list else 0, None)
        for one, other in zip(before[site][rounds], after[rounds], strict=False):
            if (is_list or not other.sources.isdisjoint(knob.places())) and not tracer.is_routine(
                other.sources - tracer.space.members(other.sources), late
            ):
                found.update(high + distance for distance in _distances(one, other, high - low))
    return sorted(each for each in found if each <= (_length_max(knob) if is_list else mask(knob.width)))


def _length_max(knob: Knob) -> int:
    return min(mask(knob.width), EXTENT_BYTES_MAX) if knob.kind == "number" else EXTENT_BYTES_MAX


def _by_site(trace: Trace) -> dict[int, list[Comparison]]:
    found = defaultdict(list)
    for site, comparison in trace.machine.comparisons:
        found[site].append(comparison)
    return found


def _distances(one: Comparison, other: Comparison, apart: int) -> Iterator[int]:
    """How much further the setting must go for the two sides to meet, or for either to wrap round."""
    turn = 1 << 8 * other.size - 1 if other.is_signed else 0
    sides = (one.left + turn, other.left + turn), (one.right + turn, other.right + turn)
    for old, new in (one.left - one.right, other.left - other.right), *sides:
        if change := signed(new - old & mask(other.size), other.size):
            remaining = (-new if change > 0 else new) & mask(other.size)
            yield -(-remaining * apart // abs(change))


class LengthLimit:
    """Tries a list at ever greater lengths, and gives it a `count_max` where they fail or cannot be tried."""

    def __init__(self, tracer: Tracer, shape: Shape, insert: Insert, run: Callable[[Settings], Trace]) -> None:
        self.tracer, self.shape, self.insert, self.knob, self.run = tracer, shape, insert, insert.knob, run

    def find(self, tried: Sequence[int]) -> int | None:
        """Gives a length that is so short that its failure shows the list to be none."""
        gauges = [(length, self.run({self.knob: length})) for length in GAUGE_LENGTHS]
        thresholds = find_thresholds(self.tracer, self.knob, gauges, is_list=True)
        near = {min(each + nudge, _length_max(self.knob)) for each in thresholds[:THRESHOLDS_MAX] for nudge in _NUDGES}
        (low, early), (high, late) = gauges
        steps_each = max(late.machine.step - early.machine.step, 0) // (high - low) + 1
        good = 0
        for length in sorted({*tried, *GAUGE_LENGTHS, *near}):
            if length not in (*tried, *GAUGE_LENGTHS) and not self._try(length, late, steps_each):
                self._leave_untried(length if length + 1 in thresholds and length not in thresholds else good)
                return None
            if not self._fits(length):
                if good < 2:
                    return length
                self._narrow(good, length, late, steps_each)
                return None
            good = length
        if thresholds[THRESHOLDS_MAX:]:
            self._leave_untried(thresholds[THRESHOLDS_MAX] - 1)
        return None

    def _try(self, length: int, gauge: Trace, steps_each: int) -> bool:
        """Unless it costs too much. Half of all the work is kept for the other messages."""
        steps = gauge.machine.step + steps_each * length
        if length > LENGTH_MAX or steps > min(
            _LONG_RUN_STEPS_MAX, self.tracer.interpreter.steps_left - TOTAL_STEPS_MAX // 2
        ):
            return False
        self.tracer.steps_max = max(self.tracer.steps_max, 2 * steps)
        self.run({self.knob: length})
        return True

    def _fits(self, length: int) -> bool:
        return self.shape.first_error({self.knob: length}, self.run({self.knob: length})) is None

    def _leave_untried(self, count_max: int) -> None:
        self.insert.count_max = count_max
        doubt = f"compares a list's length with a number that was not tried, so more than {count_max} may differ"
        self.shape.doubts[doubt] = "medium"

    def _narrow(self, good: int, bad: int, gauge: Trace, steps_each: int) -> None:
        while bad - good > 1 and self._try(middle := (good + bad) // 2, gauge, steps_each):
            good, bad = (middle, bad) if self._fits(middle) else (good, middle)
        self.insert.count_max = good
        last, beyond = self.run({self.knob: good}), self.run({self.knob: bad})
        if beyond.gave_up or (not beyond.gap and len(beyond.keys) <= len(last.keys)):
            self.shape.doubts[f"cuts short or refuses a list of more than {good}"] = "high"
        else:
            doubt = f"sends something else for a list of {bad}, so those of more than {good} are not understood"
            self.shape.doubts[doubt] = "medium"
