"""Finds null-terminated strings in ASCII, UTF-8, Windows-1252 and UTF-16."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from lastro.binary.code.limits import check_limit
from lastro.binary.image import Image, Section

_UNREFERENCED_CHARACTERS_MIN = 6
_SHARED_ENDS_MAX = 8
_NARROW = re.compile(rb"[\t\n\r\x1b\x20-\x7e\x80-\xff]+")
# Latin, Greek and Cyrillic. Almost any two bytes are some Chinese character, so those would be mostly noise.
_WIDE = re.compile(r"[\t\n\r\x20-\x7e\xa0-\u017f\u0386-\u03ce\u0401-\u045f\u2013-\u201e\u2026\u20ac\u2122]+")
_WORD = re.compile(r"[A-Za-z][a-z]{2}|[A-Z]{4}|[\u0386-\u045f]{4}")
# Almost any bytes are valid Windows-1252, but no language has these: a rare sign, a pile of accents, or mixed case.
_IMPLAUSIBLE_TEXT = re.compile(
    r"[^\0-\x7f\xc0-\xff\xa0\xa1\xa3\xa7\xa9\xab\xae\xb0-\xb5\xba\xbb\xbf\u0153\u2013-\u201e\u2026\u20ac\u2122]"
    r"|[^\0-\x7f]{3}|[A-Z]{2}[\xe0-\xff]|[a-z\xe0-\xff][\xc0-\xde]|[\xc0-\xff][\t?@]|^[^\0-\x7f][\t\n\r]"
)
_WITHOUT_TEXT = (".reloc", ".pdata", ".eh_frame", ".gcc_except")


class FoundString(NamedTuple):
    """A string in the image."""

    address: int
    size_bytes: int
    """Without the final zero."""
    encoding: str
    """`ascii`, `utf-8`, `windows-1252` or `utf-16`."""
    text: str


def find_strings(image: Image, referenced: Collection[int]) -> list[FoundString]:
    """Returns the strings, sorted by address. `referenced` has the addresses that code takes or data points to, but not
    those that code reads as numbers.

    A linker may share the end of a string, so one that is referred to can lie within another.
    """
    targets = sorted(each for each in referenced if each not in image.imports)
    found: dict[int, FoundString] = {}
    for section in image.sections:
        if section.name.startswith(_WITHOUT_TEXT):
            continue
        # The first letter of a wide string also reads as a narrow string, so wide strings come last and win.
        for text in chain(_narrow(section, targets), _wide(section, targets)):
            if not _is_pointer(image, text, targets):
                found[text.address] = text
                check_limit("strings", len(found))
    return sorted(found.values())


def _narrow(section: Section, targets: list[int]) -> Iterator[FoundString]:
    for match in _NARROW.finditer(section.data):
        if section.data[match.end() : match.end() + 1] != b"\0":
            continue
        start, end = section.address + match.start(), section.address + match.end()
        inside = _between(targets, start, end)
        texts = [_decode(address, match[0][address - start :]) for address in inside]
        yield from (each for each in texts if each and _is_text(each.text, section, is_referenced=True))
        if end - start >= _UNREFERENCED_CHARACTERS_MIN and start not in inside and not section.is_code:
            whole = _decode(start, match[0]) or _ascii_suffix(end, match[0])
            # Other data often ends in a few bytes that read as letters.
            is_new = not inside or inside[0] - whole.address > _UNREFERENCED_CHARACTERS_MIN
            if is_new and _is_text(whole.text, section, is_referenced=False):
                yield whole


def _wide(section: Section, targets: list[int]) -> Iterator[FoundString]:
    codes = np.frombuffer(section.data, "<u2", len(section.data) // 2)
    # Surrogates are replaced, so that each 16-bit code is one character and the positions match.
    characters = np.where((codes & 0xF800) == 0xD800, 0xFFFF, codes).astype("<u2").tobytes().decode("utf-16-le")
    for match in _WIDE.finditer(characters):
        if len(match[0]) < 2 or characters[match.end() : match.end() + 1] != "\0":
            continue
        start, end = section.address + 2 * match.start(), section.address + 2 * match.end()
        inside = [each for each in _between(targets, start, end - 2) if (each - start) % 2 == 0]
        for address in inside or ([] if section.is_code else [start]):
            text = match[0][(address - start) // 2 :]
            if _is_text(text, section, is_referenced=bool(inside)):
                yield FoundString(address, end - address, "utf-16", text)


def _between(targets: list[int], start: int, end: int) -> list[int]:
    first = bisect_left(targets, start)
    return [each for each in targets[first : first + _SHARED_ENDS_MAX] if each < end]


def _decode(address: int, data: bytes) -> FoundString | None:
    for encoding in ("ascii", "utf-8", "windows-1252"):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if encoding != "windows-1252" or not _IMPLAUSIBLE_TEXT.search(text):
            return FoundString(address, len(data), encoding, text)
    return None


def _ascii_suffix(end: int, data: bytes) -> FoundString:
    text = data.decode("ascii", "replace").rpartition("\ufffd")[2].lstrip("\t\n\r\x1b")
    return FoundString(end - len(text), len(text), "ascii", text)


def _is_text(text: str, section: Section, *, is_referenced: bool) -> bool:
    if is_referenced and not section.is_code:
        return text.isascii() or (len(text) > 2 and any(map(str.isalpha, text)) and len(set(text)) > 2)
    # The first bytes of a function, such as `AWAVAUAT`, can read as capitals.
    if section.is_code and not (text.isascii() and re.search("[a-z]{3}", text)):
        return False
    return len(text) >= _UNREFERENCED_CHARACTERS_MIN and len(set(text)) > 3 and _WORD.search(text) is not None


def _is_pointer(image: Image, text: FoundString, targets: list[int]) -> bool:
    """Whether a short string is really the low bytes of a referenced address, as at the start of a vtable."""
    if text.size_bytes > image.pointer_bytes or text.address % image.pointer_bytes or not image.base:
        return False
    value = image.pointer(text.address) or 0
    return bool(_between(targets, value, value + 1))
