"""How far apart two sides' tracks are, sample by sample."""

from dataclasses import dataclass
from functools import reduce
from itertools import pairwise

import numpy as np

from lastro.compare.tracks import Floats, Indices, Tracks

WINDOW_POINTS = 7
ROUNDING = 1e-9


@dataclass(frozen=True)
class Leeway:
    value: float
    slack_s: float
    """A side may be this much ahead or behind."""
    share: float = 0
    """A value that moves in steps may also be off by this share of its change so far."""


@dataclass(frozen=True)
class Parting:
    """The samples, of either side, that the other side does not come near."""

    subjects: Indices
    times_s: Floats
    distances: Floats

    @property
    def gap(self) -> float:
        return float(self.distances.max(initial=0))

    @property
    def first(self) -> int:
        """The earliest sample, and of those the farthest."""
        return int(np.argmax(self.distances * (self.times_s == self.times_s.min())))


def part(original: Tracks, remake: Tracks, leeway: Leeway, end_s: float) -> Parting:
    """The two have the same keys. Neither is held to what the other had no time left to do."""
    found = [_strays(one, other, leeway, end_s) for one, other in ((original, remake), (remake, original))]
    return Parting(*map(np.concatenate, zip(*found, strict=True)))


def _strays(one: Tracks, other: Tracks, leeway: Leeway, end_s: float) -> tuple[Indices, Floats, Floats]:
    allowed = np.full(len(one.times_s), leeway.value + ROUNDING)
    if leeway.share and not one.is_path:
        allowed += leeway.share * _length(one.values - one.values[one.starts[one.subjects]])
    distances = _length(one.values - other.at(one.subjects, one.times_s))
    rows = np.flatnonzero((distances > allowed) & (one.times_s <= max(end_s - leeway.slack_s, 0) + ROUNDING))
    if leeway.slack_s:
        distances[rows] = _nearest(one.values[rows], other, one.subjects[rows], one.times_s[rows], leeway.slack_s)
        rows = rows[distances[rows] > allowed[rows]]
    return one.subjects[rows], one.times_s[rows], distances[rows]


def _nearest(points: Floats, other: Tracks, subjects: Indices, times_s: Floats, slack_s: float) -> Floats:
    """The distance from each point to the line that the other side draws within the slack."""
    corners = (other.at(subjects, times_s + shift_s) for shift_s in np.linspace(-slack_s, slack_s, WINDOW_POINTS))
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
