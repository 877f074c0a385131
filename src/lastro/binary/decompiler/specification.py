"""Writes the compiler specification under which the decompiler reads the copy that `rewriting` makes.

Source: Ghidra's documentation, "Compiler Specification".
"""

from collections.abc import Iterable

from lastro.binary.code.instructions import NUMBERS
from lastro.binary.decompiler.abi import Abi
from lastro.binary.decompiler.rewriting import (
    ARGUMENT_REGISTERS,
    KEPT_FLOAT_REGISTER,
    RESULT_REGISTER,
    WIDE_ARGUMENT_REGISTERS,
    is_moved_result,
)

_XMM_OFFSET, _XMM_STRIDE, _HIGH_OFFSET = 0x1200, 0x40, 0x80
_X87_RESULT = '<pentry minsize="4" maxsize="10" metatype="float" extension="float"><register name="ST0"/></pentry>'
_PAIR_RESULT = '<pentry minsize="5" maxsize="8"><addr space="join" piece1="EDX" piece2="EAX"/></pentry>'


def compiler_specification(abi: Abi, returns: str | None) -> str:
    width = abi.pointer_bytes
    stack_pointer = register_name(abi, "sp")
    unaffected = _registers([stack_pointer, "DF", "FS_OFFSET", *(register_name(abi, each) for each in abi.preserved)])
    saved = _registers([RESULT_REGISTER[width], *[KEPT_FLOAT_REGISTER] * (width == 8)])
    killed = [*ARGUMENT_REGISTERS[width], register_name(abi, "ax"), *(["XMM0"] if width == 8 else ["ST0", "ST1"])]
    killed += WIDE_ARGUMENT_REGISTERS * (width == 4)
    taken = "".join(_entry(register_name(abi, each), 1, 8 if each in abi.floats else width) for each in abi.registers)
    stack = f'<addr offset="{width + abi.home_bytes}" space="stack"/>'
    return f"""<compiler_spec>
<data_organization>
  <pointer_size value="{width}"/><integer_size value="4"/><long_size value="{width}"/>
  <size_alignment_map>{"".join(f'<entry size="{n}" alignment="{n}"/>' for n in (1, 2, 4, 8))}</size_alignment_map>
</data_organization>
<global><range space="ram"/></global>
<stackpointer register="{stack_pointer}" space="ram"/>
<returnaddress><varnode space="stack" offset="0" size="{width}"/></returnaddress>
<default_proto><prototype name="called" extrapop="{width}" stackshift="{width}">
  <input>{_argument_entries(width)}</input><output>{_results(abi, None)}</output>
  <unaffected>{unaffected}{saved}</unaffected><killedbycall>{_registers(killed)}</killedbycall>
</prototype></default_proto>
<prototype name="current" extrapop="{width}" stackshift="{width}" strategy="register">
  <input>{taken}<pentry minsize="1" maxsize="500" align="{width}">{stack}</pentry></input>
  <output>{_results(abi, returns)}</output>
  <unaffected>{unaffected}</unaffected><killedbycall>{_registers(killed)}</killedbycall>
</prototype>
<eval_current_prototype name="current"/>
</compiler_spec>"""


def register_offset(abi: Abi, family: str) -> int:
    """Where a register is in the decompiler's address space of registers."""
    if family.startswith("xmm"):
        return _XMM_OFFSET + _XMM_STRIDE * int(family[3:])
    high, number = divmod(NUMBERS[family], 8)
    return high * _HIGH_OFFSET + number * abi.pointer_bytes


def register_name(abi: Abi, family: str) -> str:
    if family.startswith("xmm"):
        return family.upper() + "_Qa" * (family in abi.floats)
    return family.upper() if family[0] == "r" else "ER"[abi.pointer_bytes == 8] + family.upper()


def _registers(names: Iterable[str]) -> str:
    return "".join(f'<register name="{each}"/>' for each in names)


def _entry(register: str, least: int, most: int, attributes: str = "") -> str:
    return f'<pentry minsize="{least}" maxsize="{most}" {attributes}><register name="{register}"/></pentry>'


def _argument_entries(width: int) -> str:
    entries = [_entry(each, 1, width) for each in ARGUMENT_REGISTERS[width]]
    for position, wide in enumerate(WIDE_ARGUMENT_REGISTERS * (width == 4)):
        entries[position] = f"<group>{entries[position]}{_entry(wide, 5, 8)}</group>"
    return "".join(entries)


def _results(abi: Abi, returns: str | None) -> str:
    width = abi.pointer_bytes
    if returns == "void":
        return _entry("CR3" if width == 8 else "TR1", 1, width)  # Nothing writes it.
    if returns and is_moved_result(abi, returns):
        return _entry(RESULT_REGISTER[width], 1, width)
    if width == 8:
        return _entry("XMM0_Qa", 4, 8, 'metatype="float"') + _entry("RAX", 1, 8)
    return _X87_RESULT + (_entry("EAX", 1, 4) + _PAIR_RESULT) * (returns not in ("f32", "f64"))
