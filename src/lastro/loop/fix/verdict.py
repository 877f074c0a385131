"""Judges a fix: whether a gap shrank, or a measure moved in the wanted direction by more than chance."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from lastro.compare.diagnosis.formatting import show
from lastro.core.errors import BadInputError
from lastro.core.names import quote
from lastro.lab.confidence_intervals import margin_of_mean
from lastro.lab.decimal_arithmetic import to_fraction, to_number
from lastro.loop.checks.model import Check
from lastro.loop.checks.worsening import compare_checks, join_reasons
from lastro.memory.notes.claims import as_number

ACCEPTED, NO_EFFECT, REJECTED = "accepted", "no effect", "rejected"
_DIRECTIONS = {"higher": 1, "up": 1, "more": 1, "lower": -1, "down": -1, "less": -1}


@dataclass(frozen=True)
class WantedChange:
    """The value of `--want`: a direction (1 for higher, -1 for lower) or a number to come close to."""

    direction: int = 0
    value: float | None = None

    @classmethod
    def read(cls, text: str) -> "WantedChange":
        if direction := _DIRECTIONS.get(text.strip().casefold()):
            return cls(direction)
        if (number := as_number(text.strip())) is None:
            raise BadInputError(
                f"{quote(text)} is not a valid target; write higher, lower, or the wanted number", file="--want"
            )
        return cls(value=to_number(to_fraction(number)))

    def __str__(self) -> str:
        return show(self.value) if self.value is not None else "higher" if self.direction > 0 else "lower"

    def gain(self, before: float, after: float) -> float:
        """By how much the change is an improvement. It is negative for a change the wrong way."""
        if self.value is None:
            return float(self.direction * (to_fraction(after) - to_fraction(before)))
        return float(
            abs(to_fraction(before) - to_fraction(self.value)) - abs(to_fraction(after) - to_fraction(self.value))
        )


@dataclass(frozen=True)
class SeedValues:
    """A measure's value for each seed, in one state. None is a run in which it had no value."""

    values: Sequence[float | None]

    @property
    def known(self) -> list[float]:
        return [value for value in self.values if value is not None]

    @property
    def mean(self) -> float | None:
        return to_number(statistics.mean(map(to_fraction, self.known))) if self.known else None

    @property
    def spread(self) -> float | None:
        """The standard deviation."""
        return to_number(statistics.stdev(self.known)) if len(self.known) > 1 else None


def judge_gap(before: Check, after: Check) -> tuple[str, str]:
    """The verdict on one check that a change is aimed at, and its reason."""
    moved = compare_checks(before, after)
    if moved.worse:
        return REJECTED, f"worse: {join_reasons(moved.worse)}"
    if moved.better:
        return ACCEPTED, f"better: {join_reasons(moved.better)}"
    return NO_EFFECT, "the gap did not change"


def judge_measure(measure: str, want: WantedChange, before: SeedValues, after: SeedValues) -> tuple[str, str]:
    """The verdict and its reason. It uses a paired t-test, so the variation between seeds cancels out."""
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
            f"which could be chance ({len(gains)} seeds need a change of over {show(margin, 3)})"
            if margin
            else "which is no closer"
        )
        return NO_EFFECT, f"{moved}, {how}; wanted {want}"
    return (ACCEPTED, f"{moved}; wanted {want}") if gain > 0 else (REJECTED, f"{moved}, the wrong way; wanted {want}")
