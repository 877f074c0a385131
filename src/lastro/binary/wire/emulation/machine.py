"""The CPU state of one emulated run, with a record of what in it depended on the message."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple

from lastro.binary.wire.emulation.decoding import (
    REGISTER_COUNT,
    SP,
    XMM0,
    Immediate,
    IndirectOperand,
    Operand,
    Register,
)
from lastro.binary.wire.emulation.memory import BLOCK, EmulatedMemory, MemoryCell, new_cell
from lastro.binary.wire.emulation.tagged_values import (
    NO_SOURCES,
    UNDEFINED,
    UNDEFINED_TAG,
    ImportedPart,
    NotUnderstoodError,
    Sources,
    Tag,
    Value,
    computed,
    mask,
    signed,
    undefined,
)
from lastro.binary.wire.layouts import Confidence

COPY_BYTES_MAX = 1 << 16
_NULL_REACH = 1 << 16


class NullPointerError(NotUnderstoodError):
    """A member was dereferenced while its sample value was near 0, which shows that it is a pointer."""

    def __init__(self, members: Sources) -> None:
        super().__init__("follows pointers that cannot be traced")
        self.members = members


class ComparedOperands(NamedTuple):
    """The two numbers that an instruction compared, and where they came from."""

    left: int
    right: int
    size: int
    sources: Sources
    is_signed: bool = False


class Flags(NamedTuple):
    """The CPU's flags, and how they were computed."""

    zero: bool = False
    sign: bool = False
    carry: bool = False
    overflow: bool = False
    sources: Sources = UNDEFINED_TAG
    hint: int = 0
    """By how much the compared number would have to change for another outcome."""
    tested: Tag = None
    """The byte that was compared with 0, if that is all that happened."""
    comparison: ComparedOperands | None = None


class Decision(NamedTuple):
    """A branch, a size or an address that depended on the message's members or on the environment."""

    site: int
    step: int
    members: Sources
    environment: Sources
    outcome: bool | None
    """Whether the branch was taken. None for a size or an address."""
    hint: int = 0
    is_size_check: bool = False
    """Whether it tests that the bytes written are as many as were allocated."""

    def depends_on(self, locations: range) -> bool:
        return not self.members.isdisjoint(locations)


class CallFrame(NamedTuple):
    """One active call in the emulated call stack."""

    return_address: int
    site: int
    written_count: int
    buffer_argument: tuple[int, int] | None
    """The pointer and size among the arguments, if the call looks like `write(pointer, size)`."""


@dataclass(frozen=True)
class CallingConvention:
    """The parts of a 32-bit calling convention that cannot be read from the code, and so are tried in turn."""

    this_on_stack: bool = False
    external_callee_pops: bool = False


class MachineState:
    """The registers, flags and memory of one run, and the decisions that it has made."""

    def __init__(self, memory: EmulatedMemory, convention: CallingConvention, inverted: Collection[Sources]) -> None:
        """A branch that depends on one of the source sets in `inverted` is forced to go the other way."""
        self.memory, self.space, self.convention, self.inverted = memory, memory.space, convention, inverted
        self.word = self.space.image.pointer_bytes
        self.registers = [undefined(self.word)] * XMM0 + [undefined(16)] * (REGISTER_COUNT - XMM0) + [Value(0)]
        self.registers[SP] = Value(self.space.stack_top)
        self.floats: list[tuple[Value, int]] = []
        self.flags = Flags()
        self.frames: list[CallFrame] = []
        self.site = self.next = self.step = 0
        self.decisions: list[Decision] = []
        self.comparisons: list[tuple[int, ComparedOperands]] = []
        """Each comparison whose flags were used, with the address of the use. Comparisons of constants count too."""
        self.addressing: dict[int, Sources] = {}
        """For each store, the sources that its address depended on."""
        self.types: dict[tuple[int, int], str] = {}
        """By the address and size of a member, `f` or `i` if it was loaded as a float or with its sign."""
        self.assumptions: dict[str, Confidence] = {}
        """What had to be assumed, each with the confidence that remains."""
        self.sink_bytes = 0
        self.allocators: frozenset[int] = frozenset()
        """The functions in the file that are known to allocate as many bytes as their first argument says."""
        self.buffers: dict[int, int] = {}
        """The size of each allocation, by its address."""
        self.has_checked_size = False
        self.parts: dict[ImportedPart, int] = {}
        """The address at which each part was written."""
        self.part_sizes: Mapping[ImportedPart, int] = {}
        """The sizes of those that are known to be fixed."""
        self.measured: set[int] = set()
        """The members whose size an import was asked for."""

    def get(self, operand: Operand, size: int | None = None) -> Value:
        """Reads an operand. An immediate is extended to `size` bytes."""
        if isinstance(operand, Register):
            value = self.registers[operand.number]
            is_whole_register = operand.size == (self.word if operand.number < XMM0 else 16)
            return value if is_whole_register else value.part(operand.start, operand.size)
        if isinstance(operand, Immediate):
            return Value(operand.number & mask(size or operand.size))
        return self.load(self.address(operand), operand.size)

    def set(self, operand: Operand, value: Value) -> None:
        if isinstance(operand, IndirectOperand):
            self.store(self.address(operand), value, operand.size)
        elif isinstance(operand, Immediate):
            raise NotUnderstoodError("has an instruction of a form that is not modelled")
        elif operand.size >= 4:
            self.registers[operand.number] = value
        else:
            old = self.registers[operand.number]
            self.registers[operand.number] = old.with_part(operand.start, operand.size, value, self.word)

    def address(self, operand: IndirectOperand) -> Value:
        number, sources = operand.displacement + (self.space.thread if operand.is_thread_local else 0), NO_SOURCES
        for register, scale in (operand.base, 1), (operand.scaled, operand.scale):
            if register:
                value = self.get(register)
                number += value.number * scale
                if value.tags:
                    sources |= value.sources
        return computed(number, sources, self.word)

    def load(self, address: Value, size: int) -> Value:
        if not address.tags:
            return self.memory.read(address.number, size)
        members = self.follow(address)
        value = self.memory.read(address.number, size)
        is_lookup = members and not self.space.is_message(address.number)
        return computed(value.number, value.sources | members, size) if is_lookup else value

    def load_cells(self, address: Value, size: int) -> list[MemoryCell]:
        self.step += size // 8
        if size and address.tags:
            self.follow(address)
        return self.memory.read_cells(address.number, size)

    def store(self, address: Value, value: Value, size: int) -> None:
        data, step, site = (value.number & mask(size)).to_bytes(size, "little"), self.step, self.site
        cells = list(map(new_cell, zip(data, value.byte_tags(size), repeat(step), repeat(site), repeat(False))))
        self.store_cells(address, cells)

    def store_cells(self, address: Value, cells: Sequence[MemoryCell]) -> None:
        if cells and address.tags:
            self.follow(address)
            self.addressing[address.number] = address.sources
        self.memory.write_cells(address.number, cells)

    def copy(self, target: Value, source: Value, size: int) -> None:
        cells = self.load_cells(source, size)
        is_staged = size > 8 and self.space.is_stack(source.number)  # Then the earlier stores show the fields.
        store_steps = [cell.store_step if is_staged else self.step for cell in cells]
        copies = [
            MemoryCell(cell.number, cell.tag, store_step, self.site, not is_staged)
            for cell, store_step in zip(cells, store_steps, strict=True)
        ]
        self.store_cells(target, copies)

    def push(self, value: Value, size: int | None = None) -> None:
        self.release(-(size or self.word))
        self.store(self.registers[SP], value, size or self.word)

    def pop(self) -> Value:
        value = self.load(self.registers[SP], self.word)
        self.release(self.word)
        return value

    def release(self, size: int) -> None:
        self.registers[SP] = Value(self.registers[SP].number + size & mask(self.word))

    def size(self, value: Value, unit: int = 1) -> int:
        """Records a size as a decision, and returns it in bytes."""
        if self.space.part_size in value.sources:
            raise NotUnderstoodError("copies as many bytes as an import says")
        self.decide(value.sources, None)
        if value.number * unit > COPY_BYTES_MAX:
            raise NotUnderstoodError(f"copies more than {COPY_BYTES_MAX} bytes, or a number that the stream decides")
        return value.number * unit

    def decide(self, sources: Sources, outcome: bool | None, hint: int = 0, *, is_size_check: bool = False) -> bool:
        if not sources:
            return bool(outcome)
        if UNDEFINED in sources:
            raise NotUnderstoodError("depends on a value that was not followed")
        members = self.space.members(sources)
        environment = sources - members
        if outcome is not None and environment in self.inverted:
            outcome = not outcome
        self.decisions.append(Decision(self.site, self.step, members, environment, outcome, hint, is_size_check))
        return bool(outcome)

    def use_flags(self, *, is_signed: bool = False) -> Flags:
        if self.flags.comparison:
            self.comparisons.append((self.site, self.flags.comparison._replace(is_signed=is_signed)))
        return self.flags

    def note_type(self, value: Value, size: int, letter: str) -> None:
        if value.tags and isinstance(first := value.tags[0], int):
            self.types[first, size] = letter

    def buffer_at(self, address: int) -> int | None:
        """The start of the allocation that an address is in."""
        start = address - address % BLOCK
        return start if start in self.buffers else None

    def check_size(self) -> bool:
        """Whether the flags compare an allocation's size with the number of bytes written to it, which is recorded."""
        cells = self.memory.cells
        compared = self.flags.comparison[:2] if self.flags.comparison else (0, 0)
        is_check = any(
            allocated == size and start + count - 1 in cells and start + count not in cells
            for start, size in self.buffers.items()
            for allocated, count in (compared, compared[::-1])
        )
        self.has_checked_size |= is_check
        return is_check

    def skip_import(self, name: str | None) -> tuple[Value, int] | None:
        """The result of a call and the bytes that it pops, for a machine that need not understand it."""
        return None

    def follow(self, address: Value) -> Sources:
        """Records that an address is used, and returns the members that it depends on."""
        sources = address.sources
        if self.space.part_size in sources and self.space.is_message(address.number):
            raise NotUnderstoodError("reads the member that an import chooses")
        members = self.space.members(sources)
        if len(members) >= self.word and abs(signed(address.number, self.word)) < _NULL_REACH:
            raise NullPointerError(members)
        if members or UNDEFINED in sources:
            self.decide(sources, None)
        return members
