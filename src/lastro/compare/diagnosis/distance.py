"""Finds the samples at which two sides' tracks are further apart than is allowed."""

from dataclasses import dataclass
from functools import reduce
from itertools import pairwise

from lastro.compare.diagnosis.formatting import percent, show
from lastro.compare.inputs.tracks import Flags, Floats, Indices, Tracks
from lastro.core.lazy_imports import np

WINDOW_POINTS = 7
ROUNDING = 1e-9


@dataclass(frozen=True)
class Allowance:
    """How far a timeline may differ, in value and in time, without being a gap."""

    value: float
    slack_s: float
    """How many seconds a side may be ahead or behind."""
    share: float = 0
    """A side may also be ahead or behind by this share of the elapsed time.

    A value that changes in steps may be off by this share of its total change so far.
    """

    def slack_at(self, times_s: Floats) -> Floats:
        return np.asarray(self.slack_s + self.share * times_s)

    def is_judged(self, times_s: Floats, other_end_s: float) -> Flags:
        """Which times count. Those within the slack of the other side's end do not, as it might have caught up."""
        return np.asarray((np.abs(times_s - other_end_s) >= self.slack_at(times_s) - ROUNDING) | (times_s == 0))

    def __str__(self) -> str:
        time = f", time {show(self.slack_s, 3)} s" if self.slack_s else ""
        share = f", plus {percent(self.share)}" if self.share else ""
        return f"value {show(self.value, 3)}{time}{share}"


@dataclass(frozen=True)
class Divergence:
    """The samples, of either side, that are further from the other side than is allowed."""

    subjects: Indices
    times_s: Floats
    distances: Floats

    @property
    def gap(self) -> float:
        return float(self.distances.max(initial=0))

    def gaps_until(self, times_s: Floats) -> Floats:
        """The greatest distance up to each of these times, which must be sorted."""
        gaps = np.zeros(len(times_s) + 1)
        np.maximum.at(gaps, np.searchsorted(times_s, self.times_s), self.distances)
        return np.maximum.accumulate(gaps[:-1])

    @property
    def first(self) -> int:
        """The index of the earliest sample. Of several at one time, it is the farthest."""
        return int(np.argmax(self.distances * (self.times_s == self.times_s.min())))


def find_divergence(original: Tracks, remake: Tracks, allowance: Allowance, ends_s: tuple[float, float]) -> Divergence:
    """The two sides must have the same keys. A side whose run has ended keeps its last value."""
    found = [
        _samples_outside(original, remake, allowance, ends_s[1]),
        _samples_outside(remake, original, allowance, ends_s[0]),
    ]
    return Divergence(*map(np.concatenate, zip(*found, strict=True)))


def _samples_outside(
    one: Tracks, other: Tracks, allowance: Allowance, other_end_s: float
) -> tuple[Indices, Floats, Floats]:
    allowed = np.full(len(one.times_s), allowance.value + ROUNDING)
    if allowance.share and not one.is_path:
        allowed += allowance.share * _length(one.values - one.values[one.starts[one.subjects]])
    distances = _length(one.values - other.at(one.subjects, one.times_s))
    rows = np.flatnonzero((distances > allowed) & allowance.is_judged(one.times_s, other_end_s))
    if allowance.slack_s or allowance.share:
        distances[rows] = _nearest(one.values[rows], other, one.subjects[rows], one.times_s[rows], allowance)
        rows = rows[distances[rows] > allowed[rows]]
    return one.subjects[rows], one.times_s[rows], distances[rows]


def _nearest(points: Floats, other: Tracks, subjects: Indices, times_s: Floats, allowance: Allowance) -> Floats:
    """The distance from each point to the other side's path during the slack before and after the point's time."""
    slack_s = allowance.slack_at(times_s)
    corners = (other.at(subjects, times_s + step * slack_s) for step in np.linspace(-1, 1, WINDOW_POINTS))
    return reduce(np.minimum, (distance_to_segments(points, start, end) for start, end in pairwise(corners)))


def distance_to_segments(points: Floats, starts: Floats, ends: Floats) -> Floats:
    """The distance from each point, or from a single point, to each line segment."""
    along, off = ends - starts, points - starts
    share = np.clip(_dot(off, along) / np.maximum(_dot(along, along), 1e-18), 0, 1)
    return _length(off - share[:, None] * along)


def _dot(left: Floats, right: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", left, right))


def _length(vectors: Floats) -> Floats:
    return np.sqrt(_dot(vectors, vectors))
