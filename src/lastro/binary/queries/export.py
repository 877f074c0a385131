"""`export`: symbols as Ghidra's own ImportSymbolsScript.py reads them.

NAME ADDRESS KIND       one to a line, with no space in a name; KIND is f for a function and l for a label
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lastro.binary.analysis import Binary
from lastro.binary.queries.answers import Answer
from lastro.binary.symbols import Symbols, slot_name, vtable_name
from lastro.core.atomic import atomic_write
from lastro.core.errors import BadInputError
from lastro.core.names import counted, quote

NAME_CHARACTERS_MAX = 1000
"""Ghidra refuses one of over 2,000."""


def export(binary: Binary, out: Path, base: str | None = None) -> Answer:
    """`base` is where Ghidra has put the image, if not at its preferred base."""
    if out.exists() and not _holds_symbols(out):
        raise BadInputError("would be overwritten, and is no earlier export; give another --out", file=out)
    if base is not None and not re.fullmatch(r"(0[xX])?[0-9a-fA-F]{1,16}", base):
        raise BadInputError(f"{quote(base)} is not a base; write it as Ghidra shows it, such as 00100000")
    shift = 0 if base is None else int(base, 16) - binary.outline.base
    names, uses = dict(_derived(binary)) | binary.labels, Counter[str]()
    with atomic_write(out) as file:
        for address, name in sorted(names.items()):
            word = re.sub(r"[^!-~]", "_", name)[:NAME_CHARACTERS_MAX]
            uses[word] += 1
            word += f"_{address:x}" if uses[word] > 1 else ""
            file.write(f"{word} {address + shift:#x} {'f' if _is_function(binary, address) else 'l'}\n".encode())
    lines = [f"Wrote {counted(len(names), 'symbol')} to {out}. In Ghidra, run ImportSymbolsScript.py on it."]
    return Answer({"out": str(out), "symbols": len(names)}, lines)


def _holds_symbols(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return bool(re.fullmatch(rb"(\S+ 0x[0-9a-f]+ [fl]\r?\n)?", file.readline(2 * NAME_CHARACTERS_MAX)))
    return False


def _is_function(binary: Binary, address: int) -> bool:
    return bool(binary.code.execute("SELECT 1 FROM functions WHERE start = ?", (address,)).fetchone())


def _derived(binary: Binary) -> Iterator[tuple[int, str]]:
    """Later ones win. Exports are left alone, since Ghidra knows their real names."""
    symbols, exports = Symbols(binary), binary.outline.exports
    for function, vtable in binary.code.execute(
        "SELECT function, vtable FROM installs WHERE is_seen_stored ORDER BY address"
    ):
        if function not in exports and (row := symbols.vtable_at(vtable)):
            yield function, f"{row['name']}::installs_vftable"
    for address, name in binary.structure.execute("SELECT address, name FROM classes"):
        yield address, f"{name}::type_record"
    query = "SELECT vtables.address, offset, name FROM vtables JOIN classes ON classes.address = class"
    for address, offset, name in binary.structure.execute(query):
        yield address, vtable_name(name, offset)
    for (function,) in binary.structure.execute("SELECT DISTINCT function FROM slots WHERE kind != 'pure'"):
        if function and function not in exports:
            yield function, slot_name(symbols.served_by(function)[0])
