"""Reads the RTTI of Visual C++. A link has 32 bits: an address in a 32-bit file, and an RVA in a 64-bit one.

    vftable[-1]       pointer to a locator
    locator           u32 signature, u32 offset in the object, u32, link to the type, link to the hierarchy
    type descriptor   pointer to type_info's vftable, null pointer, name such as ".?AVShape@@"
    hierarchy         u32 signature, u32 flags, u32 count, link to that many links to base descriptors
    base descriptor   link to the type, u32 count of the bases it contains, i32 offset,
                      i32 offset of the vbtable's pointer or -1, i32 offset in the vbtable, u32 flags

The descriptors list the class and then its bases, depth first, and their counts give the tree. Later compilers add a
link from each to its own hierarchy. Visual C++ 6 does not, so it is never read.

Source: Clang's MicrosoftCXXABI.cpp.
"""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass

from lastro.binary.demangling import NAME_LENGTH_MAX
from lastro.binary.rtti.hierarchy import BASES_MAX, COUNT_WARNING, DirectBase, RawVtable, TypeRecord, sort_bases_first
from lastro.binary.rtti.image_search import ImageSearch
from lastro.binary.rtti.vbtables import VbtableEntries, locate_virtual_bases

_TYPE_NAME = re.compile(rb"\.\?A[VU][^\0]*")
_LOCATOR = struct.Struct("<II4x4xI")
_HIERARCHY = struct.Struct("<I4xII")
_DESCRIPTOR = struct.Struct("<IIiii")
_TYPE_IN_LOCATOR = 12
_OBJECT_BYTES_MAX = 1 << 30


@dataclass(frozen=True)
class _Descriptor:
    record: TypeRecord
    contained_count: int
    offset: int
    vbtable_entry: tuple[int, int] | None


@dataclass(frozen=True)
class _Locator:
    record: TypeRecord
    offset: int
    hierarchy: int


def read_records(search: ImageSearch) -> list[TypeRecord]:
    """The type records, bases first. Their vftables may still extend into adjacent data that has no RTTI."""
    reader = _Reader(search)
    locators = dict(reader.locators())
    reader.read_tables(locators)
    hierarchies = {each.record: each.hierarchy for each in locators.values()}
    entries = {record: reader.read_bases(record, hierarchy) for record, hierarchy in hierarchies.items()}
    records = sort_bases_first(search, list(reader.records.values()))
    locate_virtual_bases(search, records, entries)
    return records


class _Reader:
    def __init__(self, search: ImageSearch) -> None:
        self.search = search
        self.image = search.image
        self.link_base = self.image.base if self.image.pointer_bytes == 8 else 0
        self.records = {record.address - self.link_base: record for record in self._type_descriptors()}

    def _type_descriptors(self) -> Iterator[TypeRecord]:
        width = self.image.pointer_bytes
        for section in self.search.sections:
            for match in _TYPE_NAME.finditer(section.data):
                self.search.count_steps(1)
                address = section.address + match.start() - 2 * width
                name = match[0].decode(errors="backslashreplace")
                is_name = name.endswith("@") and len(name) <= NAME_LENGTH_MAX and name.isprintable()
                if is_name and address % 4 == 0 and self._is_type_descriptor(address):
                    yield TypeRecord(address, name)

    def _is_type_descriptor(self, address: int) -> bool:
        """In a dump from memory the second pointer may be set, to a name that the runtime has cached."""
        vftable, cached_name = self.image.pointer(address), self.image.pointer(address + self.image.pointer_bytes)
        return cached_name == 0 or (vftable is not None and self.image.section_at(vftable) is not None)

    def _unpack(self, layout: struct.Struct, link: int) -> tuple[int, ...] | None:
        data = self.image.read(self.link_base + link, layout.size)
        return layout.unpack(data) if len(data) == layout.size else None

    def locators(self) -> Iterator[tuple[int, _Locator]]:
        for word_address, link in self.search.find_words(self.records, 4):
            address = word_address - _TYPE_IN_LOCATOR
            if fields := self._unpack(_LOCATOR, address - self.link_base):
                signature, offset, hierarchy = fields
                head = self._unpack(_HIERARCHY, hierarchy)
                if signature <= 1 and offset < _OBJECT_BYTES_MAX and head and head[0] == 0:
                    yield address, _Locator(self.records[link], offset, hierarchy)

    def read_tables(self, locators: dict[int, _Locator]) -> None:
        """Reads the vftable after each pointer to a locator. A chance match is not followed by a pointer to code."""
        pointers = list(self.search.find_words(locators))
        limits = [word_address for word_address, _ in pointers[1:]] + [256**self.image.pointer_bytes]
        for (word_address, address), limit in zip(pointers, limits, strict=False):
            start = word_address + self.image.pointer_bytes
            if words := self.search.words_while(self.search.is_code, start, limit):
                locator = locators[address]
                locator.record.tables.append(RawVtable(start, locator.offset, words))

    def read_bases(self, record: TypeRecord, hierarchy: int) -> VbtableEntries:
        """Sets the direct bases of the class, and of any of its bases that has no hierarchy descriptor of its own."""
        descriptors = self._descriptors(hierarchy)
        if not descriptors or descriptors[0].record is not record:
            self.search.warn(COUNT_WARNING)
            return {}
        edges: list[list[DirectBase]] = [[] for _ in descriptors]
        entries: VbtableEntries = {}
        open_indices = [0]
        for index, each in enumerate(descriptors[1:], 1):
            while len(open_indices) > 1 and index > open_indices[-1] + descriptors[open_indices[-1]].contained_count:
                open_indices.pop()
            parent = descriptors[open_indices[-1]]
            if each.vbtable_entry and each.vbtable_entry != parent.vbtable_entry:
                entries.setdefault(each.record, each.vbtable_entry)
                edges[open_indices[-1]].append(DirectBase(each.record, 0, True))
            else:
                edges[open_indices[-1]].append(DirectBase(each.record, each.offset - parent.offset, False))
            open_indices.append(index)
        for each, its_edges in zip(descriptors, edges, strict=True):
            each.record.edges = each.record.edges or its_edges
        record.edges = edges[0]
        return entries

    def _descriptors(self, hierarchy: int) -> list[_Descriptor]:
        _, count, array = self._unpack(_HIERARCHY, hierarchy) or (0, 0, 0)
        if count > BASES_MAX + 1:
            return []
        self.search.count_steps(count)
        descriptors = []
        for link in self._unpack(struct.Struct(f"<{count}I"), array) or ():
            fields = self._unpack(_DESCRIPTOR, link)
            if not fields or fields[0] not in self.records:
                self.search.warn(COUNT_WARNING)
                break
            type_link, contained_count, offset, pointer_offset, entry_offset = fields
            entry = (pointer_offset, entry_offset) if pointer_offset >= 0 else None
            descriptors.append(_Descriptor(self.records[type_link], contained_count, offset, entry))
        return descriptors
