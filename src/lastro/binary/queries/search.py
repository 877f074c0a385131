"""The `search` query: finds a constant in instructions and data, or a pattern of bytes anywhere."""

import math
import re
import struct
from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from lastro.binary.analysis import Binary
from lastro.binary.data_types import NUMBER_BYTES, parse_type
from lastro.binary.image import Image
from lastro.binary.queries.results import Document, QueryResult, ResultPage, option
from lastro.binary.symbols import Symbols
from lastro.binary.x86 import disassembler
from lastro.core.errors import BadInputError
from lastro.core.names import quote

MATCHES_MAX = 200_000
REFERENCES_SHOWN_MAX = 3
_BYTES = re.compile(r"(\s*([0-9a-f]{2}|\?\?))+\s*", re.IGNORECASE)
_INTEGER = re.compile(r"[-+]?(0x[0-9a-f]{1,16}|\d{1,20})", re.IGNORECASE)
_FLOAT = re.compile(r"[-+]?(\d+\.\d*|\.\d+|\d+)(e[-+]?\d+)?f?", re.IGNORECASE)
_WITHOUT_CONSTANTS = (".reloc", ".pdata", ".eh_frame", ".gcc_except", ".interp")


class Match(NamedTuple):
    """A place that has the value."""

    address: int
    type: str
    instruction: str | None = None


def search(binary: Binary, page: ResultPage, value: str, type_text: str | None) -> QueryResult:
    kinds = _kinds(value.strip(), type_text)
    matches = sorted(islice((each for kind in kinds for each in _find(binary, value, kind)), MATCHES_MAX + 1))
    if len(matches) > MATCHES_MAX:
        raise BadInputError(f"{quote(value)} is in more than {MATCHES_MAX:,} places; search for something longer")
    symbols = Symbols(binary)
    shown = [_describe(binary, symbols, each) for each in page.of(matches)]
    lines = [*map(_line, shown), *page.footer(len(matches), "matches")] or [f"Not found, as {' or '.join(kinds)}."]
    document = {"types": kinds, "matches": shown, **page.counts(len(matches))}
    return QueryResult(document, lines, [*option("--type", type_text), "--", value])


def _kinds(value: str, type_text: str | None) -> list[str]:
    if type_text is not None:
        if (word := type_text.strip().lower()) in ("bytes", "text"):
            return [word]
        if not (kind := parse_type(type_text)).number or kind.count:
            raise BadInputError(f"cannot search for a {kind}; give a number type such as i16 or f32, or bytes or text")
        return [kind.number]
    if _INTEGER.fullmatch(value) and not re.fullmatch(r"0\d+", value):
        number = _integer(value)
        return ["i32" if number < 0 else "u32"] if -(2**31) <= number < 2**32 else ["i64" if number < 0 else "u64"]
    if _FLOAT.fullmatch(value) and not _BYTES.fullmatch(value):
        return ["f32"] if value[-1] in "fF" else ["f32", "f64"]
    if _BYTES.fullmatch(value):
        return ["bytes"]
    raise BadInputError(f"{quote(value)} is neither a number nor bytes such as '8b ?? 08'; for text, add --type text")


def _integer(text: str) -> int:
    if not _INTEGER.fullmatch(text.strip()):
        raise BadInputError(f"{quote(text)} is not a whole number; write it as 24 or 0x18")
    return int(text, 16 if "x" in text.lower() else 10)


def _find(binary: Binary, value: str, kind: str) -> Iterator[Match]:
    image = binary.image
    if kind in ("bytes", "text"):
        for name, pattern in _patterns(value, kind).items():
            yield from (Match(address, name) for address in _occurrences(image, pattern))
        return
    size = NUMBER_BYTES.get(kind, image.pointer_bytes)
    if (data := _encoded(value, kind, size)) is None:
        return
    for address in _occurrences(image, re.escape(data)):
        section = image.section_at(address)
        if section and not (section.is_code or section.name.startswith(_WITHOUT_CONSTANTS) or address % min(size, 4)):
            yield Match(address, kind)
    yield from _in_instructions(binary, data, kind)


def _patterns(value: str, kind: str) -> dict[str, bytes]:
    if kind == "text" and value:
        return {
            name: re.escape(value.encode(code, "replace"))
            for name, code in (("text", "utf-8"), ("utf-16", "utf-16-le"))
        }
    if not _BYTES.fullmatch(value) or not value.strip("? "):
        raise BadInputError(f"{quote(value)} is not a pattern; write pairs of hexadecimal digits, and ?? for any byte")
    pairs = re.findall(r"\S\S", value)
    return {"bytes": b"".join(b"." if each == "??" else re.escape(bytes.fromhex(each)) for each in pairs)}


def _encoded(value: str, kind: str, size: int) -> bytes | None:
    """None for a float that is too large for 32 bits."""
    if kind[0] == "f":
        if not _FLOAT.fullmatch(value.strip()) or not math.isfinite(number := float(value.strip().rstrip("fF"))):
            raise BadInputError(f"{quote(value)} is not a finite number; write it as 0.5 or 1e-3")
        return struct.pack("<d", number) if size == 8 else struct.pack("<f", number) if abs(number) < 3.4e38 else None
    if not -(256**size) // 2 <= (whole := _integer(value)) < 256**size:
        raise BadInputError(f"{quote(value)} does not fit in {kind}; give a wider type")
    return whole.to_bytes(size, "little", signed=whole < 0)


def _occurrences(image: Image, pattern: bytes) -> Iterator[int]:
    """Matches may overlap."""
    compiled = re.compile(pattern, re.DOTALL)
    for section in image.sections:
        position = 0
        while found := compiled.search(section.data, position):
            yield section.address + found.start()
            position = found.start() + 1


def _in_instructions(binary: Binary, data: bytes, kind: str) -> Iterator[Match]:
    """Finds immediates and the offsets of fields. A small one takes fewer bytes, so instructions must be decoded."""
    image, bits = binary.image, 8 * len(data)
    unsigned, signed = (int.from_bytes(data, "little", signed=each) for each in (False, True))
    spellings = {unsigned, signed, signed % 2**64 if signed < 0 else signed}
    if kind[0] == "i" and signed < 0:
        spellings |= {signed % 2**width for width in (8, 16, 32) if signed >= -(2 ** (width - 1)) and width <= bits}
    numbers = "|".join(str(each) if -10 < each < 10 else hex(each) for each in spellings)
    distance = abs(signed) if abs(signed) < 10 else hex(abs(signed))
    offset = rf"|\[(?![er][sbi]p\b)[^]]* {'-' if signed < 0 else '[+]'} {distance}\]"
    operand = re.compile(rf"(?:^|, )(?:{numbers})$" + offset * (kind[0] != "f"))
    least = data[: 1 if -128 <= signed < 256 else 2 if -(2**15) <= signed < 2**16 else 4]
    candidates, capstone = (
        list(_occurrences(image, re.escape(least))),
        disassembler(image.pointer_bytes, skips_data=True),
    )
    for start, end in binary.code.execute("SELECT start, end FROM functions"):
        if (last := bisect_left(candidates, end)) == bisect_left(candidates, start):
            continue
        code = image.read(start, min(end, candidates[last - 1] + 15) - start)
        for address, _, mnemonic, operands in capstone.disasm_lite(code, start):
            if operand.search(operands) and not mnemonic.startswith(("j", "call", "loop", "nop", ".", "ret")):
                yield Match(address, kind, f"{mnemonic} {operands}")


def _describe(binary: Binary, symbols: Symbols, match: Match) -> Document:
    query = "SELECT source FROM refs WHERE target = ? ORDER BY source"
    sources = [] if match.instruction else [row[0] for row in binary.code.execute(query, (match.address,))]
    section = binary.image.section_at(match.address)
    return match._asdict() | {
        "section": section and section.name,
        "in": symbols.name(match.address),
        "reference_count": len(sources),
        "references": [{"source": each, "in": symbols.name(each)} for each in sources[:REFERENCES_SHOWN_MAX]],
    }


def _line(match: Document) -> str:
    line = f"{match['address']:#x} in {match['in'] or match['section']}: {match['instruction'] or match['type']}"
    users = ", ".join(f"{each['source']:#x} {each['in'] or ''}".rstrip() for each in match["references"])
    more = match["reference_count"] - len(match["references"])
    return line + (f", used at {users}" if users else "") + (f" and {more:,} more" if more else "")
