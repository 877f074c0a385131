"""Emulates constructors, to find each class's object size and the members that are initialised to constants."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from lastro.binary.image import Image, Section
from lastro.binary.wire.emulation.construction import ConstructionRunner, ConstructionState
from lastro.binary.wire.emulation.interpreter import TOTAL_STEPS_MAX, Interpreter
from lastro.binary.wire.emulation.tagged_values import Value

STARTS_MAX = 4000
_REACH_BYTES = 160
_NUMBERED_BYTES = 128
_WHOLE_NUMBER_MAX = 0xFEFF
"""A greater constant is likelier to be several members that the compiler stores at once."""
_CONSTRUCTOR_BYTES_MAX = 512
_OBJECT_BYTES_MAX = 1 << 16
# A constant becomes the first argument, and a call follows: push, mov [esp], mov ecx or mov edi.
_SIZE_32 = rb"\x6a[\x04-\x7f]|(?:\x68|\xc7\x04\x24)..\0\0"
_SIZE_64 = rb"[\xb9\xbf]..\0\0|\x6a[\x04-\x7f][\x59\x5f]"
_CALL_SOON = rb".{0,8}?(?:\xe8|\xff\x15)"
_CALL = re.compile(rb"\xe8(?=(...[\0\xff]))", re.DOTALL)
_RELATIVE_LOAD = re.compile(rb"[\x48\x4c][\x8b\x8d][\x05\x0d\x15\x1d\x25\x2d\x35\x3d](?=(....))", re.DOTALL)


class NumberPlace(NamedTuple):
    """Where a new object is given a number: at an offset, or in an argument of an imported constructor."""

    function: str | None
    position: int
    is_whole_store: bool = False
    """Whether the number is all that one store wrote there, rather than its first byte."""


@dataclass
class ConstructedObject:
    """The result of emulating one construction. `size` is known only if it began with an allocation."""

    size: int | None
    constants: dict[int, int]
    """The bytes that were set to constants, by offset."""
    numbers: dict[NumberPlace, int]
    is_on_stack: bool
    """If so, the constants may include other variables."""


class ConstructorAnalysis:
    """Finds and emulates the code that constructs the given classes."""

    def __init__(self, image: Image, vtables: Mapping[int, int]) -> None:
        """`vtables` maps the first vtable of each class to the offset of its pointer in the object."""
        self.interpreter, self.image, self.vtables = Interpreter(image), image, vtables
        self.runner = ConstructionRunner(self.interpreter, vtables)
        self.sections = [section for section in self.image.sections if section.is_code]
        self.sites = sorted(site for section in self.sections for site in self._find_vtable_references(section))
        self.calls = sorted(call for section in self.sections for call in _find_relative(_CALL, section))
        ranges = self.image.unwind_ranges
        self.function_starts = sorted({target for _, target in self.calls} | {start for start, _ in ranges})
        self.entries = self._find_entries()
        constructors = set(filter(self._is_constructor, self.function_starts))
        self.marks = sorted([*self.sites, *(site for site, target in self.calls if target in constructors)])
        """Where the code refers to one of the vtables, or calls a function that does."""
        self._allocated = self._run_allocations()

    @property
    def allocators(self) -> frozenset[int]:
        """The functions that were seen to allocate one of the classes."""
        return self.interpreter.allocators

    def constructions(self, vtable: int) -> list[ConstructedObject]:
        return [*self._allocated[vtable], *self._constructed[vtable]]

    def size(self, vtable: int) -> int | None:
        sizes = {each.size for each in self._allocated[vtable]}
        return sizes.pop() if len(sizes) == 1 else None

    def constants(self, vtable: int) -> dict[int, int]:
        """The constant bytes, by offset, on which every construction of the class agrees."""
        found = self._allocated[vtable] or [each for each in self._constructed[vtable] if each.constants]
        found = [each for each in found if not each.is_on_stack]
        return dict(set.intersection(*(set(each.constants.items()) for each in found))) if found else {}

    def _find_vtable_references(self, section: Section) -> Iterator[int]:
        word = self.image.pointer_bytes
        if self.image.is_fixed and (near := [vtable for vtable in self.vtables if vtable < 2**32]):
            pattern = re.compile(b"|".join(re.escape(vtable.to_bytes(4, "little")) for vtable in near))
            yield from (section.address + match.start() for match in pattern.finditer(section.data))
        for site, target in _find_relative(_RELATIVE_LOAD, section) if word == 8 else ():
            # Itanium code may load the table's start, which is two words before its first slot, or a pointer to that.
            if self.vtables.keys() & {target, target + 2 * word, (self.image.pointer(target) or 0) + 2 * word}:
                yield site

    def _find_entries(self) -> set[int]:
        """The start of each function that refers to one of the vtables."""
        starts = self.function_starts
        nearest = ((site, starts[index - 1]) for site in self.sites if (index := bisect_right(starts, site)))
        return {start for site, start in nearest if site - start < _CONSTRUCTOR_BYTES_MAX}

    def _run_allocations(self) -> dict[int, list[ConstructedObject]]:
        """Emulates from each `new` that is soon followed by a vtable reference or a constructor call."""
        marks = self.marks
        size = _SIZE_32 if self.image.pointer_bytes == 4 else _SIZE_64
        pattern = re.compile(b"(?=(?:" + size + b")" + _CALL_SOON + b")", re.DOTALL)
        starts: set[int] = set()
        for section in self.sections:
            for mark in marks[bisect_left(marks, section.address) : bisect_left(marks, section.end)][:STARTS_MAX]:
                end = mark - section.address
                matches = pattern.finditer(section.data, max(0, end - _REACH_BYTES), end)
                starts.update(section.address + match.start() for match in matches)
        found: dict[int, list[ConstructedObject]] = defaultdict(list)
        for start in sorted(starts)[:STARTS_MAX]:
            machine, allocator = self.runner.run_from_allocation(start)
            size_bytes = machine.buffers.get(machine.object or 0)
            if allocator and size_bytes and size_bytes % self.image.pointer_bytes == 0:
                _record(found, machine, size_bytes)
                if machine.object == next(iter(machine.buffers)) and self.image.is_code(allocator):
                    self.interpreter.allocators |= {allocator}
        return found

    def _is_constructor(self, address: int) -> bool:
        """Whether a constructor is at the address, directly or through an incremental linker's jump."""
        if address not in self.entries and self.image.read(address, 1) == b"\xe9":
            address += 5 + (self.image.integer(address + 1, 4, signed=True) or 0)
        return address in self.entries

    @cached_property
    def _constructed(self) -> dict[int, list[ConstructedObject]]:
        """Emulates the constructors alone, for classes that are created on the stack or in a pool."""
        found: dict[int, list[ConstructedObject]] = defaultdict(list)
        self.interpreter.steps_left = TOTAL_STEPS_MAX
        arguments = list(map(self.interpreter.argument, range(5)))
        this = Value(arguments.pop().number)
        for start in sorted(self.entries)[:STARTS_MAX]:
            machine = self.runner.run(self.runner.enter(start, [this, *arguments]))
            if machine.object and machine.object not in machine.buffers:
                _record(found, machine, None)
        return found


def _record(found: dict[int, list[ConstructedObject]], machine: ConstructionState, size: int | None) -> None:
    start, vtable = machine.object or 0, machine.stored[-1]
    pointer = range(machine.vtables[vtable], machine.vtables[vtable] + machine.word)
    cells = {
        offset: cell
        for location, cell in machine.memory.cells.items()
        if cell.tag is None
        and 0 <= (offset := location - start) < (size or _OBJECT_BYTES_MAX)
        and offset not in pointer
    }
    early = sorted(offset for offset in cells if offset < _NUMBERED_BYTES)
    numbers = {NumberPlace(None, offset): cells[offset].number for offset in early}
    for _, store in groupby(early, lambda offset: cells[offset].store_step):
        offsets = list(store)
        if (number := int.from_bytes([cells[offset].number for offset in offsets], "little")) <= _WHOLE_NUMBER_MAX:
            numbers[NumberPlace(None, offsets[0], is_whole_store=True)] = number
    for call in machine.constructor_calls:
        if 0 <= call.this - start <= pointer.start:
            numbers |= {NumberPlace(call.function, index): number for index, number in call.constants.items()}
    constants = {offset: cell.number for offset, cell in cells.items()}
    found[vtable].append(ConstructedObject(size, constants, numbers, machine.space.is_stack(start)))


def _find_relative(pattern: re.Pattern[bytes], section: Section) -> Iterator[tuple[int, int]]:
    """Yields each match's address, and the target of the relative displacement that follows it."""
    for match in pattern.finditer(section.data):
        distance = int.from_bytes(match[1], "little", signed=True)
        yield section.address + match.start(), section.address + match.end(1) + distance
