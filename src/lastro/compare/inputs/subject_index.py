"""Identifies each subject by its key, which is the same on every engine, instead of the engine's own id."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any, Literal

from lastro.compare.inputs.common_terms import CommonTerms
from lastro.compare.inputs.normalise import EventColumns
from lastro.compare.inputs.tracks import UNNAMED, Floats, Indices, SubjectKey, sort_codes
from lastro.core.lazy_imports import np
from lastro.lab.engine import Subjects

NO_SUBJECTS = Subjects(id="", key=(), introduced_by=())
"""For an engine that declares no subjects. All its events are then about one unnamed subject."""


class SubjectIndex:
    """The subjects that one trace introduces."""

    def __init__(self, terms: CommonTerms) -> None:
        self.declared = terms.declared.subjects or NO_SUBJECTS
        self.introducers = [kind for kind in self.declared.introduced_by if kind in terms.kinds]
        self._numbers: dict[Hashable, int] = {}
        self._introductions: list[tuple[float, int, tuple[Any, ...]]] = []

    def number(self, ids: Iterable[Hashable]) -> Indices:
        """A dense index for each of these ids, counted in the order in which they are first seen."""
        numbers = self._numbers
        return np.array([numbers.setdefault(id_, len(numbers)) for id_ in ids], np.int64)

    def introduce(self, chunk: EventColumns, numbers: Indices) -> None:
        keys = zip(*(chunk[name] for name in self.declared.key), strict=True)
        self._introductions += zip(chunk["t"], numbers.tolist(), keys, strict=False)

    def keys(self) -> list[SubjectKey]:
        """Subjects with equal keys are numbered in the order of their introduction."""
        self._introductions.sort(key=lambda each: each[0])
        uses: Counter[SubjectKey] = Counter()
        keys = []
        for _, _, (group, *rest) in self._introductions:
            key = SubjectKey(group_label(group), tuple(part for part in rest if part is not None))
            uses[key] += 1
            keys.append(key if uses[key] == 1 else key._replace(rest=(*key.rest, f"#{uses[key]}")))
        return keys

    def identify(self, numbers: Indices, times_s: Floats, side: Literal["left", "right"] = "right") -> Indices:
        """The index in `keys` of each id at each time, or -1 if no event introduced it.

        An engine may reuse an id, so it stands for its latest introduction. With the side `left`, one at that very
        time does not count.
        """
        if not self._introductions:
            return np.full(len(numbers), -1)
        self._introductions.sort(key=lambda each: each[0])
        ids = np.array([each[1] for each in self._introductions], np.int64)
        codes = sort_codes(ids, np.array([each[0] for each in self._introductions], float))
        order = np.argsort(codes, kind="stable")
        position = np.searchsorted(codes[order], sort_codes(numbers, times_s), side) - 1
        latest = order[position]
        return np.where((position >= 0) & (ids[latest] == numbers), latest, -1)


def group_label(group: Any) -> str:
    return UNNAMED if group is None else str(group)
