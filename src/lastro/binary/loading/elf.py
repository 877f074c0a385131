"""Loads ELF files with LIEF, after validating the fields that would make it fail or exhaust the memory.

    0    7f "ELF", u8 class (1 for 32 bits, 2 for 64), u8 byte order; at 16, u16 type and u16 machine
    24   entry, offset of the program headers and offset of the section headers, each as wide as a pointer
    ...  u32 flags, u16 size, then the u16 entry size and u16 count of each of those two tables

Source: System V ABI, chapters 4 and 5.
"""

import struct
from dataclasses import replace

import lief

from lastro.binary.image import FILE_BYTES_MAX, Image
from lastro.binary.loading.sections import SectionHeader, damaged_error, escape_name, map_sections, not_x86_error
from lastro.binary.loading.unwind_tables import eh_frame_address, functions_in_eh_frame
from lastro.core.errors import BadInputError

_WIDTHS = {(1, 3): 4, (2, 62): 8}
"""The pointer width, by ELF class and machine."""
_OTHER_MACHINES = {8: "MIPS", 20: "PowerPC", 21: "PowerPC", 40: "ARM", 62: "x32", 183: "ARM64", 243: "RISC-V"}
_EXECUTABLE, _SHARED = 2, 3
_NO_BITS = 8
_HEADER = {4: "<28xII8xH2xH", 8: "<32xQQ8xH2xH"}
_SEGMENT = {4: struct.Struct("<II8xI12x"), 8: struct.Struct("<I4xQ16xQ16x")}
_SECTION = {4: struct.Struct("<4xI8xII16x"), 8: struct.Struct("<4xI16xQQ24x")}
"""These unpack a segment's or a section's type, file offset and size in the file."""

_Tag = lief.ELF.DynamicEntry.TAG
_Flag = lief.ELF.Section.FLAGS
_Kind = lief.ELF.Section.TYPE
_Relocation = lief.ELF.Relocation.TYPE
_PROGRAM_KINDS = (
    _Kind.PROGBITS,
    _Kind.NOBITS,
    _Kind.INIT_ARRAY,
    _Kind.FINI_ARRAY,
    _Kind.PREINIT_ARRAY,
    _Kind.X86_64_UNWIND,
)
"""The loader's own tables are left out: they list every pointer, and would be mistaken for references."""
_RELATIVE = (_Relocation.X86_64_RELATIVE, _Relocation.X86_RELATIVE)
_ABSOLUTE = (_Relocation.X86_64_64, _Relocation.X86_32)
_TABLE_SLOT = (
    _Relocation.X86_64_GLOB_DAT,
    _Relocation.X86_GLOB_DAT,
    _Relocation.X86_64_JUMP_SLOT,
    _Relocation.X86_JUMP_SLOT,
)
_COPY = (_Relocation.X86_64_COPY, _Relocation.X86_COPY)
_NAMED = (lief.ELF.Symbol.TYPE.FUNC, lief.ELF.Symbol.TYPE.OBJECT, lief.ELF.Symbol.TYPE.GNU_IFUNC)


def load_elf(data: bytes) -> Image:
    width, is_fixed = _identify(data)
    parsed = _parse(data, width)
    segments = [each for each in parsed.segments if each.type == lief.ELF.Segment.TYPE.LOAD]
    sections, warnings = map_sections(_sections(parsed) or _segments(parsed, segments), data)
    base = min((each.virtual_address for each in segments), default=0)
    image = Image("elf", width, base, parsed.entrypoint, sections, is_fixed, warnings=warnings)
    _relocate(image, parsed)
    image.exports = _symbols(parsed)
    if width == 4:
        image.got = next((each.value for each in parsed.dynamic_entries if each.tag == _Tag.PLTGOT), 0)
    image.unwind_ranges = _unwind_ranges(image, parsed)
    return image


def _identify(data: bytes) -> tuple[int, bool]:
    """The width of a pointer, and whether the file loads at a fixed address."""
    if len(data) < 64:
        raise damaged_error(f"it ends within its header, after {len(data)} bytes")
    kind, machine = struct.unpack_from(">HH" if data[5] == 2 else "<HH", data, 16)
    if data[5] == 2 or (data[4], machine) not in _WIDTHS:
        raise not_x86_error(_OTHER_MACHINES.get(machine, f"ELF machine {machine}"))
    if kind not in (_EXECUTABLE, _SHARED):
        raise BadInputError("is an object file or a core dump; give the linked executable or library")
    return _WIDTHS[data[4], machine], kind == _EXECUTABLE


def _parse(data: bytes, width: int) -> lief.ELF.Binary:
    segments_offset, sections_offset, segment_count, section_count = struct.unpack_from(_HEADER[width], data)
    claimed_bytes = _claimed_bytes(data, _SEGMENT[width], segments_offset, segment_count)
    if claimed_bytes is None or claimed_bytes > FILE_BYTES_MAX:
        raise damaged_error("its program headers are missing or point far beyond its end")
    claimed_bytes = _claimed_bytes(data, _SECTION[width], sections_offset, section_count)
    if claimed_bytes is None or claimed_bytes > len(data):
        data = _without_section_headers(data, width)
    config = lief.ELF.ParserConfig()
    config.parse_notes = config.parse_overlay = config.parse_symbol_versions = False
    parsed = lief.ELF.parse(data, config)
    if parsed is None:
        raise damaged_error("its ELF headers cannot be read")
    return parsed


def _claimed_bytes(data: bytes, layout: struct.Struct, offset: int, count: int) -> int | None:
    """The file size that a table of headers implies, which LIEF would allocate. None if the table is missing."""
    table = data[offset : offset + count * layout.size]
    if not count or len(table) < count * layout.size:
        return None
    return max((start + size for kind, start, size in layout.iter_unpack(table) if kind != _NO_BITS), default=0)


def _without_section_headers(data: bytes, width: int) -> bytes:
    """Removes the section headers. A program runs without them, so damaged ones need not stop the analysis."""
    copy = bytearray(data)
    offset_at, count_at = 24 + 2 * width, 36 + 3 * width
    copy[offset_at : offset_at + width] = bytes(width)
    copy[count_at : count_at + 4] = bytes(4)
    return bytes(copy)


def _sections(parsed: lief.ELF.Binary) -> list[SectionHeader]:
    return [
        SectionHeader(
            escape_name(each.name),
            each.virtual_address,
            each.size,
            each.offset,
            0 if each.type == _Kind.NOBITS else each.size,
            each.has(_Flag.EXECINSTR),
            each.has(_Flag.WRITE) and each.name != ".data.rel.ro",
        )
        for each in parsed.sections
        if each.type in _PROGRAM_KINDS and each.has(_Flag.ALLOC) and not each.has(_Flag.TLS)
    ]


def _segments(parsed: lief.ELF.Binary, segments: list[lief.ELF.Segment]) -> list[SectionHeader]:
    """Uses the segments as sections, for a file without section headers. The loader's tables are skipped."""
    tags = {entry.tag: entry.value for entry in parsed.dynamic_entries}
    tables = ((_Tag.RELA, _Tag.RELASZ), (_Tag.REL, _Tag.RELSZ), (_Tag.JMPREL, _Tag.PLTRELSZ))
    tables_end = max(tags.get(start, 0) + tags.get(size, 0) for start, size in tables)
    headers = []
    for index, each in enumerate(segments):
        skipped = tables_end - each.virtual_address
        if index or not 0 < skipped <= each.physical_size:
            skipped = 0
        address, offset = each.virtual_address + skipped, each.file_offset + skipped
        size, file_bytes = max(0, each.virtual_size - skipped), each.physical_size - skipped
        is_code, is_writable = bool(each.raw_flags & 1), bool(each.raw_flags & 2)
        headers.append(SectionHeader(f"segment{index}", address, size, offset, file_bytes, is_code, is_writable))
    return headers


def _relocate(image: Image, parsed: lief.ELF.Binary) -> None:
    """Applies the relocations that point into this file, and lists the others in `imports`."""
    contents = {section.address: bytearray(section.data) for section in image.sections}
    width = image.pointer_bytes
    for relocation in (*parsed.dynamic_relocations, *parsed.pltgot_relocations):
        address = relocation.address
        section = image.section_at(address)
        if section is None:
            continue
        value = _resolve(image, relocation)
        start = address - section.address
        if value is not None and start + width <= len(section.data):
            contents[section.address][start : start + width] = (value % 256**width).to_bytes(width, "little")
    image.sections = [replace(section, data=bytes(contents[section.address])) for section in image.sections]


def _resolve(image: Image, relocation: lief.ELF.Relocation) -> int | None:
    """The value that a relocation writes. None if it is there already, as with REL and RELR at the preferred base."""
    kind = relocation.type
    if kind in _RELATIVE:
        return relocation.addend if relocation.is_rela else None
    symbol = relocation.symbol
    if symbol is None or kind not in (*_ABSOLUTE, *_TABLE_SLOT, *_COPY):
        return None
    if kind not in _ABSOLUTE or not symbol.shndx:
        image.imports[relocation.address] = escape_name(symbol.name)
    if kind in _COPY:
        return None
    if not symbol.shndx:
        return 0
    if kind in _TABLE_SLOT:
        return symbol.value
    return symbol.value + (relocation.addend if relocation.is_rela else image.pointer(relocation.address) or 0)


def _symbols(parsed: lief.ELF.Binary) -> dict[int, list[str]]:
    names: dict[int, dict[str, None]] = {}
    for symbol in parsed.symbols:
        if symbol.shndx and symbol.value and symbol.type in _NAMED and symbol.name:
            names.setdefault(symbol.value, {})[escape_name(symbol.name).partition("@")[0]] = None
    return {address: list(each) for address, each in names.items()}


def _unwind_ranges(image: Image, parsed: lief.ELF.Binary) -> list[tuple[int, int]]:
    for section in image.sections:
        if section.name == ".eh_frame":
            return functions_in_eh_frame(image, section.address)
    for segment in parsed.segments:
        if segment.type == lief.ELF.Segment.TYPE.GNU_EH_FRAME:
            return functions_in_eh_frame(image, eh_frame_address(image, segment.virtual_address))
    return []
