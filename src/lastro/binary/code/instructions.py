"""Works out what an instruction reads, writes and jumps to, by parsing Capstone's text.

From Python, Capstone's structured operands are many times slower than its text, and they report some stores as reads.
Most texts repeat, so each is parsed once.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from lastro.binary.structure import Access

Flow = Literal["call", "jump", "branch", "stop"]
"""How an instruction transfers control. A `branch` is a conditional jump."""


class RegisterOperand(NamedTuple):
    """A general-purpose or SSE register."""

    family: str
    """`ax` for al, ax, eax and rax alike."""
    width_bytes: int


class LinearExpression(NamedTuple):
    """A constant plus multiples of registers, such as `[rax + rcx*8 + 12]`."""

    constant: int
    terms: tuple[tuple[str, int], ...] = ()
    """Pairs of a register family and its factor."""
    is_relative: bool = False
    """Whether the address of the next instruction is added."""


class MemoryOperand(NamedTuple):
    """A memory access: the expression for its address, and its width."""

    location: LinearExpression
    width_bytes: int


Operand = RegisterOperand | MemoryOperand | int | None
"""None is an operand that is not tracked, such as an x87 register or thread-local memory."""


@dataclass(slots=True)
class InstructionInfo:
    """What one instruction does: its operands, control flow, memory access and written registers."""

    mnemonic: str
    text: str
    operands: tuple[Operand, ...] = ()
    flow: Flow | None = None
    destination: int | None = None
    """The target of a direct call or jump."""
    memory: MemoryOperand | None = None
    access: Access = "read"
    immediate: int | None = None
    """An immediate operand that could be an address. Masks and factors are left out."""
    written: tuple[str, ...] = ()
    result: LinearExpression | None = None
    """What the one written register becomes, if that is a linear function of registers."""
    is_unusual: bool = False
    """Whether compilers never emit this instruction, which suggests that the bytes are data."""
    is_padding: bool = False


def _registers() -> dict[str, RegisterOperand]:
    spellings: dict[str, tuple[str, ...]] = {}
    spellings |= {f"{x}x": (f"r{x}x", f"e{x}x", f"{x}x", f"{x}l", f"{x}h") for x in "abcd"}
    spellings |= {x: (f"r{x}", f"e{x}", x, f"{x}l") for x in ("si", "di", "bp", "sp")}
    spellings |= {f"r{n}": (f"r{n}", f"r{n}d", f"r{n}w", f"r{n}b") for n in range(8, 16)}
    return {f"xmm{n}": RegisterOperand(f"xmm{n}", 16) for n in range(16)} | {
        name: RegisterOperand(family, width)
        for family, each in spellings.items()
        for name, width in zip(each, (8, 4, 2, 1, 1), strict=False)
    }


def _alternatives(pattern: str) -> re.Pattern[str]:
    return re.compile("|".join(pattern.split()))


UNDECODED = ".byte"
UNKNOWN = "unknown"
"""A pseudo-register in a `LinearExpression`, for a number that is read from memory."""
NUMBERS = {family: number for number, family in enumerate(("ax", "cx", "dx", "bx", "sp", "bp", "si", "di"))}
NUMBERS |= {f"r{number}": number for number in range(8, 16)}
"""The number by which an instruction encodes each family of registers."""
_REGISTERS = _registers()
_WIDTHS = {"byte": 1, "word": 2, "dword": 4, "qword": 8, "tbyte": 10, "xword": 10}
_WIDTHS |= {"xmmword": 16, "ymmword": 32, "zmmword": 64}
_STOP = _alternatives(r"retf?q? iret[dq]? int3 ud[012] hlt ljmp \.byte")
_UNUSUAL = _alternatives(r"""\.byte aa[adms] da[as] arpl bound in ins[bwd] out outs[bwd] into int1 iret[dq]? retfq?
    l[defgs]s ljmp lcall cli sti salc sldt lldt ltr fisubr? ficomp?""")
# What each does to its first operand. Later operands are only read, except by an exchange.
_READS = _alternatives(r"""cmp cmps[bwdq] test bt push call jmp i?div mul v?u?comis[sd] v?ptest v?ldmxcsr prefetch\w*
    clflush\w* f[ib]?ld\w* fi?(add|sub|subr|mul|div|divr|com|comp) f?x?rstor\w* out""")
_WRITES = _alternatives(r"""v?mov\w* kmov\w set\w+ pop lea stos[bwdq] f[ib]?stt?p? fn?st(cw|sw|env) f?[nx]?save\w*
    v?stmxcsr v?p?extr\w+ vcvtps2ph vp?maskmov\w+ vpmov\w+ vp?compress\w+ s[gi]dt""")
_IMPLICIT = [
    (_alternatives("i?div mul rdtscp? cmpxchg(8|16)b xgetbv"), ("ax", "dx")),
    (_alternatives("cdq cqo cwd"), ("dx",)),
    (_alternatives("cmpxchg lahf xlatb cbw"), ("ax",)),
    (_alternatives("cpuid popal"), ("ax", "bx", "cx", "dx", "si", "di")),
    (_alternatives("(stos|lods|scas)[bwdq] (movs|cmps)[bwq]"), ("si", "di")),
    (_alternatives(r"loop\w*"), ("cx",)),
    (_alternatives("leave enter"), ("sp", "bp")),
    (_alternatives("syscall"), ("ax", "cx", "r11")),
]
_TAKES_ADDRESSES = frozenset(("mov", "movabs", "push", "cmp", "add", "sub"))
_PADDING = re.compile(r"nop.*|int3|xchg ax, ax|add eax, 0|lea (e\w\w), \[\1\]|mov (e\w\w), \2")


@lru_cache(maxsize=1 << 16)
def interpret(prefixed_mnemonic: str, operand_text: str) -> InstructionInfo:
    mnemonic, flow, access, implicit, is_unusual = _classify(prefixed_mnemonic)
    text = f"{prefixed_mnemonic} {operand_text}" if operand_text else prefixed_mnemonic
    if text == "int 0x29":  # `__fastfail`, with which Windows ends the process.
        flow = "stop"
    if flow in ("call", "jump", "branch") and operand_text[:1].isdigit() and ":" not in operand_text:
        return InstructionInfo(mnemonic, text, (), flow, int(operand_text, 0), written=implicit)
    operands = tuple(map(_operand, operand_text.split(", "))) if operand_text and mnemonic != "nop" else ()
    if mnemonic == "imul" and len(operands) == 1:
        access, implicit = "read", ("ax", "dx")
    instruction = InstructionInfo(mnemonic, text, operands, flow, written=implicit)
    instruction.is_unusual = is_unusual or text == "add byte ptr [eax], al" or text == "add byte ptr [rax], al"
    instruction.is_padding = _PADDING.fullmatch(text) is not None
    for position, operand in enumerate(operands):
        _note_operand(instruction, operand, access if position == 0 or mnemonic in ("xchg", "xadd") else "read")
    if len(instruction.written) == 1 and isinstance(first := operands[0] if operands else None, RegisterOperand):
        instruction.result = _result(mnemonic, first, operands[-1], operands) if first.width_bytes >= 4 else None
    return instruction


@lru_cache(maxsize=4096)
def _classify(prefixed_mnemonic: str) -> tuple[str, Flow | None, Access, tuple[str, ...], bool]:
    mnemonic = prefixed_mnemonic.rpartition(" ")[2]
    flow: Flow | None = "stop" if _STOP.fullmatch(mnemonic) else None
    if mnemonic.startswith(("j", "loop", "call")):
        flow = "call" if mnemonic == "call" else "jump" if mnemonic == "jmp" else "branch"
    access: Access = "read" if _READS.fullmatch(mnemonic) else "write" if _WRITES.fullmatch(mnemonic) else "read_write"
    implicit = next((families for pattern, families in _IMPLICIT if pattern.fullmatch(mnemonic)), ())
    if prefixed_mnemonic.startswith("rep") and flow is None:
        implicit = ("cx", "si", "di")
    return mnemonic, flow, access, implicit, _UNUSUAL.fullmatch(mnemonic) is not None


def _note_operand(instruction: InstructionInfo, operand: Operand, access: Access) -> None:
    if isinstance(operand, RegisterOperand):
        if access != "read":
            instruction.written += (operand.family,)
    elif isinstance(operand, MemoryOperand):
        if instruction.memory is None:
            flow = instruction.flow
            instruction.memory = operand
            instruction.access = "call" if flow == "call" else "jump" if flow == "jump" else access
            if instruction.mnemonic == "lea":
                instruction.access = "address"
    elif operand is not None and _may_be_address(instruction.mnemonic, operand):
        instruction.immediate = operand & 0xFFFFFFFF if -(1 << 31) <= operand < 0 else operand


def _may_be_address(mnemonic: str, number: int) -> bool:
    if mnemonic == "and":  # `condition ? &variable : 0` is compiled to this. A mask has few runs of ones.
        return number > 0 and (number ^ (number << 1)).bit_count() > 6
    return mnemonic in _TAKES_ADDRESSES


@lru_cache(maxsize=1 << 14)
def _operand(text: str) -> Operand:
    if text in _REGISTERS:
        return _REGISTERS[text]
    prefix, bracket, rest = text.partition("[")
    if not bracket:
        return int(text, 0) if re.fullmatch(r"-?(0x[0-9a-f]+|[1-9]\d*|0)", text) else None
    if prefix.endswith(("fs:", "gs:")):
        return None
    constant, terms, is_relative = 0, [], False
    for part in rest.partition("]")[0].replace(" - ", " + -").split(" + "):
        name, _, scale = part.partition("*")
        if name in _REGISTERS:
            terms.append((_REGISTERS[name].family, int(scale or 1)))
        elif name == "rip":
            is_relative = True
        elif not name[0].isalpha():
            constant = int(name, 0)
    return MemoryOperand(
        LinearExpression(constant, tuple(terms), is_relative), _WIDTHS.get(prefix.partition(" ")[0], 0)
    )


def _result(
    mnemonic: str, first: RegisterOperand, last: Operand, operands: tuple[Operand, ...]
) -> LinearExpression | None:
    own = first.family
    if isinstance(last, MemoryOperand):
        return (
            last.location
            if mnemonic == "lea"
            else LinearExpression(0, ((own, 1), (UNKNOWN, 1)))
            if mnemonic == "add"
            else None
        )
    if isinstance(last, int):
        source = operands[-2] if len(operands) > 1 else None
        return _with_number(mnemonic, source.family if isinstance(source, RegisterOperand) else UNKNOWN, last)
    if last is None or last.width_bytes < 4:
        return None
    terms = {
        "mov": ((last.family, 1),),
        "movsxd": ((last.family, 1),),
        "add": ((own, 1), (last.family, 1)),
        "sub": ((own, 1), (last.family, -1)),
        "neg": ((own, -1),),
    }.get(mnemonic)
    return (
        LinearExpression(0, terms) if terms else _with_number(mnemonic, own, 1) if mnemonic in ("inc", "dec") else None
    )


def _with_number(mnemonic: str, family: str, number: int) -> LinearExpression | None:
    if 1 << 31 <= number < 1 << 32 and mnemonic in ("add", "sub"):
        number -= 1 << 32
    match mnemonic:
        case "mov" | "movabs":
            return LinearExpression(number)
        case "add" | "inc":
            return LinearExpression(number, ((family, 1),))
        case "sub" | "dec":
            return LinearExpression(-number, ((family, 1),))
        case "shl" | "sal":
            return LinearExpression(0, ((family, 1 << (number & 63)),))
        case "imul":
            return LinearExpression(0, ((family, number),))
    return None
