"""Finds the offsets of virtual bases in Visual C++ classes. The RTTI names an entry of a vbtable, but not the table's
address.

    vbtable   i32 offset from its pointer back to the start of the class that holds the pointer,
              then for each virtual base the i32 offset from the pointer to it

A constructor stores the vbtable shortly before the vftables, so it is looked for there, and accepted if it explains
the offset of every vftable. Failing that, the vftables are assigned to the virtual bases in layout order.
"""

import re
from collections.abc import Iterator
from itertools import chain

from lastro.binary.image import Image
from lastro.binary.rtti.hierarchy import TypeRecord, known_polymorphic
from lastro.binary.rtti.image_search import ImageSearch
from lastro.binary.rtti.vtable_ends import decode_range, possible_references

VbtableEntries = dict[TypeRecord, tuple[int, int]]
"""For each virtual base, the offset of the vbtable's pointer in the object and that of its entry in the vbtable."""

_LOOK_BACK_BYTES = 256
_REFERENCES_MAX = 8
_STEPS_PER_REFERENCE = 32
_VIRTUAL_OFFSET_MAX = 1 << 20
_FUNCTION_END = re.compile(rb"(?:\xc3|\xc2.\0)(?=\xcc|\x90|\x55\x8b\xec)|\xcc\xcc+", re.DOTALL)
_LOAD = re.compile(r"lea (\w+), \[(?:rip ([+-]) )?(\d\w*)\]")
_STORE = re.compile(r"mov \w+ ptr \[\w+(?: ([+-]) (\d\w*))?\], (\w+)")


def locate_virtual_bases(
    search: ImageSearch, records: list[TypeRecord], entries: dict[TypeRecord, VbtableEntries]
) -> None:
    owners = {table.address: record for record in records if entries.get(record) for table in record.tables}
    references: dict[TypeRecord, list[int]] = {}
    for site, address in possible_references(search, owners):
        references.setdefault(owners[address], []).append(site)
    polymorphic = known_polymorphic(records)
    layouts = _orders_of_layout(records)
    for record in dict.fromkeys(owners.values()):
        sites = references.get(record, [])[:_REFERENCES_MAX]
        search.count_steps(len(sites) * (_STEPS_PER_REFERENCE + len(record.subobjects)))
        candidates = [_offsets_from_constructor(search.image, site, record, entries[record]) for site in sites]
        fitting = [each for each in candidates if each]
        if fitting and all(each == fitting[0] for each in fitting):
            record.virtual_offsets = fitting[0]
        else:
            record.virtual_offsets = _by_order_of_layout(record, layouts[record], polymorphic)


def _offsets_from_constructor(
    image: Image, site: int, record: TypeRecord, entries: VbtableEntries
) -> dict[TypeRecord, int] | None:
    """Reads the nearest vbtable that is stored at this class's vbptr offset, or else the only one that fits."""
    pointer_offsets = {pointer_offset for pointer_offset, _ in entries.values()}
    fitting = []
    for offset, table in reversed(list(_stores_before(image, site))):
        if (offsets := _read_vbtable(image, table, entries)) and _explains_vftables(record, offsets):
            if offset in pointer_offsets:
                return offsets
            fitting.append(offsets)
    return fitting[0] if len(fitting) == 1 else None


def _stores_before(image: Image, site: int) -> Iterator[tuple[int, int]]:
    """The offset and value of each constant that the function stores in an object, up to `site`."""
    section = image.section_at(site)
    start = max(section.address, site - _LOOK_BACK_BYTES) if section else site
    start += max((match.end() for match in _FUNCTION_END.finditer(image.read(start, site - start))), default=0)
    loaded: dict[str, int] = {}
    for at, size, mnemonic, operands in decode_range(image, start, site - start):
        if load := _LOAD.fullmatch(f"{mnemonic} {operands}"):
            loaded[load[1]] = at + size + int(load[2] + load[3], 0) if load[2] else int(load[3], 0)
        elif store := _STORE.fullmatch(f"{mnemonic} {operands}"):
            value = int(store[3], 16) if store[3].startswith("0x") else loaded.get(store[3], 0)
            yield int(store[1] + store[2], 0) if store[1] else 0, value


def _read_vbtable(image: Image, table: int, entries: VbtableEntries) -> dict[TypeRecord, int] | None:
    back = image.integer(table, 4, signed=True)
    offsets = {}
    for base, (pointer_offset, entry_offset) in entries.items():
        distance = image.integer(table + entry_offset, 4, signed=True) or 0
        if back is None or not -pointer_offset <= back <= 0 or not 0 < distance < _VIRTUAL_OFFSET_MAX:
            return None
        offsets[base] = pointer_offset + distance
    return offsets


def _virtual_vftable_offsets(record: TypeRecord, polymorphic: set[TypeRecord]) -> list[int]:
    """The offsets of the vftables that belong neither to the class itself nor to a non-virtual base."""
    own = {0} | {each.offset for each in record.subobjects if not each.within and each.record in polymorphic}
    last_base = max((each.offset for each in record.subobjects if not each.within), default=0)
    return sorted({table.offset for table in record.tables if table.offset >= last_base} - own)


def _explains_vftables(record: TypeRecord, offsets: dict[TypeRecord, int]) -> bool:
    starts: dict[TypeRecord | None, int] = {None: 0}
    starts.update(offsets.items())
    sites = {starts[each.within] + each.offset for each in record.subobjects if each.within in starts}
    vftables = {table.offset for table in record.tables}
    needed = {offset for base, offset in offsets.items() if base.tables and base.tables[0].offset == 0}
    return vftables <= sites | {0} and needed <= vftables


def _orders_of_layout(records: list[TypeRecord]) -> dict[TypeRecord, list[TypeRecord]]:
    """Each class's virtual bases in layout order, which is construction order: each after its own virtual bases."""
    orders: dict[TypeRecord, list[TypeRecord]] = {}
    for record in records:
        bases = (orders[edge.base] + [edge.base] * edge.is_virtual for edge in record.edges)
        orders[record] = list(dict.fromkeys(chain.from_iterable(bases)))
    return orders


def _by_order_of_layout(
    record: TypeRecord, ordered: list[TypeRecord], polymorphic: set[TypeRecord]
) -> dict[TypeRecord, int]:
    """Pairs the virtual bases with the vftables in order. Empty unless there are equally many of each."""
    offsets = _virtual_vftable_offsets(record, polymorphic)
    for bases in (ordered, [base for base in ordered if base in polymorphic]):
        if len(bases) == len(offsets):
            return dict(zip(bases, offsets, strict=True))
    return {}
