"""A comparison as tables of text, for both the terminal and the page."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lastro.compare.comparison import Comparison
from lastro.compare.diagnosis.formatting import TINY_SHARE, percent, show
from lastro.compare.events.gap import EventDifference, EventsGap
from lastro.compare.events.rules import TIME
from lastro.compare.gaps.aspect import Aspect
from lastro.compare.gaps.measures import MeasureGap
from lastro.compare.gaps.record_differences import CHANGED, EXTRA, MISSING, PRESENT, RecordDifference, RecordsGap
from lastro.compare.gaps.timelines import TimelineGap
from lastro.compare.plain_programs.text_diff import SPACE
from lastro.core.names import printable, quote

GAP, WITHIN = "GAP", "within"
EVENT_FIELDS_SHOWN = 6


@dataclass(frozen=True)
class TextTable:
    """A table of plain text."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


def aspect_tables(comparison: Comparison) -> list[TextTable]:
    """The tables of measures, timelines, events and records. The last column of each is the status."""
    noise = ["noise"] if len(comparison.seeds) > 1 else []
    measures = [
        [each.what, show_value(each.original), show_value(each.remake), show_gap(each), _amount(each.allowed)]
        + [_amount(each.noise)] * len(noise)
        + [show_status(each)]
        for each in comparison.of(MeasureGap)
    ]
    timelines = [
        [
            each.what,
            f"{each.diverged:,} of {each.subjects:,}",
            _divergence_time(each),
            _amount(each.gap, 6),
            str(each.allowance),
        ]
        + [_amount(each.noise)] * len(noise)
        + [show_status(each)]
        for each in comparison.of(TimelineGap)
    ]
    events = [
        [each.what, *(f"{count:,}" for count in (each.original, each.remake)), *_event_cells(each), show_status(each)]
        for each in comparison.of(EventsGap)
    ]
    records = [
        [each.what, *(f"{count:,}" for count in _counts(each)), show_status(each)]
        for each in comparison.of(RecordsGap)
        if each.original or each.remake or not comparison.has_plain_program
    ]
    tables = [
        TextTable(["measure", "original", "remake", "gap", "allowed", *noise, ""], measures),
        TextTable(["timeline", "diverged", "first at", "gap", "allowed", *noise, ""], timelines),
        TextTable(["events", "original", "remake", "differ", "first at", "allowed", ""], events),
        TextTable(["records", "original", "remake", MISSING, EXTRA, CHANGED, "accepted", ""], records),
    ]
    return [table for table in tables if table.rows]


def fidelity_table(comparisons: Sequence[Comparison]) -> TextTable:
    """One row per scenario. It has no column for the verdict, which the terminal and the page style differently."""
    rows = []
    for each in comparisons:
        first = first_to_diverge(each)
        worst = [each.worst.what, show_gap(each.worst)] if each.worst else ["", ""]
        rows.append(
            [each.name, _count_matching(each), *worst, f"{first.what} at {_divergence_time(first)}" if first else ""]
        )
    headings = ["scenario", "matching", "worst measure", "gap", "first to diverge"]
    kept = [at for at in range(len(headings)) if at < 2 or any(row[at] for row in rows)]
    return TextTable([headings[at] for at in kept], [[row[at] for at in kept] for row in rows])


def first_to_diverge(comparison: Comparison) -> TimelineGap | EventsGap | None:
    """The timeline or the kind of event with the earliest gap."""
    timed: list[TimelineGap | EventsGap] = [*comparison.of(TimelineGap), *comparison.of(EventsGap)]
    diverged = [each for each in timed if each.is_gap and each.first]
    return min(diverged, key=lambda each: each.first.t if each.first else 0, default=None)


def event_table(difference: EventDifference) -> TextTable:
    """An event that differs, among its neighbours on each side. Fields that are the same in all of them come last."""
    sides = {"original": difference.original, "remake": difference.remake}
    events = [event for each in sides.values() for event in (*each.before, each.event, *each.after) if event]
    names = [name for name in events[0] if name != TIME]
    names.sort(key=lambda name: (name not in difference.fields, len({event[name] for event in events}) == 1))
    names = [name for name in events[0] if name in (TIME, *names[:EVENT_FIELDS_SHOWN])]
    rows = []
    for side, each in sides.items():
        for event in (*each.before, each.event, *each.after):
            cells = [quote(event[name]) if event else "-" for name in names]
            rows.append([side, *cells, GAP if event is each.event else ""])
    return TextTable(["", *names, ""], rows)


def _event_cells(events: EventsGap) -> list[str]:
    if events.within is None:
        return ["", "", "any"]
    fields_by_limit: dict[str, list[str]] = {}
    for name, limit in events.allowed.items():
        fields_by_limit.setdefault(limit, []).append(name)
    allowed = [f"{', '.join(names)} {limit}" for limit, names in fields_by_limit.items()] + ["noise"] * bool(
        events.noise
    )
    return [f"{events.counts.total():,}", _divergence_time(events), "; ".join(allowed)]


def record_table(records: RecordsGap) -> TextTable:
    rows = [
        [each.what, each.sort, *(_cell(each, value) for value in (each.original, each.remake))]
        for differences in records.listed.values()
        for each in differences
    ]
    return TextTable(["record", "difference", "original", "remake"], rows)


def _cell(difference: RecordDifference, value: object) -> str:
    """With invisible characters spelt out, and spaces at either end made visible."""
    shown = difference.text if difference.text is not None and value == PRESENT else value
    return re.sub(r"^ +| +$", lambda found: SPACE * len(found[0]), printable("" if shown is None else str(shown)))


def remarks(comparison: Comparison) -> Iterator[str]:
    """The notes that follow the diagnosis: accepted differences, and then the caveats."""
    for aspect in comparison.aspects:
        for reason in (*aspect.accepted, *(aspect.reasons if isinstance(aspect, RecordsGap) else ())):
            yield f"accepted in {aspect.what}: {reason}"
    for aspect in comparison.of(RecordsGap):
        for what, text in aspect.unpinned.items():
            yield f"{what} is accepted with any values; write {quote(text)} in place of 'present' to pin its values"
    yield from caveats(comparison)


def caveats(comparison: Comparison) -> list[str]:
    """The notes that limit what a pass means."""
    return [*(f"loosened: {sentence}" for sentence in comparison.loosenings), *comparison.notes]


def show_status(aspect: Aspect) -> str:
    if aspect.accepted:
        return "accepted"
    return {True: WITHIN, False: GAP, None: "not judged"}[aspect.within]


def show_value(value: object) -> str:
    return "none" if value is None else show(value)


def show_gap(measure: MeasureGap) -> str:
    if measure.difference is None:
        return "" if measure.original == measure.remake else "differs"
    sign = "+" if measure.difference > 0 else "-" if measure.difference < 0 else ""
    share = measure.share
    if share is None or (abs(share) < TINY_SHARE and not measure.within):
        return sign + show(abs(measure.difference))
    return sign + percent(share) if abs(share) >= TINY_SHARE else percent(0)


def _count_matching(comparison: Comparison) -> str:
    judged = [each for each in comparison.judged if each.is_evidence or each.is_gap or not comparison.has_plain_program]
    accepted = sum(
        bool(each.accepted or (isinstance(each, RecordsGap) and each.within and each.reasons)) for each in judged
    )
    matching = f"{sum(not each.is_gap for each in judged) - accepted} of {len(judged)}" if judged else ""
    return f"{matching}, {accepted} accepted" if accepted else matching


def _amount(value: float | None, digits: int = 3) -> str:
    return "" if value is None else show(value, digits)


def _divergence_time(aspect: TimelineGap | EventsGap) -> str:
    return f"{show(aspect.first.t)} s" if aspect.first else ""


def _counts(records: RecordsGap) -> list[int]:
    return [
        records.original,
        records.remake,
        *(records.counts[sort] for sort in (MISSING, EXTRA, CHANGED)),
        records.excused,
    ]
