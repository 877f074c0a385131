"""The `disasm` query: disassembles one function, with the names of what it refers to."""

import re
from collections.abc import Iterator
from sqlite3 import Row

from lastro.binary.analysis import Binary
from lastro.binary.code.constants import describe_constant, round_float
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
    function = function_for(binary, symbols, address)
    start, end = function["start"], min(function["end"], function["start"] + FUNCTION_BYTES_MAX)
    listing = disassemble(binary.image, start, end)
    owner = sole_owner(symbols, start)
    instructions = [
        {"address": line.address, "bytes": line.data.hex(), "text": _text(line), "targets": line.targets}
        | {"notes": list(_notes(binary, symbols, line, range(start, end), owner))}
        for line in page.of(listing)
    ]
    document: Document = {"start": start, "end": end, "name": symbols.name(start), "instructions": instructions}
    signature = symbols.label(start).signature
    title = signature.declaration(document["name"]) if signature else document["name"]
    lines = [f"{title}, {start:#x} to {end:#x}", *(_line(each, address, start) for each in instructions)]
    return QueryResult(
        document | page.counts(len(listing)), [*lines, *page.footer(len(listing), "lines")], [hex(address)]
    )


def function_for(binary: Binary, symbols: Symbols, address: int) -> Row:
    if address in binary.outline.imports:
        problem = f"{address:#x} is the import {symbols.name(address)}, whose code is in another file"
        raise BadInputError(f"{problem}; `lastro binary calls` lists its callers")
    if (function := symbols.function_at(address)) is None:
        what = "in no function that was found" if binary.outline.is_code(address) else "not code"
        raise BadInputError(f"{address:#x} is {what}; `lastro binary which` says what is there")
    return function


def _text(line: ListingLine) -> str:
    """Shows an operand that is relative to the instruction pointer as the address that it means."""
    memory = line.instruction and line.instruction.memory
    if not (memory and memory.location.is_relative):
        return line.text
    return re.sub(r"\[rip[^]]*\]", f"[{line.address + len(line.data) + memory.location.constant:#x}]", line.text)


def sole_owner(symbols: Symbols, start: int) -> Row | None:
    """The only slot that contains the function, which gives the class of `this`. A folded function has several."""
    owners = [
        each for each in symbols.slots_pointing_to(start) if each["kind"] != "inherited" and each["function"] == start
    ]
    return owners[0] if len(owners) == 1 else None


def _notes(binary: Binary, symbols: Symbols, line: ListingLine, function: range, owner: Row | None) -> Iterator[str]:
    instruction = line.instruction
    for target in line.targets:
        if target in function and target != function.start and not symbols.label(target).name:
            continue
        is_exact = instruction and instruction.memory and (binary.image.got or not instruction.memory.location.terms)
        value = describe_constant(binary.image, target, instruction) if instruction and is_exact else None
        # An address that comes from a register is in no operand.
        name = symbols.name(target) or (None if hex(target) in _text(line) else hex(target))
        yield from filter(None, (name, value))
    is_store = instruction and instruction.mnemonic in ("mov", "movabs", "push") and not line.targets[1:]
    if is_store and instruction and instruction.immediate not in (None, *line.targets):
        yield from filter(None, [round_float(instruction.immediate or 0)])
    if line.virtual_call:
        yield describe_virtual_call(binary, symbols, line.virtual_call, owner)
    if comment := symbols.label(line.address).comment:
        yield " ".join(comment.split())


def describe_virtual_call(binary: Binary, symbols: Symbols, call: VirtualCall, owner: Row | None) -> str:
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
