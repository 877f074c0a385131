"""The `bytes` query: shows what the file has at an address, as bytes or as typed values."""

import math
from collections.abc import Iterator
from itertools import islice

from lastro.binary.analysis import Binary
from lastro.binary.code.constants import float_text
from lastro.binary.data_types import DataType, is_text, parse_type
from lastro.binary.image import Section
from lastro.binary.queries.results import Document, QueryResult, ResultPage, option
from lastro.binary.symbols import Symbols, part_named, resolve
from lastro.core.errors import BadInputError

DEFAULT_BYTES = 64
ROW_BYTES = 16
ITEMS_MAX = 1 << 18
TEXT_BYTES_MAX = 1 << 16


def show_values(binary: Binary, page: ResultPage, where: str, type_text: str | None, count: int | None) -> QueryResult:
    address, symbols = resolve(binary, where), Symbols(binary)
    section = binary.image.section_at(address)
    assert section is not None
    kind = _chosen_type(binary, symbols, where, address, type_text, count)
    if kind:
        size = binary.types.size(kind)
    else:
        size = count or symbols.label(address).size or min(DEFAULT_BYTES, section.end - address)
    if address + size > section.end:
        room = f"{section.name} has only {section.end - address:,} from there"
        raise BadInputError(f"{size:,} bytes at {address:#x} were asked for, but {room}; ask for fewer")
    total = binary.types.value_count(kind) if kind else -(-size // ROW_BYTES)
    if len(shown := page.of(range(total))) > ITEMS_MAX:
        raise BadInputError(f"that is more than {ITEMS_MAX:,} values at once; give --limit")
    document: Document = {"address": address, "name": symbols.name(address), "section": section.name}
    document |= {"type": kind and str(kind), "size_bytes": size, **page.counts(total)}
    document["is_in_file"] = address + size <= section.address + len(section.data)
    if kind:
        parts = islice(binary.types.values(kind, page.skip), len(shown))
        document["values"] = [_value(binary, symbols, section, address + at, path, part) for path, part, at in parts]
        lines = [_value_line(each) for each in document["values"]]
    else:
        first = page.skip * ROW_BYTES
        data = _read(section, address + first, max(0, min(size - first, len(shown) * ROW_BYTES)))
        document["bytes"], lines = data.hex(), list(_dump(address + first, data))
    title = f"{address:#x} in {section.name}: {kind or f'{size:,} bytes'}"
    title += "" if document["is_in_file"] else ". The file has no bytes for it, so it starts as zeros"
    is_repeatable = kind and (kind.number or type_text)
    words = [hex(address), *(option("--type", kind) if is_repeatable else option("--count", size))]
    return QueryResult(document, [title, *lines, *page.footer(total, "values" if kind else "rows")], words)


def _chosen_type(
    binary: Binary, symbols: Symbols, where: str, address: int, type_text: str | None, count: int | None
) -> DataType | None:
    if type_text is None:
        named = part_named(binary, where.strip())
        part = symbols.part_at(address)
        kind = named[1] if named else symbols.label(address).type or (part[1] if part and not part[2] else None)
        return kind and (kind._replace(count=count) if count else kind)
    if type_text.strip().lower() == "bytes":
        return None
    if type_text.strip().lower() == "text":
        row = symbols.string_at(address)
        size = (
            row["address"] + row["size_bytes"] - address
            if row
            else len(binary.image.text(address, TEXT_BYTES_MAX) or b"")
        )
        return DataType("char", 0, count or max(1, size))
    kind = parse_type(type_text)
    if count and kind.count:
        raise BadInputError(f"{kind} has a length already; leave out --count")
    return kind._replace(count=count) if count else kind


def _read(section: Section, address: int, size: int) -> bytes:
    start = address - section.address
    return section.data[start : start + size].ljust(size, b"\0")


def _value(binary: Binary, symbols: Symbols, section: Section, address: int, path: str, kind: DataType) -> Document:
    data = _read(section, address, min(binary.types.size(kind), TEXT_BYTES_MAX))
    found: Document = {"address": address, "path": path.removeprefix("."), "type": str(kind), "bytes": data.hex()}
    if is_text(kind):
        row = symbols.string_at(address)
        encoding = {"utf-16": "utf-16-le"}.get(row["encoding"], row["encoding"]) if row else "utf-8"
        return found | {"value": data.decode(encoding, "backslashreplace").partition("\0")[0]}
    if kind.number in ("f32", "f64"):
        number = float(float_text(data))
        # JSON has no infinity.
        return found | {"value": number if math.isfinite(number) else str(number)}
    found["value"] = value = int.from_bytes(data, "little", signed=(kind.number or "").startswith("i"))
    if kind.number == "ptr":
        is_import = address in binary.image.imports
        found["points_to"] = symbols.name(address if is_import else value) if is_import or value else None
    return found


def _value_line(value: Document) -> str:
    text = f"{value['value']:#x} {value['points_to'] or ''}" if "points_to" in value else repr(value["value"])
    return " ".join(filter(None, (f"{value['address']:#x}", value["path"], text.rstrip())))


def _dump(address: int, data: bytes) -> Iterator[str]:
    for start in range(0, len(data), ROW_BYTES):
        row = data[start : start + ROW_BYTES]
        letters = "".join(chr(each) if 32 <= each < 127 else "." for each in row)
        yield f"{address + start:#x}  {row.hex(' '):{3 * ROW_BYTES}} {letters}"
