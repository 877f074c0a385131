"""Creates Capstone disassemblers for x86 and x86-64, with the options that `code`, `rtti` and `wire` each need."""

import capstone

INSTRUCTION_BYTES_MAX = 15


def disassembler(pointer_bytes: int, *, skips_data: bool = False, in_detail: bool = False) -> capstone.Cs:
    made = capstone.Cs(capstone.CS_ARCH_X86, capstone.CS_MODE_64 if pointer_bytes == 8 else capstone.CS_MODE_32)
    made.skipdata, made.detail = skips_data, in_detail
    return made
