"""What a fit found, and what it could not mend."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lastro.compare.fit.parameters import Knob
from lastro.compare.formatting import show
from lastro.compare.measures import MeasureGap
from lastro.compare.report.tables import Rows, show_gap, show_value, standing
from lastro.core.names import some
from lastro.lab.decimal_arithmetic import Number
from lastro.lab.run.result import Verdict

FIT_FORMAT = 1
NEAR_BOUND = 0.005
ONLY_ZEROS = "every measure is 0 in the original, and 0 against 0 fits nothing; add a measure of something that happens"


@dataclass(frozen=True)
class Shift:
    """One measure, before and after."""

    scenario: str
    before: MeasureGap
    after: MeasureGap
    moved_by: Sequence[Knob]
    has_happened: bool = True
    """Whether the original's value rests on an event, a gauge or the time."""

    @property
    def is_evidence(self) -> bool:
        return self.has_happened and bool(self.after.original or self.before.remake)

    def to_json(self) -> dict[str, Any]:
        return {
            "scenario": self.scenario,
            "measure": self.after.what,
            "original": self.after.original,
            "before": self.before.remake,
            "after": self.after.remake,
            "share_before": self.before.share,
            "share_after": self.after.share,
            "within": self.after.within,
            "moved_by": [knob.path for knob in self.moved_by],
        }


@dataclass(frozen=True)
class Fit:
    knobs: Sequence[Knob]
    values: Mapping[str, Number]
    """Of the knobs that have an effect."""
    shifts: Sequence[Shift]
    tangled: Sequence[Sequence[Knob]]
    """Sets of values that move fewer measures than there are of them."""
    runs: int
    imitates: str
    out: Path | None
    """None if no value has an effect, so that there is nothing to write."""

    @property
    def verdict(self) -> Verdict:
        if not all(shift.after.within for shift in self.shifts):
            return Verdict.FAIL
        return Verdict.PASS if self._has_evidence else Verdict.INCONCLUSIVE

    @property
    def _has_evidence(self) -> bool:
        return any(shift.is_evidence for shift in self.shifts)

    @property
    def diagnosis(self) -> list[str]:
        idle = [knob for knob in self.knobs if knob.path not in self.values]
        return [
            *[ONLY_ZEROS] * (self.verdict == Verdict.INCONCLUSIVE),
            *(f"{knob.path} has no effect on any measure, from {show(knob.low)} to {show(knob.high)}" for knob in idle),
            *(
                f"{some([knob.path for knob in knobs])} cannot be told apart, so others fit as well; add a measure"
                for knobs in self.tangled
            ),
            *(self._why_open(shift) for shift in self.shifts if not shift.after.within),
        ]

    def tables(self) -> Iterator[Rows]:
        values = [
            [knob.path, show_value(knob.before), *self._after(knob), "" if knob.path in self.values else "no effect"]
            for knob in self.knobs
        ]
        yield Rows(["value", "before", "after", ""], values)
        measures = [
            [each.scenario, each.after.what, show_value(each.after.original)]
            + [text for gap in (each.before, each.after) for text in (show_value(gap.remake), show_gap(gap))]
            + [standing(each.after)]
            for each in self.shifts
        ]
        yield Rows(["scenario", "measure", "original", "before", "gap", "after", "gap", ""], measures)

    def to_json(self) -> dict[str, Any]:
        values = {
            knob.path: {
                "before": knob.before,
                "after": self.values.get(knob.path),
                "range": [knob.low, knob.high],
                "has_effect": knob.path in self.values,
            }
            for knob in self.knobs
        }
        return {
            "format": FIT_FORMAT,
            "verdict": self.verdict,
            "tuning": self.out and str(self.out),
            "imitates": self.imitates,
            "runs": self.runs,
            "values": values,
            "measures": [shift.to_json() for shift in self.shifts],
            "diagnosis": self.diagnosis,
        }

    def _after(self, knob: Knob) -> list[str]:
        return [show(self.values[knob.path]) if knob.path in self.values else ""]

    def _why_open(self, shift: Shift) -> str:
        opening = f"no value closes the gap in {shift.after.what} of {shift.scenario} ({show_gap(shift.after)})"
        if not shift.moved_by:
            return f"{opening}: none of those varied moves it, so vary another, or the mechanism is wrong"
        if stopped := [knob.path for knob in shift.moved_by if self._is_at_a_bound(knob)]:
            return f"{opening}: {some(stopped)} stopped at the end of its range, so widen it, or the mechanism is wrong"
        paths = some([knob.path for knob in shift.moved_by])
        conclusion = "so the mechanism is wrong, unless more --trials find some"
        return f"{opening}: no values of {paths} that were tried suit all the measures, {conclusion}"

    def _is_at_a_bound(self, knob: Knob) -> bool:
        value = self.values[knob.path]
        return value in (knob.value_at(0), knob.value_at(1)) or abs(knob.position_of(value) - 0.5) > 0.5 - NEAR_BOUND
