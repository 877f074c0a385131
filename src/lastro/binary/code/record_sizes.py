"""Suggests the size of the records in a table, from the references into it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations, combinations_with_replacement
from math import comb, gcd, log2
from typing import NamedTuple

from lastro.binary.code.references import CrossReference

_OFFSETS_MAX = 250
_SIZES_TRIED = 64
_EVIDENCE_BITS_MIN = 6
_CLASH_BITS = 3


class RecordGuess(NamedTuple):
    """A likely record size, and the reason for it as a sentence for the user."""

    size_bytes: int
    reason: str


def suggest_record(references: Sequence[CrossReference], start: int, end: int) -> RecordGuess | None:
    """Guesses the record size from the references into `start` to `end`. None if the evidence is weak."""
    inside = [each for each in references if start <= each.target < end]
    return _from_strides(inside) or _from_repetition(inside, start)


def _from_strides(references: list[CrossReference]) -> RecordGuess | None:
    indexed = [each for each in references if each.stride_bytes]
    # A stride of one element may belong to an array inside a record, or to an index multiplied earlier.
    informative = [
        each for each in indexed if each.stride_bytes > each.width_bytes and each.stride_bytes not in (2, 4, 8)
    ]
    counts = Counter(each.stride_bytes for each in informative or indexed)
    if not counts:
        return None
    size, votes = max(counts.items(), key=lambda item: (item[1], item[0]))
    if 2 * sum(count for stride, count in counts.items() if size % stride == 0) <= counts.total():
        return None
    if not informative and (repeated := _from_repetition(references, 0)) and repeated.size_bytes % size == 0:
        return repeated
    steps = "steps" if votes == 1 else "step"
    return RecordGuess(size, f"{votes} of {len(indexed)} references with a visible stride {steps} by {size} bytes.")


def _from_repetition(references: list[CrossReference], start: int) -> RecordGuess | None:
    """Finds the size by which constant addresses, such as `table[7].field`, fall on the fewest distinct fields."""
    widths: dict[int, int] = defaultdict(int)
    for each in references:
        if each.form != "branch":
            widths[each.target - start] = max(widths[each.target - start], each.width_bytes)
    offsets = sorted(widths)[:_OFFSETS_MAX]
    distances = Counter(high - low for low, high in combinations(offsets, 2))
    common = [distance for distance, _ in distances.most_common(_SIZES_TRIED)]
    sizes = {gcd(one, other) for one, other in combinations_with_replacement(common, 2)}
    scored = [(_evidence(offsets, widths, size), -size) for size in sizes if size > 1]
    bits, negated = max(scored, default=(0.0, 0))
    if bits < _EVIDENCE_BITS_MIN:
        return None
    size = -negated
    fields = len({offset % size for offset in offsets})
    where = "one offset" if fields == 1 else f"{fields} offsets"
    return RecordGuess(size, f"{len(offsets)} addresses fall on only {where} of a record of {size} bytes.")


def _evidence(offsets: list[int], widths: dict[int, int], size: int) -> float:
    """Scores a size by minimum description length: the bits saved by treating the addresses as fields of records,
    compared with treating them as scattered aligned variables.
    """
    fields: dict[int, set[int]] = defaultdict(set)
    for offset in offsets:
        fields[offset % size].add(widths[offset])
    # Variables are aligned anyway, so a period of 4 among 32-bit values says nothing.
    alignment = gcd(*(offset - offsets[0] for offset in offsets), max(4, *widths.values()))
    span = offsets[-1] - offsets[0]
    records = span // size + 1
    if records < 3 or size % alignment:
        return 0.0
    scattered = _choice_bits(span // alignment + 1, len(offsets))
    as_fields = _choice_bits(size // alignment, len(fields)) + _choice_bits(records * len(fields), len(offsets))
    clashes = sum(len(each - {0}) > 1 for each in fields.values())
    return scattered - as_fields - log2(size) - _CLASH_BITS * clashes


def _choice_bits(among: int, chosen: int) -> float:
    return log2(comb(among, chosen) or 1)
