"""Data flow analysis of registers, in one pass in address order.

A value is `origin + offset + stride * index`, for an unknown index. That is enough to see that `lea eax, [ecx + ecx*2]`
followed by `[rdx + rax*8 + 12]` reaches offset 12 of a record of 24 bytes. Where paths join, a register keeps its value
only if they agree. Backward jumps are not followed, so a loop is seen as in its first iteration.
"""

from collections.abc import Hashable
from itertools import count
from typing import NamedTuple

from lastro.binary.code.instructions import NUMBERS, UNKNOWN, InstructionInfo, LinearExpression, RegisterOperand
from lastro.binary.image import Image

IMAGE = "image"
"""The origin of an address in the image, whose offset is that address."""
IMPORT = "import"
"""The origin of an imported function's address, whose offset is the slot that it was loaded from."""
_GOT_DISTANCE_MIN = 0x1000
_FACTOR_MAX = 1 << 24
_PATHS_MAX = 1 << 16
CALL_TO_NEXT = b"\xe8\0\0\0\0"
_OWN_ADDRESS_HELPERS = {
    bytes([0x8B, 8 * number + 4, 0x24, 0xC3]): family for family, number in NUMBERS.items() if number < 8
}
"""`mov REGISTER, [esp]; ret`"""


class SymbolicValue(NamedTuple):
    """The value `origin + offset + stride * index`. Values with the same `index_id` share the same unknown index."""

    origin: Hashable
    """None for a plain number."""
    offset: int
    stride: int = 0
    index_id: int = 0


State = dict[Hashable, SymbolicValue]


def own_address_register(image: Image, call: InstructionInfo, next_address: int) -> str | None:
    """The register that a call of `__x86.get_pc_thunk` sets to the address after the call."""
    if not image.got or call.destination in (None, next_address):
        return None
    return _OWN_ADDRESS_HELPERS.get(image.read(call.destination or 0, 4))


class RegisterTracker:
    """The symbolic value of each register, updated one instruction at a time."""

    def __init__(self, image: Image) -> None:
        self.image = image
        self.state: State = {}
        self.pending_states: dict[int, State] = {}
        """The register state at each forward jump, by its destination."""
        self._ids = count(1)
        self._got_registers: State = {"bx": SymbolicValue(IMAGE, image.got)} if image.got else {}
        """What code that no forward jump reaches is assumed to have. A PLT entry expects the GOT in ebx."""
        self._end = max((section.end for section in image.sections), default=0)
        # In position-independent code, a number counts as an address only if it is too large to be anything else.
        self._start = image.base if image.is_fixed else max(image.base, 1 << 32)
        self._volatile: tuple[str, ...] = ("ax", "cx", "dx", "r8", "r9", "r10", "r11")
        if image.format == "elf" and image.pointer_bytes == 8:
            self._volatile += ("si", "di")

    def is_address(self, number: int) -> bool:
        return self._start < number < self._end

    def register(self, family: str) -> SymbolicValue:
        value = self.state.get(family)
        if value is None:
            value = SymbolicValue(None, 0, 1, next(self._ids))
            if family != UNKNOWN:
                self.state[family] = value
        return value

    def evaluate(self, expression: LinearExpression, next_address: int) -> SymbolicValue:
        offset, terms, is_relative = expression
        if is_relative:
            return SymbolicValue(IMAGE, next_address + offset)
        is_absolute = self._start < offset < self._end
        origin: Hashable = IMAGE if is_absolute else None
        stride = index_id = 0
        for family, factor in terms:
            its_origin, its_offset, its_stride, its_id = self.register(family)
            if its_origin is not None and factor == 1 and (origin is None or (its_origin == IMAGE and not is_absolute)):
                origin = its_origin
            elif its_origin is not None and factor < 0:
                return self.register(UNKNOWN)  # The distance between two addresses.
            elif its_origin is not None or (is_absolute and not its_stride):
                its_offset, its_stride, its_id = 0, 1, hash((its_origin, its_offset))
            offset += its_offset * factor
            if its_id == index_id:
                stride += its_stride * factor
            elif abs(its_stride * factor) > abs(stride):  # Of two indexes, the larger stride is the record's.
                stride, index_id = its_stride * factor, its_id
        if origin is None and (stride or abs(offset) > _FACTOR_MAX):
            # A constant added to an index picks another record, and not another field.
            return SymbolicValue(None, 0, stride if 0 < abs(stride) < _FACTOR_MAX else 1, index_id or next(self._ids))
        return SymbolicValue(origin, offset, stride, index_id if stride else 0)

    def location_in_image(self, location: LinearExpression, next_address: int) -> SymbolicValue | None:
        """Where a memory operand points, if that is known to be in the image."""
        if not (location.is_relative or self._start < location.constant < self._end):
            for family, _ in location.terms:
                if (value := self.state.get(family)) is not None and value.origin == IMAGE:
                    break
            else:
                return self._location_from_got(location) if self.image.got else None
        value = self.evaluate(location, next_address)
        return value if value.origin == IMAGE else None

    def _location_from_got(self, location: LinearExpression) -> SymbolicValue | None:
        """The GOT's address may have been kept on the stack, but little else is used with so negative an offset."""
        if location.constant > -_GOT_DISTANCE_MIN or any(family in ("sp", "bp") for family, _ in location.terms):
            return None
        return SymbolicValue(IMAGE, self.image.got + location.constant)

    def import_called(self, instruction: InstructionInfo) -> int | None:
        """The slot of the import that a call or jump through a register leads to."""
        operand = instruction.operands[0] if instruction.flow and instruction.operands else None
        value = self.state.get(operand.family) if isinstance(operand, RegisterOperand) else None
        return value.offset if value and value.origin == IMPORT and value.offset in self.image.imports else None

    def execute(self, instruction: InstructionInfo, next_address: int) -> None:
        is_load = instruction.memory and instruction.written and instruction.mnemonic == "mov"
        source = (
            self.location_in_image(instruction.memory.location, next_address)
            if is_load and instruction.memory
            else None
        )
        self._write_registers(instruction, next_address)
        if source and source.offset in self.image.imports:
            self.state[instruction.written[0]] = SymbolicValue(IMPORT, source.offset)
        if self.image.got:
            self._follow_got(instruction, next_address)

    def _follow_got(self, instruction: InstructionInfo, next_address: int) -> None:
        """32-bit code learns its own address from a call, and adds its distance to the GOT."""
        if instruction.flow == "call" and (family := own_address_register(self.image, instruction, next_address)):
            self.state[family] = SymbolicValue(IMAGE, next_address)
        elif instruction.mnemonic == "pop":
            if instruction.written and self.image.read(next_address - 6, 5) == CALL_TO_NEXT:
                self.state[instruction.written[0]] = SymbolicValue(IMAGE, next_address - 1)
        else:
            for family in instruction.written:
                self._got_registers.pop(family, None)
                if family in ("bx", "si", "di", "bp") and self.state.get(family) == (IMAGE, self.image.got, 0, 0):
                    self._got_registers[family] = self.state[family]

    def _write_registers(self, instruction: InstructionInfo, next_address: int) -> None:
        result = instruction.result
        # A register set to 0 or 1 is likely to count a loop.
        if result is not None and (result.terms or result.is_relative or result.constant > 1):
            self.state[instruction.written[0]] = self.evaluate(result, next_address)
        else:
            is_call = instruction.flow == "call" and not own_address_register(self.image, instruction, next_address)
            for family in self._volatile if is_call else instruction.written:
                self.state.pop(family, None)

    def record_jump(self, destination: int) -> None:
        other = self.pending_states.get(destination)
        if other is not None:
            self.pending_states[destination] = dict(self.state.items() & other.items())
        elif len(self.pending_states) < _PATHS_MAX:
            self.pending_states[destination] = self.state.copy()

    def merge_at(self, address: int, *, falls_through: bool) -> None:
        other = self.pending_states.pop(address, None)
        if not falls_through:
            self.state = other or self._got_registers.copy()
        elif other is not None:
            self.state = dict(self.state.items() & other.items())
