"""Builds the index of an image's code: its functions, thunks and cross-references."""

import gc
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from lastro.binary.code.functions import find_functions, find_thunks
from lastro.binary.code.limits import check_limit
from lastro.binary.code.pointers import find_pointers
from lastro.binary.code.references import CrossReference
from lastro.binary.code.scan import ByteRole, CodeScan
from lastro.binary.code.switches import SwitchTable
from lastro.binary.image import Image

__all__ = ["CodeIndex", "CrossReference", "index_code"]
_PLT_ENTRY = re.compile(rb"(\xf3\x0f\x1e[\xfa\xfb])?\xf2?\xff[\x25\xa3]")
_PLT_ALIGNMENT = 8


@dataclass(frozen=True)
class CodeIndex:
    """The functions, thunks and cross-references of one image."""

    functions: list[tuple[int, int]]
    """Start and end, sorted and without overlaps. Switch tables that follow a function are part of it."""
    thunks: dict[int, int]
    """Maps each function that only jumps, perhaps after adjusting `this`, to its target function or import slot."""
    references: list[CrossReference]
    """Sorted by target, then by source."""
    switches: dict[int, SwitchTable]
    """By the address of the jump."""


def index_code(image: Image, known_functions: Iterable[int] = ()) -> CodeIndex:
    check_limit("bytes of code", sum(len(each.data) for each in image.sections if each.is_code))
    stated = {image.entry, *known_functions, *(start for start, _ in image.unwind_ranges), *image.exports}
    stated.update(_plt_entries(image))
    known_starts = sorted(filter(image.is_code, stated))
    with _gc_disabled():
        scan = CodeScan(image, known_starts)
        references = [
            each for each in scan.references if each.form != "immediate" or scan.role(each.target) != ByteRole.INVALID
        ]
        references += find_pointers(scan)
        functions = find_functions(scan, known_starts, references)
        references += _jumps_out(scan, functions)
        references.sort()
        return CodeIndex(functions, find_thunks(image, functions, references), references, scan.switches)


def _plt_entries(image: Image) -> Iterator[int]:
    """The unwind tables list a whole PLT as one function, and an entry that is only jumped to would stay part of it."""
    for section in image.sections:
        if section.name.startswith(".plt"):
            offsets = range(0, len(section.data), _PLT_ALIGNMENT)
            yield from (section.address + each for each in offsets if _PLT_ENTRY.match(section.data, each))


def _jumps_out(scan: CodeScan, functions: list[tuple[int, int]]) -> Iterator[CrossReference]:
    starts = [start for start, _ in functions]
    for source, destination, _ in scan.jumps:
        start, end = functions[bisect_right(starts, source) - 1]
        if not start <= destination < end and scan.image.is_code(destination) and source not in scan.switches:
            yield CrossReference(destination, source, "jump", "branch")


@contextmanager
def _gc_disabled() -> Iterator[None]:
    """Turns off garbage collection, which only wastes time here: the index makes millions of objects, but no cycles."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
