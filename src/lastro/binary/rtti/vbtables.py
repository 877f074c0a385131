"""Where Visual C++ puts virtual bases. The RTTI names an entry of a vbtable, but does not say where that table is.

    vbtable   i32 offset from its pointer back to the start of the class that holds the pointer,
              then for each virtual base the i32 offset from the pointer to it

A constructor stores the vbtable shortly before the vftables, so it is looked for there, and believed if it explains
the offset of every vftable. Failing that, the vftables are dealt out to the virtual bases in the order of layout.
"""

import re
from collections.abc import Iterator
from itertools import chain

from lastro.binary.image import Image
from lastro.binary.rtti.hierarchy import Record, known_polymorphic
from lastro.binary.rtti.search import Search
from lastro.binary.rtti.vtable_ends import instructions, possible_mentions

VbtableEntries = dict[Record, tuple[int, int]]
"""For each virtual base, the offset of the vbtable's pointer in the object and that of its entry in the vbtable."""

_LOOK_BACK_BYTES = 256
_MENTIONS_MAX = 8
_STEPS_A_MENTION = 32
_VIRTUAL_OFFSET_MAX = 1 << 20
_FUNCTION_END = re.compile(rb"(?:\xc3|\xc2.\0)(?=\xcc|\x90|\x55\x8b\xec)|\xcc\xcc+", re.DOTALL)
_LOAD = re.compile(r"lea (\w+), \[(?:rip ([+-]) )?(\d\w*)\]")
_STORE = re.compile(r"mov \w+ ptr \[\w+(?: ([+-]) (\d\w*))?\], (\w+)")


def place_virtual_bases(search: Search, records: list[Record], entries: dict[Record, VbtableEntries]) -> None:
    owners = {table.address: record for record in records if entries.get(record) for table in record.tables}
    mentions: dict[Record, list[int]] = {}
    for place, address in possible_mentions(search, owners):
        mentions.setdefault(owners[address], []).append(place)
    polymorphic = known_polymorphic(records)
    layouts = _orders_of_layout(records)
    for record in dict.fromkeys(owners.values()):
        places = mentions.get(record, [])[:_MENTIONS_MAX]
        search.spend(len(places) * (_STEPS_A_MENTION + len(record.subobjects)))
        readings = [_reading_before(search.image, place, record, entries[record]) for place in places]
        fitting = [each for each in readings if each]
        if fitting and all(each == fitting[0] for each in fitting):
            record.virtual_offsets = fitting[0]
        else:
            record.virtual_offsets = _by_order_of_layout(record, layouts[record], polymorphic)


def _reading_before(image: Image, place: int, record: Record, entries: VbtableEntries) -> dict[Record, int] | None:
    """From the nearest vbtable stored at this class's offset for one, or else from the only one that fits."""
    pointer_offsets = {pointer_offset for pointer_offset, _ in entries.values()}
    fitting = []
    for offset, table in reversed(list(_stores_before(image, place))):
        if (reading := _read_vbtable(image, table, entries)) and _explains_vftables(record, reading):
            if offset in pointer_offsets:
                return reading
            fitting.append(reading)
    return fitting[0] if len(fitting) == 1 else None


def _stores_before(image: Image, place: int) -> Iterator[tuple[int, int]]:
    """The offset and value of each constant that the function stores in an object, up to `place`."""
    section = image.section_at(place)
    start = max(section.address, place - _LOOK_BACK_BYTES) if section else place
    start += max((match.end() for match in _FUNCTION_END.finditer(image.read(start, place - start))), default=0)
    loaded: dict[str, int] = {}
    for at, size, mnemonic, operands in instructions(image, start, place - start):
        if load := _LOAD.fullmatch(f"{mnemonic} {operands}"):
            loaded[load[1]] = at + size + int(load[2] + load[3], 0) if load[2] else int(load[3], 0)
        elif store := _STORE.fullmatch(f"{mnemonic} {operands}"):
            value = int(store[3], 16) if store[3].startswith("0x") else loaded.get(store[3], 0)
            yield int(store[1] + store[2], 0) if store[1] else 0, value


def _read_vbtable(image: Image, table: int, entries: VbtableEntries) -> dict[Record, int] | None:
    back = image.integer(table, 4, signed=True)
    offsets = {}
    for base, (pointer_offset, entry_offset) in entries.items():
        distance = image.integer(table + entry_offset, 4, signed=True) or 0
        if back is None or not -pointer_offset <= back <= 0 or not 0 < distance < _VIRTUAL_OFFSET_MAX:
            return None
        offsets[base] = pointer_offset + distance
    return offsets


def _virtual_vftable_offsets(record: Record, polymorphic: set[Record]) -> list[int]:
    """Of the vftables that neither the class itself nor a base that is not virtual accounts for."""
    own = {0} | {each.offset for each in record.subobjects if not each.within and each.record in polymorphic}
    last_base = max((each.offset for each in record.subobjects if not each.within), default=0)
    return sorted({table.offset for table in record.tables if table.offset >= last_base} - own)


def _explains_vftables(record: Record, offsets: dict[Record, int]) -> bool:
    starts: dict[Record | None, int] = {None: 0}
    starts.update(offsets.items())
    places = {starts[each.within] + each.offset for each in record.subobjects if each.within in starts}
    vftables = {table.offset for table in record.tables}
    needed = {offset for base, offset in offsets.items() if base.tables and base.tables[0].offset == 0}
    return vftables <= places | {0} and needed <= vftables


def _orders_of_layout(records: list[Record]) -> dict[Record, list[Record]]:
    """Virtual bases lie in the order in which they are constructed: each after its own."""
    orders: dict[Record, list[Record]] = {}
    for record in records:
        bases = (orders[edge.base] + [edge.base] * edge.is_virtual for edge in record.edges)
        orders[record] = list(dict.fromkeys(chain.from_iterable(bases)))
    return orders


def _by_order_of_layout(record: Record, ordered: list[Record], polymorphic: set[Record]) -> dict[Record, int]:
    """Nothing, unless the vftables and the bases that need one are equally many."""
    offsets = _virtual_vftable_offsets(record, polymorphic)
    for bases in (ordered, [base for base in ordered if base in polymorphic]):
        if len(bases) == len(offsets):
            return dict(zip(bases, offsets, strict=True))
    return {}
