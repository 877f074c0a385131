"""Decodes instructions into plain tuples, once each, since Capstone's own objects are slow to read."""

from typing import Any, NamedTuple

import capstone

from lastro.binary.image import Image
from lastro.binary.wire.emulation.tagged_values import NotUnderstoodError, mask
from lastro.binary.x86 import INSTRUCTION_BYTES_MAX, disassembler

AX, CX, DX, BX, SP, BP, SI, DI, R8, R9, R10, R11 = range(12)
XMM0 = 16
REGISTER_COUNT = 32


class Register(NamedTuple):
    """A register operand: `size` bytes from byte `start` of register `number`."""

    number: int
    size: int
    start: int = 0


class Immediate(NamedTuple):
    """A constant operand."""

    number: int
    size: int


class IndirectOperand(NamedTuple):
    """A memory operand, at `base + scaled * scale + displacement`."""

    base: Register | None
    scaled: Register | None
    scale: int
    displacement: int
    size: int
    is_thread_local: bool


Operand = Register | Immediate | IndirectOperand


class Instruction(NamedTuple):
    """A decoded instruction. `end` is the address of the next one."""

    name: str
    prefix: str
    operands: tuple[Operand, ...]
    end: int


def _name_registers() -> dict[str, Register]:
    registers = {f"xmm{number}": Register(XMM0 + number, 16) for number in range(16)}
    for number, name in enumerate(["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"]):
        registers |= {f"r{name}": Register(number, 8), f"e{name}": Register(number, 4), name: Register(number, 2)}
        registers[name.removesuffix("x") + "l"] = Register(number, 1)
        if number < SP:
            registers[name[0] + "h"] = Register(number, 1, 1)
    for suffix, size in ("", 8), ("d", 4), ("w", 2), ("b", 1):
        registers |= {f"r{number}{suffix}": Register(number, size) for number in range(R8, 16)}
    return registers


_REGISTERS = _name_registers()


class CachingDecoder:
    """Decodes the instruction at an address, and caches it."""

    def __init__(self, image: Image) -> None:
        self.image = image
        self._capstone = disassembler(image.pointer_bytes, in_detail=True)
        self._decoded: dict[int, Instruction] = {}

    def at(self, address: int) -> Instruction:
        if address not in self._decoded:
            self._decoded[address] = self._decode(address)
        return self._decoded[address]

    def _decode(self, address: int) -> Instruction:
        code = self.image.read(address, INSTRUCTION_BYTES_MAX) if self.image.is_code(address) else b""
        raw = next(self._capstone.disasm(code, address, 1), None) if code else None
        if raw is None:
            raise NotUnderstoodError("leads to bytes that are not code")
        prefix, _, name = raw.mnemonic.rpartition(" ")
        end = address + raw.size
        try:
            return Instruction(name, prefix, tuple(self._operand(operand, end) for operand in raw.operands), end)
        except KeyError:  # A register that is not modelled. No handler has this name.
            return Instruction(f"{name} {raw.op_str}", prefix, (), end)

    def _operand(self, raw: Any, end: int) -> Operand:
        if raw.type == capstone.CS_OP_IMM:
            return Immediate(raw.imm & mask(8), raw.size)
        if raw.type == capstone.CS_OP_REG:
            return self._register(raw.reg)
        location = raw.mem
        is_thread_local = bool(location.segment) and self._capstone.reg_name(location.segment) in ("fs", "gs")
        if location.base and self._capstone.reg_name(location.base) == "rip":
            return IndirectOperand(None, None, 1, end + location.disp, raw.size, is_thread_local)
        base, scaled = (self._register(number) if number else None for number in (location.base, location.index))
        return IndirectOperand(base, scaled, location.scale, location.disp, raw.size, is_thread_local)

    def _register(self, number: int) -> Register:
        name = self._capstone.reg_name(number)
        if name in ("eiz", "riz"):  # A pseudo-register that means "no index", used in padding.
            return Register(REGISTER_COUNT, 4)
        return _REGISTERS[name]
