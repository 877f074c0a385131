"""Finds where a vtable ends: at the first supposed slot that the code uses as the start of another table.

A table with RTTI is followed by the header of the next. But the vtable of a class compiled without RTTI, or a plain
array of functions, may follow with nothing between, and then only the code that uses it shows where it starts. Merely
taking the address shows nothing, since code that hooks or compares a method takes the address of its slot.
"""

import re
from collections.abc import Collection, Iterator
from functools import cache

import capstone
import numpy as np

from lastro.binary.image import Image, Section
from lastro.binary.rtti.hierarchy import RawVtable
from lastro.binary.rtti.image_search import ImageSearch, indices_of
from lastro.binary.x86 import disassembler

RawInstruction = tuple[int, int, str, str]
"""An instruction's address, size, mnemonic and operands."""

_CHUNK_BYTES = 1 << 20
_RESYNC_BYTES = (48, 41, 34)
"""Decoding that starts this far back nearly always synchronises with the real instruction boundaries."""
_STEPS_PER_DECODING = 32
_LOAD_ADDRESS = 0x8D
_FOLLOWED_BYTES = 64
_OBJECT_START = re.compile(r"\w+ ptr \[(?![er]sp)(?P<pointer>[a-z]\w+)\]")


@cache
def _decoder(pointer_bytes: int) -> capstone.Cs:
    return disassembler(pointer_bytes, skips_data=True)


def decode_range(image: Image, address: int, size: int) -> list[RawInstruction]:
    code = image.read(address, size)
    return list(_decoder(image.pointer_bytes).disasm_lite(code, address)) if code else []


def end_at_neighbours(search: ImageSearch, tables: list[RawVtable]) -> None:
    image, width = search.image, search.image.pointer_bytes
    owners = {table.address + index * width: table for table in tables for index in range(1, len(table.words))}
    starts = owners.keys() & image.exports.keys()
    for site, address in possible_references(search, owners):
        if address not in starts and _uses_as_table(search, site, address):
            starts.add(address)
    for address in starts:
        del owners[address].words[(address - owners[address].address) // width :]


def possible_references(search: ImageSearch, addresses: Collection[int]) -> Iterator[tuple[int, int]]:
    """Yields each code position whose four bytes encode one of `addresses`, with that address. Some match by chance."""
    wanted = np.array(sorted(addresses), np.int64)
    for section in search.sections:
        if section.is_code and len(wanted):
            for start in range(2, len(section.data) - 3, _CHUNK_BYTES):
                for sites, values in _operands(search.image, section, start):
                    found = indices_of(wanted, values)
                    search.count_steps(len(found))
                    yield from zip((sites[found] + section.address).tolist(), values[found].tolist(), strict=True)


def _operands(image: Image, section: Section, start: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each way to encode an address, yields the offsets in one chunk that may contain one, and the values."""
    count = min(_CHUNK_BYTES, len(section.data) - 3 - start)
    numbers = np.ndarray(count, "<i4", section.data, start, (1,))
    if image.is_fixed:
        yield np.arange(start, start + count), numbers.view("<u4").astype(np.int64)
    if image.pointer_bytes == 8:
        opcodes, modes = (np.frombuffer(section.data, np.uint8, count, start - back) for back in (2, 1))
        relative = np.flatnonzero((opcodes == _LOAD_ADDRESS) & (modes & 0xC7 == 5))
        yield relative + start, numbers[relative] + relative + (section.address + start + 4)
        if image.format == "pe":
            from_base = np.flatnonzero((opcodes & 0xC7 == 0x84) & (modes >> 6 == 3))
            yield from_base + start, numbers[from_base].astype(np.int64) + image.base


def _uses_as_table(search: ImageSearch, site: int, address: int) -> bool:
    """Whether the code indexes from the address, or stores it at the start of an object, as a constructor does."""
    image = search.image
    search.count_steps(_STEPS_PER_DECODING)
    section = image.section_at(site)
    for resync_bytes in _RESYNC_BYTES:
        start = max(section.address if section else 0, site - resync_bytes)
        decoded = decode_range(image, start, site + _FOLLOWED_BYTES - start)
        index = sum(at <= site for at, *_ in decoded) - 1
        at, size, mnemonic, operands = decoded[index]
        target, _, source = operands.partition(", ")
        is_moved = (mnemonic == "lea" and at + size == site + 4) or (mnemonic, source) == ("mov", hex(address))
        is_array = re.search(rf"\[(?!rip).*\w \+ ({address:#x}|{address - image.base:#x})\]", operands)
        if not (is_array or (is_moved and _is_table_use(decoded, index, target))):
            return False
    return True


def _is_table_use(decoded: list[RawInstruction], index: int, target: str) -> bool:
    """Follows an address that the instruction at `index` moves to `target`, while it stays in that register."""
    if "[" in target:
        return _is_object_start(decoded[:index], target)
    names = f"(?:{target}|r{target[1:]})"  # A move to eax also sets rax.
    for later, (_, _, mnemonic, operands) in enumerate(decoded[index + 1 :], index + 1):
        first, _, second = operands.partition(", ")
        if re.search(rf"\[{names} \+ [a-z]|\[\w+ \+ {names}\]", operands):
            return True
        if mnemonic == "mov" and re.fullmatch(names, second) and _is_object_start(decoded[:later], first):
            return True
        if re.fullmatch(names, first) or mnemonic in ("call", "jmp", "ret"):
            break
    return False


def _is_object_start(earlier: list[RawInstruction], operand: str) -> bool:
    """Unoptimised code also passes an argument like this, through a copy of the stack pointer."""
    match = _OBJECT_START.fullmatch(operand)
    return match is not None and all(each[2:] != ("mov", f"{match['pointer']}, esp") for each in earlier[-3:])
