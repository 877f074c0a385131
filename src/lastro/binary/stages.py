"""The stages of the analysis, stored as SQLite tables.

The structure stage is quick, and finds the sections, classes and vtables. The code stage reads all the code, and finds
the functions, cross-references and strings. The image stage has only the sections, for live sessions.
"""

import json
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from lastro.binary.cache import Database
from lastro.binary.code.switches import SwitchTable
from lastro.binary.image import Image, Section
from lastro.binary.structure import Base, Class, Slot, Vtable

if TYPE_CHECKING:
    from lastro.binary.code.index import CodeIndex

# A column needs its type for SQLite to use its index in a join.
IMAGE_SCHEMA = """
CREATE TABLE image (json);
CREATE TABLE sections (name, address, size, is_code, is_writable, data);
"""
STRUCTURE_SCHEMA = """
CREATE TABLE classes (address INTEGER PRIMARY KEY, name, mangled, bases);
CREATE TABLE vtables (address INTEGER PRIMARY KEY, class INTEGER, offset INTEGER, base, slot_count, functions, kinds);
CREATE TABLE slots (
    vtable INTEGER, number INTEGER, function INTEGER, kind, introduced_by, imported, adjusts_to,
    PRIMARY KEY (vtable, number)
) WITHOUT ROWID;
"""
CODE_SCHEMA = """
CREATE TABLE functions (start INTEGER PRIMARY KEY, end, thunk_to INTEGER);
CREATE TABLE refs (target INTEGER, source, access, form, width_bytes, stride_bytes);
CREATE TABLE strings (address INTEGER PRIMARY KEY, size_bytes, encoding, text, folded);
CREATE TABLE switches (jump INTEGER PRIMARY KEY, address, entry_bytes, cases, index_table, index_count);
CREATE TABLE installs (vtable INTEGER, function INTEGER, address, is_seen_stored);
"""
VTABLE_HEAD_POINTERS = 2
"""In the Itanium ABI, code refers to a table by its start, which is this far before its first slot."""


def store_image(database: Database, data: bytes) -> None:
    from lastro.binary.loading import load_image

    _insert_image(database, load_image(data))


def _insert_image(database: Database, image: Image) -> None:
    database.executescript(IMAGE_SCHEMA)
    fields = {name: value for name, value in vars(replace(image, sections=[])).items() if not name.startswith("_")}
    _insert(database, "image", [(json.dumps(fields),)])
    _insert(
        database, "sections", ((s.name, s.address, s.size, s.is_code, s.is_writable, s.data) for s in image.sections)
    )


def store_structure(database: Database, data: bytes) -> None:
    from lastro.binary.loading import load_image
    from lastro.binary.rtti import find_classes

    image = load_image(data)
    classes = find_classes(image)
    vtables = [(each, vtable) for each in classes for vtable in each.vtables]
    _insert_image(database, image)
    database.executescript(STRUCTURE_SCHEMA)
    _insert(database, "classes", ((c.address, c.name, c.mangled, json.dumps([*map(asdict, c.bases)])) for c in classes))
    _insert(database, "vtables", (_vtable_row(each, vtable) for each, vtable in vtables))
    _insert(
        database,
        "slots",
        (
            (vtable.address, number, slot.address, slot.kind, slot.introduced_by, slot.imported, slot.adjusts_to)
            for _, vtable in vtables
            for number, slot in enumerate(vtable.slots)
        ),
    )
    database.execute("CREATE INDEX slots_by_function ON slots (function)")
    database.execute("CREATE INDEX vtables_by_class ON vtables (class, offset)")


def read_image(database: Database, *, without_bytes: bool = False) -> Image:
    """Reads the image back. `without_bytes` fills its sections with zeros, which is much quicker."""
    fields = json.loads(database.execute("SELECT json FROM image").fetchone()[0])
    rows = database.execute(
        f"SELECT name, address, size, is_code, is_writable, {'length(data)' if without_bytes else 'data'} FROM sections"
    )
    sections = [
        Section(name, address, size, bytes(data), bool(is_code), bool(is_writable))
        for name, address, size, is_code, is_writable, data in rows
    ]
    by_address = {name: {int(key): value for key, value in fields[name].items()} for name in ("imports", "exports")}
    return Image(
        **fields | by_address | {"sections": sections, "unwind_ranges": [*map(tuple, fields["unwind_ranges"])]}
    )


def read_class(database: Database, address: int) -> Class:
    row = database.execute("SELECT * FROM classes WHERE address = ?", (address,)).fetchone()
    slots = "SELECT function, kind, introduced_by, imported, adjusts_to FROM slots WHERE vtable = ? ORDER BY number"
    vtables = [
        Vtable(each[0], each[1], [Slot(*slot) for slot in database.execute(slots, each[:1])], each[2])
        for each in database.execute("SELECT address, offset, base FROM vtables WHERE class = ? ORDER BY 2", (address,))
    ]
    return Class(row["name"], row["mangled"], address, [Base(**each) for each in json.loads(row["bases"])], vtables)


def read_switch(database: Database, jump: int) -> SwitchTable | None:
    row = database.execute("SELECT * FROM switches WHERE jump = ?", (jump,)).fetchone()
    if row is None:
        return None
    cases = tuple(json.loads(row["cases"]))
    return SwitchTable(row["address"], row["entry_bytes"], len(cases), cases, (row["index_table"], row["index_count"]))


def store_code(database: Database, image: Image, structure: Database) -> None:
    from lastro.binary.code.index import index_code
    from lastro.binary.code.strings import find_strings

    index = index_code(image, [row[0] for row in structure.execute("SELECT DISTINCT function FROM slots") if row[0]])
    # Addresses that are read as numbers are left out, or they would look like strings of one letter.
    strings = find_strings(image, {each.target for each in index.references if each.access in ("address", "pointer")})
    database.executescript(CODE_SCHEMA)
    _insert(database, "functions", ((start, end, index.thunks.get(start)) for start, end in index.functions))
    _insert(database, "refs", sorted(index.references))
    _insert(database, "strings", ((*each, each.text.casefold()) for each in strings))
    _insert(
        database,
        "switches",
        (
            (jump, each.address, each.entry_bytes, json.dumps(each.cases), *each.indexes)
            for jump, each in index.switches.items()
        ),
    )
    vtables = {row[0] for row in structure.execute("SELECT address FROM vtables")}
    _insert(database, "installs", _vtable_store_rows(image, index, vtables))
    for table, column in (
        ("refs", "target"),
        ("refs", "source"),
        ("functions", "thunk_to"),
        ("installs", "vtable"),
        ("installs", "function"),
    ):
        database.execute(f"CREATE INDEX {table}_by_{column} ON {table} ({column})")


def _vtable_store_rows(image: Image, index: "CodeIndex", vtables: set[int]) -> Iterator[tuple[int, int, int, bool]]:
    """Yields the rows of the `installs` table: which functions store which vtable in an object.

    Only functions that refer to a vtable are read, either directly or, as in an ELF file, through a pointer. Where
    several branches share one store, as in a factory, the store is not recognised, but taking the address is recorded.
    """
    from lastro.binary.code.vtable_stores import find_vtable_stores

    heads = vtables | {each - VTABLE_HEAD_POINTERS * image.pointer_bytes for each in vtables}
    heads |= {each.source for each in index.references if each.form == "data" and each.target in heads}
    starts, by_function = [start for start, _ in index.functions], defaultdict(list)
    for each in index.references:
        if each.target in heads and each.form != "data" and (number := bisect_right(starts, each.source)):
            by_function[index.functions[number - 1]].append(each)
    for (start, end), references in by_function.items():
        stored = {each.vtable: each.address for each in find_vtable_stores(image, start, end, vtables)}
        taken = {each.target: each.source for each in references if each.access == "address" and each.target in vtables}
        yield from ((vtable, start, address, vtable in stored) for vtable, address in (taken | stored).items())


def _vtable_row(owner: Class, vtable: Vtable) -> tuple[object, ...]:
    """A row of `vtables`. It repeats the slots as JSON, since reading one row for each slot would be slow."""
    functions, kinds = (json.dumps([getattr(slot, name) for slot in vtable.slots]) for name in ("address", "kind"))
    return vtable.address, owner.address, vtable.offset, vtable.base, len(vtable.slots), functions, kinds


def _insert(database: Database, table: str, rows: Iterable[tuple[object, ...]]) -> None:
    columns = len(database.execute(f"SELECT * FROM {table}").description)
    database.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * columns)})", rows)
