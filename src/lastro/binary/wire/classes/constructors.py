"""Emulates constructors, to find each class's object size and the members that are initialised to constants."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from lastro.binary.image import Section
from lastro.binary.wire.emulation.interpreter import Interpreter, Method
from lastro.binary.wire.emulation.machine import MachineState

STARTS_MAX = 4000
_STEPS_MAX = 400
_REACH_BYTES = 96
_CONSTRUCTOR_BYTES_MAX = 512
_OBJECT_BYTES_MAX = 1 << 16
# A constant becomes the first argument, and a call follows: push, mov [esp], mov ecx or mov edi.
_SIZE_32 = rb"\x6a[\x04-\x7f]|(?:\x68|\xc7\x04\x24)..\0\0"
_SIZE_64 = rb"[\xb9\xbf]..\0\0|\x6a[\x04-\x7f][\x59\x5f]"
_CALL_SOON = rb".{0,8}?(?:\xe8|\xff\x15)"
_CALL = re.compile(rb"\xe8(?=(...[\0\xff]))", re.DOTALL)
_RELATIVE_LOAD = re.compile(rb"[\x48\x4c][\x8b\x8d][\x05\x0d\x15\x1d\x25\x2d\x35\x3d](?=(....))", re.DOTALL)


@dataclass
class ConstructedObject:
    """The result of emulating one construction. `size` is known only if it began with an allocation."""

    size: int | None
    constants: dict[int, int]
    """The bytes that were set to constants, by offset."""


class ConstructorAnalysis:
    """Finds and emulates the code that constructs the given classes."""

    def __init__(self, interpreter: Interpreter, vtables: Mapping[int, int]) -> None:
        """`vtables` maps the first vtable of each class to the offset of its pointer in the object."""
        self.interpreter, self.image, self.vtables = interpreter, interpreter.image, vtables
        self.sections = [section for section in self.image.sections if section.is_code]
        self.sites = sorted(site for section in self.sections for site in self._find_vtable_references(section))
        self.calls = sorted(call for section in self.sections for call in _find_relative(_CALL, section))
        self.entries = self._find_entries()

    def size(self, vtable: int) -> int | None:
        sizes = {each.size for each in self._allocated[vtable]}
        return sizes.pop() if len(sizes) == 1 else None

    def constants(self, vtable: int) -> dict[int, int]:
        """The constant bytes, by offset, on which every construction of the class agrees."""
        found = self._allocated[vtable] or self._constructed[vtable]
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
        starts = sorted({target for _, target in self.calls} | {start for start, _ in self.image.unwind_ranges})
        nearest = ((site, starts[index - 1]) for site in self.sites if (index := bisect_right(starts, site)))
        return {start for site, start in nearest if site - start < _CONSTRUCTOR_BYTES_MAX}

    @cached_property
    def _allocated(self) -> dict[int, list[ConstructedObject]]:
        """Emulates from each `new` that is soon followed by a vtable reference or a constructor call."""
        marks = sorted([*self.sites, *(site for site, target in self.calls if self._is_constructor(target))])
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
            machine = self._run(start, is_allocating=True)
            if machine.allocation and machine.allocation[1] % self.image.pointer_bytes == 0:
                self._record(found, machine, *machine.allocation)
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
        for start in sorted(self.entries)[:STARTS_MAX]:
            self._record(found, self._run(start, is_allocating=False), self.interpreter.space.object, None)
        return {vtable: [each for each in found[vtable] if each.constants] for vtable in self.vtables}

    def _run(self, start: int, *, is_allocating: bool) -> MachineState:
        machine = self.interpreter.prepare(Method(start), self.interpreter.conventions[0])
        machine.is_allocating = is_allocating
        self.interpreter.run(machine, _STEPS_MAX)
        return machine

    def _record(
        self, found: dict[int, list[ConstructedObject]], machine: MachineState, start: int, size: int | None
    ) -> None:
        word = self.image.pointer_bytes
        cells = {
            location - start: cell.number
            for location, cell in machine.memory.cells.items()
            if cell.tag is None and 0 <= location - start < (size or _OBJECT_BYTES_MAX)
        }
        for offset in sorted(cells.keys() & self.vtables.values()):
            vtable = machine.memory.read(start + offset, word)
            if not vtable.tags and self.vtables.get(vtable.number) == offset:
                others = {at: byte for at, byte in cells.items() if not offset <= at < offset + word}
                found[vtable.number].append(ConstructedObject(size, others))
                return


def _find_relative(pattern: re.Pattern[bytes], section: Section) -> Iterator[tuple[int, int]]:
    """Yields each match's address, and the target of the relative displacement that follows it."""
    for match in pattern.finditer(section.data):
        distance = int.from_bytes(match[1], "little", signed=True)
        yield section.address + match.start(), section.address + match.end(1) + distance
