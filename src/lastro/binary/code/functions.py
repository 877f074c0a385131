"""Divides runs of instructions into functions.

A function certainly starts where the file says so or a call leads. Between two such starts, a run belongs to the
function before it if one of that function's jumps reaches or passes it, or if it jumps back into that function.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import islice

from lastro.binary.code.decoding import Decoder
from lastro.binary.code.switches import Table
from lastro.binary.image import Image

_THUNK_BYTES_MAX = 32
# What may precede a thunk's jump: an adjustment of `this`, by a constant or by an offset that the object holds.
_ADJUSTMENT = {
    "pe": re.compile(
        r"endbr\d+|(add|sub) ([er]cx|dword ptr \[esp \+ 4\]), [^e]\w*|sub ecx, dword ptr \[ecx - \w+\]"
        r"|lea ([er]cx), \[\3 [-+] \w+\]|movsxd rax, dword ptr \[rcx - \w+\]|sub rcx, rax"
    ),
    "elf": re.compile(
        r"endbr\d+|(add|sub) (rdi|dword ptr \[esp \+ 4\]), -?\d\w*|lea rdi, \[rdi [-+] \w+\]"
        r"|mov (r10|rax), qword ptr \[rdi\]|add rdi, qword ptr \[(r10|rax) - \w+\]"
    ),
}


@dataclass
class Survey:
    """What a walk through the code saw."""

    runs: list[tuple[int, int]] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    """Those among the code."""
    jumps: list[tuple[int, int, bool]] = field(default_factory=list)
    """Source, destination, and whether it is conditional or a switch's, and so unlikely to leave its function."""


def find_functions(image: Image, survey: Survey, certain: Collection[int], pointed: set[int]) -> list[tuple[int, int]]:
    """`certain` are instructions that start functions, and `pointed` are those whose address is taken."""
    starts = sorted(certain)
    jumps = sorted(survey.jumps)
    unwound = dict(image.unwound)
    functions: list[tuple[int, int]] = []
    reach = ceiling = 0
    for start, end in _split(sorted(survey.runs), starts):
        own_jumps = jumps[bisect_left(jumps, (start,)) : bisect_left(jumps, (end,))]
        if start < ceiling and (start <= reach or _goes_back(own_jumps, functions[-1], start, pointed)):
            functions[-1] = (functions[-1][0], end)
        else:
            functions.append((start, end))
            ceiling, reach = _ceiling(image, starts, start), unwound.get(start, start + 1) - 1
        for source, destination, is_local in own_jumps:
            if reach < destination < ceiling and (
                is_local or not _is_tail_call(image, source - functions[-1][0], destination, pointed)
            ):
                reach = destination
    return _with_tables(functions, survey.tables)


def _split(runs: list[tuple[int, int]], starts: list[int]) -> Iterator[tuple[int, int]]:
    for start, end in runs:
        for inner in starts[bisect_right(starts, start) : bisect_left(starts, end)]:
            yield start, inner
            start = inner
        yield start, end


def _ceiling(image: Image, starts: list[int], start: int) -> int:
    section = image.section_at(start)
    following = bisect_right(starts, start)
    return min([section.end if section else start, *starts[following : following + 1]])


def _goes_back(jumps: list[tuple[int, int, bool]], function: tuple[int, int], start: int, pointed: set[int]) -> bool:
    return any(function[0] < destination < function[1] for _, destination, _ in jumps)


def _is_tail_call(image: Image, offset_in_function: int, destination: int, pointed: set[int]) -> bool:
    is_after_padding = destination % 16 == 0 and image.read(destination - 2, 2) == b"\xcc\xcc"
    return destination in pointed or is_after_padding or offset_in_function == 0


def _with_tables(functions: list[tuple[int, int]], tables: list[Table]) -> list[tuple[int, int]]:
    """Extends each function over the tables that directly follow it."""
    for table in sorted(tables):
        position = bisect_left(functions, (table.address,)) - 1
        if position >= 0 and 0 <= table.address - functions[position][1] < 16:
            ceiling = functions[position + 1][0] if position + 1 < len(functions) else table.end
            functions[position] = (functions[position][0], min(table.end, ceiling))
    return functions


def find_thunks(image: Image, functions: list[tuple[int, int]], leads_to: dict[int, int]) -> dict[int, int]:
    """`leads_to` gives, by the address of a jump that leaves its function, the function or the import's slot."""
    decoder, adjustment = Decoder(image), _ADJUSTMENT[image.format]
    sources = sorted(leads_to)
    thunks = {}
    for start, end in functions:
        if bisect_left(sources, start) == bisect_left(sources, min(end, start + _THUNK_BYTES_MAX)):
            continue
        for address, _, instruction in islice(decoder.read(start, end), 4):
            if instruction.flow == "jump" and address in leads_to:
                thunks[start] = leads_to[address]
            if not adjustment.fullmatch(instruction.text):
                break
    return thunks
