"""Reads the vtables of the Itanium ABI. `itanium` describes their layout.

A class's tables lie together in a group, the primary one first. A class with virtual bases also has construction
groups, one in each derived class, which name the same type record and are used only while that class is being built.
Each derived class lists them in its VTT, an array of pointers to tables that starts with its own primary table.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator

from lastro.binary.rtti.hierarchy import RawVtable, TypeRecord
from lastro.binary.rtti.image_search import SLOTS_MAX, ImageSearch
from lastro.binary.rtti.pure_virtual import is_itanium_handler, may_lack_handler
from lastro.binary.rtti.slot_targets import NULL, SlotResolver

_OBJECT_BYTES_MAX = 1 << 28
_DESTRUCTOR_SLOTS = 2
_STEPS_PER_FUNCTION = 8
_DATA_SYMBOLS = ("_ZTV", "_ZTI", "_ZTS", "_ZTT")

_Group = tuple[TypeRecord, list[RawVtable]]


def read_tables(search: ImageSearch, records: list[TypeRecord], record_extents: list[range]) -> None:
    """Gives each record its own group of tables, and the offsets of its virtual bases."""
    groups = _groups(search, records, record_extents)
    in_construction = _construction_tables(search, groups)
    candidates: dict[TypeRecord, list[list[RawVtable]]] = {}
    for record, tables in groups:
        if tables[0].address not in in_construction:
            candidates.setdefault(record, []).append(tables)
    for record, its_groups in candidates.items():
        layouts = [(_virtual_offsets(search, record, tables), tables) for tables in its_groups]
        # An optimiser may drop a VTT and keep its tables. Virtual bases lie closest in the class's own layout.
        record.virtual_offsets, record.tables = min(layouts, key=lambda each: _spread(each[0]))


def _spread(offsets: dict[TypeRecord, int]) -> tuple[bool, int]:
    return any(offset < 0 for offset in offsets.values()), sum(offsets.values())


def _groups(search: ImageSearch, records: list[TypeRecord], record_extents: list[range]) -> list[_Group]:
    width = search.image.pointer_bytes
    headers = list(_headers(search, records, record_extents))
    limits = sorted([table.address - 2 * width for _, table in headers] + [each.start for each in record_extents])
    groups: list[_Group] = []
    for record, table in headers:
        index = bisect_right(limits, table.address - 1)
        table.words = list(_slot_words(search, table.address, limits[index] if index < len(limits) else 256**width))
        if table.offset == 0:
            groups.append((record, [table]))
        elif groups and groups[-1][0] is record and _follows(groups[-1][1][-1], table, width):
            groups[-1][1].append(table)
    bases = {edge.base for record in records for edge in record.edges}
    functions = SlotResolver(search.image)
    return [group for group in groups if _trim_at_nulls(search, functions, group, group[0] in bases)]


def _follows(before: RawVtable, table: RawVtable, width: int) -> bool:
    """Whether two vtables may be in one group: between them is at most one offset per virtual base or method."""
    return table.address - before.address <= (len(before.words) + SLOTS_MAX) * width


def _headers(
    search: ImageSearch, records: list[TypeRecord], record_extents: list[range]
) -> Iterator[tuple[TypeRecord, RawVtable]]:
    width = search.image.pointer_bytes
    by_address = {record.address: record for record in records if not record.is_imported}
    in_records = {address for extent in record_extents for address in extent[::width]}
    for word_address, address in search.find_words(by_address):
        to_top = search.image.integer(word_address - width, width, signed=True)
        is_number = word_address - width not in search.image.imports and word_address not in in_records
        if is_number and to_top is not None and -_OBJECT_BYTES_MAX < to_top <= 0:
            yield by_address[address], RawVtable(word_address + width, -to_top, [])


def _slot_words(search: ImageSearch, start: int, limit: int) -> Iterator[int]:
    image = search.image
    words = search.words_while(lambda word: not word or search.is_code(word), start, limit)
    for index, word in enumerate(words):
        if image.imports.get(start + index * image.pointer_bytes, "").startswith(_DATA_SYMBOLS):
            return
        yield word


def _trim_at_nulls(search: ImageSearch, functions: SlotResolver, group: _Group, is_base: bool) -> bool:
    """Ends each table at the first null that cannot be a slot, and says whether the group is one of vtables at all.

    GCC leaves an abstract class's two destructors null, and either compiler the slots that a virtual base makes unused.
    """
    record, tables = group
    found = [functions.in_table(table.address, table.words, is_primary=True) for table in tables]
    if all(NULL not in each for each in found):
        return bool(record.virtual_bases or tables[0].words)
    search.count_steps(_STEPS_PER_FUNCTION * sum(len(set(each)) for each in found))
    is_abstract = any(is_itanium_handler(search.image, function) for each in found for function in set(each))
    if is_base and not is_abstract and not record.virtual_bases and may_lack_handler(search.image):
        return True
    for table, its_functions in zip(tables, found, strict=True):
        filled = [function != NULL for function in its_functions]
        if record.virtual_bases:
            end = max((index + 1 for index, is_filled in enumerate(filled) if is_filled), default=0)
        else:
            end = _end_of_run(filled, is_abstract or is_base)
        if is_abstract and all(filled[:end]) and filled[end : end + _DESTRUCTOR_SLOTS] == [False, False]:
            end += _DESTRUCTOR_SLOTS
        del table.words[end:]
    return bool(record.virtual_bases or tables[0].words)


def _end_of_run(filled: list[bool], may_be_abstract: bool) -> int:
    """Where the slots end, allowing an abstract class one pair of nulls among them."""
    padded = [*filled, False, False, False]
    end = padded.index(False)
    if may_be_abstract and padded[end : end + 3] == [False, False, True]:
        return padded.index(False, end + _DESTRUCTOR_SLOTS)
    return end


def _construction_tables(search: ImageSearch, groups: list[_Group]) -> set[int]:
    """The primary addresses of the construction vtables. A VTT lists exactly one for each base with virtual bases."""
    primaries = {tables[0].address: record for record, tables in groups if record.virtual_bases}
    found: set[int] = set()
    listed: set[int] = set()
    expected: Counter[TypeRecord] = Counter()
    last_word_address = 0
    for word_address, address in search.find_words(primaries):
        if not _in_one_array(search, last_word_address, word_address):
            listed, expected = set(), Counter()
        last_word_address, record = word_address, primaries[address]
        if address in listed:
            continue
        if expected[record]:
            expected[record] -= 1
            found.add(address)
        else:
            search.count_steps(len(record.subobjects))
            listed, expected = set(), Counter(each.record for each in record.subobjects)
        listed.add(address)
    return found


def _in_one_array(search: ImageSearch, first: int, last: int) -> bool:
    """Whether only pointers to data lie between two addresses, outside the global offset table."""
    image = search.image
    section = image.section_at(last)
    if section is None or first < section.address or section.name == ".got" or last in image.imports:
        return False
    words = search.words_while(lambda word: image.section_at(word) and not image.is_code(word), first, last)
    return len(words) * image.pointer_bytes == last - first


def _virtual_offsets(search: ImageSearch, record: TypeRecord, tables: list[RawVtable]) -> dict[TypeRecord, int]:
    """The offset of each virtual base. Each base's vtable gives its direct virtual bases, relative to itself."""
    image = search.image
    by_offset = {table.offset: table.address for table in tables}
    offsets: dict[TypeRecord, int] = {}
    # A base is listed after one that inherits it, so its offset is known by the time that it is needed.
    for base, within, offset in [(record, None, 0), *record.subobjects]:
        search.count_steps(1 + len(base.edges))
        start = offsets.get(within) if within else 0
        if start is None or start + offset not in by_offset:
            continue
        for edge in base.edges:
            if edge.is_virtual:
                distance = image.integer(by_offset[start + offset] + edge.offset, image.pointer_bytes, signed=True)
                if distance is not None and abs(distance) < _OBJECT_BYTES_MAX:
                    offsets.setdefault(edge.base, start + offset + distance)
    return offsets
