"""Finds the blocks of strings in a Windows DLL. Its resources are a tree of three levels: type, block, language.

    directory   12 bytes, u16 count of named entries, u16 count of numbered ones, then the entries
    entry       u32 number, u32 offset from the root; with its top bit set, the offset is of another directory
    leaf        u32 virtual address, u32 size, 8 bytes

`pefile` reads the headers. The tree is walked here, because `pefile` skips a damaged branch without an error.
"""

import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

from lastro.pipelines import FormatError

STRINGS_TYPE = 6
RESOURCES_DIRECTORY = 2
TOP_BIT = 2**31
BLOCKS_MAX = 2**15
"""Enough for eight languages that each use all 65,536 ids."""


class BlockLocation(NamedTuple):
    """Where one block of strings is in the file, with its number and language."""

    offset: int
    size: int
    size_offset: int
    """The offset of the leaf's field that stores the size."""
    number: int
    language: int


def find_blocks(data: bytes) -> list[BlockLocation]:
    """The blocks, in the order of the resource tree."""
    headers = _read_headers(data)
    directories = headers.OPTIONAL_HEADER.DATA_DIRECTORY
    if len(directories) <= RESOURCES_DIRECTORY or not directories[RESOURCES_DIRECTORY].VirtualAddress:
        return []
    resources = directories[RESOURCES_DIRECTORY]
    root = _offset_of(headers, resources.VirtualAddress, resources.get_file_offset())
    tree, locations = _Tree(data, root), []
    for number, language, leaf in tree.string_leaves():
        address, size = tree.unpack("<II", leaf)
        offset = _offset_of(headers, address, leaf)
        if offset + size > len(data):
            found = f"{size:,} bytes from offset {offset:,}"
            raise FormatError(leaf, f"a block within the file's {len(data):,} bytes", found, "resources")
        locations.append(BlockLocation(offset, size, leaf + 4, number, language))
    return locations


def _read_headers(data: bytes) -> Any:
    # Imported here, because it is slow to import.
    import pefile

    try:
        return pefile.PE(data=data, fast_load=True)
    except pefile.PEFormatError as error:
        raise FormatError(0, "the headers of a Windows DLL", f"this fault: {error.value}", "headers") from None


def _offset_of(headers: Any, address: int, stated_at: int) -> int:
    if (section := headers.get_section_by_rva(address)) is None:
        raise FormatError(stated_at, "an address inside a section", f"{address:#x}", "resources")
    return int(section.get_offset_from_rva(address))


class _Tree:
    def __init__(self, data: bytes, root: int) -> None:
        self._data, self._root = data, root
        self._entries_left = 2 * BLOCKS_MAX

    def unpack(self, shape: str, offset: int) -> tuple[int, ...]:
        if not 0 <= offset <= len(self._data) - (size := struct.calcsize(shape)):
            raise FormatError(offset, f"{size:,} bytes", f"the end at offset {len(self._data):,}", "resources")
        return struct.unpack_from(shape, self._data, offset)

    def string_leaves(self) -> Iterator[tuple[int, int, int]]:
        """The block's number, its language, and the offset of its leaf."""
        for _, blocks in self._entries(self._root, only=STRINGS_TYPE):
            for number, languages in self._entries(blocks):
                if not number:
                    raise FormatError(blocks, "blocks that are numbered from 1", "block 0", "resources")
                for language, leaf in self._entries(languages, are_leaves=True):
                    yield number, language, leaf

    def _entries(self, offset: int, only: int | None = None, *, are_leaves: bool = False) -> Iterator[tuple[int, int]]:
        """The number and the target offset of each entry. Named entries are skipped, as no string id refers to one."""
        count = sum(self.unpack("<HH", offset + 12))
        # Directories can share a branch, so a small file could expand to billions of leaves.
        self._entries_left -= count
        if self._entries_left < 0:
            raise FormatError(offset + 12, f"at most {BLOCKS_MAX:,} blocks", "more", "resources")
        for at in range(offset + 16, offset + 16 + 8 * count, 8):
            number, target = self.unpack("<II", at)
            if number >= TOP_BIT or only not in (None, number):
                continue
            if (target < TOP_BIT) != are_leaves:
                kinds = ("a leaf", "a directory") if are_leaves else ("a directory", "a leaf")
                raise FormatError(at + 4, *kinds, "resources")
            yield number, self._root + target % TOP_BIT
