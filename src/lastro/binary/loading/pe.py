"""Loads PE files with LIEF, after validating the fields that would make it fail without giving a reason.

    0x3c   u32 offset of the signature
    +0     "PE\\0\\0", u16 machine, u16 section count, 12 bytes, u16 size of the optional header, u16 flags
    +24    the optional header, then 40 bytes a section, with its size and offset in the file at +16

Source: Microsoft, "PE Format".
"""

import struct
from bisect import bisect_left
from dataclasses import replace

import lief
import numpy as np

from lastro.binary.image import Image, Section
from lastro.binary.loading.sections import (
    SectionHeader,
    check_claimed_bytes,
    damaged_error,
    escape_name,
    map_sections,
    not_x86_error,
)
from lastro.binary.loading.unwind_tables import functions_in_pdata
from lastro.core.errors import BadInputError

_X86_MACHINES = (0x14C, 0x8664)
_OTHER_MACHINES = {0x1C0: "ARM", 0x1C4: "ARM", 0x200: "Itanium", 0xAA64: "ARM64"}
_CODE_FLAGS = 0x2000_0020
_WRITABLE_FLAG = 0x8000_0000
_CODE_NAMES = (".text", ".code", ".itext", "CODE")
_DATA_NAMES = (".rdata", ".data", ".idata", ".edata", ".pdata", ".xdata", ".bss", ".tls", ".rsrc", ".reloc", "DATA")
_ONLY_MANAGED_CODE = 1
_Directory = lief.PE.DataDirectory.TYPES


def load_pe(data: bytes) -> Image:
    _check_headers(data)
    parsed = _parse(data)
    base = parsed.imagebase
    width = 4 if parsed.optional_header.magic == lief.PE.PE_TYPE.PE32 else 8
    entry_offset = parsed.optional_header.addressof_entrypoint
    sections, warnings = map_sections((_section_header(each, base) for each in parsed.sections), data)
    image = Image("pe", width, base, entry_offset and base + entry_offset, sections, width == 4, warnings=warnings)
    _check_native(image, _directory(parsed, image, _Directory.CLR_RUNTIME_HEADER))
    image.imports = _imports(parsed, width)
    image.exports = _exports(parsed)
    if width == 8:
        image.unwind_ranges = functions_in_pdata(image, _directory(parsed, image, _Directory.EXCEPTION_TABLE))
    known_code = sorted([image.entry, *(start for start, _ in image.unwind_ranges)])
    image.sections = [replace(each, is_code=_contains_code(each, known_code)) for each in sections]
    return image


def _check_headers(data: bytes) -> None:
    try:
        (start,) = struct.unpack_from("<I", data, 0x3C)
        signature, machine, section_count, optional_bytes = struct.unpack_from("<4sHH12xH", data, start)
        if signature != b"PE\0\0":
            raise BadInputError("is a DOS or 16-bit program, with no PE header; give a 32-bit or 64-bit build")
        if machine not in _X86_MACHINES:
            raise not_x86_error(_OTHER_MACHINES.get(machine, f"PE machine {machine:#x}"))
        table = start + 24 + optional_bytes
        stored = [struct.unpack_from("<16xII16x", data, table + 40 * index) for index in range(section_count)]
    except struct.error:
        raise damaged_error(f"it ends within its headers, after {len(data):,} bytes") from None
    check_claimed_bytes(sum(min(size, max(0, len(data) - offset)) for size, offset in stored), data)


def _parse(data: bytes) -> lief.PE.Binary:
    config = lief.PE.ParserConfig()
    config.parse_reloc = config.parse_rsrc = config.parse_signature = config.parse_exceptions = False
    parsed = lief.PE.parse(data, config)
    if parsed is None:
        raise damaged_error("its PE headers cannot be read")
    return parsed


def _section_header(section: lief.PE.Section, base: int) -> SectionHeader:
    return SectionHeader(
        escape_name(section.name),
        base + section.virtual_address,
        section.virtual_size or section.sizeof_raw_data,
        section.pointerto_raw_data,
        section.sizeof_raw_data if section.pointerto_raw_data else 0,
        bool(section.characteristics & _CODE_FLAGS),
        bool(section.characteristics & _WRITABLE_FLAG),
    )


def _directory(parsed: lief.PE.Binary, image: Image, kind: lief.PE.DataDirectory.TYPES) -> bytes:
    directory = parsed.data_directory(kind)
    return image.read(image.base + directory.rva, directory.size) if directory and directory.rva else b""


def _check_native(image: Image, managed_header: bytes) -> None:
    if len(managed_header) < 20:
        return
    if managed_header[16] & _ONLY_MANAGED_CODE:
        raise BadInputError("is a .NET assembly, with no x86 code; open it in a .NET decompiler such as ILSpy")
    image.warnings.append("The file mixes .NET and native code. Only the native part is analysed.")


def _imports(parsed: lief.PE.Binary, width: int) -> dict[int, str]:
    base = parsed.imagebase
    imports = {}
    for library in parsed.imports:
        for entry in library.entries:
            imports[base + entry.iat_address] = _import_name(library.name, entry)
    for delayed in parsed.delay_imports:
        # Visual C++ 6 writes whole addresses here, and later versions offsets from the base.
        table = delayed.iat + (base if delayed.attribute & 1 else 0)
        for index, late_entry in enumerate(delayed.entries):
            imports[table + index * width] = _import_name(delayed.name, late_entry)
    return imports


def _import_name(library: str | bytes, entry: lief.PE.ImportEntry | lief.PE.DelayImportEntry) -> str:
    return f"{escape_name(library)}#{entry.ordinal}" if entry.is_ordinal else escape_name(entry.name)


def _exports(parsed: lief.PE.Binary) -> dict[int, list[str]]:
    base, table = parsed.imagebase, parsed.get_export()
    exports: dict[int, list[str]] = {}
    for entry in table.entries if table else ():
        if entry.address and not entry.is_forwarded:
            exports.setdefault(base + entry.address, []).append(escape_name(entry.name) or f"#{entry.ordinal}")
    return exports


def _contains_code(section: Section, known_code: list[int]) -> bool:
    """Whether a section is code. Its flags count least, since some files flag every section as data, or as code."""
    has_known_code = bisect_left(known_code, section.address) < bisect_left(known_code, section.end)
    if section.name.startswith(_CODE_NAMES) or has_known_code:
        return True
    return not section.name.startswith(_DATA_NAMES) and (section.is_code or _is_full_of_calls(section.data))


def _is_full_of_calls(data: bytes) -> bool:
    """Whether there are several backward calls per kilobyte, which is usual in code and very rare in data."""
    if len(data) < 5:
        return False
    opcodes = np.flatnonzero(np.frombuffer(data, np.uint8)[:-4] == 0xE8)
    distances = np.ndarray(len(data) - 4, "<i4", data, 1, (1,))[opcodes]
    call_count = np.count_nonzero((distances < -64) & (opcodes + 5 + distances >= 0))
    return bool(call_count >= max(4, len(data) // 1024))
