"""Finds an image's functions, thunks and references."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

from lastro.binary.code.functions import Survey, find_functions, find_thunks
from lastro.binary.code.mentions import mentions
from lastro.binary.code.pointers import candidates
from lastro.binary.code.references import Reference
from lastro.binary.code.switches import Table
from lastro.binary.code.tracking import Tracker
from lastro.binary.code.walking import Run, Walker
from lastro.binary.image import Image

__all__ = ["CodeIndex", "Reference", "index_code"]


@dataclass(frozen=True)
class CodeIndex:
    functions: list[tuple[int, int]]
    """Start and end, sorted and without overlaps. The tables of a function's switches are part of it."""
    thunks: dict[int, int]
    """By each function that only jumps, perhaps after adjusting `this`, the function or import slot that it leads to."""
    references: list[Reference]
    """By target, then by source."""


def index_code(image: Image, known_functions: Iterable[int] = ()) -> CodeIndex:
    stated = {image.entry, *known_functions, *(start for start, _ in image.unwound), *image.exports}
    anchors = sorted(filter(image.is_code, stated))
    walker = Walker(Tracker(image), anchors)
    survey, references, instructions = Survey(), list[Reference](), set[int]()
    for section in image.sections:
        if section.is_code:
            for piece in walker.walk(section.address, section.address + len(section.data)):
                if isinstance(piece, Table):
                    survey.tables.append(piece)
                elif isinstance(piece, Run):
                    survey.runs.append((piece.start, piece.end))
                    for step in piece.steps:
                        address, _, instruction, place = step
                        instructions.add(address)
                        if instruction.flow == "branch" or instruction.flow == "jump":
                            if instruction.destination is not None:
                                survey.jumps.append((address, instruction.destination, instruction.flow == "branch"))
                                continue
                        if place or instruction.immediate or instruction.destination:
                            references += mentions(walker.tracker, step)
    survey.jumps += [(jump, case, True) for jump, table in walker.switches.items() for case in set(table.cases)]
    for section in image.sections:
        for source, target in candidates(image, section):
            if (
                not section.is_code
                and image.section_at(target)
                and (target in instructions or not image.is_code(target))
            ):
                references.append(Reference(target, source, "pointer", "data"))
    called = {each.target for each in references if each.access == "call" and each.form == "branch"}
    pointed = {each.target for each in references if each.access in ("address", "pointer")} & instructions
    functions = find_functions(image, survey, (called | set(anchors)) & instructions, pointed)
    starts = [start for start, _ in functions]
    for source, destination, _ in survey.jumps:
        start, end = functions[bisect_right(starts, source) - 1]
        if not start <= destination < end and image.is_code(destination) and source not in walker.switches:
            references.append(Reference(destination, source, "jump", "branch"))
    leads_to = {each.source: each.target for each in references if each.access == "jump" and each.form != "indexed"}
    references.sort()
    return CodeIndex(functions, find_thunks(image, functions, leads_to), references)
