"""Sets aside the keyed records that two large outputs have byte for byte, so that only the rest need parsing.

Records are paired by a hash, and then each pair's bytes are compared. Whatever is in doubt stays in the remainder.
"""

import codecs
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from lastro.core import fast_json
from lastro.core.csv_files import record_pattern
from lastro.lab.plain_programs.copybook_layout import CopybookLayout
from lastro.lab.plain_programs.output_layout import OutputLayout
from lastro.records.framing import FramingError
from lastro.records.record_file import RecordFile

BLOCK_RECORDS, BLOCK_BYTES = 2**16, 2**24
INDEX_BITS = 27
"""Of a sort key. The other bits are the record's hash."""
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_DAY = r"(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)"
_PLAIN_VALUES = {
    "decimal": r" *+(?:-?[0-9]++(?:\.[0-9]++)? *+)?",
    "zoned": r" *(?:[0-9]*[0-9{}A-Rp-y] *)?",
    "date": rf" *(?:[1-9][0-9]{{3}}-{_DAY} *)?",
}
"""The commonest forms of each kind. A record with another form is parsed in full."""
_CROSSES_LINES = re.compile(r"\n|\\[nrsWDAZxuU0N]|\[\^|\(\?\w*s")

Mask = NDArray[np.bool_]
Numbers = NDArray[np.int32]


@dataclass(frozen=True)
class Remainder:
    """What is left of one side."""

    content: bytes
    starts: Sequence[int]
    """Where each remaining line or record starts, once the content is decoded."""
    removed: Sequence[int]
    """The number of records that were set aside before each."""
    total: int

    def removed_before(self, start: int) -> int:
        return self.removed[bisect_right(self.starts, start) - 1]


@dataclass(frozen=True)
class _Side:
    content: bytes
    bounds: Numbers
    """Where each line or record starts, and where the last ends."""

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def pieces(self, indices: NDArray[np.integer]) -> Iterator[bytes]:
        spans = map(slice, self.bounds[indices].tolist(), self.bounds[indices + 1].tolist())
        return map(self.content.__getitem__, spans)

    def sizes(self, indices: NDArray[np.integer]) -> Numbers:
        return np.asarray(self.bounds[indices + 1] - self.bounds[indices])

    def matrix(self, indices: NDArray[np.integer], size: int) -> NDArray[np.uint8]:
        """A row of bytes for each of these, which all have this size."""
        return np.asarray(sliding_window_view(np.frombuffer(self.content, np.uint8), size)[self.bounds[indices]])

    def by_size(self, indices: NDArray[np.int64]) -> Iterator[tuple[NDArray[np.int64], int]]:
        ordered = indices[np.argsort(self.sizes(indices))]
        for group in np.split(ordered, np.flatnonzero(np.diff(self.sizes(ordered))) + 1) if len(indices) else ():
            yield group, int(self.sizes(group[:1])[0])

    def blocks(self) -> Iterator[NDArray[np.int64]]:
        step = min(BLOCK_RECORDS, BLOCK_BYTES * len(self) // len(self.content) + 1)
        return (np.arange(at, min(at + step, len(self))) for at in range(0, len(self), step))


def reduce_lines(
    contents: Sequence[bytes],
    layout: OutputLayout,
    encoding: str,
    masks: Sequence[re.Pattern[str]],
    *,
    is_ordered: bool,
) -> list[Remainder] | None:
    """None if the lines cannot safely be told apart by their bytes alone."""
    is_like_ascii = bytes(range(128)).decode(encoding, "replace") == "".join(map(chr, range(128)))
    is_plain = is_like_ascii and len(bytes(range(256)).decode(encoding, "replace")) == 256
    if not (is_plain and layout.declared.delimiter.isascii()) or any(_CROSSES_LINES.search(m.pattern) for m in masks):
        return None
    sides = [_Side(content, _line_bounds(content)) for content in contents]
    if max(map(len, sides)) >= 2**INDEX_BITS:
        return None
    partners = _pair(sides)
    is_removable = (partners >= 0) & _are_plain_records(sides[0], layout, encoding)
    for side, doubtful in zip(sides, _kept(sides, partners, is_removable), strict=True):
        if (inside := _continuation_lines(side, np.flatnonzero(doubtful), layout, encoding)) is None:
            return None
        is_removable &= ~(inside if side is sides[0] else inside[partners])
    return _remainders(sides, partners, is_removable, encoding, is_ordered=is_ordered)


def reduce_records(contents: Sequence[bytes], layout: OutputLayout, *, is_ordered: bool) -> list[Remainder] | None:
    assert isinstance(layout, CopybookLayout)
    files = [RecordFile(layout.records, each) for each in contents]
    if files[0].framing != files[1].framing:
        return None
    sides = [_Side(each.content, _record_bounds(each)) for each in files]
    if max(map(len, sides)) >= 2**INDEX_BITS:
        return None
    partners = _pair(sides)
    return _remainders(sides, partners, partners >= 0, "latin-1", is_ordered=is_ordered)


def _line_bounds(content: bytes) -> Numbers:
    data = np.frombuffer(content, np.uint8)
    ends = (
        np.flatnonzero(data[at : at + BLOCK_BYTES] == ord("\n")) + at + 1 for at in range(0, len(data), BLOCK_BYTES)
    )
    last = [len(content)] * (not content.endswith(b"\n"))
    return np.concatenate([np.array(part, np.int32) for part in ([0], *(each.astype(np.int32) for each in ends), last)])


def _record_bounds(file: RecordFile) -> Numbers:
    """Bytes that are no whole record belong to the last one."""

    def starts() -> Iterator[int]:
        with suppress(FramingError):
            yield from (frame.start for frame in file.frames())

    if file.framing == "lines" and not (file.layout.has_binary_fields or file.layout.is_ebcdic):
        return _line_bounds(file.content)
    size, length = len(file.content), file.layout.length
    found = np.arange(0, size - length + 1, length) if file.framing == "fixed" else np.fromiter(starts(), np.int32)
    return np.concatenate([found if len(found) else [0], [size]]).astype(np.int32)


def _pair(sides: Sequence[_Side]) -> Numbers:
    """For each of the first side, the index of an equal one of the second, or -1. Repeats are paired in order."""
    keys, index_mask = [_sort_keys(side) for side in sides], 2**INDEX_BITS - 1
    partners = np.full(len(sides[0]), -1, np.int32)
    for block in sides[0].blocks():
        hashes = keys[0][block] & ~index_mask
        found = np.searchsorted(keys[1], hashes) + block - np.searchsorted(keys[0], hashes)
        theirs = keys[1][np.minimum(found, len(keys[1]) - 1)]
        is_found = (found < len(keys[1])) & ((theirs & ~index_mask) == hashes)
        partners[keys[0][block][is_found] & index_mask] = theirs[is_found] & index_mask
    for block in sides[0].blocks():
        paired = block[partners[block] >= 0]
        partners[paired[sides[0].sizes(paired) != sides[1].sizes(partners[paired])]] = -1
        for group, size in sides[0].by_size(block[partners[block] >= 0]):
            differs = (sides[0].matrix(group, size) != sides[1].matrix(partners[group], size)).any(axis=1)
            partners[group[differs]] = -1
    return partners


def _sort_keys(side: _Side) -> NDArray[np.int64]:
    """A collision of hashes only leaves some equal records unpaired."""
    keys = np.empty(len(side), np.int64)
    for group, size in (each for block in side.blocks() for each in side.by_size(block)):
        words = np.zeros((len(group), -(-size // 8)), np.uint64)
        words.view(np.uint8)[:, :size] = side.matrix(group, size)
        words += np.arange(words.shape[1], dtype=np.uint64) * _MULTIPLIER
        for _ in range(2):
            words ^= words >> np.uint64(32)
            words *= _MULTIPLIER
        keys[group] = (words.sum(axis=1).view(np.int64) >> INDEX_BITS << INDEX_BITS) | group
    keys.sort()
    return keys


def _are_plain_records(side: _Side, layout: OutputLayout, encoding: str) -> Mask:
    """Which lines are certainly whole records. The place of any other line, such as a total, is compared."""
    if not (layout.is_json or layout.declared.pattern):
        return _are_plain_rows(side, layout)
    test = _json_test(layout) if layout.is_json else _pattern_test(layout, encoding)
    lines = (line for block in side.blocks() for line in side.pieces(block))
    return np.fromiter((b"\r" not in line[:-2] and test(line) for line in lines), np.bool_, len(side))


def _are_plain_rows(side: _Side, layout: OutputLayout) -> Mask:
    delimiter, found = re.escape(layout.declared.delimiter), np.ones(len(side), np.bool_)
    if re.match(r"[-\w. {}]", layout.declared.delimiter):
        return ~found
    text = rf'(?:[^{delimiter}"\r\n]*+|"(?:[^"\r\n]|"")*")'
    cells = delimiter.join(_PLAIN_VALUES.get(kind, text) for kind in layout.fields.values())
    rows, index = re.compile(rf"(?:(?![^!-~\n]*\n){cells}\r?\n){{0,100}}".encode()), 0
    while index < len(side):
        start = int(side.bounds[index])
        count = side.content.count(b"\n", start, rows.match(side.content, start).end())  # type: ignore[union-attr]
        found[index] = count > 0
        index += count or 1
    return found


def _json_test(layout: OutputLayout) -> Callable[[bytes], bool]:
    key = {*layout.declared.key}

    def test(line: bytes) -> bool:
        try:
            value = fast_json.loads(line)
        except fast_json.DECODE_ERRORS:
            return False
        return isinstance(value, dict) and key <= value.keys()

    return test


def _pattern_test(layout: OutputLayout, encoding: str) -> Callable[[bytes], bool]:
    whole = re.compile(layout.declared.pattern or "").fullmatch
    names = [name for name, kind in layout.fields.items() if kind != "text"]
    values = re.compile("".join(f"{_PLAIN_VALUES[layout.fields[name]]}\n" for name in names)).fullmatch
    template = "".join(f"{{0[{name}]}}\n" for name in names).format

    def test(line: bytes) -> bool:
        text = line.decode(encoding, "surrogateescape")
        found = (stripped := text.rstrip()) and (whole(stripped) or whole(text.rstrip("\r\n")))
        return bool(found and values(template(found)))

    return test


def _continuation_lines(side: _Side, doubtful: NDArray[np.intp], layout: OutputLayout, encoding: str) -> Mask | None:
    """The lines that are part of a quoted cell, although they may look like records. None for JSON that has any."""
    inside = np.zeros(len(side), np.bool_)
    row = re.compile(record_pattern(layout.declared.delimiter, len(layout.fields)).pattern.encode())
    for at in range(0, len(doubtful), BLOCK_RECORDS):
        block = doubtful[at : at + BLOCK_RECORDS]
        for index, line in zip(block.tolist(), side.pieces(block), strict=True):
            if b"\r" in line[:-2] or (line.startswith(codecs.BOM_UTF8) and line.count(b'"') % 2):
                return None
            if layout.is_json and layout.may_continue(line.decode(encoding, "replace").lstrip("\ufeff")):
                return None
            if not layout.is_json and b'"' in line and (found := row.match(side.content, side.bounds[index])):
                inside[index : index + 1 + found[0].count(b"\n")] = True
    return inside


def _kept(sides: Sequence[_Side], partners: Numbers, is_removable: Mask) -> list[Mask]:
    theirs = np.ones(len(sides[1]), np.bool_)
    theirs[partners[is_removable]] = False
    return [~is_removable, theirs]


def _remainders(
    sides: Sequence[_Side], partners: Numbers, is_removable: Mask, encoding: str, *, is_ordered: bool
) -> list[Remainder]:
    """The first and the last of each side stay, as they may be a heading or lack a line end."""
    is_removable = is_removable & (partners > 0) & (partners < len(sides[1]) - 1)
    is_removable[[0, -1]] = False
    if is_ordered:
        # The two ends of each run of records in the same order stay, and show whether anything has moved past them.
        follows = (np.diff(partners) == 1) & is_removable[1:] & is_removable[:-1]
        is_removable[1:-1] = follows[1:] & follows[:-1]
    remainders = []
    for side, is_kept in zip(sides, _kept(sides, partners, is_removable), strict=True):
        kept = np.flatnonzero(is_kept)
        pieces = list(side.pieces(kept))
        starts = list(accumulate((len(each.decode(encoding, "surrogateescape")) for each in pieces), initial=0))
        removed = (kept - np.arange(len(kept))).tolist()
        remainders.append(Remainder(b"".join(pieces), starts[:-1], removed, len(side) - len(kept)))
    return remainders
