"""Sequence alignment, as in a diff. A poor alignment explains a difference badly, but never hides one."""

import operator
from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from difflib import SequenceMatcher
from itertools import compress

from lastro.compare.diagnosis.formatting import common_prefix_length

EXACT_PAIRS_MAX = 250_000
"""The largest product of two lengths for which `SequenceMatcher` is used. It takes quadratic time, or worse."""

Partners = list[int | None]
"""For each item of the first sequence, the index of its partner in the second."""


def align(first: Sequence[Hashable], second: Sequence[Hashable]) -> Partners:
    """Pair the items in order, as a patience diff does. Between two runs of equal items, they pair by position."""
    partners: Partners = [None] * len(first)
    start = common_prefix_length(first, second)
    end = common_prefix_length(first[start:][::-1], second[start:][::-1])
    stops = len(first) - end, len(second) - end
    partners[:start], partners[stops[0] :] = range(start), range(stops[1], len(second))
    anchors = _anchors(first[start : stops[0]], second[start : stops[1]])
    at, other_at = start, start
    for stop, other_stop in [*((start + one, start + other) for one, other in anchors), stops]:
        if stop > at and other_stop > other_at:
            for one, other in _pair(first[at:stop], second[other_at:other_stop]):
                partners[at + one] = other_at + other
        if stop < stops[0]:
            partners[stop] = other_stop
        at, other_at = stop + 1, other_stop + 1
    if len(first) == len(second):
        changed = sum(2 if other is None else first[one] != second[other] for one, other in enumerate(partners))
        if sum(map(operator.ne, first, second)) <= changed:
            return list(range(len(first)))
    return partners


def _anchors(first: Sequence[Hashable], second: Sequence[Hashable]) -> list[tuple[int, int]]:
    """The longest series of items that occur exactly once in each sequence, in the same order."""
    counts = Counter(first), Counter(second)
    positions = {item: index for index, item in enumerate(second) if counts[1][item] == 1}
    pairs = [(index, positions[item]) for index, item in enumerate(first) if counts[0][item] == 1 and item in positions]
    return [pairs[index] for index in longest_increasing([other for _, other in pairs])]


def _pair(first: Sequence[Hashable], second: Sequence[Hashable]) -> Iterable[tuple[int, int]]:
    if len(first) * len(second) > EXACT_PAIRS_MAX or len(first) == len(second) == 1:
        return zip(range(len(first)), range(len(second)), strict=False)
    blocks = SequenceMatcher(None, first, second, autojunk=False).get_opcodes()
    return (pair for _, *ends in blocks for pair in zip(range(*ends[:2]), range(*ends[2:]), strict=False))


def longest_increasing(numbers: Sequence[int]) -> list[int]:
    """The indices of a longest increasing subsequence."""
    tops: list[int] = []
    ends: list[int] = []
    earlier = []
    for index, number in enumerate(numbers):
        length = bisect_left(tops, number)
        tops[length : length + 1], ends[length : length + 1] = [number], [index]
        earlier.append(ends[length - 1] if length else -1)
    chosen, index = [], ends[-1] if ends else -1
    while index >= 0:
        chosen.append(index)
        index = earlier[index]
    return chosen[::-1]


def match_in_any_order(
    counts: tuple[int, int], key: Callable[[int, int], Hashable], *, partners: Partners | None = None
) -> Partners:
    """Pair the items that have no partner yet by equal keys. `key` takes a side (0 or 1) and an index."""
    waiting = range(counts[1]) if partners is None else unpaired(partners, counts[1])
    partners = [None] * counts[0] if partners is None else partners
    first: dict[Hashable, int] = {}
    later: dict[Hashable, deque[int]] = defaultdict(deque)
    for index in waiting:
        if first.setdefault(value := key(1, index), index) != index:
            later[value].append(index)
    for index in (index for index, partner in enumerate(partners) if partner is None and first):
        partners[index] = first.pop(value := key(0, index), None)
        if later.get(value):
            first[value] = later[value].popleft()
    return partners


def unpaired(partners: Partners, count: int) -> list[int]:
    """The indices of the second sequence that have no partner."""
    is_free = bytearray([True]) * count
    for partner in partners:
        if partner is not None:
            is_free[partner] = False
    return list(compress(range(count), is_free))
