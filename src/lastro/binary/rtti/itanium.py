"""Reads the RTTI of the Itanium ABI, which GCC, Clang and MinGW use. A word is as wide as a pointer.

    type record   pointer into the vtable of one of three classes of the runtime, pointer to the name, then for
      __class_type_info      nothing
      __si_class_type_info   pointer to the one base's record
      __vmi_class_type_info  u32 flags, u32 count, and for each base a pointer to its record and a signed word:
                             offset << 8 | 1 if virtual. A virtual base's offset locates the vtable word
                             that has its real offset
    vtable        offsets of virtual bases, word of offset to the top, pointer to the type record, slots

Source: Itanium C++ ABI, 2.5 "Virtual Table Layout" and 2.9 "Run-Time Type Information".
"""

import re
from collections.abc import Iterator

from lastro.binary.demangling import NAME_LENGTH_MAX
from lastro.binary.rtti.hierarchy import BASES_MAX, COUNT_WARNING, DirectBase, TypeRecord, sort_bases_first
from lastro.binary.rtti.image_search import ImageSearch
from lastro.binary.rtti.itanium_tables import read_tables

_KIND = r"N10__cxxabiv1(?:17_|20__si|21__vmi)_class_type_infoE"
_KIND_SYMBOL = re.compile("_?_ZTV" + _KIND)
_KIND_NAME = re.compile(_KIND.encode() + b"\0")
_TYPE_NAME = re.compile(rb"\*?[0-9NSZ][!-~\x80-\xff]+")
_TYPE_SYMBOL = "_ZTI"


def read_records(search: ImageSearch) -> list[TypeRecord]:
    """The type records, bases first. Their vtables may still extend into adjacent data that has no RTTI."""
    reader = _Reader(search)
    records = sort_bases_first(search, list(reader.records.values()))
    read_tables(search, records, reader.extents)
    return records


class _Reader:
    def __init__(self, search: ImageSearch) -> None:
        self.search = search
        self.image = search.image
        self.width = self.image.pointer_bytes
        self.records: dict[int, TypeRecord] = {}
        self.extents: list[range] = []
        self._imported: dict[str, TypeRecord] = {}
        kinds = dict(self._record_starts())
        for address in kinds:
            name = self.image.text(self.image.pointer(address + self.width) or 0, NAME_LENGTH_MAX)
            if name and _TYPE_NAME.fullmatch(name) and (mangled := name.decode(errors="replace")).isprintable():
                search.count_steps(1 + len(name) // 64)
                self.records[address] = TypeRecord(address, mangled)
        for address, record in self.records.items():
            self.extents.append(range(address, self._read_bases(record, kinds[address])))

    def _record_starts(self) -> Iterator[tuple[int, str]]:
        """Yields the address of each type record, with the mangled name of its `type_info` class."""
        imported = {slot: name for slot, name in self.image.imports.items() if _KIND_SYMBOL.fullmatch(name)}
        yield from imported.items()
        # A fixed ELF file has a copy of the imported vtable, and MinGW patches what points past the import's slot.
        vtables = (
            {slot + 2 * self.width: name for slot, name in imported.items()}
            if self.image.is_fixed or self.image.format == "pe"
            else {}
        )
        vtables |= self._linked_in_vtables()
        for address, vtable in self.search.find_words(vtables):
            yield address, vtables[vtable]

    def _linked_in_vtables(self) -> dict[int, str]:
        """Finds the vtables of a statically linked runtime's `type_info` classes, through their own type records."""
        names = {
            section.address + match.start(): match[0].decode()
            for section in self.search.sections
            for match in _KIND_NAME.finditer(section.data)
        }
        records = {word_address - self.width: names[name] for word_address, name in self.search.find_words(names)}
        return {
            word_address + self.width: records[record]
            for word_address, record in self.search.find_words(records)
            if self.image.pointer(word_address - self.width) == 0
        }

    def _read_bases(self, record: TypeRecord, kind: str) -> int:
        """Returns the address at which the record ends."""
        start = record.address + 2 * self.width
        if "__si_" in kind:
            self._add_base(record, start, 0)
            return start + self.width
        if "__vmi_" not in kind:
            return start
        count = self.image.integer(start + 4, 4) or 0
        if count > BASES_MAX:
            self.search.warn(COUNT_WARNING)
            count = 0
        self.search.count_steps(count)
        entries = range(start + 8, start + 8 + count * 2 * self.width, 2 * self.width)
        for entry in entries:
            self._add_base(record, entry, self.image.integer(entry + self.width, self.width, signed=True) or 0)
        return entries.stop

    def _add_base(self, record: TypeRecord, word_address: int, offset_and_flags: int) -> None:
        if base := self._record_from(word_address):
            record.edges.append(DirectBase(base, offset_and_flags >> 8, bool(offset_and_flags & 1)))
        else:
            self.search.warn(COUNT_WARNING)

    def _record_from(self, word_address: int) -> TypeRecord | None:
        address = self.image.pointer(word_address) or 0
        if address in self.records:
            return self.records[address]
        symbol = self.image.imports.get(address or word_address, "")
        if not symbol.startswith(_TYPE_SYMBOL):
            return None
        return self._imported.setdefault(symbol, TypeRecord(0, symbol.removeprefix(_TYPE_SYMBOL), is_imported=True))
