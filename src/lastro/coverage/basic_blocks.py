"""Splits an executable's code into basic blocks, and describes those that were not executed."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import dropwhile, groupby, pairwise

from lastro.binary.analysis import Binary
from lastro.binary.code.listing import ListingLine, disassemble
from lastro.binary.symbols import Symbols
from lastro.coverage.model import NoCoverageError, Tally, UnreachedBlocks

Block = Sequence[ListingLine]

CONDITION_INSTRUCTIONS = 8
"""How many instructions before a branch are searched for what it tests."""
HINTS_MAX = 20
STRING_CHARACTERS_MAX = 80
_PREFIXES = r"(?:(?:bnd|notrack|repz?|data16|cs) )*"
_JUMP = re.compile(_PREFIXES + r"(j\w+|loop\w*) ")
_CALL = re.compile(_PREFIXES + r"call ")
# A call ends a block too, since it may never return.
_ENDS_BLOCK = re.compile(_PREFIXES + r"(j\w+|loop\w*|call|ret\w*|hlt|ud2)\b")
_DATA = re.compile(r"d[bdq] ")
_PADDING = re.compile(_PREFIXES + r"(nop|int3|hlt|ud2|xchg (\w+), \2$|lea (\w+), \[\3\]$)")
_COMPARED = re.compile(r"(?:cmp|movabs) .*, (-?(?:0x[0-9a-f]+|\d+))$")


def list_functions(binary: Binary, name: str) -> list[tuple[int, int]]:
    """The start and end of each. Only `.text` counts, as Valgrind does not say which file other code belongs to."""
    text = next((each for each in binary.image.sections if each.name == ".text"), None)
    if text is None or binary.image.warnings:
        cause = binary.image.warnings[0] if binary.image.warnings else "it has no .text section"
        raise NoCoverageError(f"the code of {name} cannot be listed: {cause}")
    query = 'SELECT start, "end" FROM functions WHERE start >= ? AND start < ? ORDER BY start'
    return [(start, end) for start, end in binary.code.execute(query, (text.address, text.end))]


def count_blocks(binary: Binary, name: str, executed: Collection[int]) -> Tally:
    """A block is reached if its first instruction was executed."""
    symbols, tally = Symbols(binary), Tally(unit="block", reached=0, total=0, files=[name], unreached=[])
    for start, end in list_functions(binary, name):
        function = FunctionBlocks(disassemble(binary.image, start, end))
        tally.total += len(function.blocks)
        for is_reached, group in groupby(function.blocks, lambda block: block[0].address in executed):
            blocks = list(group)
            if is_reached:
                tally.reached += len(blocks)
            else:
                tally.unreached.append(
                    _describe(symbols, name, start, blocks, function.conditions_of(blocks, executed))
                )
    return tally


class FunctionBlocks:
    """One function's blocks, without the padding between them."""

    def __init__(self, listing: Sequence[ListingLine]) -> None:
        self._code = code = [line for line in listing if not _DATA.match(line.text)]
        branches = (line for line in listing if _JUMP.match(line.text) or _DATA.match(line.text))
        targets = {target for line in branches for target in line.targets}
        starts = [
            index
            for index, line in enumerate(code)
            if index == 0 or line.address in targets or _ENDS_BLOCK.match(code[index - 1].text)
        ]
        pieces = (code[start:end] for start, end in pairwise([*starts, len(code)]))
        trimmed = (list(dropwhile(lambda line: _PADDING.match(line.text), piece)) for piece in pieces)
        self.blocks: list[Block] = list(filter(None, trimmed))
        self.starts = {block[0].address for block in self.blocks}
        self._branches_to: dict[int, list[int]] = defaultdict(list)
        """For each address, the index of every jump that can lead there."""
        for index, line in enumerate(code):
            if _JUMP.match(line.text):
                falls_through = [line.address + len(line.data)] * ("jmp" not in line.text)
                for address in (*line.targets, *falls_through):
                    self._branches_to[address].append(index)

    def conditions_of(self, blocks: Sequence[Block], executed: Collection[int]) -> Iterator[ListingLine]:
        """The instructions that compute the condition of each executed jump that can lead into these blocks."""
        jumps = (index for block in blocks for index in self._branches_to.get(block[0].address, ()))
        for index in (index for index in jumps if self._code[index].address in executed):
            for line in reversed(self._code[max(index - CONDITION_INSTRUCTIONS, 0) : index]):
                if _JUMP.match(line.text) and line is not self._code[index - 1]:
                    break
                yield line


def _as_text(constant: int) -> str | None:
    """An optimising compiler compares a short string as a number."""
    content = (constant % 2**64).to_bytes(8, "little").rstrip(b"\0")
    return content.decode() if re.fullmatch(rb"[\w -]{3,}", content) else None


def _describe(
    symbols: Symbols, name: str, function: int, blocks: Sequence[Block], conditions: Iterator[ListingLine]
) -> UnreachedBlocks:
    own = [line for block in blocks for line in block]
    lines = [*conditions, *own]
    rows = (symbols.string_at(target) for line in lines for target in line.targets)
    calls = (symbols.name(target) for line in own if _CALL.match(line.text) for target in line.targets)
    constants = [int(found[1], 0) for line in lines if (found := _COMPARED.match(line.text))]
    strings = [*(row["text"][:STRING_CHARACTERS_MAX] for row in rows if row), *filter(None, map(_as_text, constants))]
    return UnreachedBlocks(
        file=name,
        size=len(blocks),
        address=own[0].address,
        end=own[-1].address + len(own[-1].data),
        function=function,
        strings=list(dict.fromkeys(strings))[:HINTS_MAX],
        constants=list(dict.fromkeys(filter(None, constants)))[:HINTS_MAX],
        calls=list(dict.fromkeys(each.removeprefix("thunk to ") for each in calls if each))[:HINTS_MAX],
    )
