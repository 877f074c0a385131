"""Finds pointers in data by their values, since a file that loads at a fixed address has no relocations to list them.

With a base of 0x400000, many other things look like an address: the last three letters of a string, any two letters of
UTF-16, and offsets from the base. So a word counts as a pointer only if its target is plausible, and if it does not
read as part of the text or numbers around it.
"""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from lastro.binary.code.limits import check_limit
from lastro.binary.code.references import CrossReference
from lastro.binary.code.scan import ByteRole, CodeScan
from lastro.binary.image import Image, Section

_WITHOUT_POINTERS = (".reloc", ".rsrc", ".pdata", ".eh_frame", ".gcc_except")
_NEIGHBOURHOOD_WORDS = 4
_SERIES_STEP_MAX = 12
# Each is matched against a word with the two bytes on either side of it.
_WITHIN_TEXT = re.compile(rb".[\t\n\r -~]{4}\0|([\t\n\r -~]\0){3}|..([\t\n\r -~]\0){3}", re.DOTALL)
_SHORT_TEXT = re.compile(rb"[\t\n\r -~]{3}\0|([ -~]\0){2}")


def find_pointers(scan: CodeScan) -> Iterator[CrossReference]:
    image = scan.image
    found = [
        (section, *_candidates(image, section)) for section in image.sections if _may_hold_pointers(image, section)
    ]
    check_limit("possible pointers", sum(len(sources) for _, sources, _ in found))
    classifier, cases = _PointerClassifier(scan), _cases(scan)
    yield from (CrossReference(target, source, "pointer", "data") for source, target in cases.items())
    for section, sources, targets in found:
        words = dict(zip(sources.tolist(), targets.tolist(), strict=True))
        if section.is_code:
            words = {source: target for source, target in words.items() if scan.role(source) == ByteRole.DATA}
        for source in classifier.pointers_among(words):
            if source not in cases:
                yield CrossReference(words[source], source, "pointer", "data")


def _cases(scan: CodeScan) -> dict[int, int]:
    """The entries of switch tables that contain absolute addresses. They need not be aligned."""
    return {
        table.address + table.entry_bytes * number: case
        for table in {*scan.switches.values(), *scan.tables}
        if table.entry_bytes == scan.image.pointer_bytes
        for number, case in enumerate(table.cases)
    }


def _may_hold_pointers(image: Image, section: Section) -> bool:
    # In a position-independent file the loader must write every pointer, so read-only sections have none.
    is_constant = image.format == "elf" and not image.is_fixed and (section.is_code or section.name == ".rodata")
    return not is_constant and not section.name.startswith(_WITHOUT_POINTERS)


def _candidates(image: Image, section: Section) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """The address and value of each word whose value is within the image's address range."""
    width = image.pointer_bytes
    # Structures may be packed, but only a high 64-bit address is distinctive enough to recognise unaligned.
    step = 1 if image.base >= 1 << 32 else width
    skip = -section.address % step
    count = max(0, (len(section.data) - skip - width) // step + 1)
    words: NDArray[np.uint64] = np.ndarray(count, f"<u{width}", section.data, skip if count else 0, (step,))
    positions = np.flatnonzero((words >= image.sections[0].address) & (words < image.sections[-1].end))
    return positions.astype(np.uint64) * step + (section.address + skip) % 2**64, words[positions]


class _PointerClassifier:
    """Separates real pointers from text and numbers that happen to look like addresses."""

    def __init__(self, scan: CodeScan) -> None:
        self._scan = scan
        self._image = scan.image
        self._used = {each.target for each in scan.references}

    def pointers_among(self, words: dict[int, int]) -> Iterator[int]:
        is_narrow = self._image.pointer_bytes == 4
        texts = {source for source in words if is_narrow and self._is_text(source, words)}
        implausible = {
            source for source in words if source not in texts and self._scan.role(words[source]) < ByteRole.LABEL
        }
        for source, target in words.items():
            if source in texts or source in implausible or (is_narrow and self._is_in_16_bit_series(source, words)):
                continue
            if not (self._image.is_code(target) and self._is_among_implausible(source, implausible)):
                yield source

    def _is_text(self, source: int, words: dict[int, int]) -> bool:
        word, target = self._image.read(source, 4), words[source]
        if not _SHORT_TEXT.fullmatch(word):
            return False
        before, after = self._image.read(source - 2, 2).rjust(2, b"\0"), self._image.read(source + 4, 2)
        is_within_text = _WITHIN_TEXT.match(before + word + after) is not None
        if self._scan.role(target) == ByteRole.ENTRY:
            # A text-like pointer to a function is accepted if another function pointer is next to it, as in a vtable.
            beside = [words.get(source + step, 0) for step in (-4, 4)]
            return is_within_text and not any(
                self._scan.role(each) == ByteRole.ENTRY and not _SHORT_TEXT.fullmatch(each.to_bytes(4, "little"))
                for each in beside
            )
        if is_within_text:
            return True
        # Three letters on their own are a string, unless they point to the start of something.
        if self._image.is_code(target):
            return source in self._used or self._scan.role(target) < ByteRole.LABEL
        return not (target in self._used or target % 4 == 0 or self._image.read(target - 1, 1) == b"\0")

    def _is_among_implausible(self, source: int, implausible: set[int]) -> bool:
        """Whether the word is in a table of other numbers, such as offsets, of which some look valid by chance."""
        width = self._image.pointer_bytes
        steps = range(width, width * _NEIGHBOURHOOD_WORDS + 1, width)
        return not implausible.isdisjoint(source - step for step in steps) and any(
            source + step in implausible for step in steps
        )

    def _is_in_16_bit_series(self, source: int, words: dict[int, int]) -> bool:
        """Whether the word is really two entries in a series of similar 16-bit numbers."""
        high, low = divmod(words[source], 1 << 16)
        if abs(high - low) > _SERIES_STEP_MAX:
            return False
        beside = [self._image.integer(source + step, 2) for step in (-2, 4, -4, 6)]
        return sum(each is not None and abs(each - high) <= _SERIES_STEP_MAX for each in beside) >= 3
