"""Tells, among all that a run stored outside the message and the stack, which bytes are the wire."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from lastro.binary.wire.emulation.machine import Machine
from lastro.binary.wire.emulation.memory import BLOCK, Cell, Space
from lastro.binary.wire.emulation.values import NO_SOURCES, GaveUpError, NotUnderstoodError, Sources, sources_of

UNWRITTEN: Sources = frozenset({2})
"""The tag of a byte of the wire that the code passed over."""
_GAP_BYTES_MAX = 256

Key = int | tuple[int] | None
"""What a byte of the wire is: a member's address, a constant in a tuple, or None if it is computed."""


class Gap(NamedTuple):
    """Where understanding ends."""

    site: int
    reason: str


@dataclass
class Trace:
    machine: Machine
    cells: list[Cell]
    keys: list[Key]
    addressing: Sources
    """What decided where the wire lies, such as the stream's cursor."""
    gap: Gap | None
    gave_up: bool

    def position_at(self, step: int) -> int:
        """How much of the wire was settled by then."""
        return next((index for index, cell in enumerate(self.cells) if cell.piece >= step), len(self.cells))


def key_of(cell: Cell, space: Space) -> Key:
    if cell.tag is None:
        return (cell.number,)
    if isinstance(cell.tag, int) and space.is_message(source := max(cell.tag, ~cell.tag)):
        return source
    return None


def read_trace(machine: Machine, error: NotUnderstoodError | None) -> Trace:
    memory, space = machine.memory, machine.space
    gap = Gap(machine.site, str(error)) if error else None
    places, others = _choose_buffer(machine)
    addressing = NO_SOURCES.union(*(machine.addressing.get(place, NO_SOURCES) for place in places))
    cells = _with_gaps(machine, places, addressing) if places else []
    if stray := _stray_store(machine, others):
        gap = gap or Gap(stray.site, "keeps members elsewhere than on the wire, as a checksum or packed bits would")
    if places and len(cells) < places[-1] - places[0] + 1:
        gap = gap or Gap(memory.cells[places[-1]].site, "writes to places that lie far apart")
    if gap:  # What is missing might have been written later.
        cells = cells[: next((index for index, cell in enumerate(cells) if cell.tag == UNWRITTEN), None)]
    keys = [key_of(cell, space) for cell in cells]
    return Trace(machine, cells, keys, addressing, gap, isinstance(error, GaveUpError))


def _choose_buffer(machine: Machine) -> tuple[list[int], list[int]]:
    """The places of the wire, and all the others. A place that was read first is a cursor or a counter."""
    memory, space = machine.memory, machine.space
    written = set(memory.written)
    addressed = {start // BLOCK for start in machine.addressing} | {space.sink // BLOCK}
    blocks: dict[int, list[int]] = defaultdict(list)
    for place in sorted(written - memory.inherited.keys()):
        if place // BLOCK in addressed:
            blocks[place // BLOCK].append(place)

    def member_bytes(places: list[int]) -> int:
        return sum(isinstance(key_of(memory.cells[place], space), int) for place in places)

    consulted = {place // BLOCK for place in memory.inherited}
    buffers = [places for block, places in blocks.items() if block not in consulted or member_bytes(places)]
    places = max(buffers, key=lambda places: (member_bytes(places), len(places)), default=[])
    if len(buffers) > 1:
        machine.doubts["also stores outside what was taken for the wire"] = "low" if machine.sunk_bytes else "medium"
    return places, sorted(written.difference(places))


def _with_gaps(machine: Machine, places: list[int], addressing: Sources) -> list[Cell]:
    memory, first, written = machine.memory, places[0], set(places)
    is_from_pointer = len(addressing - machine.space.members(addressing)) <= machine.word
    if is_from_pointer and first % BLOCK <= _GAP_BYTES_MAX and not machine.space.image.section_at(first):
        first -= first % BLOCK
    end = max(places[-1] + 1, first + _advance_of_cursor(machine, addressing))
    if end - first - len(places) > _GAP_BYTES_MAX:
        return []
    skipped = memory.cells[places[0]]._replace(number=0, tag=UNWRITTEN, piece=0)
    return [memory.cells[place] if place in written else skipped for place in range(first, end)]


def _advance_of_cursor(machine: Machine, addressing: Sources) -> int:
    """Which exceeds what was written if the code leaves room at the end."""
    memory = machine.memory
    starts = [place for place in addressing if place % 4 == 0 and place in memory.inherited]
    return max((memory.read(place, 2).number - memory.inherited[place] & 0xFFFF for place in starts), default=0)


def _stray_store(machine: Machine, places: list[int]) -> Cell | None:
    """A cursor may depend on a count, which decided something. It may not depend on any other member."""
    deciding = NO_SOURCES.union(*(decision.members for decision in machine.decisions))
    for cell in map(machine.memory.cells.__getitem__, places):
        if cell.tag is not None and machine.space.members(sources_of((cell.tag,))) - deciding:
            return cell
    return None
