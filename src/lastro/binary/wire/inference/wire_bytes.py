"""Finds the serialised output among all the bytes that a run stored outside the message and the stack."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from lastro.binary.wire.emulation.decoding import AX
from lastro.binary.wire.emulation.machine import MachineState
from lastro.binary.wire.emulation.memory import BLOCK, AddressSpace, MemoryCell
from lastro.binary.wire.emulation.tagged_values import (
    NO_SOURCES,
    ImportedPart,
    NotUnderstoodError,
    ProgramAbortError,
    Sources,
    WrittenBy,
    sources_of,
)

UNWRITTEN: Sources = frozenset({2})
"""The tag of an output byte that the code skipped."""
_GAP_BYTES_MAX = 256

ByteOrigin = int | tuple[int] | ImportedPart | None
"""Where an output byte came from: a member's address, a constant in a tuple, an import, or None if computed."""


class UnknownPart(NamedTuple):
    """The code address from which a layout is not understood, and the reason."""

    site: int
    reason: str


@dataclass
class WireTrace:
    """The output of one run of a serialiser, with the origin of each byte."""

    machine: MachineState
    cells: list[MemoryCell]
    origins: list[ByteOrigin]
    addressing: Sources
    """The sources that decided the output's address, such as the stream's cursor."""
    unknown_part: UnknownPart | None
    aborted: bool

    def position_at(self, step: int) -> int:
        """How many bytes of the output had been written before `step`."""
        return next((index for index, cell in enumerate(self.cells) if cell.store_step >= step), len(self.cells))


def origin_of(cell: MemoryCell, space: AddressSpace) -> ByteOrigin:
    if cell.tag is None:
        return (cell.number,)
    if isinstance(cell.tag, int) and space.is_message(source := max(cell.tag, ~cell.tag)):
        return source
    return cell.tag.part if isinstance(cell.tag, WrittenBy) else None


def read_trace(machine: MachineState, error: NotUnderstoodError | None) -> WireTrace:
    memory, space = machine.memory, machine.space
    unknown_part = UnknownPart(machine.site, str(error)) if error else None
    locations, others = _choose_buffer(machine)
    addressing = NO_SOURCES.union(*(machine.addressing.get(location, NO_SOURCES) for location in locations))
    addressing -= {space.part_size}  # A branch on that may choose a layout, and is no check for room.
    cells = _with_gaps(machine, locations, addressing) if locations else []
    if locations and _is_object(machine, locations[0]):
        cells, unknown_part = [], UnknownPart(memory.cells[locations[0]].site, "makes an object, as a copy does")
    if stray := _member_stored_elsewhere(machine, others):
        unknown_part = unknown_part or UnknownPart(
            stray.site, "stores members outside the output, as for a checksum or packed bits"
        )
    if locations and len(cells) < locations[-1] - locations[0] + 1:
        unknown_part = unknown_part or UnknownPart(
            memory.cells[locations[-1]].site, "writes to addresses that are far apart"
        )
    if unknown_part:  # What is missing might have been written later.
        cells = cells[: next((index for index, cell in enumerate(cells) if cell.tag == UNWRITTEN), None)]
    origins = [origin_of(cell, space) for cell in cells]
    return WireTrace(machine, cells, origins, addressing, unknown_part, isinstance(error, ProgramAbortError))


def is_whole_buffer_sent(machine: MachineState, buffer: int) -> bool:
    """Whether an allocation's size is the message's, and not just a capacity: it is checked, or handed back alone."""
    size = machine.buffers[buffer]
    stores = _stores(machine, [each for each in machine.memory.written if machine.buffer_at(each) is None])
    sizes = set(stores) - {0, buffer}
    return machine.has_checked_size or (sizes or {machine.registers[AX].number}) == {size}


def _stores(machine: MachineState, locations: list[int]) -> list[int]:
    """The numbers that are now at these addresses, one for each store."""
    cells = [machine.memory.cells[location] for location in sorted(set(locations))]
    stores = groupby(cells, lambda cell: cell.store_step)
    return [int.from_bytes([cell.number for cell in store], "little") for _, store in stores]


def _is_object(machine: MachineState, start: int) -> bool:
    """Whether this is an allocation that begins with the message's own vtable pointer."""
    if start not in machine.buffers:
        return False
    own, first = (machine.memory.read_cells(at, machine.word) for at in (machine.space.object, start))
    return own[0].tag is None and [cell[:2] for cell in own] == [cell[:2] for cell in first]


def _choose_buffer(machine: MachineState) -> tuple[list[int], list[int]]:
    """The addresses of the output, and of all other stores. One that was read first is a cursor or a counter."""
    memory, space = machine.memory, machine.space
    written = set(memory.written)
    addressed = {start // BLOCK for start in (*machine.addressing, *machine.buffers, space.sink)}
    blocks: dict[int, list[int]] = defaultdict(list)
    for location in sorted(written - memory.initial_values.keys()):
        if location // BLOCK in addressed:
            blocks[location // BLOCK].append(location)

    def member_bytes(locations: list[int]) -> int:
        return sum(isinstance(origin_of(memory.cells[location], space), int) for location in locations)

    consulted = {location // BLOCK for location in memory.initial_values}
    buffers = [locations for block, locations in blocks.items() if block not in consulted or member_bytes(locations)]
    if allocated := [each for each in buffers if machine.buffer_at(each[0])]:
        # Handing back the buffer's address and size is no output.
        results = {0, *machine.buffers, *machine.buffers.values(), *(each[-1] % BLOCK + 1 for each in allocated)}
        others = (each for each in buffers if each not in allocated)
        buffers = allocated + [each for each in others if set(_stores(machine, each)) - results]
    locations = max(buffers, key=lambda locations: (member_bytes(locations), len(locations)), default=[])
    if len(buffers) > 1:
        machine.assumptions["also writes outside the assumed output buffer"] = "low" if machine.sink_bytes else "medium"
    return locations, sorted(written.difference(locations))


def _with_gaps(machine: MachineState, locations: list[int], addressing: Sources) -> list[MemoryCell]:
    memory, first, written = machine.memory, locations[0], set(locations)
    is_from_pointer = len(addressing - machine.space.members(addressing)) <= machine.word
    if is_from_pointer and first % BLOCK <= _GAP_BYTES_MAX and not machine.space.image.section_at(first):
        first -= first % BLOCK
    end = max(locations[-1] + 1, first + _advance_of_cursor(machine, addressing))
    is_all_sized = all(part in machine.part_sizes or part.owner in machine.measured for part in machine.parts)
    if first in machine.buffers and is_all_sized and not machine.frames and is_whole_buffer_sent(machine, first):
        end = max(end, first + machine.buffers[first])
    if end - first - len(locations) > _GAP_BYTES_MAX:
        return []
    skipped = memory.cells[locations[0]]._replace(number=0, tag=UNWRITTEN, store_step=0)
    return [memory.cells[location] if location in written else skipped for location in range(first, end)]


def _advance_of_cursor(machine: MachineState, addressing: Sources) -> int:
    """How far the cursor moved, which exceeds what was written if the code leaves room at the end."""
    memory = machine.memory
    starts = [location for location in addressing if location % 4 == 0 and location in memory.initial_values]
    return max(
        (memory.read(location, 2).number - memory.initial_values[location] & 0xFFFF for location in starts), default=0
    )


def _member_stored_elsewhere(machine: MachineState, locations: list[int]) -> MemoryCell | None:
    """Finds a store outside the output that depends on a member. A count is allowed, since a cursor depends on it."""
    deciding = NO_SOURCES.union(*(decision.members for decision in machine.decisions))
    for cell in map(machine.memory.cells.__getitem__, locations):
        if cell.tag is not None and machine.space.members(sources_of((cell.tag,))) - deciding:
            return cell
    return None
