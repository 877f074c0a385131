"""Searches an image for words with given values, with a limit on the work that one file can cause."""

from collections.abc import Callable, Collection, Iterator
from functools import cache
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from lastro.binary.image import Image
from lastro.core.errors import BadInputError

STEPS_MAX = 3_000_000
"""The limit on work. A step is one record, base or slot."""
SLOTS_MAX = 8192
"""The most slots that one vtable may have."""
_NOT_PROGRAM_DATA = (".rsrc", ".reloc", ".debug")
"""Resources may contain another executable, whose type records would be mistaken for this one's."""


class ImageSearch:
    """Searches one image, counts the work done, and collects warnings about damage."""

    def __init__(self, image: Image) -> None:
        self.image = image
        self.sections = [each for each in image.sections if not each.name.startswith(_NOT_PROGRAM_DATA)]
        self.is_code = cache(image.is_code)
        self._steps = 0

    def count_steps(self, steps: int) -> None:
        self._steps += steps
        if self._steps > STEPS_MAX:
            raise BadInputError(
                f"has more than {STEPS_MAX:,} classes, bases and slots, so its type records are damaged or crafted; "
                "copy it again from its source"
            )

    def warn(self, warning: str) -> None:
        if warning not in self.image.warnings:
            self.image.warnings.append(warning)

    def find_words(self, values: Collection[int], width: int | None = None) -> Iterator[tuple[int, int]]:
        """Yields the address and value of each aligned word that equals one of `values`, in address order.

        `width` defaults to that of a pointer.
        """
        width = width or self.image.pointer_bytes
        wanted = np.array(sorted(value for value in values if 0 <= value < 256**width), f"<u{width}")
        for section in self.sections:
            skipped = -section.address % width
            if len(section.data) >= skipped + width:
                words = np.frombuffer(section.data, wanted.dtype, (len(section.data) - skipped) // width, skipped)
                found = indices_of(wanted, words)
                self.count_steps(len(found))
                start = section.address + skipped
                for index, value in zip(found.tolist(), words[found].tolist(), strict=True):
                    yield start + index * width, value

    def words_while(self, belongs: Callable[[int], object], start: int, limit: int) -> list[int]:
        """The pointers from `start` on for which `belongs` is true, up to `limit` and at most `SLOTS_MAX`."""
        width = self.image.pointer_bytes
        data = self.image.read(start, max(0, min(limit - start, SLOTS_MAX * width)))
        words = list(takewhile(belongs, np.frombuffer(data, f"<u{width}", len(data) // width).tolist()))
        self.count_steps(len(words))
        return words


def indices_of(wanted: NDArray[np.integer], words: NDArray[np.integer]) -> NDArray[np.intp]:
    """The indices at which `words` has any value of `wanted`, which must be sorted."""
    if not len(wanted):
        return np.empty(0, np.intp)
    near = np.flatnonzero((words >= wanted[0]) & (words <= wanted[-1]))
    return near.compress(wanted[np.searchsorted(wanted, words[near])] == words[near])
