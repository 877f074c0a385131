"""Linear sweep disassembly, which separates instructions from the padding and data among them.

Recursive descent, which follows only calls and jumps, would miss most of a C++ program, and decoding every byte would
misread tables as code. So the sweep decodes a *run* at a time: the instructions up to the next return or jump. A run
that is the target of a call or jump is accepted. Any other run must look like compiler output, or it is skipped as
data. The tables of a `switch` come after the jump that uses them, so they are known when the sweep reaches them.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from lastro.binary.code.decoding import BatchDecoder, Decoded
from lastro.binary.code.instructions import UNDECODED, InstructionInfo
from lastro.binary.code.register_tracking import RegisterTracker, SymbolicValue
from lastro.binary.code.switches import SwitchTable, read_byte_table, read_jump_table
from lastro.binary.image import Image

Step = tuple[int, int, InstructionInfo, SymbolicValue | None]
"""An instruction's start, end and meaning, and the address of its memory operand if that is in the image."""
_RUN_BYTES_MAX = 1 << 16
_JUMP_BYTES_MAX = 1 << 17
_SWITCH_INSTRUCTIONS = 12
_SEARCH_BYTES = 256
_LIKELY_START = re.compile(rb"(?<=[\xcc\x90\xc3])[^\xcc\x90\x00]|\x55(?=\x8b\xec|\x89\xe5)")


class InstructionRun(NamedTuple):
    """Consecutive instructions, up to a return or an unconditional jump."""

    start: int
    end: int
    steps: Iterator[Step]
    """Must be consumed in full. At each step the tracker has the state before that instruction."""


class SkippedBytes(NamedTuple):
    """Padding or data between runs of instructions."""

    start: int
    end: int
    is_padding: bool


class LinearSweep:
    """Decodes code in address order, and tracks registers and switch tables as it goes."""

    def __init__(self, tracker: RegisterTracker, known_starts: Sequence[int] = ()) -> None:
        """`known_starts` are sorted addresses at which an instruction is known to start."""
        self.tracker = tracker
        self.image = tracker.image
        self.decoder = BatchDecoder(self.image)
        self.switches: dict[int, SwitchTable] = {}
        """The jump table of each switch, by the address of its jump."""
        self._known_starts = known_starts
        self._destinations = set(known_starts)
        self._forward_immediates: set[int] = set()
        self._tables: dict[int, SwitchTable] = {}
        self._entries_left = sum(len(section.data) for section in self.image.sections)

    def mark_as_code(self, destinations: Iterable[int]) -> None:
        self._destinations.update(destinations)

    def walk(self, start: int, end: int) -> Iterator[InstructionRun | SwitchTable | SkippedBytes]:
        """Yields consecutive pieces that cover the range, which must lie within one section's data."""
        self._destinations.add(start)
        self.decoder.prepare(start, max(start, end))
        address, falls_through = start, False
        while address < end:
            following = bisect_right(self._known_starts, address)
            limit = min(end, self._known_starts[following]) if following < len(self._known_starts) else end
            piece = None if falls_through else self._table(address) or self._padding(address, limit)
            if piece:
                yield piece
                address = piece.end
                continue
            run = self._read_run(address, min(limit, address + _RUN_BYTES_MAX))
            if run and self._is_code(run, limit):
                self.tracker.merge_at(address, falls_through=falls_through)
                yield InstructionRun(address, run[-1][1], self._steps(run))
                address, falls_through = run[-1][1], run[-1][2].flow not in ("jump", "stop")
            else:
                resume = self._next_code_start(address, run[-1][0] if run else address, limit)
                yield SkippedBytes(address, resume, is_padding=False)
                address, falls_through = resume, False

    def _table(self, address: int) -> SwitchTable | None:
        if address in self._tables:
            return self._tables[address]
        if self.image.pointer_bytes == 8 or address % 4 or address in self._destinations:
            return None
        # Hand-written code, such as Microsoft's memcpy, indexes its tables from outside them.
        if not self.tracker.is_address(self.image.pointer(address) or 0):
            return None
        table = read_jump_table(self.image, address, 4, address, None, self._tables)
        return table if table and table.entries > 1 else None

    def _padding(self, start: int, limit: int) -> SkippedBytes | None:
        end = start
        for address, after, instruction in self.decoder.read(start, limit):
            if not instruction.is_padding or address in self._destinations or after > limit:
                break
            if address in self._forward_immediates and instruction.mnemonic == "nop":
                break  # Microsoft's exception handlers begin with a `nop`.
            # These two can also begin a function: `mov edi, edi` leaves room for a hot patch.
            if instruction.mnemonic in ("mov", "add") and not self._table(after) and after % 16:
                break
            end = after
            if self._table(end):
                break
        if end == start and start not in self._destinations:
            data = self.image.read(start, min(limit - start, _SEARCH_BYTES))
            end += len(data) - len(data.lstrip(b"\0"))
        return SkippedBytes(start, end, is_padding=True) if end > start else None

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
            each.is_unusual or (each.destination is not None and not self.image.is_code(each.destination))
            for _, _, each in run
        )

    def _next_code_start(self, start: int, failure: int, limit: int) -> int:
        """The first address after the data at `start` where code may begin."""
        for address in range(start + 1, limit):
            if address in self._destinations or address in self._tables:
                return address
            if address > failure and address % 16 == 0:
                found = _LIKELY_START.search(self.image.read(address - 1, 19), 1)
                if found and (found.start() == 1 or found[0] == b"\x55"):
                    return min(address - 1 + found.start(), limit)
        return limit

    def _steps(self, run: list[Decoded]) -> Iterator[Step]:
        tracker, pending_states = self.tracker, self.tracker.pending_states
        indexed: list[Step] = []
        for address, after, instruction in run:
            if address in pending_states:
                tracker.merge_at(address, falls_through=True)
            location = tracker.location_in_image(instruction.memory.location, after) if instruction.memory else None
            yield address, after, instruction, location
            if location and instruction.memory and instruction.memory.location.terms:
                indexed.append((address, after, instruction, location))
            tracker.execute(instruction, after)
            if instruction.destination is not None:
                self._note_destination(address, instruction.destination, is_call=instruction.flow == "call")
            elif instruction.immediate and instruction.immediate > address:
                self._forward_immediates.add(instruction.immediate)
        if indexed and run[-1][2].flow == "jump" and run[-1][2].destination is None:
            self._note_switch(run[-_SWITCH_INSTRUCTIONS:], indexed)

    def _note_destination(self, source: int, destination: int, *, is_call: bool) -> None:
        self._destinations.add(destination)
        if not is_call and source < destination < source + _JUMP_BYTES_MAX:
            self.tracker.record_jump(destination)

    def _note_switch(self, tail: list[Decoded], indexed: list[Step]) -> None:
        reads = [
            (location.offset, each.memory.width_bytes)
            for address, _, each, location in indexed
            if address >= tail[0][0] and location and each.memory and each.access in ("read", "jump")
        ]
        if not reads or reads[-1][1] < 4 or self._entries_left < 0 or reads[-1][0] in self.image.imports:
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
            self.switches[jump] = table._replace(indexes=(byte_table, indexes.entries))
        for case in set(table.cases):
            self._note_destination(jump, case, is_call=False)


def _values_allowed(tail: list[Decoded]) -> int | None:
    """How many values pass the range check before a switch's jump."""
    limit = values = None
    for _, _, instruction in tail:
        if instruction.mnemonic == "cmp":
            limit = instruction.immediate
        elif instruction.flow == "branch":
            values = limit + (instruction.mnemonic == "ja") if limit and instruction.mnemonic in ("ja", "jae") else None
    return values if values and values <= 1 << 12 else None


def clip(image: Image, start: int, end: int) -> tuple[int, int]:
    """Shortens a range to the bytes that the file contains for the section of `start`."""
    section = image.section_at(start)
    return start, min(end, section.address + len(section.data)) if section else start
