"""How far apart two sides' tracks are, sample by sample."""

from dataclasses import dataclass
from functools import reduce
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from lastro.compare.formatting import percent, show
from lastro.compare.inputs.tracks import Floats, Indices, Tracks

WINDOW_POINTS = 7
ROUNDING = 1e-9


@dataclass(frozen=True)
class Leeway:
    value: float
    slack_s: float
    """A side may be this much ahead or behind."""
    share: float = 0
    """And this share of the time so far. A value that moves in steps may be off by this share of its change so far."""

    def slack_at(self, times_s: Floats) -> Floats:
        return np.asarray(self.slack_s + self.share * times_s)

    def is_judged(self, times_s: Floats, other_end_s: float) -> NDArray[np.bool_]:
        """Not what the other side might have done within the slack, had its run not ended."""
        return np.asarray((np.abs(times_s - other_end_s) >= self.slack_at(times_s) - ROUNDING) | (times_s == 0))

    def __str__(self) -> str:
        parts = [show(self.value, 3), self.slack_s and f"{show(self.slack_s, 3)} s", self.share and percent(self.share)]
        return ", ".join(str(part) for part in parts if part)


@dataclass(frozen=True)
class Parting:
    """The samples, of either side, that the other side does not come near."""

    subjects: Indices
    times_s: Floats
    distances: Floats

    @property
    def gap(self) -> float:
        return float(self.distances.max(initial=0))

    def gaps_until(self, times_s: Floats) -> Floats:
        """The greatest distance up to each of these moments, which are in order."""
        gaps = np.zeros(len(times_s) + 1)
        np.maximum.at(gaps, np.searchsorted(times_s, self.times_s), self.distances)
        return np.maximum.accumulate(gaps[:-1])

    @property
    def first(self) -> int:
        """The earliest sample, and of those the farthest."""
        return int(np.argmax(self.distances * (self.times_s == self.times_s.min())))


def part(original: Tracks, remake: Tracks, leeway: Leeway, ends_s: tuple[float, float]) -> Parting:
    """The two have the same keys. A side whose run has ended stays as it was."""
    found = [_strays(original, remake, leeway, ends_s[1]), _strays(remake, original, leeway, ends_s[0])]
    return Parting(*map(np.concatenate, zip(*found, strict=True)))


def _strays(one: Tracks, other: Tracks, leeway: Leeway, other_end_s: float) -> tuple[Indices, Floats, Floats]:
    allowed = np.full(len(one.times_s), leeway.value + ROUNDING)
    if leeway.share and not one.is_path:
        allowed += leeway.share * _length(one.values - one.values[one.starts[one.subjects]])
    distances = _length(one.values - other.at(one.subjects, one.times_s))
    rows = np.flatnonzero((distances > allowed) & leeway.is_judged(one.times_s, other_end_s))
    if leeway.slack_s or leeway.share:
        distances[rows] = _nearest(one.values[rows], other, one.subjects[rows], one.times_s[rows], leeway)
        rows = rows[distances[rows] > allowed[rows]]
    return one.subjects[rows], one.times_s[rows], distances[rows]


def _nearest(points: Floats, other: Tracks, subjects: Indices, times_s: Floats, leeway: Leeway) -> Floats:
    """The distance from each point to the line that the other side draws within the slack."""
    slack_s = leeway.slack_at(times_s)
    corners = (other.at(subjects, times_s + step * slack_s) for step in np.linspace(-1, 1, WINDOW_POINTS))
    return reduce(np.minimum, (to_segments(points, start, end) for start, end in pairwise(corners)))


def to_segments(points: Floats, starts: Floats, ends: Floats) -> Floats:
    """The distance from each point, or from one, to each segment."""
    along, off = ends - starts, points - starts
    share = np.clip(_dot(off, along) / np.maximum(_dot(along, along), 1e-18), 0, 1)
    return _length(off - share[:, None] * along)


def _dot(left: Floats, right: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", left, right))


def _length(vectors: Floats) -> Floats:
    return np.sqrt(_dot(vectors, vectors))
