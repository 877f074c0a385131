"""The RTTI of Visual C++. A link is 32 bits: an address in a 32-bit file, an offset from the base in a 64-bit one.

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
from lastro.binary.rtti.hierarchy import BASES_MAX, COUNT_WARNING, Edge, Record, Table, bases_first
from lastro.binary.rtti.search import Search
from lastro.binary.rtti.vbtables import VbtableEntries, place_virtual_bases

_TYPE_NAME = re.compile(rb"\.\?A[VU][^\0]*")
_LOCATOR = struct.Struct("<II4x4xI")
_HIERARCHY = struct.Struct("<I4xII")
_DESCRIPTOR = struct.Struct("<IIiii")
_TYPE_IN_LOCATOR = 12
_OBJECT_BYTES_MAX = 1 << 30


@dataclass(frozen=True)
class _Descriptor:
    record: Record
    contained_count: int
    offset: int
    vbtable_entry: tuple[int, int] | None


@dataclass(frozen=True)
class _Locator:
    record: Record
    offset: int
    hierarchy: int


def read_records(search: Search) -> list[Record]:
    """Bases first, each with its vftables, which may still run on into a neighbour that has no RTTI."""
    reader = _Reader(search)
    locators = dict(reader.locators())
    reader.read_tables(locators)
    hierarchies = {each.record: each.hierarchy for each in locators.values()}
    entries = {record: reader.read_bases(record, hierarchy) for record, hierarchy in hierarchies.items()}
    records = bases_first(search, list(reader.records.values()))
    place_virtual_bases(search, records, entries)
    return records


class _Reader:
    def __init__(self, search: Search) -> None:
        self.search = search
        self.image = search.image
        self.link_base = self.image.base if self.image.pointer_bytes == 8 else 0
        self.records = {record.address - self.link_base: record for record in self._type_descriptors()}

    def _type_descriptors(self) -> Iterator[Record]:
        width = self.image.pointer_bytes
        for section in self.search.sections:
            for match in _TYPE_NAME.finditer(section.data):
                self.search.spend(1)
                address = section.address + match.start() - 2 * width
                name = match[0].decode(errors="backslashreplace")
                is_name = name.endswith("@") and len(name) <= NAME_LENGTH_MAX and name.isprintable()
                if is_name and address % 4 == 0 and self._heads_a_type(address):
                    yield Record(address, name)

    def _heads_a_type(self, address: int) -> bool:
        """In a dump from memory the second pointer may be set, to a name that the runtime has cached."""
        vftable, cached_name = self.image.pointer(address), self.image.pointer(address + self.image.pointer_bytes)
        return cached_name == 0 or (vftable is not None and self.image.section_at(vftable) is not None)

    def _unpack(self, layout: struct.Struct, link: int) -> tuple[int, ...] | None:
        data = self.image.read(self.link_base + link, layout.size)
        return layout.unpack(data) if len(data) == layout.size else None

    def locators(self) -> Iterator[tuple[int, _Locator]]:
        for holder, link in self.search.holders(self.records, 4):
            address = holder - _TYPE_IN_LOCATOR
            if fields := self._unpack(_LOCATOR, address - self.link_base):
                signature, offset, hierarchy = fields
                head = self._unpack(_HIERARCHY, hierarchy)
                if signature <= 1 and offset < _OBJECT_BYTES_MAX and head and head[0] == 0:
                    yield address, _Locator(self.records[link], offset, hierarchy)

    def read_tables(self, locators: dict[int, _Locator]) -> None:
        """Other data may read as a pointer to a locator, but is not then followed by a pointer to code."""
        holders = list(self.search.holders(locators))
        limits = [holder for holder, _ in holders[1:]] + [256**self.image.pointer_bytes]
        for (holder, address), limit in zip(holders, limits, strict=False):
            start = holder + self.image.pointer_bytes
            if words := self.search.words_while(self.search.is_code, start, limit):
                locator = locators[address]
                locator.record.tables.append(Table(start, locator.offset, words))

    def read_bases(self, record: Record, hierarchy: int) -> VbtableEntries:
        """Gives edges to the class, and to those of its bases that have no hierarchy of their own to tell them."""
        descriptors = self._descriptors(hierarchy)
        if not descriptors or descriptors[0].record is not record:
            self.search.warn(COUNT_WARNING)
            return {}
        edges: list[list[Edge]] = [[] for _ in descriptors]
        entries: VbtableEntries = {}
        open_indices = [0]
        for index, each in enumerate(descriptors[1:], 1):
            while len(open_indices) > 1 and index > open_indices[-1] + descriptors[open_indices[-1]].contained_count:
                open_indices.pop()
            parent = descriptors[open_indices[-1]]
            if each.vbtable_entry and each.vbtable_entry != parent.vbtable_entry:
                entries.setdefault(each.record, each.vbtable_entry)
                edges[open_indices[-1]].append(Edge(each.record, 0, True))
            else:
                edges[open_indices[-1]].append(Edge(each.record, each.offset - parent.offset, False))
            open_indices.append(index)
        for each, its_edges in zip(descriptors, edges, strict=True):
            each.record.edges = each.record.edges or its_edges
        record.edges = edges[0]
        return entries

    def _descriptors(self, hierarchy: int) -> list[_Descriptor]:
        _, count, array = self._unpack(_HIERARCHY, hierarchy) or (0, 0, 0)
        if count > BASES_MAX + 1:
            return []
        self.search.spend(count)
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
