"""Walks through code in address order, and tells instructions from the padding and data among them.

Following only what is called would miss most of a C++ program, and decoding every byte would turn tables into
nonsense. So the walk takes a *run* at a time: the instructions up to the next return or jump. A run that something
leads to is believed. Any other must look like a compiler's work, or it is passed over as data. The tables of a `switch`
come after the jump that uses them, so they are known by the time the walk reaches them.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from lastro.binary.code.decoding import Decoded, Decoder
from lastro.binary.code.instructions import UNDECODED, Instruction
from lastro.binary.code.register_tracking import Tracker, Value
from lastro.binary.code.switches import Table, read_byte_table, read_jump_table
from lastro.binary.image import Image

Step = tuple[int, int, Instruction, Value | None]
"""A decoded instruction, and where its memory operand points if that is in the image."""
_RUN_BYTES_MAX = 1 << 16
_JUMP_BYTES_MAX = 1 << 17
_SWITCH_INSTRUCTIONS = 12
_SEARCH_BYTES = 256
_LIKELY_START = re.compile(rb"(?<=[\xcc\x90\xc3])[^\xcc\x90\x00]|\x55(?=\x8b\xec|\x89\xe5)")


class Run(NamedTuple):
    start: int
    end: int
    steps: Iterator[Step]
    """To be read to its end. At each step the tracker holds what is known before that instruction."""


class Gap(NamedTuple):
    start: int
    end: int
    is_padding: bool


class Walker:
    def __init__(self, tracker: Tracker, anchors: Sequence[int] = ()) -> None:
        """`anchors` are sorted addresses at which an instruction is known to start."""
        self.tracker = tracker
        self.image = tracker.image
        self.decoder = Decoder(self.image)
        self.switches: dict[int, Table] = {}
        """By the address of the jump."""
        self._anchors = anchors
        self._destinations = set(anchors)
        self._numbers: set[int] = set()
        self._tables: dict[int, Table] = {}
        self._entries_left = sum(len(section.data) for section in self.image.sections)

    def believe(self, destinations: Iterable[int]) -> None:
        self._destinations.update(destinations)

    def walk(self, start: int, end: int) -> Iterator[Run | Table | Gap]:
        """Pieces that cover the range, which must lie in one section's data."""
        self._destinations.add(start)
        self.decoder.prepare(start, max(start, end))
        address, falls_through = start, False
        while address < end:
            following = bisect_right(self._anchors, address)
            limit = min(end, self._anchors[following]) if following < len(self._anchors) else end
            piece = None if falls_through else self._table(address) or self._padding(address, limit)
            if piece:
                yield piece
                address = piece.end
                continue
            run = self._read_run(address, min(limit, address + _RUN_BYTES_MAX))
            if run and self._is_code(run, limit):
                self.tracker.arrive(address, falls_through=falls_through)
                yield Run(address, run[-1][1], self._steps(run))
                address, falls_through = run[-1][1], run[-1][2].flow not in ("jump", "stop")
            else:
                resume = self._resume(address, run[-1][0] if run else address, limit)
                yield Gap(address, resume, is_padding=False)
                address, falls_through = resume, False

    def _table(self, address: int) -> Table | None:
        if address in self._tables:
            return self._tables[address]
        if self.image.pointer_bytes == 8 or address % 4 or address in self._destinations:
            return None
        # Hand-written code, such as Microsoft's memcpy, indexes its tables from outside them.
        if not self.tracker.is_address(self.image.pointer(address) or 0):
            return None
        table = read_jump_table(self.image, address, 4, address, None, self._tables)
        return table if table and table.entries > 1 else None

    def _padding(self, start: int, limit: int) -> Gap | None:
        end = start
        for address, after, instruction in self.decoder.read(start, limit):
            if not instruction.is_padding or address in self._destinations or after > limit:
                break
            if address in self._numbers and instruction.mnemonic == "nop":
                break  # Microsoft's handlers of exceptions begin with it.
            # These two also begin functions: `mov edi, edi` leaves room for a patch.
            if instruction.mnemonic in ("mov", "add") and not self._table(after) and after % 16:
                break
            end = after
            if self._table(end):
                break
        if end == start and start not in self._destinations:
            data = self.image.read(start, min(limit - start, _SEARCH_BYTES))
            end += len(data) - len(data.lstrip(b"\0"))
        return Gap(start, end, is_padding=True) if end > start else None

    def _read_run(self, start: int, limit: int) -> list[Decoded]:
        run = []
        for decoded in self.decoder.read(start, limit):
            if decoded[0] in self._tables:  # After a call that does not return.
                break
            run.append(decoded)
            if decoded[2].flow in ("jump", "stop"):
                break
        return run

    def _is_code(self, run: list[Decoded], limit: int) -> bool:
        if run[0][0] in self._destinations:
            while run and (run[-1][1] > limit or run[-1][2].mnemonic == UNDECODED):
                run.pop()
            return bool(run)
        return run[-1][1] <= limit and not any(
            each.is_odd or (each.destination is not None and not self.image.is_code(each.destination))
            for _, _, each in run
        )

    def _resume(self, start: int, failure: int, limit: int) -> int:
        """The next place after the data at `start` where code may begin."""
        for address in range(start + 1, limit):
            if address in self._destinations or address in self._tables:
                return address
            if address > failure and address % 16 == 0:
                found = _LIKELY_START.search(self.image.read(address - 1, 19), 1)
                if found and (found.start() == 1 or found[0] == b"\x55"):
                    return min(address - 1 + found.start(), limit)
        return limit

    def _steps(self, run: list[Decoded]) -> Iterator[Step]:
        tracker, waiting = self.tracker, self.tracker.waiting
        indexed: list[Step] = []
        for address, after, instruction in run:
            if address in waiting:
                tracker.arrive(address, falls_through=True)
            place = tracker.place_in_image(instruction.memory.place, after) if instruction.memory else None
            yield address, after, instruction, place
            if place and instruction.memory and instruction.memory.place.terms:
                indexed.append((address, after, instruction, place))
            tracker.execute(instruction, after)
            if instruction.destination is not None:
                self._note_destination(address, instruction.destination, is_call=instruction.flow == "call")
            elif instruction.immediate and instruction.immediate > address:
                self._numbers.add(instruction.immediate)
        if indexed and run[-1][2].flow == "jump" and run[-1][2].destination is None:
            self._note_switch(run[-_SWITCH_INSTRUCTIONS:], indexed)

    def _note_destination(self, source: int, destination: int, *, is_call: bool) -> None:
        self._destinations.add(destination)
        if not is_call and source < destination < source + _JUMP_BYTES_MAX:
            self.tracker.leave_for(destination)

    def _note_switch(self, tail: list[Decoded], indexed: list[Step]) -> None:
        reads = [
            (place.offset, each.memory.width_bytes)
            for address, _, each, place in indexed
            if address >= tail[0][0] and place and each.memory and each.access in ("read", "jump")
        ]
        if not reads or reads[-1][1] < 4 or self._entries_left < 0:
            return
        jump, values = tail[-1][0], _values_allowed(tail)
        byte_table = reads[-2][0] if len(reads) > 1 and reads[-2][1] == 1 else None
        if byte_table is not None and values:
            entries_max: int | None = max(self.image.read(byte_table, values), default=0) + 1
        else:
            entries_max = values
        table = read_jump_table(self.image, *reads[-1], jump, entries_max, self._tables)
        if table is None:
            return
        self._entries_left -= table.entries  # Crafted jumps could all share one long table.
        self.switches[jump] = self._tables[table.address] = table
        if byte_table is not None and (indexes := read_byte_table(self.image, byte_table, table, values)).entries:
            self._tables[byte_table] = indexes
        for case in set(table.cases):
            self._note_destination(jump, case, is_call=False)


def _values_allowed(tail: list[Decoded]) -> int | None:
    """How many values pass the test of range before a switch's jump."""
    limit = values = None
    for _, _, instruction in tail:
        if instruction.mnemonic == "cmp":
            limit = instruction.immediate
        elif instruction.flow == "branch":
            values = limit + (instruction.mnemonic == "ja") if limit and instruction.mnemonic in ("ja", "jae") else None
    return values if values and values <= 1 << 12 else None


def clip(image: Image, start: int, end: int) -> tuple[int, int]:
    """The part of a range that the file holds in the section of its start."""
    section = image.section_at(start)
    return start, min(end, section.address + len(section.data)) if section else start
