"""Compares the scenario's measures."""

import ast
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from lastro.compare.diagnosis.formatting import TINY_SHARE, percent, show
from lastro.compare.diagnosis.patterns import find_rate_change
from lastro.compare.gaps.aspect import Aspect
from lastro.compare.inputs.common_terms import CommonTerms
from lastro.compare.inputs.trace_reader import EVENT_TIMES_MAX, TraceSummary, event_selection
from lastro.core.lazy_imports import np
from lastro.lab.decimal_arithmetic import is_number, to_fraction, to_number
from lastro.lab.engine import GaugeValue
from lastro.lab.expressions.aggregates import Aggregate
from lastro.lab.expressions.evaluator import UNKNOWN, Value
from lastro.lab.expressions.scope import TIME_SLOT, CheckedExpression
from lastro.lab.scenario.model import Tolerance

NOISE_DEVIATIONS = 2
EQUAL = Tolerance(0, is_percentage=False)


@dataclass(kw_only=True)
class MeasureGap(Aspect):
    """One measure's value on each side."""

    original: GaugeValue
    remake: GaugeValue
    """Over several seeds, each side has the mean of a number, or the commonest of any other value."""
    allowed: float | None = None
    noise: float | None = None
    """How much the original varies between seeds. A smaller difference is not a gap."""

    @property
    def difference(self) -> float | None:
        if not is_number(self.original) or not is_number(self.remake):
            return None
        return to_number(to_fraction(self.remake) - to_fraction(self.original))

    @property
    def share(self) -> float | None:
        """The difference as a share of the original's value."""
        if self.difference is None or not is_number(self.original):
            return None
        return self.difference / abs(self.original) if self.original else None if self.difference else 0

    def accept_values(self) -> dict[str, Any]:
        return {"original": self.original, "remake": self.remake}

    def to_json(self) -> dict[str, Any]:
        sizes = {"difference": self.difference, "share": self.share, "allowed": self.allowed, "noise": self.noise}
        return {**super().to_json(), **sizes}


def sole_aggregate(measure: CheckedExpression) -> Aggregate | None:
    """The measure's call, if it is one call and nothing else."""
    return measure.needs.aggregates.get(measure.tree.id) if isinstance(measure.tree, ast.Name) else None


def is_time(measure: CheckedExpression) -> bool:
    """Whether the measure is a time in the run, such as `first('died')`."""
    if aggregate := sole_aggregate(measure):
        return aggregate.function in ("first", "last", "min", "max") and aggregate.field in (None, "t")
    return isinstance(measure.tree, ast.Name) and measure.tree.id == TIME_SLOT


def has_evidence(measure: CheckedExpression, summaries: Sequence[TraceSummary]) -> bool:
    """Whether its value comes from an event that happened, a gauge or the time."""
    selections = map(event_selection, measure.needs.aggregates.values())
    happened = any(summary.event_times[each] for each in selections for summary in summaries)
    return happened or bool(measure.needs.gauges) or is_time(measure)


def judge_measure(
    name: str, originals: Sequence[Value], remakes: Sequence[Value], tolerance: Tolerance | None
) -> MeasureGap:
    """Judge one measure from its values on each seed. The result has no diagnosis."""
    gap = MeasureGap(what=name, within=None, original=_summary(originals), remake=_summary(remakes))
    tolerance = tolerance or EQUAL
    if tolerance.is_any or all(value is UNKNOWN for value in (*originals, *remakes)):
        return gap
    # The remake may do whatever the original sometimes does.
    gap.within = set(map(_outcome, remakes)) <= set(map(_outcome, originals))
    if is_number(gap.original):
        numbers = [value for value in originals if is_number(value)]
        gap.allowed = tolerance.allowed(gap.original)
        gap.noise = NOISE_DEVIATIONS * statistics.stdev(numbers) if len(numbers) > 1 else None
        gap.within &= gap.difference is not None and abs(gap.difference) <= max(gap.allowed, gap.noise or 0)
    return gap


def compare_measures(
    originals: Sequence[TraceSummary], remakes: Sequence[TraceSummary], terms: CommonTerms
) -> Iterator[MeasureGap]:
    for name, measure in terms.checks.measures.items():
        values = [[summary.measures[name] for summary in side] for side in (originals, remakes)]
        gap = judge_measure(name, values[0], values[1], terms.checks.tolerances.get(name))
        selections = list(dict.fromkeys(map(event_selection, measure.needs.aggregates.values())))
        gap.is_evidence = has_evidence(measure, (*originals, *remakes))
        if gap.within is False:
            causes = (_cause(each, originals, remakes, terms.coarse_tick_s) for each in selections)
            gap.diagnosis = [_describe(gap, measure, *values), *filter(None, causes)]
        yield gap


def kinds_that_measures_report(
    originals: Sequence[TraceSummary], remakes: Sequence[TraceSummary], terms: CommonTerms
) -> set[str]:
    """The kinds of event all of which a judged measure covers, and in which it has found a difference."""
    return {
        each.kind
        for name, measure in terms.checks.measures.items()
        if _is_judged_and_differs(name, originals, remakes, terms)
        for each in map(event_selection, measure.needs.aggregates.values())
        if all(
            len(one.event_times[each]) == min(one.counts[each.kind], EVENT_TIMES_MAX) for one in (*originals, *remakes)
        )
    }


def _is_judged_and_differs(
    name: str, originals: Sequence[TraceSummary], remakes: Sequence[TraceSummary], terms: CommonTerms
) -> bool:
    """Whether the measure is judged and differs. If it is equal, it says nothing of missing events."""
    tolerance = terms.checks.tolerances.get(name)
    values = [{summary.measures[name] for summary in side} for side in (originals, remakes)]
    return values[0] != values[1] and not (tolerance and tolerance.is_any)


def _summary(values: Sequence[Value]) -> GaugeValue:
    if numbers := [to_fraction(value) for value in values if is_number(value)]:
        return to_number(statistics.mean(numbers))
    known = [value for value in values if value is not UNKNOWN]
    return statistics.mode(known) if known else None


def _outcome(value: Value) -> object:
    return float if is_number(value) else value


def _describe(gap: MeasureGap, measure: CheckedExpression, originals: Sequence[Value], remakes: Sequence[Value]) -> str:
    if all(value is UNKNOWN for value in remakes):
        return f"{gap.what} has no value in the remake, and is {show(gap.original)} in the original"
    if all(value is UNKNOWN for value in originals):
        return f"{gap.what} is {show(gap.remake)} in the remake, and has no value in the original"
    outcomes = set(map(_outcome, originals))
    if unexpected := [value for value in remakes if _outcome(value) not in outcomes]:
        seeds = f" on {len(unexpected)} of {len(remakes)} seeds" if len(remakes) > 1 else ""
        return f"{gap.what} is {show(unexpected[0])} in the remake{seeds}, and {show(gap.original)} in the original"
    if gap.difference is None:
        return f"{gap.what} is {show(gap.remake)} in the remake, and {show(gap.original)} in the original"
    if is_time(measure):
        size = f"{show(abs(gap.difference), 4)} s {'later' if gap.difference > 0 else 'earlier'}"
    else:
        amount = show(abs(gap.difference)) if gap.share is None or abs(gap.share) < TINY_SHARE else percent(gap.share)
        size = f"{amount} {'higher' if gap.difference > 0 else 'lower'}"
    allowance = f"tolerance {show(gap.allowed, 3)}" if gap.allowed else "no tolerance"
    allowance += f", noise between seeds {show(gap.noise, 3)}" if gap.noise else ""
    digits = 17 if show(gap.remake) == show(gap.original) else 6
    figures = f"{show(gap.remake, digits)} against {show(gap.original, digits)}"
    return f"{gap.what} is {size} in the remake ({figures}; {allowance})"


def _cause(
    source: Aggregate, originals: Sequence[TraceSummary], remakes: Sequence[TraceSummary], tick_s: float
) -> str | None:
    """What differs in the events that a measure uses, if there is a simple pattern."""
    filters = str(source).removeprefix(f"count({source.kind!r}").removeprefix(", ").removesuffix(")")
    events = f"{source.kind!r} events" + (f" with {filters}" if filters else "")
    happened = [any(summary.event_times[source] for summary in side) for side in (originals, remakes)]
    if happened[0] != happened[1]:
        return describe_one_sided(events, "some", is_in_original=happened[0])
    original_s, remake_s = originals[0].event_times[source], remakes[0].event_times[source]
    count = min(len(original_s), len(remake_s))
    rate_change = find_rate_change(np.array(original_s[:count], float), np.array(remake_s[:count], float), tick_s)
    return f"{events}: {rate_change}" if rate_change else None


def describe_one_sided(events: str, count: str, *, is_in_original: bool) -> str:
    having, lacking = ("original", "remake") if is_in_original else ("remake", "original")
    return f"the {lacking} has no {events}, and the {having} has {count}"
