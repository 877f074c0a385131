"""The result of a fit: the values that it found, and why any gap remains."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lastro.compare.diagnosis.formatting import show
from lastro.compare.events.gap import EventsGap
from lastro.compare.fit.parameters import FitParameter
from lastro.compare.gaps.measures import MeasureGap
from lastro.compare.report.tables import TextTable, show_gap, show_status, show_value
from lastro.core.names import abridge
from lastro.lab.decimal_arithmetic import Number
from lastro.lab.run.result import Verdict

FIT_FORMAT = 1
NEAR_BOUND = 0.005
ONLY_ZEROS = "every measure is 0 in the original, so there is nothing to fit; add a measure of something that happens"


@dataclass(frozen=True)
class MeasureChange:
    """One measure's gap before and after the fit."""

    scenario: str
    before: MeasureGap
    after: MeasureGap
    moved_by: Sequence[FitParameter]
    has_happened: bool = True
    """Whether the original's value comes from an event, a gauge or the time."""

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
            "moved_by": [parameter.path for parameter in self.moved_by],
        }


@dataclass(frozen=True)
class FitResult:
    """The result of `lastro fit`."""

    parameters: Sequence[FitParameter]
    values: Mapping[str, Number]
    """The fitted values, of the parameters that have an effect."""
    measure_changes: Sequence[MeasureChange]
    underdetermined: Sequence[Sequence[FitParameter]]
    """Sets of parameters that together affect fewer measures than there are parameters, so many solutions fit."""
    runs: int
    imitates: str | None
    """None for a fit to goals."""
    out: Path | None
    """None if no value has an effect, so that there is nothing to write."""
    event_gaps: Mapping[str, Sequence[EventsGap]]
    """By scenario, the events that still differ. The search does not aim at them, so the verdict is not about them."""

    @property
    def verdict(self) -> Verdict:
        if not all(change.after.within for change in self.measure_changes):
            return Verdict.FAIL
        return Verdict.PASS if self._has_evidence else Verdict.INCONCLUSIVE

    @property
    def _has_evidence(self) -> bool:
        return any(change.is_evidence for change in self.measure_changes)

    @property
    def diagnosis(self) -> list[str]:
        idle = [parameter for parameter in self.parameters if parameter.path not in self.values]
        return [
            *[ONLY_ZEROS] * (self.verdict == Verdict.INCONCLUSIVE),
            *(
                f"{parameter.path} has no effect on any measure, from {show(parameter.low)} to {show(parameter.high)}"
                for parameter in idle
            ),
            *(
                f"{abridge([each.path for each in parameters])} cannot be told apart, "
                "so other values fit equally well; "
                "add a measure that depends on only one of them"
                for parameters in self.underdetermined
            ),
            *(self._explain_gap(change) for change in self.measure_changes if not change.after.within),
        ]

    @property
    def remaining(self) -> list[str]:
        """A sentence for each scenario whose comparison will fail for its events."""
        return [
            f"the events of {name} still differ, so its comparison fails; {gaps[0].diagnosis[-1]}"
            for name, gaps in self.event_gaps.items()
            if gaps
        ]

    def tables(self) -> Iterator[TextTable]:
        values = [
            [
                parameter.path,
                show_value(parameter.before),
                *self._after(parameter),
                "" if parameter.path in self.values else "no effect",
            ]
            for parameter in self.parameters
        ]
        yield TextTable(["value", "before", "after", ""], values)
        measures = [
            [each.scenario, each.after.what, show_value(each.after.original)]
            + [text for gap in (each.before, each.after) for text in (show_value(gap.remake), show_gap(gap))]
            + [show_status(each.after)]
            for each in self.measure_changes
        ]
        yield TextTable(
            ["scenario", "measure", "original" if self.imitates else "goal", "before", "gap", "after", "gap", ""],
            measures,
        )

    def to_json(self) -> dict[str, Any]:
        values = {
            parameter.path: {
                "before": parameter.before,
                "after": self.values.get(parameter.path),
                "range": [parameter.low, parameter.high],
                "has_effect": parameter.path in self.values,
            }
            for parameter in self.parameters
        }
        return {
            "format": FIT_FORMAT,
            "verdict": self.verdict,
            "tuning": self.out and str(self.out),
            "imitates": self.imitates,
            "runs": self.runs,
            "values": values,
            "measures": [change.to_json() for change in self.measure_changes],
            "diagnosis": self.diagnosis,
            "events": [
                {"scenario": name, "what": each.what, **each.to_json()}
                for name, gaps in self.event_gaps.items()
                for each in gaps
            ],
        }

    def _after(self, parameter: FitParameter) -> list[str]:
        return [show(self.values[parameter.path]) if parameter.path in self.values else ""]

    def _explain_gap(self, change: MeasureChange) -> str:
        opening = f"no value closes the gap in {change.after.what} of {change.scenario} ({show_gap(change.after)})"
        if not change.moved_by:
            return f"{opening}: none of the varied values affects it; vary another, or else the mechanism is wrong"
        if stopped := [parameter.path for parameter in change.moved_by if self._is_at_a_bound(parameter)]:
            remedy = "widen the range, or else the mechanism is wrong"
            return f"{opening}: {abridge(stopped)} stopped at the end of its range; {remedy}"
        paths = abridge([parameter.path for parameter in change.moved_by])
        remedy = "raise --trials, or else the mechanism is wrong"
        return f"{opening}: no values of {paths} that were tried fit all the measures; {remedy}"

    def _is_at_a_bound(self, parameter: FitParameter) -> bool:
        value = self.values[parameter.path]
        return (
            value in (parameter.value_at(0), parameter.value_at(1))
            or abs(parameter.position_of(value) - 0.5) > 0.5 - NEAR_BOUND
        )
