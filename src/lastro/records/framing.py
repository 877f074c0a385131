"""Splits a file into records, and joins them: fixed, line-ended, or each after its length."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lastro.core.errors import BadInputError
from lastro.core.layout_settings import Framing
from lastro.records.field_formats import as_hex
from lastro.records.layout import RecordLayout
from lastro.records.pictures import RECORD_BYTES_MAX

PREFIX_BYTES = 4
PREFIXED_BYTES_MAX = 2**16 - 1 - PREFIX_BYTES
_ASCII_LINE_END, _EBCDIC_LINE_END = re.compile(rb"\r?\n"), re.compile(rb"\r?[\x15\x25]")
_ANY_LINE_END = re.compile(rb"\r?[\n\x15\x25]")


class Frame(NamedTuple):
    """One record's place in a file."""

    start: int
    """Of its prefix, if it has one."""
    body: bytes
    end: bytes = b""
    """Its line end."""


class FramingError(Exception):
    """The bytes from `offset` on are not a record."""

    def __init__(self, offset: int, problem: str) -> None:
        super().__init__(offset, problem)
        self.offset, self.problem = offset, problem


def choose_framing(layout: RecordLayout, content: bytes) -> Framing:
    """The declared framing. Without one, a file of text that has line ends is read as lines, and any other as fixed."""
    if layout.settings.framing:
        return layout.settings.framing
    is_text = not (layout.has_binary_fields or layout.is_ebcdic)
    return "lines" if is_text and b"\n" in content[: layout.length + 2] else "fixed"


def split_records(layout: RecordLayout, content: bytes, framing: Framing, length: int = 0) -> Iterator[Frame]:
    """Yields the records, and raises `FramingError` at the first that is not whole. `length` replaces the layout's."""
    length, at = length or layout.length, 0
    line_end = _EBCDIC_LINE_END if layout.is_ebcdic else _ASCII_LINE_END
    while at < len(content):
        if framing in ("rdw", "gnucobol"):
            frame = _prefixed(content, at, framing)
            at += PREFIX_BYTES
        elif framing == "lines" and not layout.has_binary_fields:
            found = line_end.search(content, at, at + RECORD_BYTES_MAX + 2)
            if not found and len(content) - at > RECORD_BYTES_MAX:
                raise FramingError(at, f"it has no line end within the limit of {RECORD_BYTES_MAX:,} bytes")
            frame = Frame(at, content[at : found.start()], found[0]) if found else Frame(at, content[at:])
        else:
            frame = _fixed(content, at, length, has_line_end=framing == "lines")
        yield frame
        at += len(frame.body) + len(frame.end)


def _fixed(content: bytes, at: int, length: int, *, has_line_end: bool) -> Frame:
    """A packed or binary field may contain the bytes of a line end, so such a line must have the full length."""
    if (left := len(content) - at) < length:
        raise FramingError(at, f"it has only {left:,} of its {length:,} bytes")
    found = _ANY_LINE_END.match(content, at + length) if has_line_end else None
    if has_line_end and not found and left > length:
        raise FramingError(at, f"no line end follows its {length:,} bytes")
    return Frame(at, content[at : at + length], found[0] if found else b"")


def _prefixed(content: bytes, at: int, framing: Framing) -> Frame:
    """Both prefixes are a length in two bytes and two zeros. Only that of a record descriptor word counts itself."""
    prefix, start = content[at : at + PREFIX_BYTES], at + PREFIX_BYTES
    size = int.from_bytes(prefix[:2]) - PREFIX_BYTES * (framing == "rdw")
    if prefix[2:] != b"\0\0" or size < 0:
        raise FramingError(at, f"it starts with {as_hex(prefix)}, which is not a length")
    if start + size > len(content):
        raise FramingError(at, f"it has only {len(content) - start:,} of its {size:,} bytes")
    return Frame(at, content[start : start + size])


def padded(layout: RecordLayout, body: bytes, framing: Framing) -> bytes:
    """A line as a program reads it: with the trailing spaces that writing it has dropped."""
    return body.ljust(layout.length, layout.space) if framing == "lines" else body


def join_records(layout: RecordLayout, records: Iterable[bytes], framing: Framing) -> bytes:
    """Raises `BadInputError` with the record's index, if one cannot be written in this framing."""
    parts, line_end = [], b"\x15" if layout.is_ebcdic else b"\n"
    for index, record in enumerate(records):
        if framing in ("rdw", "gnucobol"):
            if len(record) > PREFIXED_BYTES_MAX:
                raise BadInputError(f"is longer than the {PREFIXED_BYTES_MAX:,} bytes that a prefix allows", (index,))
            parts += [(len(record) + PREFIX_BYTES * (framing == "rdw")).to_bytes(2), b"\0\0", record]
        elif framing == "lines" and not layout.has_binary_fields and line_end in record:
            raise BadInputError("contains a line end, which would split it", (index,))
        elif len(record) > layout.length and (framing == "fixed" or layout.has_binary_fields):
            raise BadInputError(f"is longer than {layout.length:,} bytes", (index,))
        else:
            parts += [record.ljust(layout.length, layout.space), line_end * (framing == "lines")]
    return b"".join(parts)
