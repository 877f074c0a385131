"""Reads a trace once, and keeps only what a comparison needs."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from lastro.compare.inputs.common_terms import CommonTerms
from lastro.compare.inputs.normalise import EventColumns, Normaliser
from lastro.compare.inputs.record_index import RecordIndex
from lastro.compare.inputs.recorded_trace import InconclusiveError, RecordedTrace
from lastro.compare.inputs.track_collector import TrackCollector
from lastro.compare.inputs.tracks import Tracks
from lastro.core.names import find_name
from lastro.lab.expressions.aggregates import Aggregate
from lastro.lab.expressions.evaluator import Value
from lastro.lab.run.measures import ALL_GAUGES, MeasureEvaluator
from lastro.lab.trace.file import TraceEnd

EVENT_TIMES_MAX = 2_000
"""How many event times are kept for each measure. That is enough to tell a change of rate from a delay."""


@dataclass(frozen=True)
class TraceSummary:
    """What a comparison keeps of one trace."""

    end: TraceEnd
    measures: Mapping[str, Value]
    counts: Counter[str]
    event_times: Mapping[Aggregate, Sequence[float]]
    """The times of the first events that each `event_selection` selects."""
    tracks: Mapping[str, Tracks]
    problem: str | None
    """Why the trace makes the comparison inconclusive. Its figures can still be shown."""


def event_selection(aggregate: Aggregate) -> Aggregate:
    """The aggregate reduced to its kind and filters, so that aggregates over the same events are equal."""
    return replace(aggregate, function="count", field=None, percent=None)


def read_trace(
    recorded: RecordedTrace,
    terms: CommonTerms,
    *,
    with_records: bool = True,
    listener: Callable[[EventColumns], None] | None = None,
) -> tuple[TraceSummary, dict[str, RecordIndex]]:
    """The trace's summary, and an index of each kind of record. The listener is given all the events too."""
    reader = _Reader(recorded, terms, with_records=with_records)
    for kind, lines in recorded.trace.chunks():
        if kind == ALL_GAUGES:
            reader.counts[kind] += len(lines)
            for line in lines if reader.collector.follows_gauges else ():
                reader.collector.add_gauges(line["t"], reader.normaliser.gauges(recorded.trace.gauges_of(line)))
        else:
            reader.add(chunk := reader.normaliser.events(kind, lines))
            if listener:
                listener(chunk)
    if recorded.trace.end is None:
        raise InconclusiveError(f"{recorded.path} has no end, so its run was cut short; record it again")
    return reader.finish(recorded.trace.end), reader.indexes


class _Reader:
    def __init__(self, recorded: RecordedTrace, terms: CommonTerms, *, with_records: bool) -> None:
        self._recorded, self._terms = recorded, terms
        self._meter = MeasureEvaluator(terms.checks.needs)
        self._event_times: dict[Aggregate, list[float]] = {
            event_selection(each): [] for each in terms.checks.needs.aggregates.values()
        }
        self.normaliser = Normaliser(recorded, terms)
        self.collector = TrackCollector(terms)
        self.counts: Counter[str] = Counter()
        self.indexes = {
            kind: RecordIndex(terms.declared.events[kind], key)
            for kind, key in terms.declared.records.items()
            if kind in terms.kinds and with_records
        }

    def add(self, chunk: EventColumns) -> None:
        events = chunk.as_events()
        self.counts[chunk.kind] += chunk.count
        self._meter.add(events)
        self.collector.add(chunk)
        if chunk.kind in self.indexes:
            self.indexes[chunk.kind].add(chunk)
        for source, event_times in self._event_times.items():
            if source.kind == chunk.kind and len(event_times) < EVENT_TIMES_MAX:
                event_times += [chunk["t"][row] for row in source.rows(events)[: EVENT_TIMES_MAX - len(event_times)]]

    def finish(self, end: TraceEnd) -> TraceSummary:
        checks = self._terms.checks
        gauges = self.normaliser.gauges(end.gauges)
        recorded = {*self.counts, *map(self.normaliser.kind, self._recorded.header.kinds or ())}
        self._meter.set_gauges(gauges)
        self._meter.mark_unrecorded({each.kind for each in self._event_times} - recorded)
        measures = {name: self._meter.evaluate(each, end.t) for name, each in checks.measures.items()}
        needs = [each.needs for each in checks.measures.values()]
        lacking = {aggregate.kind for each in needs for aggregate in each.aggregates.values()} - recorded
        lacking |= set(self._absent_fields(aggregate for each in needs for aggregate in each.aggregates.values()))
        lacking |= {gauge for each in needs for gauge in each.gauges.values()} - set(gauges)
        problem, end = self._problem(end, lacking), replace(end, gauges=gauges, output=None)
        return TraceSummary(end, measures, self.counts, self._event_times, self.collector.tracks(), problem)

    def _absent_fields(self, aggregates: Iterable[Aggregate]) -> Iterator[str]:
        """The fields that measures use and the trace lacks. Their totals would silently be 0."""
        for each in aggregates:
            if declared := self._recorded.header.declares.events.get(each.kind):
                used = {each.field or "t", *(name for name, _ in each.filters)} - {"t", "tick"}
                yield from (f"{each.kind}.{name}" for name in used if not find_name(name, declared))

    def _problem(self, end: TraceEnd, lacking: set[str]) -> str | None:
        if not (self.counts or end.output):
            return "is empty: it contains no event"
        if lacking:
            remedy = "import it with --event or --rename" if self._recorded.header.imported else "record it again"
            return f"did not record {', '.join(sorted(lacking))}; {remedy}"
        if end.reason == "limit":
            return f"had not ended at its time limit of {end.t:g} seconds; correct stop_when, or raise limit_s"
        return None
