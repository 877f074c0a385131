"""The shapes of the charts of measures and of records, in percent of their width. The page draws them in CSS."""

from dataclasses import dataclass

from lastro.compare.comparison import Comparison
from lastro.compare.measures import MeasureGap
from lastro.compare.record_differences import CHANGED, EXTRA, MISSING, RecordsGap
from lastro.compare.report.tables import show_gap, standing
from lastro.lab.decimal_arithmetic import is_number

ROWS_MAX = 12
SPANS = [step * 10.0**power for power in range(-6, 4) for step in (1, 2, 5)]
SPAN_WITHOUT_GAPS = 0.01


@dataclass(frozen=True)
class Dot:
    what: str
    at: float
    """The original is at 50."""
    band: float
    """The width of what is allowed, around the original."""
    gap: str
    standing: str


@dataclass(frozen=True)
class MeasureChart:
    dots: list[Dot]
    span: str
    """How far from the original each end is."""
    left_out: int


@dataclass(frozen=True)
class Bar:
    label: str
    count: int
    width: float
    sort: str = CHANGED


@dataclass(frozen=True)
class RecordChart:
    parts: list[Bar]
    """Side by side, all the records."""
    fields: list[Bar]
    """The changes in each field, as a share of all the records."""
    left_out: int


def chart_measures(comparison: Comparison) -> MeasureChart:
    """Those with a number on both sides, each as a share of the original's, so that one scale serves them all."""
    numbers = [each for each in comparison.of(MeasureGap) if each.difference is not None]
    drawn = sorted(numbers, key=lambda each: not each.is_gap)[:ROWS_MAX]
    span = _round_up(max((size for each in drawn for size in (abs(each.share or 0), _leeway(each))), default=0))
    dots = [
        Dot(each.what, 50 + 50 * _side(each, span), 100 * min(_leeway(each) / span, 1), show_gap(each), standing(each))
        for each in drawn
    ]
    return MeasureChart(dots, f"{100 * span:g}%", len(numbers) - len(drawn))


def chart_records(records: RecordsGap) -> RecordChart:
    counts = {sort: records.counts[sort] for sort in (CHANGED, MISSING, EXTRA)}
    alike, whole = records.original - counts[CHANGED] - counts[MISSING], records.original + counts[EXTRA]
    labels = {"alike": "alike or accepted"} if records.excused else {}
    parts = [
        Bar(labels.get(sort, sort), count, 100 * count / whole, sort)
        for sort, count in {"alike": alike, **counts}.items()
        if count > 0
    ]
    changes = records.by_field.most_common(ROWS_MAX)
    fields = [Bar(name, count, 100 * count / whole) for name, count in changes]
    return RecordChart(parts, fields, len(records.by_field) - len(fields))


def _round_up(share: float) -> float:
    return next((span for span in SPANS if span >= share), SPANS[-1]) if share else SPAN_WITHOUT_GAPS


def _leeway(measure: MeasureGap) -> float:
    if not (is_number(measure.original) and measure.original):
        return 0
    return max(measure.allowed or 0, measure.noise or 0) / abs(measure.original)


def _side(measure: MeasureGap, span: float) -> float:
    """From -1 to 1. A difference from nothing is no share of it, and is drawn at the end."""
    if measure.share is None:
        return 1 if (measure.difference or 0) > 0 else -1
    return max(-1, min(measure.share / span, 1))
