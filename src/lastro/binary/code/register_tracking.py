"""Follows what registers hold, in one pass in address order.

A value is `origin + offset + stride * index`, for an index that is not known. That is enough to see that
`lea eax, [ecx + ecx*2]` followed by `[rdx + rax*8 + 12]` reaches offset 12 of a record of 24 bytes. Where paths join, a
register keeps its value only if they agree. Backward jumps are not followed, so a loop is seen as in its first round.
"""

from collections.abc import Hashable
from itertools import count
from typing import NamedTuple

from lastro.binary.code.instructions import UNKNOWN, Instruction, Sum
from lastro.binary.image import Image

IMAGE = "image"
"""The origin of an address in the image, whose offset is that address."""
_FACTOR_MAX = 1 << 24
_PATHS_MAX = 1 << 16


class Value(NamedTuple):
    origin: Hashable
    """None for a plain number."""
    offset: int
    stride: int = 0
    index_id: int = 0


State = dict[Hashable, Value]


class Tracker:
    def __init__(self, image: Image) -> None:
        self.image = image
        self.state: State = {}
        self.waiting: dict[int, State] = {}
        """By the destination of a forward jump, what is known on arrival."""
        self._ids = count(1)
        self._end = max((section.end for section in image.sections), default=0)
        # Where addresses are relative, a number is taken for one only if it is too large to be anything else.
        self._start = image.base if image.is_fixed else max(image.base, 1 << 32)
        self._volatile: tuple[str, ...] = ("ax", "cx", "dx", "r8", "r9", "r10", "r11")
        if image.format == "elf" and image.pointer_bytes == 8:
            self._volatile += ("si", "di")

    def is_address(self, number: int) -> bool:
        return self._start < number < self._end

    def register(self, family: str) -> Value:
        value = self.state.get(family)
        if value is None:
            value = Value(None, 0, 1, next(self._ids))
            if family != UNKNOWN:
                self.state[family] = value
        return value

    def evaluate(self, expression: Sum, next_address: int) -> Value:
        offset, terms, is_relative = expression
        if is_relative:
            return Value(IMAGE, next_address + offset)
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
            elif abs(its_stride * factor) > abs(stride):  # Of two indexes, the wider step is the record's.
                stride, index_id = its_stride * factor, its_id
        if origin is None and (stride or abs(offset) > _FACTOR_MAX):
            # A constant added to an index picks another record, and not another field.
            return Value(None, 0, stride if 0 < abs(stride) < _FACTOR_MAX else 1, index_id or next(self._ids))
        return Value(origin, offset, stride, index_id if stride else 0)

    def place_in_image(self, place: Sum, next_address: int) -> Value | None:
        """Where a memory operand points, if that is known to be in the image."""
        if not (place.is_relative or self._start < place.constant < self._end):
            for family, _ in place.terms:
                if (value := self.state.get(family)) is not None and value.origin == IMAGE:
                    break
            else:
                return None
        value = self.evaluate(place, next_address)
        return value if value.origin == IMAGE else None

    def execute(self, instruction: Instruction, next_address: int) -> None:
        result = instruction.result
        # A register set to 0 or 1 is likely to count a loop.
        if result is not None and (result.terms or result.is_relative or result.constant > 1):
            self.state[instruction.written[0]] = self.evaluate(result, next_address)
        else:
            for family in self._volatile if instruction.flow == "call" else instruction.written:
                self.state.pop(family, None)

    def leave_for(self, destination: int) -> None:
        other = self.waiting.get(destination)
        if other is not None:
            self.waiting[destination] = dict(self.state.items() & other.items())
        elif len(self.waiting) < _PATHS_MAX:
            self.waiting[destination] = self.state.copy()

    def arrive(self, address: int, *, falls_through: bool) -> None:
        other = self.waiting.pop(address, None)
        if not falls_through:
            self.state = other or {}
        elif other is not None:
            self.state = dict(self.state.items() & other.items())
