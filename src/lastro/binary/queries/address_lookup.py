"""The `which` query: describes the function, vtable or string at an address."""

from collections.abc import Callable, Iterator
from sqlite3 import Row

from lastro.binary.analysis import Binary
from lastro.binary.demangling import demangled
from lastro.binary.queries.names import describe_label
from lastro.binary.queries.results import Document, QueryResult, ResultPage
from lastro.binary.symbols import Symbols, slot_name, vtable_name
from lastro.core.names import abridge, counted

INSTALLERS_SHOWN_MAX = 4
FINDINGS_SHOWN_MAX = 10


def which(
    binary: Binary, page: ResultPage, address: int, citing: Callable[[range, str | None], list[Document]]
) -> QueryResult:
    """`citing` gives the findings that cite one of some addresses, or the user's name for them."""
    symbols, section = Symbols(binary), binary.outline.section_at(address)
    function, vtable = symbols.function_at(address), symbols.vtable_at(address)
    start = function["start"] if function else address
    slot_row = symbols.slots_pointing_to(start) if binary.outline.is_code(start) else []
    extent = range(start, function["end"]) if function else symbols.variable_extent(address)
    label = symbols.label(extent.start)
    document = {
        "address": address,
        "declared": {"address": extent.start, **label.to_json()} if any(label) else None,
        "findings": citing(extent, label.name),
        "section": section and section.name,
        "name": symbols.name(address),
        "references": binary.code.execute("SELECT count(*) FROM refs WHERE target = ?", (start,)).fetchone()[0],
        "function": function and _function(binary, symbols, function),
        "vtable": vtable and _vtable(binary, symbols, vtable, address),
        "slots": [_slot(binary, symbols, each, start) for each in page.of(slot_row)],
        **page.counts(len(slot_row)),
    }
    declared = [f"{extent.start:#x} is declared as {describe_label(label)}"] * any(label[1:])
    return QueryResult(
        document,
        [*_lines(document), *declared, *_finding_lines(document), *page.footer(len(slot_row), "slots")],
        [hex(address)],
    )


def _function(binary: Binary, symbols: Symbols, function: Row) -> Document:
    start, installed = function["start"], []
    for row in binary.code.execute(
        "SELECT vtable FROM installs WHERE function = ? AND is_seen_stored ORDER BY address", (start,)
    ):
        if vtable := symbols.vtable_at(row[0]):
            installed.append({"address": row[0], "class": vtable["name"], "offset": vtable["offset"]})
    return {
        "start": start,
        "end": function["end"],
        "name": symbols.name(start),
        "exported_as": [demangled(each) for each in binary.outline.exports.get(start, [])[:200]],
        "thunk_to": function["thunk_to"],
        "installs": installed,
    }


def _vtable(binary: Binary, symbols: Symbols, vtable: Row, address: int) -> Document:
    number = (address - vtable["address"]) // binary.outline.pointer_bytes
    query = "SELECT function, kind FROM slots WHERE vtable = ? AND number = ?"
    function, kind = binary.structure.execute(query, (vtable["address"], number)).fetchone()
    return {
        "class": vtable["name"],
        "address": vtable["address"],
        "slot": number,
        "kind": kind,
        "function": function,
        "installed_by": _installers(binary, symbols, vtable["address"]),
    }


def _slot(binary: Binary, symbols: Symbols, slot_row: Row, function: int) -> Document:
    return {key: slot_row[key] for key in ("class", "slot", "kind", "vtable", "offset")} | {
        "name": slot_name(slot_row),
        "through_thunk": slot_row["function"] if slot_row["function"] != function else None,
        "installed_by": _installers(binary, symbols, slot_row["vtable"]),
    }


def _installers(binary: Binary, symbols: Symbols, vtable: int) -> list[Document]:
    """The functions that store this vtable in an object: constructors and destructors.

    One that is itself in a vtable slot cannot be a constructor, so those come last.
    """
    rows = binary.code.execute("SELECT function, is_seen_stored FROM installs WHERE vtable = ? ORDER BY 1", (vtable,))
    found = [
        {"function": row[0], "is_virtual": symbols.is_virtual(row[0]), "is_seen_stored": bool(row[1])} for row in rows
    ]
    return sorted(found, key=lambda each: each["is_virtual"])


def _lines(found: Document) -> Iterator[str]:
    yield f"{found['address']:#x} in {found['section'] or 'an unnamed section'}: {found['name'] or 'nothing known'}"
    if function := found["function"]:
        span = f"{function['start']:#x} to {function['end']:#x}"
        yield f"function {span}, with {counted(found['references'], 'reference')}"
        yield from _function_lines(function)
    else:
        yield f"{counted(found['references'], 'reference')} to exactly this address; `xrefs` shows those near it"
    if vtable := found["vtable"]:
        yield f"slot {vtable['slot']} ({vtable['kind']}) points to {vtable['function']:#x}{_installed(vtable)}"
    if found["total"]:
        yield f"serves {counted(found['total'], 'slot')}:"
    for slot in found["slots"]:
        thunk = f" through {slot['through_thunk']:#x}" if slot["through_thunk"] else ""
        yield f"  {slot['name']} {slot['kind']}{thunk}, in {slot['vtable']:#x}{_installed(slot)}"


def _finding_lines(found: Document) -> Iterator[str]:
    for each in found["findings"][:FINDINGS_SHOWN_MAX]:
        status = f"superseded by {abridge(each['superseded_by'])}" if each["superseded_by"] else each["status"]
        yield f"cited by {each['id']} ({status}): {each['title']}"
    if len(found["findings"]) > FINDINGS_SHOWN_MAX:
        yield f"and by {len(found['findings']) - FINDINGS_SHOWN_MAX:,} more, which --json lists"


def _function_lines(function: Document) -> Iterator[str]:
    if function["thunk_to"] is not None:
        yield f"only jumps to {function['thunk_to']:#x}"
    if len(names := function["exported_as"]) > 1:
        yield f"is exported under {len(names)} names, so the linker has folded them: {'; '.join(names[:3])}"
    for each in function["installs"]:
        yield f"installs {vtable_name(each['class'], each['offset'])} ({each['address']:#x})"


def _installed(holder: Document) -> str:
    functions = [
        hex(each["function"]) + " (virtual)" * each["is_virtual"] + " (probably)" * (not each["is_seen_stored"])
        for each in holder["installed_by"]
    ]
    return f"; installed by {abridge(functions, shown=INSTALLERS_SHOWN_MAX)}" if functions else ""
