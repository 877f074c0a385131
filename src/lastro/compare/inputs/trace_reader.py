"""Reads a trace once, and keeps only what a comparison needs."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from lastro.compare.inputs.common_terms import Terms
from lastro.compare.inputs.normalise import Chunk, Translator
from lastro.compare.inputs.record_index import Ledger
from lastro.compare.inputs.recorded_trace import InconclusiveError, Recorded
from lastro.compare.inputs.track_collector import Follower
from lastro.compare.inputs.tracks import Tracks
from lastro.core.names import find_name
from lastro.lab.expressions.aggregates import Aggregate
from lastro.lab.expressions.evaluator import Value
from lastro.lab.run.measures import ALL_GAUGES, Meter
from lastro.lab.trace.file import End

MOMENTS_MAX = 2_000
"""Of the events behind a measure. They are enough to tell a rate from a delay."""


@dataclass(frozen=True)
class Reading:
    end: End
    measures: Mapping[str, Value]
    counts: Counter[str]
    moments: Mapping[Aggregate, Sequence[float]]
    """When the first events happened, for each `stream`."""
    tracks: Mapping[str, Tracks]
    problem: str | None
    """Why the figures prove nothing, though they can be shown."""


def stream(aggregate: Aggregate) -> Aggregate:
    """The events that an aggregate draws on, whatever it does with them."""
    return replace(aggregate, function="count", field=None, percent=None)


def read_trace(recorded: Recorded, terms: Terms, *, with_records: bool = True) -> tuple[Reading, dict[str, Ledger]]:
    reader = _Reader(recorded, terms, with_records=with_records)
    for kind, lines in recorded.trace.chunks():
        if kind == ALL_GAUGES:
            reader.counts[kind] += len(lines)
            for line in lines if reader.follower.follows_gauges else ():
                reader.follower.add_gauges(line["t"], reader.translator.gauges(recorded.trace.gauges_of(line)))
        else:
            reader.add(reader.translator.events(kind, lines))
    if recorded.trace.end is None:
        raise InconclusiveError(f"{recorded.path} has no end, so its run was cut short; record it again")
    return reader.finish(recorded.trace.end), reader.ledgers


class _Reader:
    def __init__(self, recorded: Recorded, terms: Terms, *, with_records: bool) -> None:
        self._recorded, self._terms = recorded, terms
        self._meter = Meter(terms.checks.needs)
        self._moments: dict[Aggregate, list[float]] = {
            stream(each): [] for each in terms.checks.needs.aggregates.values()
        }
        self.translator = Translator(recorded, terms)
        self.follower = Follower(terms)
        self.counts: Counter[str] = Counter()
        self.ledgers = {
            kind: Ledger(terms.declared.events[kind], key)
            for kind, key in terms.declared.records.items()
            if kind in terms.kinds and with_records
        }

    def add(self, chunk: Chunk) -> None:
        events = chunk.as_events()
        self.counts[chunk.kind] += chunk.count
        self._meter.add(events)
        self.follower.add(chunk)
        if chunk.kind in self.ledgers:
            self.ledgers[chunk.kind].add(chunk)
        for source, moments in self._moments.items():
            if source.kind == chunk.kind and len(moments) < MOMENTS_MAX:
                moments += [chunk["t"][row] for row in source.rows(events)[: MOMENTS_MAX - len(moments)]]

    def finish(self, end: End) -> Reading:
        checks = self._terms.checks
        gauges = self.translator.gauges(end.gauges)
        recorded = {*self.counts, *map(self.translator.kind, self._recorded.header.kinds or ())}
        self._meter.set_gauges(gauges)
        self._meter.mark_unrecorded({each.kind for each in self._moments} - recorded)
        measures = {name: self._meter.evaluate(each, end.t) for name, each in checks.measures.items()}
        needs = [each.needs for each in checks.measures.values()]
        lacking = {aggregate.kind for each in needs for aggregate in each.aggregates.values()} - recorded
        lacking |= set(self._absent_fields(aggregate for each in needs for aggregate in each.aggregates.values()))
        lacking |= {gauge for each in needs for gauge in each.gauges.values()} - set(gauges)
        problem, end = self._problem(end, lacking), replace(end, gauges=gauges, output=None)
        return Reading(end, measures, self.counts, self._moments, self.follower.tracks(), problem)

    def _absent_fields(self, aggregates: Iterable[Aggregate]) -> Iterator[str]:
        """A total of a field that is not there would be 0."""
        for each in aggregates:
            if declared := self._recorded.header.declares.events.get(each.kind):
                used = {each.field or "t", *(name for name, _ in each.filters)} - {"t", "tick"}
                yield from (f"{each.kind}.{name}" for name in used if not find_name(name, declared))

    def _problem(self, end: End, lacking: set[str]) -> str | None:
        if not (self.counts or end.output):
            return "is empty: it holds no event"
        if lacking:
            remedy = "import it with --event or --rename" if self._recorded.header.imported else "record it again"
            return f"did not record {', '.join(sorted(lacking))}; {remedy}"
        if end.reason == "limit":
            return f"had not ended at its time limit of {end.t:g} seconds; mend stop_when, or raise limit_s"
        return None
