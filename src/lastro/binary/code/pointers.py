"""Finds pointers in data by their values, since a file that loads at a fixed address lists none.

With a base of 0x400000, many other things have the value of an address: the last three letters of a string, any two
letters of UTF-16, and offsets from the base. So a word must also lead somewhere sensible, and must not read as part of
what surrounds it.
"""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from lastro.binary.code.limits import check_limit
from lastro.binary.code.references import Reference
from lastro.binary.code.scan import Role, Survey
from lastro.binary.image import Image, Section

_WITHOUT_POINTERS = (".reloc", ".rsrc", ".pdata", ".eh_frame", ".gcc_except")
_NEIGHBOURHOOD_WORDS = 4
_CLOSE = 12
# Each is matched against a word with the two bytes on either side of it.
_WITHIN_TEXT = re.compile(rb".[\t\n\r -~]{4}\0|([\t\n\r -~]\0){3}|..([\t\n\r -~]\0){3}", re.DOTALL)
_SHORT_TEXT = re.compile(rb"[\t\n\r -~]{3}\0|([ -~]\0){2}")


def find_pointers(survey: Survey) -> Iterator[Reference]:
    image = survey.image
    found = [
        (section, *_candidates(image, section)) for section in image.sections if _may_hold_pointers(image, section)
    ]
    check_limit("possible pointers", sum(len(sources) for _, sources, _ in found))
    judge, cases = _Judge(survey), _cases(survey)
    yield from (Reference(target, source, "pointer", "data") for source, target in cases.items())
    for section, sources, targets in found:
        words = dict(zip(sources.tolist(), targets.tolist(), strict=True))
        if section.is_code:
            words = {source: target for source, target in words.items() if survey.role(source) == Role.DATA}
        for source in judge.pointers_among(words):
            if source not in cases:
                yield Reference(words[source], source, "pointer", "data")


def _cases(survey: Survey) -> dict[int, int]:
    """The entries of switch tables that hold whole addresses. They need not be aligned."""
    return {
        table.address + table.entry_bytes * number: case
        for table in {*survey.switches.values(), *survey.tables}
        if table.entry_bytes == survey.image.pointer_bytes
        for number, case in enumerate(table.cases)
    }


def _may_hold_pointers(image: Image, section: Section) -> bool:
    # The loader must write every pointer of a position-independent file, so none lies among its constants.
    is_constant = image.format == "elf" and not image.is_fixed and (section.is_code or section.name == ".rodata")
    return not is_constant and not section.name.startswith(_WITHOUT_POINTERS)


def _candidates(image: Image, section: Section) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """The place and the value of each word that lies within the image's addresses."""
    width = image.pointer_bytes
    # Structures may be packed, but only a high 64-bit address is distinct enough to be known at any alignment.
    step = 1 if image.base >= 1 << 32 else width
    skip = -section.address % step
    count = max(0, (len(section.data) - skip - width) // step + 1)
    words: NDArray[np.uint64] = np.ndarray(count, f"<u{width}", section.data, skip if count else 0, (step,))
    positions = np.flatnonzero((words >= image.sections[0].address) & (words < image.sections[-1].end))
    return positions.astype(np.uint64) * step + (section.address + skip) % 2**64, words[positions]


class _Judge:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._image = survey.image
        self._used = {each.target for each in survey.references}

    def pointers_among(self, words: dict[int, int]) -> Iterator[int]:
        is_narrow = self._image.pointer_bytes == 4
        texts = {source for source in words if is_narrow and self._is_text(source, words)}
        strays = {source for source in words if source not in texts and self._survey.role(words[source]) < Role.LABEL}
        for source, target in words.items():
            if source in texts or source in strays or (is_narrow and self._is_counting(source, words)):
                continue
            if not (self._image.is_code(target) and self._is_among(source, strays)):
                yield source

    def _is_text(self, source: int, words: dict[int, int]) -> bool:
        word, target = self._image.read(source, 4), words[source]
        if not _SHORT_TEXT.fullmatch(word):
            return False
        before, after = self._image.read(source - 2, 2).rjust(2, b"\0"), self._image.read(source + 4, 2)
        is_within_text = _WITHIN_TEXT.match(before + word + after) is not None
        if self._survey.role(target) == Role.ENTRY:
            # A function at such an address is believed if another lies beside it, as in a vtable.
            beside = [words.get(source + step, 0) for step in (-4, 4)]
            return is_within_text and not any(
                self._survey.role(each) == Role.ENTRY and not _SHORT_TEXT.fullmatch(each.to_bytes(4, "little"))
                for each in beside
            )
        if is_within_text:
            return True
        # Three letters on their own are a string, unless they lead to the start of something.
        if self._image.is_code(target):
            return source in self._used or self._survey.role(target) < Role.LABEL
        return not (target in self._used or target % 4 == 0 or self._image.read(target - 1, 1) == b"\0")

    def _is_among(self, source: int, strays: set[int]) -> bool:
        """In a table of other numbers, such as offsets from the base, some lead somewhere sensible by chance."""
        width = self._image.pointer_bytes
        steps = range(width, width * _NEIGHBOURHOOD_WORDS + 1, width)
        return not strays.isdisjoint(source - step for step in steps) and any(source + step in strays for step in steps)

    def _is_counting(self, source: int, words: dict[int, int]) -> bool:
        """Whether the word is a pair in a series of 16-bit numbers that are close to each other."""
        high, low = divmod(words[source], 1 << 16)
        if abs(high - low) > _CLOSE:
            return False
        beside = [self._image.integer(source + step, 2) for step in (-2, 4, -4, 6)]
        return sum(each is not None and abs(each - high) <= _CLOSE for each in beside) >= 3
