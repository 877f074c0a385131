"""Collects a trace's timelines."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from lastro.compare.inputs.common_terms import CommonTerms
from lastro.compare.inputs.normalise import EventColumns
from lastro.compare.inputs.subject_index import SubjectIndex, group_label
from lastro.compare.inputs.tracks import Floats, Indices, SubjectKey, Tracks
from lastro.core.lazy_imports import np
from lastro.lab.engine import GaugeValue, Timeline

Samples = tuple[Indices, Floats, Floats]


class TrackCollector:
    """Builds the tracks of every timeline from a trace's events and gauges."""

    def __init__(self, terms: CommonTerms) -> None:
        self._terms = terms
        self._timelines = terms.timelines
        self._subjects = SubjectIndex(terms)
        self._groups: list[Any] = []
        """The group of each id, by its number: the first part of the key, which ordinary events may carry too."""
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
        introduces = chunk.kind in self._subjects.introducers
        timelines = {
            name: timeline
            for name, timeline in self._timelines.items()
            if timeline.events and chunk.kind in self._terms.kinds and (introduces or chunk.kind in timeline.events)
        }
        if not timelines:
            return
        numbers = self._number(chunk)
        if introduces:
            self._subjects.introduce(chunk, numbers)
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
        declared, known = self._subjects.declared, len(self._groups)
        column = self._subjects.number(chunk[declared.id])
        if column.max() >= known:
            found, rows = np.unique(column, return_index=True)
            groups = chunk[declared.key[0] if declared.key else ""]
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
        keys, subjects = self._subjects.keys(), self._subjects.identify(numbers, times_s)
        groups = {group: len(keys) + index for index, group in enumerate(dict.fromkeys(map(group_label, self._groups)))}
        keys += [SubjectKey(group, is_mean=True) for group in groups]
        if (unintroduced := np.flatnonzero(subjects < 0)).size:
            unintroduced = unintroduced[np.argsort(times_s[unintroduced], kind="stable")]
            of_number = np.array([groups[group_label(group)] for group in self._groups], np.int64)
            subjects[unintroduced] = of_number[numbers[unintroduced]]
            for subject in np.unique(subjects[unintroduced]):
                rows = unintroduced[subjects[unintroduced] == subject]
                values[rows] = _running_mean(numbers[rows], values[rows])
        return Tracks.of(keys, subjects, times_s, values, is_path=self._terms.is_path(timeline)).with_pauses()


def _running_mean(members: Indices, values: Floats) -> Floats:
    """The mean over all members after each sample. A member has its first value from the start."""
    order = np.argsort(members, kind="stable")
    is_first = np.diff(members[order], prepend=-1) != 0
    changes = np.zeros_like(values)
    changes[order[1:]] = np.diff(values[order], axis=0)
    changes[order[is_first]] = 0
    return np.asarray((values[order[is_first]].sum(axis=0) + changes.cumsum(axis=0)) / is_first.sum())
