"""Finds the values of a control member at which the code may behave differently, and so the limit on a list's length.

Seeing a branch go both ways is not enough: compilers fold `n == 0 || n > 500` into one test, and `i < 500` does not
mention the count at all. But the compared numbers change between two runs, and extrapolating that change gives the
setting at which they will meet or overflow.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from lastro.binary.wire.emulation.interpreter import TOTAL_STEPS_MAX
from lastro.binary.wire.emulation.machine import ComparedOperands
from lastro.binary.wire.emulation.tagged_values import mask, signed
from lastro.binary.wire.inference.layout_hypothesis import Insertion, LayoutHypothesis
from lastro.binary.wire.inference.tracing import LENGTH_MAX, ControlMember, ControlSettings, Tracer
from lastro.binary.wire.inference.wire_bytes import WireTrace
from lastro.binary.wire.layouts import EXTENT_BYTES_MAX

THRESHOLDS_MAX = 12
BASELINE_LENGTHS = 9, 17
"""A loop that is unrolled up to eight times ends in the same way for both."""
_LONG_RUN_STEPS_MAX = 80_000
_THRESHOLD_OFFSETS = -1, 0, 1, 2, 33
"""A loop that tests at its end, or is unrolled, shows its limit only some elements later."""


def find_thresholds(
    tracer: Tracer, control: ControlMember, runs: Sequence[tuple[int, WireTrace]], *, is_list: bool
) -> list[int]:
    """Extrapolates the thresholds from two runs, each with its setting. For a list, the last iteration counts."""
    (low, early), (high, late) = runs
    before, found = _by_site(early), set[int]()
    for site, after in _by_site(late).items():
        rounds = slice(-1 if is_list else 0, None)
        for one, other in zip(before[site][rounds], after[rounds], strict=False):
            if (is_list or not other.sources.isdisjoint(control.locations())) and not tracer.is_stream_check(
                other.sources - tracer.space.members(other.sources), late
            ):
                found.update(high + distance for distance in _distances(one, other, high - low))
    return sorted(each for each in found if each <= (_length_max(control) if is_list else mask(control.width)))


def _length_max(control: ControlMember) -> int:
    return min(mask(control.width), EXTENT_BYTES_MAX) if control.kind == "number" else EXTENT_BYTES_MAX


def _by_site(trace: WireTrace) -> dict[int, list[ComparedOperands]]:
    found = defaultdict(list)
    for site, comparison in trace.machine.comparisons:
        found[site].append(comparison)
    return found


def _distances(one: ComparedOperands, other: ComparedOperands, apart: int) -> Iterator[int]:
    """How much the setting must grow for the two compared numbers to meet, or for either to overflow."""
    turn = 1 << 8 * other.size - 1 if other.is_signed else 0
    sides = (one.left + turn, other.left + turn), (one.right + turn, other.right + turn)
    for old, new in (one.left - one.right, other.left - other.right), *sides:
        if change := signed(new - old & mask(other.size), other.size):
            remaining = (-new if change > 0 else new) & mask(other.size)
            yield -(-remaining * apart // abs(change))


class LengthLimitSearch:
    """Tries a list at increasing lengths, and sets its `count_max` where the hypothesis fails or cannot be tested."""

    def __init__(
        self,
        tracer: Tracer,
        hypothesis: LayoutHypothesis,
        insertion: Insertion,
        run: Callable[[ControlSettings], WireTrace],
    ) -> None:
        self.tracer, self.hypothesis, self.insertion, self.control, self.run = (
            tracer,
            hypothesis,
            insertion,
            insertion.control,
            run,
        )

    def find(self, tried: Sequence[int]) -> int | None:
        """Runs the search. Returns a failing length only if it is so short that this cannot be a list at all."""
        baselines = [(length, self.run({self.control: length})) for length in BASELINE_LENGTHS]
        thresholds = find_thresholds(self.tracer, self.control, baselines, is_list=True)
        near = {
            min(each + delta, _length_max(self.control))
            for each in thresholds[:THRESHOLDS_MAX]
            for delta in _THRESHOLD_OFFSETS
        }
        (low, early), (high, late) = baselines
        steps_each = max(late.machine.step - early.machine.step, 0) // (high - low) + 1
        good = 0
        for length in sorted({*tried, *BASELINE_LENGTHS, *near}):
            if length not in (*tried, *BASELINE_LENGTHS) and not self._try(length, late, steps_each):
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

    def _try(self, length: int, baseline: WireTrace, steps_each: int) -> bool:
        """Runs one length, or returns False if it would cost too much. Half the budget is kept for other messages."""
        steps = baseline.machine.step + steps_each * length
        if length > LENGTH_MAX or steps > min(
            _LONG_RUN_STEPS_MAX, self.tracer.interpreter.steps_left - TOTAL_STEPS_MAX // 2
        ):
            return False
        self.tracer.steps_max = max(self.tracer.steps_max, 2 * steps)
        self.run({self.control: length})
        return True

    def _fits(self, length: int) -> bool:
        return self.hypothesis.first_error({self.control: length}, self.run({self.control: length})) is None

    def _leave_untried(self, count_max: int) -> None:
        self.insertion.count_max = count_max
        assumption = f"compares a list's length with a number that was not tried, so more than {count_max} may differ"
        self.hypothesis.assumptions[assumption] = "medium"

    def _narrow(self, good: int, bad: int, baseline: WireTrace, steps_each: int) -> None:
        while bad - good > 1 and self._try(middle := (good + bad) // 2, baseline, steps_each):
            good, bad = (middle, bad) if self._fits(middle) else (good, middle)
        self.insertion.count_max = good
        last, beyond = self.run({self.control: good}), self.run({self.control: bad})
        if beyond.aborted or (not beyond.unknown_part and len(beyond.origins) <= len(last.origins)):
            self.hypothesis.assumptions[f"truncates or refuses a list of more than {good}"] = "high"
        else:
            assumption = f"sends something else for a list of {bad}, so those of more than {good} are not understood"
            self.hypothesis.assumptions[assumption] = "medium"
