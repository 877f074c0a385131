"""Reads the jump tables of `switch` statements.

    absolute       jmp [eax*4 + table]                                 an entry is an address
    from the base  mov ecx, [base + rax*4 + table]; add rcx, base      Microsoft, 64 bits
    from itself    movsxd rax, [table + rax*4]; add rax, table         GCC and Clang, position independent
    from the GOT   mov eax, [ebx + eax*4 + table]; add eax, ebx        the same in 32 bits

Microsoft's compilers put the table among the code, after its function, and often follow it with a table of bytes that
maps the value to an entry.
"""

from collections.abc import Container
from typing import NamedTuple

from lastro.binary.image import Image

_ENTRIES_MAX = 4096
_DISTANCE_BYTES_MAX = 1 << 17


class SwitchTable(NamedTuple):
    """A jump table, or the table of bytes that maps a value to an entry of a jump table."""

    address: int
    entry_bytes: int
    entries: int
    cases: tuple[int, ...] = ()
    """The target of each entry. Empty for a table of bytes."""
    indexes: tuple[int, int] = (0, 0)
    """The address and length of its table of bytes, if it has one."""

    @property
    def end(self) -> int:
        return self.address + self.entry_bytes * self.entries


def read_jump_table(
    image: Image, address: int, entry_bytes: int, jump: int, entries_max: int | None, stops: Container[int]
) -> SwitchTable | None:
    """Entries are read while they lead to code near `jump`, and up to any address in `stops`."""
    origins = (image.base, address)[:: 1 if image.base else -1] if entry_bytes < image.pointer_bytes else (0, image.got)
    for origin in dict.fromkeys(origins):
        cases: list[int] = []
        end = address + entry_bytes * min(entries_max or _ENTRIES_MAX, _ENTRIES_MAX)
        while (location := address + entry_bytes * len(cases)) < end and not (cases and location in stops):
            entry = image.integer(location, entry_bytes, signed=origin != 0)
            if not entry or abs(origin + entry - jump) > _DISTANCE_BYTES_MAX or not image.is_code(origin + entry):
                break
            cases.append(origin + entry)
            if address < cases[-1] < end:
                end = cases[-1]
        if cases:
            return SwitchTable(address, entry_bytes, len(cases), tuple(cases))
    return None


def read_byte_table(image: Image, address: int, jumps: SwitchTable, entries_max: int | None) -> SwitchTable:
    data = image.read(address, min(entries_max or _ENTRIES_MAX, _ENTRIES_MAX))
    return SwitchTable(address, 1, next((at for at, byte in enumerate(data) if byte >= jumps.entries), len(data)))
