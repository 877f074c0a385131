"""The `export` command: writes symbols for Ghidra, and beside them the script that imports them.

    NAME ADDRESS KIND   one to a line, with no space in a name; KIND is f for a function and l for a label

Ghidra's own ImportSymbolsScript.py reads this format too, but it needs Jython and overwrites the user's names.
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lastro.binary.analysis import Binary
from lastro.binary.queries.results import QueryResult
from lastro.binary.symbols import Symbols, slot_name, vtable_name
from lastro.core.atomic import atomic_write
from lastro.core.errors import BadInputError
from lastro.core.names import counted, quote

NAME_CHARACTERS_MAX = 1000
"""Ghidra refuses a name of more than 2,000 characters."""
GHIDRA_SCRIPT = Path(__file__).with_name("ImportLastroSymbols.java")
_REPLACEABLE_MARK = b"// `lastro binary export` replaces this file."


def export(binary: Binary, out: Path, base: str | None = None) -> QueryResult:
    """Writes the symbols to `out`. `base` is Ghidra's image base, if that is not the file's preferred base."""
    if out.exists() and not _is_earlier_export(out):
        raise BadInputError("is not an earlier export, and would be overwritten; give another --out", file=out)
    if out.name.casefold() == GHIDRA_SCRIPT.name.casefold():
        raise BadInputError("is the name of the Ghidra script; give another --out, such as symbols.txt", file=out)
    if base is not None and not re.fullmatch(r"(0[xX])?[0-9a-fA-F]{1,16}", base):
        raise BadInputError(f"{quote(base)} is not a valid --base; write it as Ghidra shows it, such as 00100000")
    shift = 0 if base is None else int(base, 16) - binary.outline.base
    names, uses = dict(_generated_names(binary)) | binary.labels.names, Counter[str]()
    with atomic_write(out) as file:
        for address, name in sorted(names.items()):
            word = re.sub(r"[^!-~]", "_", name)[:NAME_CHARACTERS_MAX]
            uses[word] += 1
            word += f"_{address:x}" if uses[word] > 1 else ""
            file.write(f"{word} {address + shift:#x} {'f' if _is_function(binary, address) else 'l'}\n".encode())
    script = out.with_name(GHIDRA_SCRIPT.name)
    outcome = "Wrote the Ghidra script" if _write_script(script) else "Kept your own version of the Ghidra script"
    lines = [
        f"Wrote {counted(len(names), 'symbol')} to {out}.",
        f"{outcome} {script}.",
        f"In Ghidra's Script Manager, add its folder to the script directories, run it, and choose {out.name}.",
    ]
    return QueryResult({"out": str(out), "symbols": len(names), "script": str(script)}, lines)


def _write_script(path: Path) -> bool:
    """Copies the Ghidra script to `path`. Returns False, and writes nothing, if the user's own file is there."""
    if path.exists() and not _is_replaceable(path):
        return False
    with atomic_write(path) as file:
        file.write(GHIDRA_SCRIPT.read_bytes())
    return True


def _is_replaceable(path: Path) -> bool:
    with suppress(OSError):
        return path.is_file() and _REPLACEABLE_MARK in path.read_bytes()
    return False


def _is_earlier_export(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return bool(re.fullmatch(rb"(\S+ 0x[0-9a-f]+ [fl]\r?\n)?", file.readline(2 * NAME_CHARACTERS_MAX)))
    return False


def _is_function(binary: Binary, address: int) -> bool:
    return bool(binary.code.execute("SELECT 1 FROM functions WHERE start = ?", (address,)).fetchone())


def _generated_names(binary: Binary) -> Iterator[tuple[int, str]]:
    """Yields Lastro's own names; a later one for an address wins. Exports are skipped, as Ghidra knows their names."""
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
            yield function, slot_name(symbols.slots_pointing_to(function)[0])
