"""The `functions` query: lists the functions and imports, with their sizes and how often they are called."""

from collections import Counter
from collections.abc import Iterator

from lastro.binary.analysis import Binary
from lastro.binary.queries.classes import name_matches
from lastro.binary.queries.results import Document, QueryResult, ResultPage, option
from lastro.binary.symbols import THUNK_CHAIN_MAX, Symbols
from lastro.core.names import counted

_CALLS = """
SELECT target, count(*) FROM refs WHERE access IN ('call', 'jump') AND NOT EXISTS (
    SELECT 1 FROM functions WHERE thunk_to = target AND start <= source AND source < end
) GROUP BY target
"""


def list_functions(
    binary: Binary, page: ResultPage, pattern: str | None, sort: str | None, *, only_imports: bool
) -> QueryResult:
    symbols, imports = Symbols(binary), binary.outline.imports
    rows = binary.code.execute("SELECT * FROM functions").fetchall()
    onward = {row["start"]: row["thunk_to"] for row in rows if row["thunk_to"] is not None}
    first_slots = {name: slot for slot, name in reversed(imports.items())}
    onward |= {slot: symbols.own_export(slot) or first_slots[name] for slot, name in imports.items()}
    calls = Counter[int]()
    for target, count in binary.code.execute(_CALLS):
        for _ in range(THUNK_CHAIN_MAX):
            target = onward.get(target, target)
        calls[target] += count
    # An import stands for its thunks, which would only repeat its name.
    entries = [(row["start"], row["end"]) for row in rows if row["thunk_to"] not in imports and not only_imports]
    entries += sorted((slot, slot) for slot in first_slots.values() if not symbols.own_export(slot))
    if pattern:
        entries = [each for each in entries if _matches(binary, symbols, each[0], pattern)]
    if sort in ("size", "callers"):
        entries.sort(key=lambda each: each[0] - each[1] if sort == "size" else -calls[each[0]])
    functions = [
        {"address": start, "end": end if end > start else None, "size_bytes": end - start, "name": symbols.name(start)}
        | {"kind": "import" if start == end else "thunk" if start in onward else "function", "calls": calls[start]}
        | {"is_entry": start == binary.outline.entry}
        for start, end in page.of(entries)
    ]
    lines = [*_lines(functions), *page.footer(len(entries), "functions")] or ["No function matches."]
    words = [*option("--imports", only_imports), *option("--sort", sort), *(["--", pattern] if pattern else [])]
    return QueryResult({"functions": functions, **page.counts(len(entries))}, lines, words)


def _matches(binary: Binary, symbols: Symbols, address: int, pattern: str) -> bool:
    image = binary.outline
    linked = image.imports.get(address) or next(iter(image.exports.get(address, ())), None)
    # Demangling is slow, so a word of the pattern must first be in the mangled name.
    word = max(pattern.replace("*", ":").replace("?", ":").replace("~", ":").split(":"), key=len).casefold()
    is_plain = word.isidentifier() and not word.startswith(("operator", "std"))
    if linked and is_plain and word not in linked.casefold() and not symbols.label(address).name:
        return False
    return name_matches(symbols.name(address) or "", pattern) or pattern == linked


def _lines(functions: list[Document]) -> Iterator[str]:
    for each in functions:
        size = "import" if each["kind"] == "import" else counted(each["size_bytes"], "byte")
        entry = " (the entry point)" * each["is_entry"]
        yield f"{each['address']:#x} {size:>13} {counted(each['calls'], 'call'):>10}  {each['name']}{entry}"
