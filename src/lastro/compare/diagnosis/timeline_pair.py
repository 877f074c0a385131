"""One timeline of two runs, side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lastro.compare.diagnosis.distance import Leeway, Parting, part
from lastro.compare.diagnosis.patterns import Series
from lastro.compare.inputs.trace_reader import Reading
from lastro.compare.inputs.tracks import Key, Tracks


@dataclass(frozen=True)
class Overlay:
    """One subject on both sides, for drawing."""

    key: Key
    original: Series
    remake: Series


@dataclass(frozen=True)
class Moment:
    t: float
    subject: Key
    original: Sequence[float]
    remake: Sequence[float]


class Meeting:
    """One timeline of two runs, with the subjects that they share."""

    def __init__(self, name: str, original: Reading, remake: Reading) -> None:
        ours, theirs = original.tracks[name], remake.tracks[name]
        our_keys, their_keys = set(ours.keys), set(theirs.keys)
        self.keys = [key for key in ours.keys if key in their_keys]
        self.ends_s = (original.end.t, remake.end.t)
        self.missing, self.extra = _lone(ours, their_keys, remake.end.t), _lone(theirs, our_keys, original.end.t)
        self.original, self.remake = ours.only(self.keys), theirs.only(self.keys)

    @property
    def unmatched(self) -> int:
        return len(self.missing) + len(self.extra)

    def part(self, leeway: Leeway) -> Parting:
        return part(self.original, self.remake, leeway, self.ends_s)

    def moment(self, parting: Parting) -> Moment | None:
        if not parting.gap:
            return None
        subject, t = parting.subjects[[parting.first]], parting.times_s[[parting.first]]
        original, remake = (side.at(subject, t)[0].round(6).tolist() for side in (self.original, self.remake))
        return Moment(round(float(t[0]), 6), self.keys[subject[0]], original, remake)

    def overlay(self, subject: int, points_max: int | None = None) -> Overlay:
        sides = [side.series(subject) for side in (self.original, self.remake)]
        if points_max:
            rows = [np.unique(np.linspace(0, len(times_s) - 1, points_max).astype(int)) for times_s, _ in sides]
            sides = [(times_s[each], values[each]) for (times_s, values), each in zip(sides, rows, strict=True)]
        return Overlay(self.keys[subject], *sides)

    def ranked(self) -> list[int]:
        """The subjects that change or differ at all, those farthest apart first."""
        parting = self.part(Leeway(0, 0))
        farthest = np.zeros(len(self.keys))
        np.maximum.at(farthest, parting.subjects, parting.distances)
        order = np.argsort(-farthest, kind="stable")
        return list(order[(farthest[order] > 0) | (np.diff(self.original.starts)[order] > 1)].tolist())


def _lone(tracks: Tracks, others: set[Key], other_end_s: float) -> list[Key]:
    starts_s = tracks.times_s[tracks.starts[:-1]]
    return [key for key, t in zip(tracks.keys, starts_s, strict=True) if key not in others and t <= other_end_s]
