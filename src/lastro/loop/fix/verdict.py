"""Whether a gap shrank, or a measure moved the wanted way by more than chance."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from lastro.compare.formatting import show
from lastro.core.errors import BadInputError
from lastro.core.names import quote, some
from lastro.lab.confidence_intervals import margin_of_mean
from lastro.lab.decimal_arithmetic import exact, plain
from lastro.loop.checks.model import Check
from lastro.loop.checks.worsening import movement
from lastro.memory.claims import as_number

ACCEPTED, NO_EFFECT, REJECTED = "accepted", "no effect", "rejected"
_DIRECTIONS = {"higher": 1, "up": 1, "more": 1, "lower": -1, "down": -1, "less": -1}


@dataclass(frozen=True)
class Want:
    direction: int = 0
    value: float | None = None

    @classmethod
    def read(cls, text: str) -> "Want":
        if direction := _DIRECTIONS.get(text.strip().casefold()):
            return cls(direction)
        if (number := as_number(text.strip())) is None:
            raise BadInputError(f"{quote(text)} is no aim; write higher, lower, or the wanted number", file="--want")
        return cls(value=plain(exact(number)))

    def __str__(self) -> str:
        return show(self.value) if self.value is not None else "higher" if self.direction > 0 else "lower"

    def gain(self, before: float, after: float) -> float:
        if self.value is None:
            return float(self.direction * (exact(after) - exact(before)))
        return float(abs(exact(before) - exact(self.value)) - abs(exact(after) - exact(self.value)))


@dataclass(frozen=True)
class Sample:
    """One state's measure, seed by seed. None is a run in which it never happened."""

    values: Sequence[float | None]

    @property
    def known(self) -> list[float]:
        return [value for value in self.values if value is not None]

    @property
    def mean(self) -> float | None:
        return plain(statistics.mean(map(exact, self.known))) if self.known else None

    @property
    def spread(self) -> float | None:
        """The standard deviation."""
        return plain(statistics.stdev(self.known)) if len(self.known) > 1 else None


def judge_gap(before: Check, after: Check) -> tuple[str, str]:
    """The verdict on one check that a change is aimed at, and its reason."""
    moved = movement(before, after)
    if moved.worse:
        return REJECTED, f"it makes things worse: {some(moved.worse)}"
    return (
        (ACCEPTED, f"the gap shrank: {some(moved.better)}") if moved.better else (NO_EFFECT, "the gap stayed as it was")
    )


def judge(measure: str, want: Want, before: Sample, after: Sample) -> tuple[str, str]:
    """The verdict and its reason. Each seed is held against itself, in a paired t-test, so its luck cancels out."""
    pairs = list(zip(before.values, after.values, strict=True))
    if lost := sum(old is not None and new is None for old, new in pairs):
        return REJECTED, f"{measure} no longer has a value, on {lost} of {len(pairs)} seeds"
    gains = [want.gain(old, new) for old, new in pairs if old is not None and new is not None]
    if not gains:
        return ACCEPTED, f"{measure} had no value, and is now {show(after.mean)}; wanted {want}"
    moved = f"{measure} went from {show(before.mean)} to {show(after.mean)}"
    gain, margin = statistics.mean(gains), margin_of_mean(gains)
    if all(old == new for old, new in pairs):
        return NO_EFFECT, f"{measure} stayed at {show(before.mean)}; wanted {want}"
    if abs(gain) <= margin:
        how = (
            f"which chance explains (it takes {show(margin, 3)} on {len(gains)} seeds)"
            if margin
            else "which is no nearer"
        )
        return NO_EFFECT, f"{moved}, {how}; wanted {want}"
    return (ACCEPTED, f"{moved}; wanted {want}") if gain > 0 else (REJECTED, f"{moved}, the wrong way; wanted {want}")
