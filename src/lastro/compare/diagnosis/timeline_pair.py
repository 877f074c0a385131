"""One timeline of two runs, with their subjects matched by key."""

from collections.abc import Sequence
from dataclasses import dataclass

from lastro.compare.diagnosis.distance import Allowance, Divergence, find_divergence
from lastro.compare.diagnosis.patterns import Series
from lastro.compare.inputs.trace_reader import TraceSummary
from lastro.compare.inputs.tracks import SubjectKey, Tracks
from lastro.core.lazy_imports import np


@dataclass(frozen=True)
class SeriesPair:
    """One subject's series on both sides."""

    key: SubjectKey
    original: Series
    remake: Series


@dataclass(frozen=True)
class DivergencePoint:
    """A time at which one subject differs, and its values on both sides."""

    t: float
    subject: SubjectKey
    original: Sequence[float]
    remake: Sequence[float]


class TimelinePair:
    """One timeline of two runs. `original` and `remake` contain the subjects that both have, in one order."""

    def __init__(self, name: str, original: TraceSummary, remake: TraceSummary) -> None:
        ours, theirs = original.tracks[name], remake.tracks[name]
        our_keys, their_keys = set(ours.keys), set(theirs.keys)
        self.keys = [key for key in ours.keys if key in their_keys]
        self.ends_s = (original.end.t, remake.end.t)
        self.missing, self.extra = (
            _unmatched_keys(ours, their_keys, remake.end.t),
            _unmatched_keys(theirs, our_keys, original.end.t),
        )
        self.original, self.remake = ours.only(self.keys), theirs.only(self.keys)

    @property
    def unmatched(self) -> int:
        return len(self.missing) + len(self.extra)

    def find_divergence(self, allowance: Allowance) -> Divergence:
        return find_divergence(self.original, self.remake, allowance, self.ends_s)

    def first_divergence(self, divergence: Divergence) -> DivergencePoint | None:
        """Where the sides first diverge, or None if they never do."""
        if not divergence.gap:
            return None
        subject, t = divergence.subjects[[divergence.first]], divergence.times_s[[divergence.first]]
        original, remake = (side.at(subject, t)[0].round(6).tolist() for side in (self.original, self.remake))
        return DivergencePoint(round(float(t[0]), 6), self.keys[subject[0]], original, remake)

    def overlay(self, subject: int, points_max: int | None = None) -> SeriesPair:
        sides = [side.series(subject) for side in (self.original, self.remake)]
        if points_max:
            rows = [np.unique(np.linspace(0, len(times_s) - 1, points_max).astype(int)) for times_s, _ in sides]
            sides = [(times_s[each], values[each]) for (times_s, values), each in zip(sides, rows, strict=True)]
        return SeriesPair(self.keys[subject], *sides)

    def ranked(self) -> list[int]:
        """The subjects that change or differ at all, those farthest apart first."""
        divergence = self.find_divergence(Allowance(0, 0))
        farthest = np.zeros(len(self.keys))
        np.maximum.at(farthest, divergence.subjects, divergence.distances)
        order = np.argsort(-farthest, kind="stable")
        return list(order[(farthest[order] > 0) | (np.diff(self.original.starts)[order] > 1)].tolist())


def _unmatched_keys(tracks: Tracks, others: set[SubjectKey], other_end_s: float) -> list[SubjectKey]:
    """The subjects that the other side lacks, except those that first appear after its run has ended."""
    starts_s = tracks.times_s[tracks.starts[:-1]]
    return [key for key, t in zip(tracks.keys, starts_s, strict=True) if key not in others and t <= other_end_s]
