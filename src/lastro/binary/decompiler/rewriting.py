"""Makes the copy of a function that the decompiler reads.

The decompiler takes a register for a call's argument if it is written just for that call. So in the copy each call
moves its arguments, in order, to debug, control and mask registers, and `specification` says that calls take those.
A tail call becomes a call and a return, and an invalid opcode follows a call that never returns. The copy is longer,
so it has an address of its own, and its jumps, relative operands and switch tables are adjusted.
"""

import struct
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from lastro.binary.code.instructions import NUMBERS, RegisterOperand
from lastro.binary.decompiler.abi import X87, Abi, Argument
from lastro.binary.decompiler.arguments import Call, Usage
from lastro.binary.decompiler.flow_graph import Graph, Key, Node
from lastro.binary.decompiler.stack_addresses import reloaded_addresses
from lastro.binary.image import Image

ARGUMENT_REGISTERS = {
    4: (*(f"DR{n}" for n in range(8)), "CR0", "CR2", "CR3", "CR4"),
    8: tuple(f"DR{n}" for n in range(15)),
}
WIDE_ARGUMENT_REGISTERS = tuple(f"K{n}" for n in range(8))
"""In 32-bit code, an argument of 8 bytes takes one of these instead of the register in the same position."""
RESULT_REGISTER = {4: "TR0", 8: "DR15"}
"""It also holds eax or rax while the arguments are moved."""
KEPT_FLOAT_REGISTER = "CR2"
NOTE_MARK = 0x7E57_0000
"""A call with a note gets a last argument of this plus the note's number, which shows where it is in the text."""
INVALID_OPCODE = b"\x0f\x04"
_CODE_GAP_BYTES = 0x1000
_SWITCH_INSTRUCTIONS = 12


@dataclass
class Rewritten:
    """The memory to decompile, in which every address of the image is larger by `shift`."""

    entry: int
    chunks: dict[int, bytes]
    origins: dict[int, int]
    """The original address of each instruction's copy."""
    calls: dict[int, int]
    """The original address of each call instruction."""
    crowded: list[int] = field(default_factory=list)
    """The calls that have more arguments than there are registers for."""


def address_shift(image: Image) -> int:
    """Where an image starts at 0, its addresses are moved, or they could not be told from small numbers."""
    return 0x1357_0000 if image.base < 0x10_0000 else 0


class Rewriter:
    """Assembles the copy."""

    def __init__(self, image: Image, abi: Abi, usage: Usage, returns: str | None, notes: Mapping[int, int]) -> None:
        """`notes` has the number of the note for each call that has one, by its address."""
        self._image, self._abi, self._usage, self._returns, self._notes = image, abi, usage, returns, notes
        self._shift, self._is_wide = address_shift(image), abi.pointer_bytes == 8
        self._code = bytearray()
        self._fixups: list[tuple[int, int, Key | int]] = []
        """Where a 32-bit distance is, where it counts from, and the instruction or original address that it is to."""
        self._calls: dict[int, int] = {}
        self._crowded: list[int] = []

    def rewrite(self, graph: Graph, start: int, unbounded: Collection[int] = ()) -> Rewritten:
        """`unbounded` has the jumps of switches whose range the decompiler cannot find, which get a check of it."""
        order = sorted(graph, key=lambda key: (key[0] < start, key))
        checks = dict(_range_checks([graph[key] for key in order], unbounded, is_wide=self._is_wide))
        offsets: dict[Key, int] = {}
        reloads = reloaded_addresses(graph, start, self._usage.frames, self._abi) if self._usage.is_balanced else {}
        for key, following in zip(order, [*order[1:], None], strict=True):
            offsets[key], node = len(self._code), graph[key]
            self._code += checks.get(node.address, b"")
            if key in reloads:
                self._load_address(node, reloads[key])
            else:
                self._emit(key, node)
            if node.next and node.next != following:
                self._relative(b"\xe9", node.next)
        entry = (self._image.sections[0].address + self._shift - len(self._code) - _CODE_GAP_BYTES) & ~0xFFF
        if entry < _CODE_GAP_BYTES:
            entry = self._image.sections[-1].end + self._shift + _CODE_GAP_BYTES
        for position, origin, target in self._fixups:
            destination = target + self._shift if isinstance(target, int) else entry + offsets[target]
            struct.pack_into("<I", self._code, position, (destination - entry - origin) % 2**32)
        chunks = {entry: bytes(self._code)}
        for node in graph.values():
            chunks |= self._tables(node, {each[0]: entry + offsets[each] for each in node.jumps if node.table})
        origins = {entry + offset: key[0] for key, offset in offsets.items()}
        calls = {entry + offset: address for offset, address in self._calls.items()}
        return Rewritten(entry, chunks, origins, calls, self._crowded)

    def _tables(self, node: Node, moved: dict[int, int]) -> dict[int, bytes]:
        """Whatever an entry counts from, it changes by as much as its case has moved."""
        if not (table := node.table):
            return {}
        entries, width = b"", table.entry_bytes
        for number, case in enumerate(table.cases):
            entry = self._image.integer(table.address + number * width, width) or 0
            distance = moved[case] - case - (0 if entry == case else self._shift)
            entries += ((entry + distance) % 256**width).to_bytes(width, "little")
        indexes = {table.indexes[0] + self._shift: self._image.read(*table.indexes)} if table.indexes[1] else {}
        return {table.address + self._shift: entries} | indexes

    def _relative(self, opcode: bytes, target: Key | int) -> None:
        self._code += opcode + bytes(4)
        self._fixups.append((len(self._code) - 4, len(self._code), target))

    def _emit(self, key: Key, node: Node) -> None:
        if node.kind in ("call", "tail_call"):
            self._call(node, self._usage.calls.get(key) or Call((), 0, frozenset()))
        elif node.kind == "jump":
            self._relative(b"\xe9", node.jumps[0])
        elif node.kind == "branch":
            self._branch(node)
        elif node.kind == "return":
            self._return(node.data)
        elif node.kind == "halt":
            self._code += INVALID_OPCODE
        else:
            self._copy(node, node.data)

    def _load_address(self, node: Node, displacement: int) -> None:
        """`lea` in place of a `mov` from the stack."""
        register, memory = node.info.operands[0], node.info.memory
        assert isinstance(register, RegisterOperand) and memory
        number, base = NUMBERS[register.family], NUMBERS[memory.location.terms[0][0]]
        self._code += bytes([0x48 | number >> 3 << 2]) * self._is_wide
        self._code += bytes([0x8D, 0x84 | (number & 7) << 3, 0x20 | base]) + struct.pack("<i", displacement)

    def _branch(self, node: Node) -> None:
        code = node.data.lstrip(b"\x2e\x3e\xf2")
        if code[0] == 0x0F or code[0] >> 4 == 7:
            self._relative(bytes([0x0F, 0x80 | code[code[0] == 0x0F] & 15]), node.jumps[0])
        else:  # `loop` and `jecxz` have only a short form.
            self._code += node.data[:-1] + b"\x02\xeb\x05"
            self._relative(b"\xe9", node.jumps[0])

    def _copy(self, node: Node, data: bytes) -> None:
        memory = node.info.memory
        if memory and memory.location.is_relative:
            distance = struct.pack("<i", memory.location.constant)
            # The displacement follows a ModRM byte of the form 00xxx101.
            found = (at for at in range(2, len(data) - 3) if data[at : at + 4] == distance and data[at - 1] & 0xC7 == 5)
            if position := next(found, None):
                start = len(self._code)
                self._fixups.append((start + position, start + len(data), node.end + memory.location.constant))
        self._code += data

    def _return(self, instruction: bytes) -> None:
        kind = self._returns or "void"
        if is_moved_result(self._abi, kind):
            width = self._abi.pointer_bytes if kind == "ptr" else int(kind[1:]) // 8
            self._load(Argument("xmm0" if kind[0] == "f" else "ax", width), 0)
            self._move_to(RESULT_REGISTER[self._abi.pointer_bytes])
        self._code += instruction

    def _call(self, node: Node, call: Call) -> None:
        width, is_tail = self._abi.pointer_bytes, node.kind == "tail_call"
        saved = RESULT_REGISTER[width]
        self._move_to(saved)
        if keeps_float := self._is_wide and "xmm0" in call.kept:
            self._load(Argument("xmm0", 8), 0)
            self._move_to(KEPT_FLOAT_REGISTER)
            self._move_from(saved)
        self._pass(node, call.arguments, width * is_tail)
        self._move_from(saved)
        self._calls[len(self._code)] = node.address
        if node.callee is not None:
            self._relative(b"\xe8", node.callee)
        else:
            self._copy(node, _as_call(node.data))
        if keeps_float:
            self._code += b"\x0f\x23\xc0"  # rax may be the result, so it waits in DR0.
            self._move_from(KEPT_FLOAT_REGISTER)
            self._code += b"\x66\x48\x0f\x6e\xc0\x0f\x21\xc0"
        if "ax" in call.kept:
            self._move_from(saved)
        if is_tail:
            self._return(b"\xc3")
        elif node.next is None:
            self._code += INVALID_OPCODE
        elif call.popped_bytes:
            self._code += b"\x8d\xa4\x24" + struct.pack("<i", call.popped_bytes)

    def _pass(self, node: Node, arguments: tuple[Argument, ...], stack_offset: int) -> None:
        registers, position = ARGUMENT_REGISTERS[self._abi.pointer_bytes], 0
        for argument in arguments:
            is_double = not self._is_wide and argument.width_bytes == 8
            if is_double and position < len(WIDE_ARGUMENT_REGISTERS):
                self._pass_double(argument, position, stack_offset)
                position += 1
                continue
            for part in [Argument(int(argument.place) + at, 4) for at in (0, 4)] if is_double else [argument]:
                if position < len(registers):
                    self._load(part, stack_offset)
                    self._move_to(registers[position])
                position += 1
        if position > len(registers):
            self._crowded.append(node.address)
        elif node.address in self._notes and position < len(registers):
            self._code += b"\xb8" + struct.pack("<I", NOTE_MARK + self._notes[node.address])
            self._move_to(registers[position])

    def _pass_double(self, argument: Argument, position: int, stack_offset: int) -> None:
        if argument.place == X87:
            self._code += b"\xdd\x9c\x24" + struct.pack("<i", offset := -16)  # fstp qword [esp - 16]
        else:
            offset = int(argument.place) + stack_offset
        self._code += bytes([0xC4, 0xE1, 0xF8, 0x90, 0x84 | position << 3, 0x24]) + struct.pack("<i", offset)  # kmovq

    def _load(self, argument: Argument, stack_offset: int) -> None:
        """Moves an argument to eax or rax, extended with zeros."""
        place, is_wide = argument.place, argument.width_bytes == 8 and self._is_wide
        if isinstance(place, int):
            self._code += b"\x48" * is_wide + b"\x8b\x84\x24" + struct.pack("<i", place + stack_offset)
        elif place.startswith("xmm"):
            self._code += b"\x66" + b"\x48" * is_wide + bytes([0x0F, 0x7E, 0xC0 | int(place[3:]) << 3])
        elif place in NUMBERS:
            number, is_narrow = NUMBERS[place], argument.width_bytes < 4
            prefix = bytes([0x40 | is_wide << 3 | number >> 3]) * self._is_wide
            opcode = bytes([0x0F, 0xB5 + argument.width_bytes]) if is_narrow else b"\x8b"
            self._code += prefix + opcode + bytes([0xC0 | number & 7])

    def _move_to(self, register: str) -> None:
        self._code += _system_move(register, 2)

    def _move_from(self, register: str) -> None:
        self._code += _system_move(register, 0)


def _range_checks(nodes: list[Node], jumps: Collection[int], *, is_wide: bool) -> Iterator[tuple[int, bytes]]:
    """Yields the instruction that scales each switch's index, and a check of that index to put before it."""
    for position, jump in enumerate(nodes):
        if not (jump.table and jump.address in jumps):
            continue
        scaling = (
            (node.address, NUMBERS[family])
            for node in reversed(nodes[max(0, position - _SWITCH_INSTRUCTIONS) : position + 1])
            for family, factor in (node.info.memory.location.terms if node.info.memory else ())
            if factor == jump.table.entry_bytes and family in NUMBERS
        )
        if found := next(scaling, None):
            compare = bytes([0x48 | found[1] >> 3]) * is_wide + bytes([0x81, 0xF8 | found[1] & 7])
            yield found[0], compare + struct.pack("<I", jump.table.entries) + b"\x72\x02" + INVALID_OPCODE


def is_moved_result(abi: Abi, kind: str) -> bool:
    """Whether a result of this type is moved to `RESULT_REGISTER`. In 32 bits, a wide one stays where it is."""
    return kind != "void" and (abi.pointer_bytes == 8 or not (kind[0] == "f" or kind.endswith("64")))


def _system_move(register: str, direction: int) -> bytes:
    """`mov` between eax or rax and a control, debug or test register."""
    number, opcode = int(register[2:]), {"CR": 0x20, "DR": 0x21, "TR": 0x24}[register[:2]]
    return b"\x44" * (number > 7) + bytes([0x0F, opcode + direction, 0xC0 | (number & 7) << 3])


def _as_call(data: bytes) -> bytes:
    """Turns an indirect `jmp` into a `call`, which differs only in the ModRM byte after the opcode."""
    if b"\xff" not in data[:-1]:
        return INVALID_OPCODE
    position = data.index(0xFF) + 1
    return data[:position] + bytes([data[position] & 0xC7 | 0x10]) + data[position + 1 :]
