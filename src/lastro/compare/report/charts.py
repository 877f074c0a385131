"""Lays out the charts of measures and records. Sizes are percentages of the width, and the page draws them in CSS."""

from dataclasses import dataclass

from lastro.compare.comparison import Comparison
from lastro.compare.gaps.measures import MeasureGap
from lastro.compare.gaps.record_differences import CHANGED, EXTRA, MISSING, RecordsGap
from lastro.compare.report.tables import show_gap, show_status
from lastro.lab.decimal_arithmetic import is_number

ROWS_MAX = 12
SPANS = [step * 10.0**power for power in range(-6, 4) for step in (1, 2, 5)]
SPAN_WITHOUT_GAPS = 0.01


@dataclass(frozen=True)
class Dot:
    """One measure's row in the chart."""

    what: str
    at: float
    """The remake's position. The original is at 50."""
    band: float
    """The width of what is allowed, around the original."""
    gap: str
    status: str


@dataclass(frozen=True)
class MeasureChart:
    """A dot plot of how far each measure is from the original's value."""

    dots: list[Dot]
    span: str
    """How far from the original each end is."""
    left_out: int


@dataclass(frozen=True)
class Bar:
    """A labelled count of records."""

    label: str
    count: int
    width: float
    sort: str = CHANGED


@dataclass(frozen=True)
class RecordChart:
    """A stacked bar of one kind of record, and a bar for each field that changed."""

    parts: list[Bar]
    """The segments of the stacked bar: matching, changed, missing and extra records."""
    fields: list[Bar]
    """The changes in each field, as a share of all the records."""
    left_out: int


def chart_measures(comparison: Comparison) -> MeasureChart:
    """Charts the numeric measures. Each gap is a share of the original's value, so one scale serves them all."""
    numbers = [each for each in comparison.of(MeasureGap) if each.difference is not None]
    drawn = sorted(numbers, key=lambda each: not each.is_gap)[:ROWS_MAX]
    span = _round_up(max((size for each in drawn for size in (abs(each.share or 0), _allowed_share(each))), default=0))
    dots = [
        Dot(
            each.what,
            50 + 50 * _position(each, span),
            100 * min(_allowed_share(each) / span, 1),
            show_gap(each),
            show_status(each),
        )
        for each in drawn
    ]
    return MeasureChart(dots, f"{100 * span:g}%", len(numbers) - len(drawn))


def chart_records(records: RecordsGap) -> RecordChart:
    counts = {sort: records.counts[sort] for sort in (CHANGED, MISSING, EXTRA)}
    alike, whole = records.original - counts[CHANGED] - counts[MISSING], records.original + counts[EXTRA]
    labels = {"alike": "matching or accepted" if records.excused else "matching"}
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


def _allowed_share(measure: MeasureGap) -> float:
    if not (is_number(measure.original) and measure.original):
        return 0
    return max(measure.allowed or 0, measure.noise or 0) / abs(measure.original)


def _position(measure: MeasureGap, span: float) -> float:
    """The dot's position from -1 to 1. If the original is 0 there is no share, and it is drawn at the end."""
    if measure.share is None:
        return 1 if (measure.difference or 0) > 0 else -1
    return max(-1, min(measure.share / span, 1))
