"""Time series: every subject's values over time, for one timeline of one side."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from lastro.core.lazy_imports import np

if TYPE_CHECKING:
    from numpy.typing import NDArray

Floats: TypeAlias = "NDArray[np.float64]"
Indices: TypeAlias = "NDArray[np.int64]"
Flags: TypeAlias = "NDArray[np.bool_]"

UNNAMED = "the unnamed"
"""The group of the subjects that have none."""
PAUSE_PERIODS = 1.5
"""A path with no sample for this many of its usual intervals is taken to have stood still."""


class SubjectKey(NamedTuple):
    """A subject's name, which is the same on both sides."""

    group: str
    rest: tuple[Hashable, ...] = ()
    is_mean: bool = False
    """Whether it is the mean of all the subjects of its group that no event introduced."""

    def __str__(self) -> str:
        return self.group + "".join(f"[{part}]" for part in self.rest)


def sort_codes(subjects: Indices, times_s: Floats) -> Indices:
    """Integers that sort by subject and then by time, so that one search serves all subjects."""
    return np.asarray((subjects << 40) + np.rint(np.clip(times_s, 0, 10**6) * 10**6).astype(np.int64))


@dataclass(frozen=True)
class Tracks:
    """The samples of all subjects of one timeline, in flat arrays."""

    keys: Sequence[SubjectKey]
    subjects: Indices
    """For each sample, its index in `keys`. Every key has a sample, and samples are sorted by subject and time."""
    times_s: Floats
    values: Floats
    """A row for each sample."""
    is_path: bool
    """Whether values are interpolated between samples. If not, they change in steps."""

    @classmethod
    def of(
        cls, keys: Sequence[SubjectKey], subjects: Indices, times_s: Floats, values: Floats, *, is_path: bool
    ) -> "Tracks":
        """Build from samples in any order. Of a subject's samples at one time, the last is kept."""
        codes = sort_codes(subjects, times_s)
        order = np.argsort(codes, kind="stable")
        order = order[np.diff(codes[order], append=-1) != 0]
        present, renumbered = np.unique(subjects[order], return_inverse=True)
        return cls([keys[index] for index in present], renumbered, times_s[order], values[order], is_path)

    @cached_property
    def starts(self) -> Indices:
        """The index of each subject's first sample, followed by the number of samples."""
        return np.searchsorted(self.subjects, np.arange(len(self.keys) + 1))

    @cached_property
    def _codes(self) -> Indices:
        return sort_codes(self.subjects, self.times_s)

    def only(self, keys: Sequence[SubjectKey]) -> "Tracks":
        """The tracks of only these subjects, numbered in this order."""
        if list(keys) == list(self.keys):
            return self
        numbers = {key: index for index, key in enumerate(keys)}
        subjects = np.array([numbers.get(key, -1) for key in self.keys], np.int64)[self.subjects]
        kept = subjects >= 0
        return Tracks.of(keys, subjects[kept], self.times_s[kept], self.values[kept], is_path=self.is_path)

    def series(self, subject: int) -> tuple[Floats, Floats]:
        rows = slice(self.starts[subject], self.starts[subject + 1])
        return self.times_s[rows], self.values[rows]

    def at(self, subjects: Indices, times_s: Floats) -> Floats:
        """Each subject's value at each time. Outside its samples, it has its first or its last value."""
        first, last = self.starts[subjects], self.starts[subjects + 1] - 1
        before = np.clip(np.searchsorted(self._codes, sort_codes(subjects, times_s), "right") - 1, first, last)
        if not self.is_path:
            return self.values[before]
        after = np.minimum(before + 1, last)
        span_s = np.maximum(self.times_s[after] - self.times_s[before], 1e-9)
        share = np.clip((times_s - self.times_s[before]) / span_s, 0, 1)
        return np.asarray(self.values[before] + share[:, None] * (self.values[after] - self.values[before]))

    def with_pauses(self) -> "Tracks":
        """Add a sample at the end of each pause, so that interpolation does not move a subject during it."""
        gaps_s = np.where(np.diff(self.subjects) == 0, np.diff(self.times_s), 0)
        if not self.is_path or not gaps_s.any():
            return self
        period_s = np.median(gaps_s[gaps_s > 0])
        rows = np.flatnonzero(gaps_s > PAUSE_PERIODS * period_s)
        return Tracks(
            self.keys,
            np.insert(self.subjects, rows + 1, self.subjects[rows]),
            np.insert(self.times_s, rows + 1, self.times_s[rows + 1] - period_s),
            np.insert(self.values, rows + 1, self.values[rows], axis=0),
            self.is_path,
        )
