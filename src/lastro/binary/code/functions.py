"""Divides runs of instructions into functions.

A function certainly starts where the file says so or a call leads. Between two such starts, a run belongs to the
function before it if one of that function's jumps reaches or passes it, or if it jumps back into that function.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from lastro.binary.code.decoding import Decoder
from lastro.binary.code.references import Reference
from lastro.binary.code.scan import Survey
from lastro.binary.code.switches import Table
from lastro.binary.image import Image

_THUNK_BYTES_MAX = 32
_NEAR_BYTES = 64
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


def find_functions(survey: Survey, anchors: list[int], references: list[Reference]) -> list[tuple[int, int]]:
    image, jumps = survey.image, survey.jumps
    called = {each.target for each in references if each.form == "branch"} - _local_subroutines(survey, references)
    starts = sorted(filter(survey.is_instruction, called.union(anchors)))
    pointed = {each.target for each in references if each.access in ("address", "pointer")}
    unwound = dict(image.unwound)
    functions: list[tuple[int, int]] = []
    reach = ceiling = 0
    for start, end in _split(survey.runs, starts):
        own_jumps = jumps[bisect_left(jumps, (start,)) : bisect_left(jumps, (end,))]
        if start < ceiling and (start <= reach or _continues(image, functions[-1], start, own_jumps)):
            functions[-1] = (functions[-1][0], end)
        else:
            functions.append((start, end))
            ceiling, reach = _ceiling(image, starts, start), unwound.get(start, start + 1) - 1
        for source, destination, is_conditional in own_jumps:
            if reach < destination < ceiling and not _follows_padding(image, destination):
                is_tail_call = destination in pointed or (source == functions[-1][0] and end - source > 2)
                reach = destination if is_conditional or not is_tail_call else reach
    return _with_tables(functions, survey.tables)


def _local_subroutines(survey: Survey, references: list[Reference]) -> set[int]:
    """Microsoft's `__finally` is called from within its function, which then jumps over it: `call a; jmp b; a: ...`."""
    jumps = {source: destination for source, destination, is_conditional in survey.jumps if not is_conditional}
    calls = [each for each in references if each.form == "branch"]
    callers = Counter(each.target for each in calls)
    return {
        each.target
        for each in calls
        if callers[each.target] == 1 and 0 <= each.target - (each.source + 5) <= _NEAR_BYTES
        if each.target == each.source + 5 or 0 < jumps.get(each.source + 5, 0) - each.target <= _NEAR_BYTES
    }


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


def _continues(image: Image, function: tuple[int, int], start: int, jumps: list[tuple[int, int, bool]]) -> bool:
    """Whether a run that no jump reaches is still part of the function, as the handler of an exception is."""
    goes_back = any(function[0] < destination < function[1] for _, destination, _ in jumps)
    return goes_back and not _follows_padding(image, start)


def _follows_padding(image: Image, address: int) -> bool:
    """One `int3` may only follow a call that does not return."""
    return address % 16 == 0 and image.read(address - 2, 2) == b"\xcc\xcc"


def _with_tables(functions: list[tuple[int, int]], tables: list[Table]) -> list[tuple[int, int]]:
    """Extends each function over the tables that directly follow it."""
    for table in sorted(tables):
        position = bisect_left(functions, (table.address,)) - 1
        if position >= 0 and 0 <= table.address - functions[position][1] < 16:
            ceiling = functions[position + 1][0] if position + 1 < len(functions) else table.end
            functions[position] = (functions[position][0], min(table.end, ceiling))
    return functions


def find_thunks(image: Image, functions: list[tuple[int, int]], references: list[Reference]) -> dict[int, int]:
    leads_to = {
        each.source: each.target
        for each in references
        if each.access == "jump" and (each.form == "branch" or each.target in image.imports)
    }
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
