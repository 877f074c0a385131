"""Collects a trace's timelines, and identifies each subject by its key instead of the engine's id."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from typing import Any

from lastro.compare.inputs.common_terms import CommonTerms
from lastro.compare.inputs.normalise import EventColumns
from lastro.compare.inputs.tracks import UNNAMED, Floats, Indices, SubjectKey, Tracks, sort_codes
from lastro.core.lazy_imports import np
from lastro.lab.engine import GaugeValue, Subjects, Timeline

NO_SUBJECTS = Subjects(id="", key=(), introduced_by=())
"""For an engine that declares no subjects. All its events are then about one unnamed subject."""
Samples = tuple[Indices, Floats, Floats]


class TrackCollector:
    """Builds the tracks of every timeline from a trace's events and gauges."""

    def __init__(self, terms: CommonTerms) -> None:
        self._terms = terms
        self._timelines = terms.timelines
        self._subjects = terms.declared.subjects or NO_SUBJECTS
        self._introducers = [kind for kind in self._subjects.introduced_by if kind in terms.kinds]
        self._numbers: dict[Hashable, int] = {}
        """A dense index for each of the engine's ids."""
        self._groups: list[Any] = []
        """Each index's group: the first part of the key, which ordinary events may carry too."""
        self._introductions: list[tuple[float, int, tuple[Any, ...]]] = []
        self._samples: dict[str, list[Samples]] = defaultdict(list)
        self._gauges: dict[str, list[tuple[float, GaugeValue]]] = {
            name: [] for timeline in self._timelines.values() for name in terms.gauges_of(timeline)
        }
        self.follows_gauges = bool(self._gauges)

    def add_gauges(self, t: float, changed: Mapping[str, GaugeValue]) -> None:
        for name, value in changed.items():
            if name in self._gauges and value is not None:
                self._gauges[name].append((t, value))

    def add(self, chunk: EventColumns) -> None:
        introduces = chunk.kind in self._introducers
        timelines = {
            name: timeline
            for name, timeline in self._timelines.items()
            if timeline.events and chunk.kind in self._terms.kinds and (introduces or chunk.kind in timeline.events)
        }
        if not timelines:
            return
        numbers = self._number(chunk)
        if introduces:
            keys = zip(*(chunk[name] for name in self._subjects.key), strict=True)
            self._introductions += zip(chunk["t"], numbers.tolist(), keys, strict=False)
        for name, timeline in timelines.items():
            values = np.array([chunk[field] for field in timeline.fields], float).T
            known = ~np.isnan(values).any(axis=1)
            self._samples[name].append((numbers[known], np.array(chunk["t"], float)[known], values[known]))

    def tracks(self) -> dict[str, Tracks]:
        return {
            name: self._of_events(name, timeline) if timeline.events else self._of_gauges(timeline)
            for name, timeline in self._timelines.items()
        }

    def _number(self, chunk: EventColumns) -> Indices:
        numbers, known = self._numbers, len(self._numbers)
        column = np.array([numbers.setdefault(id_, len(numbers)) for id_ in chunk[self._subjects.id]], np.int64)
        if len(numbers) > known:
            found, rows = np.unique(column, return_index=True)
            groups = chunk[self._subjects.key[0] if self._subjects.key else ""]
            self._groups += [groups[row] for row in rows[found >= known]]
        return column

    def _of_gauges(self, timeline: Timeline) -> Tracks:
        names = self._terms.gauges_of(timeline)
        rows = [(index, *change) for index, name in enumerate(names) for change in self._gauges[name]]
        table = np.array(rows, float).reshape(-1, 3)
        keys = [SubjectKey(name) for name in names]
        return Tracks.of(keys, table[:, 0].astype(np.int64), table[:, 1], table[:, 2:], is_path=False)

    def _of_events(self, name: str, timeline: Timeline) -> Tracks:
        nothing = (np.zeros(0, np.int64), np.zeros(0), np.zeros((0, len(timeline.fields))))
        numbers, times_s, values = map(np.concatenate, zip(nothing, *self._samples.pop(name, ()), strict=True))
        keys, subjects = self._identify(numbers, times_s)
        groups = {group: len(keys) + index for index, group in enumerate(dict.fromkeys(map(_label, self._groups)))}
        keys += [SubjectKey(group, is_mean=True) for group in groups]
        if (unintroduced := np.flatnonzero(subjects < 0)).size:
            unintroduced = unintroduced[np.argsort(times_s[unintroduced], kind="stable")]
            of_number = np.array([groups[_label(group)] for group in self._groups], np.int64)
            subjects[unintroduced] = of_number[numbers[unintroduced]]
            for subject in np.unique(subjects[unintroduced]):
                rows = unintroduced[subjects[unintroduced] == subject]
                values[rows] = _running_mean(numbers[rows], values[rows])
        return Tracks.of(keys, subjects, times_s, values, is_path=self._terms.is_path(timeline)).with_pauses()

    def _identify(self, numbers: Indices, times_s: Floats) -> tuple[list[SubjectKey], Indices]:
        """The keys, and each sample's index among them, or -1 if no event introduced its id.

        An engine may reuse an id, so a sample belongs to the latest introduction of its id.
        """
        if not self._introductions:
            return [], np.full(len(numbers), -1)
        self._introductions.sort(key=lambda each: each[0])
        times, introduced, written = zip(*self._introductions, strict=True)
        ids = np.array(introduced, np.int64)
        codes = sort_codes(ids, np.array(times, float))
        order = np.argsort(codes, kind="stable")
        position = np.searchsorted(codes[order], sort_codes(numbers, times_s), "right") - 1
        latest = order[position]
        return _keys(written), np.where((position >= 0) & (ids[latest] == numbers), latest, -1)


def _keys(written: tuple[tuple[Any, ...], ...]) -> list[SubjectKey]:
    """Subjects with equal keys are numbered in the order of their introduction."""
    uses: Counter[SubjectKey] = Counter()
    keys = []
    for group, *rest in written:
        key = SubjectKey(_label(group), tuple(part for part in rest if part is not None))
        uses[key] += 1
        keys.append(key if uses[key] == 1 else key._replace(rest=(*key.rest, f"#{uses[key]}")))
    return keys


def _label(group: Any) -> str:
    return UNNAMED if group is None else str(group)


def _running_mean(members: Indices, values: Floats) -> Floats:
    """The mean over all members after each sample. A member has its first value from the start."""
    order = np.argsort(members, kind="stable")
    is_first = np.diff(members[order], prepend=-1) != 0
    changes = np.zeros_like(values)
    changes[order[1:]] = np.diff(values[order], axis=0)
    changes[order[is_first]] = 0
    return np.asarray((values[order[is_first]].sum(axis=0) + changes.cumsum(axis=0)) / is_first.sum())
