"""Finds pointers in data by their values, since a file that loads at a fixed address lists none."""

from collections.abc import Iterator

import numpy as np

from lastro.binary.image import Image, Section

_WITHOUT_POINTERS = (".reloc", ".rsrc", ".pdata", ".eh_frame", ".gcc_except", ".rel", ".dyn", ".gnu", ".hash", ".note")


def candidates(image: Image, section: Section) -> Iterator[tuple[int, int]]:
    """The place and the value of each aligned word that lies within the image's addresses."""
    if section.name.startswith(_WITHOUT_POINTERS):
        return
    width = image.pointer_bytes
    skip = -section.address % width
    if len(section.data) < skip + width:
        return
    words = np.frombuffer(section.data, f"<u{width}", (len(section.data) - skip) // width, skip)
    positions = np.flatnonzero((words >= image.sections[0].address) & (words < image.sections[-1].end))
    for position, value in zip(positions.tolist(), words[positions].tolist(), strict=True):
        yield section.address + skip + position * width, value
