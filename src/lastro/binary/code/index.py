"""Finds an image's functions, thunks and references."""

import gc
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from lastro.binary.code.functions import find_functions, find_thunks
from lastro.binary.code.limits import check_limit
from lastro.binary.code.pointers import find_pointers
from lastro.binary.code.references import Reference
from lastro.binary.code.scan import Role, Survey
from lastro.binary.image import Image

__all__ = ["CodeIndex", "Reference", "index_code"]


@dataclass(frozen=True)
class CodeIndex:
    functions: list[tuple[int, int]]
    """Start and end, sorted and without overlaps. Switch tables that follow a function are part of it."""
    thunks: dict[int, int]
    """By each function that only jumps, perhaps after adjusting `this`: the function or import slot it leads to."""
    references: list[Reference]
    """By target, then by source."""


def index_code(image: Image, known_functions: Iterable[int] = ()) -> CodeIndex:
    check_limit("bytes of code", sum(len(each.data) for each in image.sections if each.is_code))
    stated = {image.entry, *known_functions, *(start for start, _ in image.unwound), *image.exports}
    anchors = sorted(filter(image.is_code, stated))
    with _without_collection():
        survey = Survey(image, anchors)
        references = [
            each for each in survey.references if each.form != "immediate" or survey.role(each.target) != Role.NOWHERE
        ]
        references += find_pointers(survey)
        functions = find_functions(survey, anchors, references)
        references += _jumps_out(survey, functions)
        references.sort()
        return CodeIndex(functions, find_thunks(image, functions, references), references)


def _jumps_out(survey: Survey, functions: list[tuple[int, int]]) -> Iterator[Reference]:
    starts = [start for start, _ in functions]
    for source, destination, _ in survey.jumps:
        start, end = functions[bisect_right(starts, source) - 1]
        if not start <= destination < end and survey.image.is_code(destination) and source not in survey.switches:
            yield Reference(destination, source, "jump", "branch")


@contextmanager
def _without_collection() -> Iterator[None]:
    """The index makes millions of objects and no cycles, so looking for cycles only takes time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
