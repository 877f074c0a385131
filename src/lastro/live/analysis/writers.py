"""Finds the instructions that write to an address, with the processor's watchpoints."""

import re
from collections.abc import Mapping
from typing import Any

from lastro.binary.analysis import Binary
from lastro.binary.code.listing import ListingLine, disassemble
from lastro.binary.symbols import Symbols
from lastro.live.process.watchpoints import watch_writes
from lastro.live.session.session import Session
from lastro.live.structures import to_json_value


def find_writers(session: Session, binary: Binary, address: int, kind: str, ticks: int) -> list[dict[str, Any]]:
    """Runs the ticks, and returns a row for each instruction, with the most frequent first."""
    layout, sections = session.memory.formats[kind], [each for each in binary.outline.sections if each.is_code]
    session.memory.read(address, layout.size)
    code = range(session.base + sections[0].address, session.base + sections[-1].end)
    writes = watch_writes(
        session.link, session.pid, range(address, address + layout.size), code, lambda: session.step(ticks)
    )
    symbols = Symbols(binary)
    rows = [
        _locate(binary, symbols, session.base, int(after, 16), write)
        | {"count": write["count"], "value": to_json_value(layout.unpack(bytes(write["bytes"]))[0])}
        for after, write in writes.items()
    ]
    return sorted(rows, key=lambda row: -row["count"])


def _locate(binary: Binary, symbols: Symbols, base: int, after: int, write: Mapping[str, Any]) -> dict[str, Any]:
    """The processor stops after the instruction. For one in a library, this gives the program's call of it."""
    if line := _line_before(binary, symbols, after - base):
        used = re.findall(r"\w+", line.text.partition("[")[2].partition("]")[0])
        registers = {name: int(value, 16) for name, value in write["registers"].items() if name in used}
        return _row(symbols, line) | {"registers": registers, "is_in_library": False}
    lines = (_line_before(binary, symbols, int(word, 16) - base) for word in write["stack"])
    call = next((line for line in lines if line and line.text.startswith("call")), None)
    place = _row(symbols, call) if call else {"address": None, "name": None, "text": None}
    return place | {"registers": {}, "is_in_library": True}


def _line_before(binary: Binary, symbols: Symbols, address: int) -> ListingLine | None:
    if not (binary.outline.section_at(address) and (function := symbols.function_at(address - 1))):
        return None
    lines = disassemble(binary.image, function["start"], function["end"])
    # An instruction with `rep` is interrupted between its repeats, and is then still the current one.
    repeated = (line for line in lines if line.address == address and line.text.startswith("rep"))
    return next(repeated, None) or next((line for line in lines if line.address + len(line.data) == address), None)


def _row(symbols: Symbols, line: ListingLine) -> dict[str, Any]:
    return {"address": line.address, "name": symbols.name(line.address), "text": line.text}
