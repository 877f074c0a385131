"""The state of one run of the interpreter, and the record of what in it depended on the message."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple

from lastro.binary.wire.emulation.memory import Cell, Memory, new_cell
from lastro.binary.wire.emulation.operands import REGISTER_COUNT, SP, XMM0, Immediate, Indirect, Operand, Register
from lastro.binary.wire.emulation.values import (
    JUNK,
    JUNK_TAG,
    NO_SOURCES,
    NotUnderstoodError,
    Sources,
    Tag,
    Value,
    computed,
    junk,
    mask,
    signed,
)
from lastro.binary.wire.layouts import Confidence

COPY_BYTES_MAX = 1 << 16
_NULL_REACH = 1 << 16


class NullPointerError(NotUnderstoodError):
    """A member was followed while its sample was near 0, so it is a pointer."""

    def __init__(self, members: Sources) -> None:
        super().__init__("follows pointers that cannot be traced")
        self.members = members


class Comparison(NamedTuple):
    left: int
    right: int
    size: int
    sources: Sources
    is_signed: bool = False


class Flags(NamedTuple):
    zero: bool = False
    sign: bool = False
    carry: bool = False
    overflow: bool = False
    sources: Sources = JUNK_TAG
    hint: int = 0
    """By how much the compared number would have to change for another outcome."""
    tested: Tag = None
    """The byte that was compared with 0, if that is all that happened."""
    comparison: Comparison | None = None


class Decision(NamedTuple):
    """A branch, a size or an address that depended on more than constants."""

    site: int
    step: int
    members: Sources
    surroundings: Sources
    outcome: bool | None
    """None for a size or an address."""
    hint: int = 0

    def concerns(self, places: range) -> bool:
        return not self.members.isdisjoint(places)


class Frame(NamedTuple):
    return_address: int
    site: int
    written_count: int
    offered: tuple[int, int] | None
    """A pointer and a size among the arguments."""


@dataclass(frozen=True)
class Convention:
    """What 32-bit code does not state."""

    this_on_stack: bool = False
    unseen_callee_pops: bool = False


class Machine:
    def __init__(self, memory: Memory, convention: Convention, inverted: Collection[Sources]) -> None:
        """Branches that depend on one of the sets of `inverted` go against their samples."""
        self.memory, self.space, self.convention, self.inverted = memory, memory.space, convention, inverted
        self.word = self.space.image.pointer_bytes
        self.registers = [junk(self.word)] * XMM0 + [junk(16)] * (REGISTER_COUNT - XMM0) + [Value(0)]
        self.registers[SP] = Value(self.space.stack_top)
        self.floats: list[tuple[Value, int]] = []
        self.flags = Flags()
        self.frames: list[Frame] = []
        self.site = self.next = self.step = 0
        self.decisions: list[Decision] = []
        self.comparisons: list[tuple[int, Comparison]] = []
        """Each whose flags were used, with the address of the use. Those of constants are among them."""
        self.addressing: dict[int, Sources] = {}
        """What the address of each store in the surroundings depended on."""
        self.types: dict[tuple[int, int], str] = {}
        """By the address and size of a member, `f` or `i` if it was loaded as a float or with its sign."""
        self.doubts: dict[str, Confidence] = {}
        """What had to be assumed, with the confidence that it leaves."""
        self.sunk_bytes = 0
        self.is_allocating = False
        self.allocation: tuple[int, int] | None = None

    def get(self, operand: Operand, size: int | None = None) -> Value:
        """`size` is that to which an immediate extends."""
        if isinstance(operand, Register):
            value = self.registers[operand.number]
            is_whole = operand.size == (self.word if operand.number < XMM0 else 16)
            return value if is_whole else value.part(operand.start, operand.size)
        if isinstance(operand, Immediate):
            return Value(operand.number & mask(size or operand.size))
        return self.load(self.address(operand), operand.size)

    def set(self, operand: Operand, value: Value) -> None:
        if isinstance(operand, Indirect):
            self.store(self.address(operand), value, operand.size)
        elif isinstance(operand, Immediate):
            raise NotUnderstoodError("has an instruction of a form that is not modelled")
        elif operand.size >= 4:
            self.registers[operand.number] = value
        else:
            old = self.registers[operand.number]
            self.registers[operand.number] = old.with_part(operand.start, operand.size, value, self.word)

    def address(self, operand: Indirect) -> Value:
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
        members = self._follow(address)
        value = self.memory.read(address.number, size)
        is_lookup = members and not self.space.is_message(address.number)
        return computed(value.number, value.sources | members, size) if is_lookup else value

    def load_cells(self, address: Value, size: int) -> list[Cell]:
        self.step += size // 8
        if size and address.tags:
            self._follow(address)
        return self.memory.read_cells(address.number, size)

    def store(self, address: Value, value: Value, size: int) -> None:
        data, step, site = (value.number & mask(size)).to_bytes(size, "little"), self.step, self.site
        cells = list(map(new_cell, zip(data, value.spread(size), repeat(step), repeat(site), repeat(False))))
        self.store_cells(address, cells)

    def store_cells(self, address: Value, cells: Sequence[Cell]) -> None:
        if cells and address.tags:
            self._follow(address)
            self.addressing[address.number] = address.sources
        self.memory.write_cells(address.number, cells)

    def copy(self, target: Value, source: Value, size: int) -> None:
        cells = self.load_cells(source, size)
        is_staged = size > 8 and self.space.is_stack(source.number)  # Then the earlier stores show the fields.
        pieces = [cell.piece if is_staged else self.step for cell in cells]
        copies = [
            Cell(cell.number, cell.tag, piece, self.site, not is_staged)
            for cell, piece in zip(cells, pieces, strict=True)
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
        """A number of bytes to act on."""
        self.decide(value.sources, None)
        if value.number * unit > COPY_BYTES_MAX:
            raise NotUnderstoodError(f"copies more than {COPY_BYTES_MAX} bytes, or a number that the stream decides")
        return value.number * unit

    def decide(self, sources: Sources, outcome: bool | None, hint: int = 0) -> bool:
        if not sources:
            return bool(outcome)
        if JUNK in sources:
            raise NotUnderstoodError("depends on a value that was not followed")
        members = self.space.members(sources)
        surroundings = sources - members
        if outcome is not None and surroundings in self.inverted:
            outcome = not outcome
        self.decisions.append(Decision(self.site, self.step, members, surroundings, outcome, hint))
        return bool(outcome)

    def use_flags(self, *, is_signed: bool = False) -> Flags:
        if self.flags.comparison:
            self.comparisons.append((self.site, self.flags.comparison._replace(is_signed=is_signed)))
        return self.flags

    def note_type(self, value: Value, size: int, letter: str) -> None:
        if value.tags and isinstance(first := value.tags[0], int):
            self.types[first, size] = letter

    def _follow(self, address: Value) -> Sources:
        sources = address.sources
        members = self.space.members(sources)
        if len(members) >= self.word and abs(signed(address.number, self.word)) < _NULL_REACH:
            raise NullPointerError(members)
        if members or JUNK in sources:
            self.decide(sources, None)
        return members
