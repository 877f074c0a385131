"""The `disasm` query: disassembles one function, with the names of what it refers to."""

from sqlite3 import Row

from lastro.binary.analysis import Binary
from lastro.binary.code.listing import ListingLine, VirtualCall, disassemble
from lastro.binary.queries.results import Document, QueryResult, ResultPage
from lastro.binary.symbols import Symbols
from lastro.core.errors import BadInputError

FUNCTION_BYTES_MAX = 2**20
TEXT_COLUMNS = 44
_CALLED = """
SELECT function FROM slots JOIN vtables ON vtables.address = vtable
WHERE number = ? AND offset = ? AND class = (SELECT class FROM vtables WHERE address = ?)
"""


def disasm(binary: Binary, page: ResultPage, address: int) -> QueryResult:
    symbols = Symbols(binary)
    if (function := symbols.function_at(address)) is None:
        what = "in no function that was found" if binary.image.is_code(address) else "not code"
        raise BadInputError(f"{address:#x} is {what}; `lastro binary which` says what is there")
    start, end = function["start"], min(function["end"], function["start"] + FUNCTION_BYTES_MAX)
    listing = disassemble(binary.image, start, end)
    owner = _sole_owner(symbols, start)
    instructions = [
        {"address": line.address, "bytes": line.data.hex(), "text": line.text}
        | {"notes": _notes(binary, symbols, line, range(start, end), owner)}
        for line in page.of(listing)
    ]
    document = {"start": start, "end": end, "name": symbols.name(start), "instructions": instructions}
    lines = [f"{document['name']}, {start:#x} to {end:#x}", *(_line(each, address, start) for each in instructions)]
    return QueryResult(
        document | page.counts(len(listing)), [*lines, *page.footer(len(listing), "lines")], [hex(address)]
    )


def _sole_owner(symbols: Symbols, start: int) -> Row | None:
    """The only slot that contains the function, which gives the class of `this`. A folded function has several."""
    owners = [
        each for each in symbols.slots_pointing_to(start) if each["kind"] != "inherited" and each["function"] == start
    ]
    return owners[0] if len(owners) == 1 else None


def _notes(binary: Binary, symbols: Symbols, line: ListingLine, function: range, owner: Row | None) -> list[str]:
    outside = (each for each in line.targets if each not in function or each == function.start)
    notes = [name for name in map(symbols.name, outside) if name]
    return notes + ([_virtual_call(binary, symbols, line.virtual_call, owner)] if line.virtual_call else [])


def _virtual_call(binary: Binary, symbols: Symbols, call: VirtualCall, owner: Row | None) -> str:
    note = f"virtual slot {call.slot}"
    if call.this_offset is None:
        return note
    note += " of this" + (f"{call.this_offset:+#x}" if call.this_offset else "")
    if owner:
        given = call.slot, owner["offset"] + call.this_offset, owner["vtable"]
        if (called := binary.structure.execute(_CALLED, given).fetchone()) and called[0]:
            note += f", which in {owner['class']} is {called[0]:#x} {symbols.name(called[0]) or ''}".rstrip()
    return note


def _line(instruction: Document, asked: int, start: int) -> str:
    is_asked = asked != start and 0 <= asked - instruction["address"] < len(instruction["bytes"]) // 2
    notes = f" ; {'; '.join(instruction['notes'])}" if instruction["notes"] else ""
    text = f"{instruction['text']:{TEXT_COLUMNS}}{notes}".rstrip()
    return f"{instruction['address']:#x}{'>' if is_asked else ' '} {text}"
