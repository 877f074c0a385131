"""Finds function boundaries and thunks, by grouping runs of instructions.

A function certainly starts where the file says so or a call leads. Between two such starts, a run belongs to the
function before it if one of that function's jumps reaches or passes it, or if it jumps back into that function.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from lastro.binary.code.decoding import BatchDecoder
from lastro.binary.code.references import CrossReference
from lastro.binary.code.scan import CodeScan
from lastro.binary.code.switches import SwitchTable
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


def find_functions(scan: CodeScan, known_starts: list[int], references: list[CrossReference]) -> list[tuple[int, int]]:
    """Returns the start and end of each function, sorted."""
    image, jumps = scan.image, scan.jumps
    called = {each.target for each in references if each.form == "branch"} - _local_subroutines(scan, references)
    starts = sorted(filter(scan.is_instruction, called.union(known_starts)))
    pointed = {each.target for each in references if each.access in ("address", "pointer")}
    unwind_ranges = dict(image.unwind_ranges)
    functions: list[tuple[int, int]] = []
    reach = upper_bound = 0
    for start, end in _split(scan.runs, starts):
        own_jumps = jumps[bisect_left(jumps, (start,)) : bisect_left(jumps, (end,))]
        if start < upper_bound and (start <= reach or _continues(image, functions[-1], start, own_jumps)):
            functions[-1] = (functions[-1][0], end)
        else:
            functions.append((start, end))
            upper_bound, reach = _upper_bound(image, starts, start), unwind_ranges.get(start, start + 1) - 1
        for source, destination, is_conditional in own_jumps:
            if reach < destination < upper_bound and not _follows_padding(image, destination):
                is_tail_call = destination in pointed or (source == functions[-1][0] and end - source > 2)
                reach = destination if is_conditional or not is_tail_call else reach
    return _with_tables(functions, scan.tables)


def _local_subroutines(scan: CodeScan, references: list[CrossReference]) -> set[int]:
    """The call targets that are `__finally` blocks, and so do not start a function.

    Visual C++ calls such a block from within its function, which then jumps over it: `call a; jmp b; a: ...`.
    """
    jumps = {source: destination for source, destination, is_conditional in scan.jumps if not is_conditional}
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


def _upper_bound(image: Image, starts: list[int], start: int) -> int:
    section = image.section_at(start)
    following = bisect_right(starts, start)
    return min([section.end if section else start, *starts[following : following + 1]])


def _continues(image: Image, function: tuple[int, int], start: int, jumps: list[tuple[int, int, bool]]) -> bool:
    """Whether a run that no jump reaches still belongs to the function, as an exception handler does."""
    goes_back = any(function[0] < destination < function[1] for _, destination, _ in jumps)
    return goes_back and not _follows_padding(image, start)


def _follows_padding(image: Image, address: int) -> bool:
    """Whether alignment padding precedes the address. A single `int3` may just follow a call that never returns."""
    return address % 16 == 0 and image.read(address - 2, 2) == b"\xcc\xcc"


def _with_tables(functions: list[tuple[int, int]], tables: list[SwitchTable]) -> list[tuple[int, int]]:
    """Extends each function over the tables that directly follow it."""
    for table in sorted(tables):
        position = bisect_left(functions, (table.address,)) - 1
        if position >= 0 and 0 <= table.address - functions[position][1] < 16:
            upper_bound = functions[position + 1][0] if position + 1 < len(functions) else table.end
            functions[position] = (functions[position][0], min(table.end, upper_bound))
    return functions


def find_thunks(image: Image, functions: list[tuple[int, int]], references: list[CrossReference]) -> dict[int, int]:
    """Maps each function that only jumps, perhaps after adjusting `this`, to where it jumps."""
    leads_to = {
        each.source: each.target
        for each in references
        if each.access == "jump" and (each.form == "branch" or each.target in image.imports)
    }
    decoder, adjustment = BatchDecoder(image), _ADJUSTMENT[image.format]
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
