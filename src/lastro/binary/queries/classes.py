"""The `classes` and `vtables` queries: list classes with their bases, and the slots of their vtables."""

import json
from collections.abc import Iterator
from fnmatch import fnmatchcase
from sqlite3 import Row

from lastro.binary.analysis import Binary
from lastro.binary.demangling import demangled
from lastro.binary.queries.results import Document, QueryResult, ResultPage, option
from lastro.binary.symbols import Symbols, vtable_name
from lastro.core.errors import BadInputError
from lastro.core.names import counted, match_name, suggest

NO_RTTI = "No run-time type information was found. The program is not C++, or was built without it."
NO_VTABLE = "The file has no vtable for that class. Compilers drop the vtable of a class that is only used as a base."
_SLOTS = """
SELECT vtables.address AS vtable, offset, base, name AS class, number AS slot, function, kind, introduced_by, imported
FROM vtables JOIN classes ON classes.address = class JOIN slots ON slots.vtable = vtables.address
WHERE class IN (SELECT value FROM json_each(?)) AND kind LIKE ?
"""


def list_classes(binary: Binary, page: ResultPage, pattern: str | None = None, base: str | None = None) -> QueryResult:
    rows = _matching(binary, pattern)
    if base is not None:
        base = resolve_class_name(binary, base)
        rows = [row for row in rows if derives_from(row, base)]
    classes = [_describe(binary, row) for row in page.of(rows)]
    note = None if rows else _no_match_message(binary, pattern, base)
    lines = [note] if note else [*map(_class_line, classes), *page.footer(len(rows), "classes")]
    document = {"classes": classes, **page.counts(len(rows)), "note": note}
    return QueryResult(document, lines, [*filter(None, [pattern]), *option("--base", base)])


def list_vtables(binary: Binary, page: ResultPage, pattern: str | None = None, kind: str | None = None) -> QueryResult:
    """Lists vtable slots. Paging counts slots, since one vtable may have hundreds."""
    rows = _matching(binary, pattern, prefer_exact=True)
    given = (json.dumps([row["address"] for row in rows]), kind or "%")
    total = binary.structure.execute(f"SELECT count(*) FROM ({_SLOTS})", given).fetchone()[0]
    symbols, vtables = Symbols(binary), dict[int, Document]()
    for row in binary.structure.execute(f"{_SLOTS} ORDER BY vtables.address, number {page.sql}", given):
        head = {"class": row["class"], "address": row["vtable"], "offset": row["offset"], "base": row["base"]}
        name = demangled(row["imported"]) if row["imported"] else symbols.known_name(row["function"])
        slot = {"slot": row["slot"], "address": row["function"], "kind": row["kind"], "name": name}
        vtables.setdefault(row["vtable"], head | {"slots": []})["slots"].append(
            slot | {"introduced_by": row["introduced_by"]}
        )
    note = None
    if not total:
        note = (
            (f"The matching classes have no {kind} slot." if kind else NO_VTABLE)
            if rows
            else _no_match_message(binary, pattern)
        )
    lines = [note] if note else [*_vtable_lines(vtables), *page.footer(total, "slots")]
    document = {"vtables": list(vtables.values()), **page.counts(total), "note": note}
    return QueryResult(document, lines, [*filter(None, [pattern]), *option("--kind", kind)])


def all_classes(binary: Binary) -> list[Row]:
    return binary.structure.execute("SELECT * FROM classes ORDER BY name, address").fetchall()


def resolve_class_name(binary: Binary, name: str) -> str:
    """The class's name as the file spells it. An unknown name is refused, with a suggestion."""
    if not (names := [row["name"] for row in all_classes(binary)]):
        raise BadInputError(_no_match_message(binary, name))
    return match_name("class", name, names)


def derives_from(row: Row, base: str) -> bool:
    return any(each["name"] == base for each in json.loads(row["bases"]))


def _matching(binary: Binary, pattern: str | None, *, prefer_exact: bool = False) -> list[Row]:
    """The classes whose name contains `pattern` in any letter case, or matches it as a whole with `*` and `?`."""
    rows = all_classes(binary)
    if not pattern:
        return rows
    folded = pattern.casefold()
    exact = [row for row in rows if pattern in (row["name"], row["mangled"])]
    exact = exact or [row for row in rows if row["name"].casefold() == folded]
    if exact and (prefer_exact or exact[0]["mangled"] == pattern):
        return exact
    return [row for row in rows if name_matches(row["name"], pattern)]


def name_matches(name: str, pattern: str) -> bool:
    return pattern.casefold() in name.casefold() or fnmatchcase(name.casefold(), pattern.casefold())


def _no_match_message(binary: Binary, pattern: str | None, base: str | None = None) -> str:
    if not (names := [row["name"] for row in all_classes(binary)]):
        return " ".join(["No class could be read.", *binary.outline.warnings]) if binary.outline.warnings else NO_RTTI
    if base:
        return f"No {'such ' if pattern else ''}class derives from {base}."
    return f"No class matches; {suggest(pattern or '', names)}"


def _describe(binary: Binary, row: Row) -> Document:
    vtables = binary.structure.execute("SELECT * FROM vtables WHERE class = ? ORDER BY offset", (row["address"],))
    return {
        "name": row["name"],
        "mangled": row["mangled"],
        "type_record": row["address"],
        "bases": json.loads(row["bases"]),
        "vtables": [
            {
                "address": each["address"],
                "offset": each["offset"],
                "base": each["base"],
                "slots": json.loads(each["functions"]),
                "slot_kinds": json.loads(each["kinds"]),
            }
            for each in vtables
        ],
    }


def _class_line(found: Document) -> str:
    bases = [
        "virtual " * each["is_virtual"] + each["name"] + (f" at {each['offset']}" if each["offset"] else "")
        for each in found["bases"]
        if each["is_direct"]
    ]
    vtables = [
        f"{each['address']:#x} ({counted(len(each['slots']), 'slot')}{_at(each['offset'])})"
        for each in found["vtables"]
    ]
    return f"{found['name']}{' : ' * bool(bases)}{', '.join(bases)}  {', '.join(vtables) or 'no vtable'}"


def _vtable_lines(vtables: dict[int, Document]) -> Iterator[str]:
    for address, vtable in vtables.items():
        serving = f", for its {vtable['base']}" if vtable["base"] else ""
        yield f"{address:#x} {vtable_name(vtable['class'], vtable['offset'])}{serving}"
        for slot in vtable["slots"]:
            origin = (
                f" (declared in {slot['introduced_by']})"
                if slot["introduced_by"] not in (None, vtable["class"])
                else ""
            )
            target = f"{slot['address']:#x}" if slot["address"] else "imported"
            yield f"  {slot['slot']:3} {target} {slot['kind']}{origin}  {slot['name'] or ''}".rstrip()


def _at(offset: int) -> str:
    return f" at {offset}" if offset else ""
