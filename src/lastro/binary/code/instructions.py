"""What an instruction does, read from Capstone's text.

Capstone's structured operands cost many times as much as its text from Python, and call some stores reads.
Most texts repeat, so each is interpreted once.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from lastro.binary.structure import Access

Flow = Literal["call", "jump", "branch", "stop"]
"""A `branch` is conditional."""


class Register(NamedTuple):
    family: str
    """`ax` for al, ax, eax and rax alike."""
    width_bytes: int


class Sum(NamedTuple):
    constant: int
    terms: tuple[tuple[str, int], ...] = ()
    """Each a family of registers and its factor."""
    is_relative: bool = False
    """Whether the address of the next instruction is added."""


class Memory(NamedTuple):
    place: Sum
    width_bytes: int


Operand = Register | Memory | int | None
"""None stands for what is not followed, such as an x87 register or thread-local memory."""


@dataclass(slots=True)
class Instruction:
    mnemonic: str
    text: str
    operands: tuple[Operand, ...] = ()
    flow: Flow | None = None
    destination: int | None = None
    """Of a direct call or jump."""
    memory: Memory | None = None
    access: Access = "read"
    immediate: int | None = None
    """Only where it could be an address, so never a mask or a factor."""
    written: tuple[str, ...] = ()
    result: Sum | None = None
    """What the one written register becomes, if that is a linear function of registers."""
    is_odd: bool = False
    """Whether compilers never write it, which suggests that the bytes are data."""
    is_padding: bool = False


def _registers() -> dict[str, Register]:
    spellings: dict[str, tuple[str, ...]] = {}
    spellings |= {f"{x}x": (f"r{x}x", f"e{x}x", f"{x}x", f"{x}l", f"{x}h") for x in "abcd"}
    spellings |= {x: (f"r{x}", f"e{x}", x, f"{x}l") for x in ("si", "di", "bp", "sp")}
    spellings |= {f"r{n}": (f"r{n}", f"r{n}d", f"r{n}w", f"r{n}b") for n in range(8, 16)}
    return {f"xmm{n}": Register(f"xmm{n}", 16) for n in range(16)} | {
        name: Register(family, width)
        for family, each in spellings.items()
        for name, width in zip(each, (8, 4, 2, 1, 1), strict=False)
    }


def _any_of(pattern: str) -> re.Pattern[str]:
    return re.compile("|".join(pattern.split()))


UNDECODED = ".byte"
UNKNOWN = "unknown"
"""Stands in a sum, as if it were a register, for a number that is read from memory."""
_REGISTERS = _registers()
_WIDTHS = {"byte": 1, "word": 2, "dword": 4, "qword": 8, "tbyte": 10, "xword": 10}
_WIDTHS |= {"xmmword": 16, "ymmword": 32, "zmmword": 64}
_STOP = _any_of(r"retf?q? iret[dq]? int3 ud[012] hlt ljmp \.byte")
_ODD = _any_of(r"""\.byte aa[adms] da[as] arpl bound in ins[bwd] out outs[bwd] into int1 iret[dq]? retfq? l[defgs]s
    ljmp lcall cli sti salc sldt lldt ltr fisubr? ficomp?""")
# What each does to its first operand. Later operands are only read, except by an exchange.
_READS = _any_of(r"""cmp cmps[bwdq] test bt push call jmp i?div mul v?u?comis[sd] v?ptest v?ldmxcsr prefetch\w*
    clflush\w* f[ib]?ld\w* fi?(add|sub|subr|mul|div|divr|com|comp) f?x?rstor\w* out""")
_WRITES = _any_of(r"""v?mov\w* kmov\w set\w+ pop lea stos[bwdq] f[ib]?stt?p? fn?st(cw|sw|env) f?[nx]?save\w* v?stmxcsr
    v?p?extr\w+ vcvtps2ph vp?maskmov\w+ vpmov\w+ vp?compress\w+ s[gi]dt""")
_IMPLICIT = [
    (_any_of("i?div mul rdtscp? cmpxchg(8|16)b xgetbv"), ("ax", "dx")),
    (_any_of("cdq cqo cwd"), ("dx",)),
    (_any_of("cmpxchg lahf xlatb cbw"), ("ax",)),
    (_any_of("cpuid popal"), ("ax", "bx", "cx", "dx", "si", "di")),
    (_any_of("(stos|lods|scas)[bwdq] (movs|cmps)[bwq]"), ("si", "di")),
    (_any_of(r"loop\w*"), ("cx",)),
    (_any_of("leave enter"), ("sp", "bp")),
    (_any_of("syscall"), ("ax", "cx", "r11")),
]
_TAKES_ADDRESSES = frozenset(("mov", "movabs", "push", "cmp", "add", "sub"))
_PADDING = re.compile(r"nop.*|int3|xchg ax, ax|add eax, 0|lea (e\w\w), \[\1\]|mov (e\w\w), \2")


@lru_cache(maxsize=1 << 16)
def interpret(prefixed_mnemonic: str, operand_text: str) -> Instruction:
    mnemonic, flow, access, implicit, is_odd = _kind(prefixed_mnemonic)
    text = f"{prefixed_mnemonic} {operand_text}" if operand_text else prefixed_mnemonic
    if text == "int 0x29":  # Windows ends the process.
        flow = "stop"
    if flow in ("call", "jump", "branch") and operand_text[:1].isdigit() and ":" not in operand_text:
        return Instruction(mnemonic, text, (), flow, int(operand_text, 0), written=implicit)
    operands = tuple(map(_operand, operand_text.split(", "))) if operand_text and mnemonic != "nop" else ()
    if mnemonic == "imul" and len(operands) == 1:
        access, implicit = "read", ("ax", "dx")
    instruction = Instruction(mnemonic, text, operands, flow, written=implicit)
    instruction.is_odd = is_odd or text == "add byte ptr [eax], al" or text == "add byte ptr [rax], al"
    instruction.is_padding = _PADDING.fullmatch(text) is not None
    for position, operand in enumerate(operands):
        _note_operand(instruction, operand, access if position == 0 or mnemonic in ("xchg", "xadd") else "read")
    if len(instruction.written) == 1 and isinstance(first := operands[0] if operands else None, Register):
        instruction.result = _result(mnemonic, first, operands[-1], operands) if first.width_bytes >= 4 else None
    return instruction


@lru_cache(maxsize=4096)
def _kind(prefixed_mnemonic: str) -> tuple[str, Flow | None, Access, tuple[str, ...], bool]:
    mnemonic = prefixed_mnemonic.rpartition(" ")[2]
    flow: Flow | None = "stop" if _STOP.fullmatch(mnemonic) else None
    if mnemonic.startswith(("j", "loop", "call")):
        flow = "call" if mnemonic == "call" else "jump" if mnemonic == "jmp" else "branch"
    access: Access = "read" if _READS.fullmatch(mnemonic) else "write" if _WRITES.fullmatch(mnemonic) else "read_write"
    implicit = next((families for pattern, families in _IMPLICIT if pattern.fullmatch(mnemonic)), ())
    if prefixed_mnemonic.startswith("rep") and flow is None:
        implicit = ("cx", "si", "di")
    return mnemonic, flow, access, implicit, _ODD.fullmatch(mnemonic) is not None


def _note_operand(instruction: Instruction, operand: Operand, access: Access) -> None:
    if isinstance(operand, Register):
        if access != "read":
            instruction.written += (operand.family,)
    elif isinstance(operand, Memory):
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
    return Memory(Sum(constant, tuple(terms), is_relative), _WIDTHS.get(prefix.partition(" ")[0], 0))


def _result(mnemonic: str, first: Register, last: Operand, operands: tuple[Operand, ...]) -> Sum | None:
    own = first.family
    if isinstance(last, Memory):
        return last.place if mnemonic == "lea" else Sum(0, ((own, 1), (UNKNOWN, 1))) if mnemonic == "add" else None
    if isinstance(last, int):
        source = operands[-2] if len(operands) > 1 else None
        return _with_number(mnemonic, source.family if isinstance(source, Register) else UNKNOWN, last)
    if last is None or last.width_bytes < 4:
        return None
    terms = {
        "mov": ((last.family, 1),),
        "movsxd": ((last.family, 1),),
        "add": ((own, 1), (last.family, 1)),
        "sub": ((own, 1), (last.family, -1)),
        "neg": ((own, -1),),
    }.get(mnemonic)
    return Sum(0, terms) if terms else _with_number(mnemonic, own, 1) if mnemonic in ("inc", "dec") else None


def _with_number(mnemonic: str, family: str, number: int) -> Sum | None:
    if 1 << 31 <= number < 1 << 32 and mnemonic in ("add", "sub"):
        number -= 1 << 32
    match mnemonic:
        case "mov" | "movabs":
            return Sum(number)
        case "add" | "inc":
            return Sum(number, ((family, 1),))
        case "sub" | "dec":
            return Sum(-number, ((family, 1),))
        case "shl" | "sal":
            return Sum(0, ((family, 1 << (number & 63)),))
        case "imul":
            return Sum(0, ((family, number),))
    return None
