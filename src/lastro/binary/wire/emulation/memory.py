"""The emulated address space. Its contents are generated when first read, and each kind of data has its own range:

    arena + 0x0000000   the environment: the stream, its buffer, and whatever else an unknown pointer leads to
    arena + 0x4000000   the message, then what each of its pointers leads to, one block each
    arena + 0x5000000   the stack
    arena + 0x6000000   what was handed to writers whose code is not in the file

An unknown word in the environment gets a fresh address as its sample. That serves as a pointer, and as an index
too, since the sum of two such addresses also lies in the environment.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from lastro.binary.image import Image
from lastro.binary.wire.emulation.tagged_values import UNDEFINED_TAG, NotUnderstoodError, Sources, Tag, Value, tagged

BLOCK = 1 << 18
BLOCK_LEAD = 1 << 12
"""Room before what a member points to, where some string classes keep their length."""
POINTERS_MAX = 8
ARGUMENTS = 6
_RANKED_WORDS = 64
_FRESH_BLOCKS = 180
_ARENAS = 0x2000_0000, 0x3000_0000, 0x0800_0000
_VARIABLE_SECTIONS = ".data", ".bss", ".tls", "DATA", "BSS"


class MemoryCell(NamedTuple):
    """One byte of memory, with its tag and the store that wrote it."""

    number: int
    tag: Tag
    store_step: int = 0
    """The step that stored it, so the bytes of one store share it."""
    site: int = 0
    """The address of the storing code."""
    is_one_write: bool = False
    """Whether the store is one call of a writer, rather than a move that the compiler may have merged with others."""


new_cell = partial(tuple.__new__, MemoryCell)
"""Makes a `MemoryCell` from a tuple of all five fields, in a third of the constructor's time."""


class AddressSpace:
    """The addresses of the emulated message, stack and environment, chosen so as not to overlap the image."""

    def __init__(self, image: Image) -> None:
        def is_clear(arena: int) -> bool:
            ranges = (arena, arena + 0x700_0000), (2 * arena, 2 * arena + 0x800_0000)
            return not any(part.address < end and start < part.end for part in image.sections for start, end in ranges)

        self.image = image
        exports = image.exports.items() if image.format == "elf" else ()
        self.definitions = {name: address for address, names in exports for name in names}
        """The exports by name, since an ELF library calls even its own functions through its imports."""
        self.arena = next(filter(is_clear, _ARENAS), _ARENAS[0])
        self.messages = self.arena + 0x400_0000
        self.object = self.block(0)
        self.stack = self.arena + 0x500_0000
        self.stack_top = self.stack + 0x80_0000
        self.sink = self.arena + 0x600_0000
        self.thread = self.sink + BLOCK
        self.inputs = self.thread + BLOCK
        """Pseudo-addresses that tag the arguments, and the results of external functions."""
        self.result = self.inputs + 8 * ARGUMENTS
        self.part_size = self.result + 8
        """Tags the size of a part that an import writes."""

    def block(self, index: int) -> int:
        return self.messages + index * BLOCK + BLOCK_LEAD

    def is_message(self, address: int) -> bool:
        return self.messages <= address < self.stack

    def is_stack(self, address: int) -> bool:
        return self.stack <= address < self.sink

    def members(self, sources: Sources) -> Sources:
        return frozenset([source for source in sources if self.messages <= source < self.stack])

    def locate(self, address: int, pointers: Sequence[int]) -> tuple[list[int], int]:
        """Converts an address in the message to the offsets of the pointers to follow, and the final offset."""
        index = (address - self.messages) // BLOCK
        if not 0 < index <= len(pointers):
            return [], address - self.object
        path, offset = self.locate(pointers[index - 1], pointers[: index - 1])
        return [*path, offset], address - self.block(index)


class EmulatedMemory:
    """The memory of one run."""

    def __init__(self, space: AddressSpace, constants: Mapping[int, int], samples: Mapping[int, int]) -> None:
        """`constants` are the bytes of the vtable pointers, and `samples` those of members that are not 0."""
        self.space = space
        self.cells = {address: MemoryCell(number, None) for address, number in constants.items()}
        self.samples = samples
        self.loads: set[tuple[int, int]] = set()
        """The address and size of each read of the message."""
        self.initial_values: dict[int, int] = {}
        """The sample value of each address in the environment that was read before it was written."""
        self.written: list[int] = []
        """The address of each byte stored in the environment, in order."""
        self.shift = 0
        """Added to each sample value in the environment, to show which results depend on it."""
        self._fresh_count = 0

    def read(self, address: int, size: int) -> Value:
        if not 0 < size <= 16:
            raise NotUnderstoodError(f"reads {size} bytes at once")
        if self.space.is_message(address):
            self.loads.add((address, size))
        numbers, tags, *_ = zip(*self.read_cells(address, size), strict=True)
        return tagged(int.from_bytes(numbers, "little"), tags)

    def read_cells(self, address: int, size: int) -> list[MemoryCell]:
        try:
            return list(map(self.cells.__getitem__, range(address, address + size)))
        except KeyError:
            for at, cell in enumerate(self._initial_cells(address, size), address):
                self.cells.setdefault(at, cell)
            return [self.cells[at] for at in range(address, address + size)]

    def write_cells(self, address: int, cells: Sequence[MemoryCell]) -> None:
        space = self.space
        locations = range(address, address + len(cells))
        self.cells.update(zip(locations, cells, strict=True))
        if space.is_message(address):
            if any(isinstance(cell.tag, int) and cell.tag > 0 and not space.is_message(cell.tag) for cell in cells):
                raise NotUnderstoodError("fills the message in, as a reader does")
        elif not space.is_stack(address):
            self.written += locations

    def fresh_address(self) -> int:
        self._fresh_count += 1
        if self._fresh_count > _FRESH_BLOCKS:
            raise NotUnderstoodError("reads too much outside the message")
        return self.space.arena + (ARGUMENTS + _RANKED_WORDS + self._fresh_count) * BLOCK

    def _initial_cells(self, address: int, size: int) -> list[MemoryCell]:
        space, locations = self.space, range(address, address + size)
        if space.is_message(address):
            return [MemoryCell(self.samples.get(at, 0), at) for at in locations]
        if space.is_stack(address):
            return [MemoryCell(0, UNDEFINED_TAG)] * size
        if address in space.image.imports and size <= 8:  # The slot's address represents the import.
            target = space.definitions.get(space.image.imports[address], address)
            return [MemoryCell(byte, None) for byte in target.to_bytes(8, "little")[:size]]
        data = space.image.read(address, size)
        if len(data) == size and not self._is_variable(address):
            return [MemoryCell(byte, None) for byte in data]
        number = int.from_bytes(data, "little") or (self._sample(address) + self.shift if size >= 4 else 0)
        self.initial_values |= {at: number >> 8 * (at - address) for at in locations if at not in self.cells}
        return [MemoryCell(byte, at) for at, byte in zip(locations, number.to_bytes(size, "little"), strict=True)]

    def _is_variable(self, address: int) -> bool:
        section = self.space.image.section_at(address)
        return section is None or section.name in _VARIABLE_SECTIONS

    def _sample(self, address: int) -> int:
        """A value for an unknown word. The stream's words rise with their offset, so a cursor tends to be below its
        limit.
        """
        rank = (address - self.space.arena) // 4
        return self.space.arena + (ARGUMENTS + rank) * BLOCK if 0 <= rank < _RANKED_WORDS else self.fresh_address()
