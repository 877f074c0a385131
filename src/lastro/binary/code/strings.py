"""Finds text that ends in a zero: ASCII, UTF-8, Windows-1252 and UTF-16."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator
from typing import NamedTuple

from lastro.binary.image import Image, Section

_CHARACTERS_MIN = 6
"""For a string that nothing refers to."""
_NARROW = re.compile(rb"[\t\n\r\x1b\x20-\x7e\x80-\xff]+")
_WIDE = re.compile(r"[\t\n\r\x20-\x7e\xa0-\u017f\u0391-\u03c9\u0401-\u045f\u2010-\u2026\u20ac\u2122]+")
_WORDS = re.compile(r"[A-Za-z][a-z]{2}|[A-Z]{4}|[\u0391-\u045f]{4}")
_WITHOUT_TEXT = (".reloc", ".pdata", ".eh_frame", ".gcc_except", ".rela", ".gnu.hash")


class Text(NamedTuple):
    address: int
    size_bytes: int
    """Without the final zero."""
    encoding: str
    """`ascii`, `utf-8`, `windows-1252` or `utf-16`."""
    text: str


def find_strings(image: Image, referenced: Collection[int]) -> list[Text]:
    """By address. A linker may share the end of a string, so one that is referred to can lie within another."""
    targets = sorted(referenced)
    found: list[Text] = []
    for section in image.sections:
        if section.name.startswith(_WITHOUT_TEXT):
            continue
        wide = list(_wide(section, targets))
        # The first letter of wide text reads as a narrow string.
        taken = {address for each in wide for address in range(each.address, each.address + each.size_bytes, 2)}
        found += wide + [each for each in _narrow(section, targets) if each.address not in taken]
    return sorted(found)


def _narrow(section: Section, targets: list[int]) -> Iterator[Text]:
    for match in _NARROW.finditer(section.data):
        if section.data[match.end() : match.end() + 1] != b"\0":
            continue
        start, end = section.address + match.start(), section.address + match.end()
        for address, is_referenced in _starts(section, start, end, targets, 1):
            decoded = _decode(section.data[address - section.address : match.end()])
            if decoded and _is_text(decoded[1], is_referenced=is_referenced):
                yield Text(address, end - address, *decoded)


def _wide(section: Section, targets: list[int]) -> Iterator[Text]:
    import numpy as np

    units = np.frombuffer(section.data, "<u2", len(section.data) // 2)
    # One character to each unit, surrogates included, keeps positions in step.
    characters = np.where((units & 0xF800) == 0xD800, 0xFFFF, units).astype("<u2").tobytes().decode("utf-16-le")
    for match in _WIDE.finditer(characters):
        if characters[match.end() : match.end() + 1] != "\0":
            continue
        start, end = section.address + 2 * match.start(), section.address + 2 * match.end()
        for address, is_referenced in _starts(section, start, end, targets, 2):
            text = match[0][(address - start) // 2 :]
            if len(text) > 1 and _is_text(text, is_referenced=is_referenced):
                yield Text(address, end - address, "utf-16", text)


def _starts(section: Section, start: int, end: int, targets: list[int], step: int) -> Iterator[tuple[int, bool]]:
    first = bisect_left(targets, start)
    inside = [each for each in targets[first : first + 8] if each < end and (each - start) % step == 0]
    if section.is_code:
        inside = [each for each in inside if end - each >= 2 * _CHARACTERS_MIN * step]
    elif start not in inside and end - start >= _CHARACTERS_MIN * step and not (inside and inside[0] - start <= 4):
        yield start, False
    yield from ((each, True) for each in inside)


def _decode(data: bytes) -> tuple[str, str] | None:
    for encoding in ("ascii", "utf-8", "windows-1252"):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        # Nearly any bytes are valid Windows-1252, but its languages are mostly plain letters.
        is_plain = 4 * sum(byte > 127 for byte in data) <= len(data) and _WORDS.search(text)
        return (encoding, text) if encoding != "windows-1252" or is_plain else None
    return None


def _is_text(text: str, *, is_referenced: bool) -> bool:
    if is_referenced:
        return text.isascii() or len(text) > 3
    return len(text) >= _CHARACTERS_MIN and len(set(text)) > 3 and _WORDS.search(text) is not None
