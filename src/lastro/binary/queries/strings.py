"""The `strings` query: lists strings, each with the code and data that refer to it."""

from collections.abc import Iterator
from sqlite3 import Row

from lastro.binary.analysis import Binary
from lastro.binary.queries.results import Document, QueryResult, ResultPage, option
from lastro.binary.symbols import Symbols

REFERENCES_LISTED_MAX, REFERENCES_SHOWN_MAX = 20, 3
CHARACTERS_SHOWN_MAX = 160
_TO_STRING = "FROM refs WHERE target >= address AND target < address + size_bytes"


def list_strings(binary: Binary, page: ResultPage, text: str | None = None, *, referenced: bool = False) -> QueryResult:
    chosen = "FROM strings WHERE instr(folded, ?)" + f" AND EXISTS (SELECT 1 {_TO_STRING})" * referenced
    given = ((text or "").casefold().encode(errors="replace").decode(),)
    total = binary.code.execute(f"SELECT count(*) {chosen}", given).fetchone()[0]
    rows = binary.code.execute(f"SELECT *, (SELECT count(*) {_TO_STRING}) AS count {chosen} {page.sql}", given)
    symbols = Symbols(binary)
    strings = [_describe(binary, symbols, row) for row in rows]
    lines = [*(line for each in strings for line in _lines(each)), *page.footer(total, "strings")]
    words = [*option("--referenced", referenced), *(["--", text] if text else [])]
    return QueryResult({"strings": strings, **page.counts(total)}, lines or ["No string matches."], words)


def _describe(binary: Binary, symbols: Symbols, row: Row) -> Document:
    query = f"SELECT source FROM refs WHERE target >= ? AND target < ? LIMIT {REFERENCES_LISTED_MAX}"
    sources = binary.code.execute(query, (row["address"], row["address"] + row["size_bytes"])) if row["count"] else ()
    return {key: row[key] for key in ("address", "encoding", "text")} | {
        "reference_count": row["count"],
        "references": [{"source": source, "in": symbols.name(source)} for (source,) in sources],
    }


def _lines(found: Document) -> Iterator[str]:
    text = found["text"][:CHARACTERS_SHOWN_MAX] + "..." * (len(found["text"]) > CHARACTERS_SHOWN_MAX)
    yield f"{found['address']:#x} {found['encoding']} {text!r}"
    for each in found["references"][:REFERENCES_SHOWN_MAX]:
        yield f"  from {each['source']:#x} {each['in'] or ''}".rstrip()
    if found["reference_count"] > REFERENCES_SHOWN_MAX:
        yield f"  and {found['reference_count'] - REFERENCES_SHOWN_MAX:,} more"
