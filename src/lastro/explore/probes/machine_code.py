"""An x86 executable's basic blocks, and the constants that its code compares against."""

import math
import re
import struct
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from functools import cache
from pathlib import Path

from lastro.binary.analysis import Binary, with_binary
from lastro.binary.code.listing import ListingLine, disassemble
from lastro.coverage.basic_blocks import FunctionBlocks, list_functions
from lastro.explore.features import Feature
from lastro.explore.probes.interface import ProbedRun
from lastro.lab.generators.unusual import Constants
from lastro.lab.program_output import ProgramOutput

SCANNED_BYTES_MAX = 300_000
"""How much code is searched for constants at the start. The rest is searched when it runs."""
PIECES_MAX = 5
_IMMEDIATE = re.compile(r"(cmp|sub|add|xor|mov|movabs) (.*), (-?(?:0x[0-9a-f]+|\d+))$")
_RANGE_START = re.compile(r"lea \w+, \[(?!rip|[re][sb]p)\w+ - (0x[0-9a-f]+|\d+)\]$")
_OFFSET = re.compile(r"\[\w+(?: ([-+]) (0x[0-9a-f]+|\d+))?\]")


class MachineCode:
    """Each function is disassembled when it is first needed."""

    def __init__(self, binary: Binary, name: str) -> None:
        self._image, self._name, self._ranges = binary.image, name, list_functions(binary, name)
        self._starts = [start for start, _ in self._ranges]
        self._function = cache(self._disassemble)
        self._block_at = cache(self._find_block)

    @staticmethod
    @cache
    def of(path: Path) -> "MachineCode":
        return with_binary(path, lambda binary: MachineCode(binary, path.name))

    def constants(self) -> Constants:
        ranges = (index for index, start in enumerate(self._starts) if start - self._starts[0] < SCANNED_BYTES_MAX)
        parts = [
            self._constants([line for block in self._function(index).blocks for line in block]) for index in ranges
        ]
        return Constants(*([each for part in parts for each in part[side]] for side in (0, 1)))  # type: ignore[arg-type]

    def describe_run(self, output: ProgramOutput, executed: Collection[int]) -> ProbedRun:
        """`executed` are the addresses of the instructions that ran."""

        def compared(known: Collection[Feature]) -> Constants:
            functions = map(self._function, sorted({bisect_right(self._starts, each) - 1 for each in executed} - {-1}))
            lines: list[ListingLine] = []
            for function in functions:
                unreached = [block for block in function.blocks if self._feature(block[0].address) not in known]
                by_address = {line.address: line for line in function.conditions_of(unreached, executed)}
                lines += [by_address[address] for address in sorted(by_address)]
            return self._constants(lines)

        return ProbedRun(output, frozenset(filter(None, map(self._block_at, executed))), compared)

    def _disassemble(self, index: int) -> FunctionBlocks:
        return FunctionBlocks(disassemble(self._image, *self._ranges[index]))

    def _find_block(self, address: int) -> Feature | None:
        index = bisect_right(self._starts, address) - 1
        return self._feature(address) if index >= 0 and address in self._function(index).starts else None

    def _feature(self, address: int) -> Feature:
        return Feature("code", f"{self._name} {address:#x}")

    def _constants(self, lines: Sequence[ListingLine]) -> Constants:
        strings, numbers, range_start = list(_texts_in_immediates(lines)), list[Decimal](), 0
        for line in lines:
            if found := _RANGE_START.match(line.text):
                numbers.append(Decimal(range_start := int(found[1], 0)))
            elif (found := _IMMEDIATE.match(line.text)) and not line.targets and not re.search(r"[re]sp$", found[2]):
                number = _signed(int(found[3], 0))
                # A compiler tests `a <= x <= b` as `x - a <= b - a`.
                if found[1] == "cmp":
                    numbers += map(Decimal, {number, number + range_start})
                elif 8 < abs(number) < 2**60:  # A larger one is a reciprocal, or text.
                    numbers.append(Decimal(abs(number)))
                range_start = abs(number) if found[1] in ("sub", "add") else range_start
            for target in (each for each in line.targets if not self._image.is_code(each)):
                if size := re.match(r"\w+s([sd]) .*\[", line.text):
                    numbers += self._float_at(target, "f" if size[1] == "s" else "d")
                elif (text := self._image.text(target, 200)) and text.isascii():
                    strings.append(text.decode())
        return Constants(strings, numbers)

    def _float_at(self, address: int, code: str) -> list[Decimal]:
        data = self._image.read(address, struct.calcsize(code))
        value = struct.unpack(f"<{code}", data)[0] if len(data) == struct.calcsize(code) else math.nan
        return [Decimal(f"{value:.{7 if code == 'f' else 15}g}")] * math.isfinite(value)


def _signed(number: int) -> int:
    return next((number - 2**bits for bits in (32, 64) if 2**bits - 2**26 <= number < 2**bits), number)


def _texts_in_immediates(lines: Sequence[ListingLine]) -> Iterator[str]:
    """An optimising compiler compares a string as numbers, a piece at a time. Yields the pieces, and their joins."""
    # Each has the offset in memory at which it is compared, if its instruction has one.
    pieces: list[tuple[int | None, str]] = []
    for line in lines:
        found = _IMMEDIATE.match(line.text)
        content = (int(found[3], 0) % 2**64).to_bytes(8, "little").rstrip(b"\0") if found else b""
        if found and found[1] in ("cmp", "movabs", "xor") and re.fullmatch(rb"[\t -~]+", content):
            offset = _OFFSET.search(found[2])
            pieces.append((int(f"{offset[1] or ''}{offset[2] or 0}", 0) if offset else None, content.decode()))
    for start, (at, text) in enumerate(pieces):
        yield text
        if len(text) in (2, 4, 8):  # The rest may be compared further on, after other strings.
            yield from (text + rest for _, rest in pieces[start + 1 : start + PIECES_MAX])
        joined = text
        for next_at, rest in pieces[start + 1 : start + 4 * PIECES_MAX]:
            # The last piece of a string may overlap the one before it.
            position = len(joined) if at is None or next_at is None else next_at - at
            if not 0 < position <= len(joined) or (
                position == len(joined) and None in (at, next_at) and len(joined) % 4
            ):
                break
            yield (joined := joined[:position] + rest)
