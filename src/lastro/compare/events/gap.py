"""The result of comparing one kind of event, with the first that differs and its neighbours."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from lastro.compare.events.matching import EventMatch
from lastro.compare.events.table import EventTable
from lastro.compare.gaps.aspect import Aspect
from lastro.compare.gaps.record_differences import CHANGED, EXTRA, MISSING
from lastro.core.lazy_imports import np

NEIGHBOURS = 2
Event = Mapping[str, Any]


@dataclass(frozen=True)
class EventExcerpt:
    """One side's events around a difference."""

    before: Sequence[Event]
    event: Event | None
    """None if this side lacks it."""
    after: Sequence[Event]


@dataclass(frozen=True)
class EventDifference:
    """One event that differs. Its attributes are the keys that `--json` prints."""

    sort: str
    """`missing`, `extra` or `changed`."""
    seed: int
    t: float
    subject: str | None
    fields: Sequence[str]
    original: EventExcerpt
    remake: EventExcerpt


@dataclass(kw_only=True)
class EventsGap(Aspect):
    """The differences in one kind of event, summed over all seeds."""

    original: int
    remake: int
    counts: Counter[str] = field(default_factory=Counter)
    """How many events are missing, extra and changed."""
    by_field: Counter[str] = field(default_factory=Counter)
    sizes: Mapping[str, float] = field(default_factory=dict)
    """How wrong each field is in all: 1 for an event that one side lacks, and from 0.5 to 1 for a wrong value."""
    excused: int = 0
    allowed: Mapping[str, str] = field(default_factory=dict)
    noise: Sequence[str] = ()
    """What varies between the original's seeds, and so is compared only by its distribution."""
    first: EventDifference | None = None
    digest: str | None = None
    """Of all the differences."""

    def accept_values(self) -> dict[str, Any]:
        if self.original and self.remake:
            return {"digest": self.digest}
        return {"original": self.original, "remake": self.remake}

    def to_json(self) -> dict[str, Any]:
        return {
            **super().to_json(),
            "original": self.original,
            "remake": self.remake,
            "counts": {**{sort: self.counts[sort] for sort in (MISSING, EXTRA, CHANGED)}, "excused": self.excused},
            "fields": dict(self.by_field),
            "allowed": dict(self.allowed),
            "noise": list(self.noise),
            "first_difference": self.first and asdict(self.first),
            "digest": self.digest,
        }


def first_difference(match: EventMatch, seed: int, subject_field: str | None) -> EventDifference:
    """The earliest difference of a match that has one."""
    original, remake = match.original, match.remake
    ours, theirs = match.changed
    times_s = {
        CHANGED: np.minimum(original.times_s[ours], remake.times_s[theirs]),
        MISSING: original.times_s[match.missing],
        EXTRA: remake.times_s[match.extra],
    }
    sort = min(times_s, key=lambda each: times_s[each].min(initial=np.inf))
    at = int(times_s[sort].argmin())
    our_row = None if sort == EXTRA else int((ours if sort == CHANGED else match.missing)[at])
    their_row = None if sort == MISSING else int((theirs if sort == CHANGED else match.extra)[at])
    table, row = (remake, their_row or 0) if our_row is None else (original, our_row)
    t, subject = round(float(times_s[sort][at]), 6), table.event(row)[subject_field] if subject_field else None
    shown = [np.arange(len(each)) for each in (original, remake)]
    if subject_field:
        # If the other side has no event of this subject, it may have given this one to another.
        own = [
            np.flatnonzero(each.columns[subject_field] == table.columns[subject_field][row])
            for each in (original, remake)
        ]
        shown = own if all(map(len, own)) else shown
    fields = [name for name, flags in match.changes.items() if sort == CHANGED and flags[at]]
    excerpts = _excerpt(original, shown[0], our_row, t), _excerpt(remake, shown[1], their_row, t)
    return EventDifference(sort, seed, t, subject, fields, *excerpts)


def _excerpt(table: EventTable, rows: Any, row: int | None, t: float) -> EventExcerpt:
    at = int(np.searchsorted(table.times_s[rows], t) if row is None else np.searchsorted(rows, row))
    before, after = rows[max(at - NEIGHBOURS, 0) : at], rows[at + (row is not None) :][:NEIGHBOURS]
    event = None if row is None else table.event(row)
    return EventExcerpt(list(map(table.event, before)), event, list(map(table.event, after)))
