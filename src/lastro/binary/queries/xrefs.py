"""The `xrefs` query: lists the cross-references into a range of addresses.

A compiler folds `table[7].field` into one constant address, so few references point at a table's start.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from sqlite3 import Row

from lastro.binary.analysis import Binary
from lastro.binary.code.record_sizes import suggest_record
from lastro.binary.code.references import CrossReference
from lastro.binary.queries.results import Document, QueryResult, ResultPage, option
from lastro.binary.symbols import Symbols
from lastro.core.errors import BadInputError
from lastro.core.names import counted

NEAR_BYTES = (64, 1024, 16384)
RUN_GAP_BYTES = 512
"""References on either side of a gap this long are assumed to be to different objects."""
GUESSED_FROM_MAX = 5000
GROUPS_SHOWN_MAX = 40
_IN_RANGE = "FROM refs WHERE target >= ? AND target < ? AND access LIKE ?"
_TO_ANY = "FROM refs WHERE target IN (SELECT value FROM json_each(?)) AND access LIKE ?"


@dataclass(frozen=True)
class AddressRange:
    """The range of addresses to search, and how to filter and group the references."""

    start: int
    end: int | None = None
    """Exclusive. None means the single address `start`."""
    access: str | None = None
    record_bytes: int | None = None


def xrefs(binary: Binary, page: ResultPage, span: AddressRange) -> QueryResult:
    start, end = span.start, span.start + 1 if span.end is None else span.end
    if end <= start:
        raise BadInputError(f"the range ends at {end:#x}, which is not after its start; give a later, exclusive end")
    pattern, symbols = f"%{span.access or ''}%", Symbols(binary)
    # Most calls of an import, and in some builds of any function, go to a thunk.
    ways = [] if span.end else symbols.ways_to(start)
    chosen, given = (_TO_ANY, [str(ways), pattern]) if ways else (_IN_RANGE, [start, end, pattern])
    tallies = binary.code.execute(f"SELECT target, access, count(*) {chosen} GROUP BY 1, 2", given)
    offsets: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for target, access, count in tallies:
        offsets[0 if ways else target - start][access] += count
    total = sum(each.total() for each in offsets.values())
    rows = binary.code.execute(f"SELECT * {chosen} ORDER BY target, rowid {page.sql}", given)
    record = _record_size(binary, span, start, end) if span.end else None
    document = {
        "start": start,
        "end": end,
        "references": [_reference(symbols, row, start, is_range=not ways) for row in rows],
        **page.counts(total),
        "by_access": dict(sum(offsets.values(), Counter())),
        "by_offset": _groups(offsets),
        "record": record,
        "by_field": _groups(_by_field(offsets, record["size_bytes"])) if record else [],
        "after": None if span.end else _references_after(binary, start),
    }
    words = [hex(start), *([hex(end)] if span.end else []), *option("--access", span.access)]
    lines = [*_lines(document), *page.footer(total, "references")]
    return QueryResult(document, lines, words + option("--record-bytes", span.record_bytes))


def _reference(symbols: Symbols, row: Row, start: int, *, is_range: bool) -> Document:
    offset, through = (row["target"] - start, None) if is_range or row["target"] == start else (0, row["target"])
    return {**row, "offset": offset, "through": through, "in": symbols.name(row["source"])}


def _record_size(binary: Binary, span: AddressRange, start: int, end: int) -> Document | None:
    if span.record_bytes:
        return {"size_bytes": span.record_bytes, "reason": "As given."}
    rows = binary.code.execute(f"SELECT * {_IN_RANGE} ORDER BY target LIMIT {GUESSED_FROM_MAX}", (start, end, "%"))
    guess = (
        None if binary.outline.is_code(start) else suggest_record([CrossReference(*row) for row in rows], start, end)
    )
    return guess and {"size_bytes": guess.size_bytes, "reason": guess.reason}


def _references_after(binary: Binary, address: int) -> Document:
    """Counts the references to the addresses just after this one, and finds how far they continue without a gap."""
    query = "SELECT target, count(*) FROM refs WHERE target > ? AND target < ? GROUP BY 1 ORDER BY 1"
    hits = binary.code.execute(query, (address, address + NEAR_BYTES[-1])).fetchall()
    last, in_run = address, 0
    for target, count in hits:
        if target - last > RUN_GAP_BYTES:
            break
        last, in_run = target, in_run + count
    may_be_table = not (binary.outline.is_code(address) or address in binary.outline.imports)
    within = [{"bytes": each, "count": sum(n for target, n in hits if target < address + each)} for each in NEAR_BYTES]
    return {"within": within, "run_end": last + 1, "run_count": in_run, "may_be_table": may_be_table}


def _by_field(offsets: dict[int, Counter[str]], record_bytes: int) -> dict[int, Counter[str]]:
    fields: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for offset, tally in offsets.items():
        fields[offset % record_bytes].update(tally)
    return fields


def _groups(tallies: dict[int, Counter[str]]) -> list[Document]:
    return [{"offset": offset, **tallies[offset]} for offset in sorted(tallies)]


def _lines(found: Document) -> Iterator[str]:
    start, after = found["start"], found["after"]
    target = f"to {start:#x}" if after else f"into {start:#x} to {found['end']:#x}"
    yield f"{counted(found['total'], 'reference')} {target}" + (
        f": {_tally(found['by_access'])}" if found["total"] else ""
    )
    if after:
        counts = ", ".join(f"{each['count']:,} within {each['bytes']:,} bytes" for each in after["within"])
        yield f"references to the addresses just after it: {counts}"
        if after["run_count"] and after["may_be_table"]:
            yield f"if this is a table, scan the range: {after['run_count']:,} more follow, up to {after['run_end']:#x}"
    if record := found["record"]:
        yield f"records of {record['size_bytes']} bytes. {record['reason']}"
        yield from _group_lines("by field of a record", found["by_field"])
    elif found["total"] and not after:
        yield from _group_lines("by offset", found["by_offset"])
    for each in found["references"]:
        target = f"+{each['offset']:#x}"
        if record:
            target += " [{}]+{:#x}".format(*divmod(each["offset"], record["size_bytes"]))
        width = f" {each['width_bytes']}" if each["width_bytes"] else ""
        through = f" through {each['through']:#x}" if each["through"] else ""
        source = f"{each['source']:#x} {each['in'] or ''}".rstrip()
        yield f"{target} {each['access']}{width} ({each['form']}){through} at {source}"


def _group_lines(title: str, groups: list[Document]) -> Iterator[str]:
    yield f"{title}:"
    yield from (f"  +{each['offset']:#x}: {_tally(each)}" for each in groups[:GROUPS_SHOWN_MAX])
    if len(groups) > GROUPS_SHOWN_MAX:
        yield f"  and {len(groups) - GROUPS_SHOWN_MAX:,} more, which --json lists"


def _tally(counts: Document) -> str:
    return ", ".join(f"{count:,} {access}" for access, count in counts.items() if access != "offset")
