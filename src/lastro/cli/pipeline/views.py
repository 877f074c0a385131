"""Prints what `lastro pipeline inspect` and `lastro pipeline survey` find."""

import json
from collections.abc import Iterator
from typing import Any

from lastro.core.names import counted

ROW_BYTES = 16
RANDOM_FROM_BITS = 7.5
EXTENSIONS_SHOWN = 5
ROW_COLUMNS = 3 * ROW_BYTES - 1


def inspection_lines(found: dict[str, Any]) -> Iterator[str]:
    is_unwrapped = found["wrapper"] not in (None, found["format"])
    yield f"{found['path']}: {found['format']}" + f", with offsets after unpacking {found['wrapper']}" * is_unwrapped
    yield f"{'offset':>10} {'size':>10}  field"
    yield from _field_lines(found["fields"], 0)
    if stopped := found["stopped"]:
        yield f"The parse stopped {stopped['message']}"
        data = bytes.fromhex(stopped["next_bytes"])
        for start in range(0, len(data), ROW_BYTES):
            row = data[start : start + ROW_BYTES]
            text = "".join(chr(each) if 32 <= each < 127 else "." for each in row)
            yield f"{stopped['offset'] + start:>10}  {row.hex(' '):<{ROW_COLUMNS}}  {text}"
        if (more := stopped["bytes_left"] - len(data)) > 0:
            yield f"{'':>10}  and {counted(more, 'more byte')}"


def _field_lines(field: dict[str, Any], depth: int) -> Iterator[str]:
    value = f" = {json.dumps(field['value'], ensure_ascii=False)}" if "value" in field else ""
    more = f" and {field['omitted']:,} more" if "omitted" in field and value else ""
    marks = "".join(f" ({mark})" for mark in ("opaque", "partial") if field.get(mark))
    offset = f"{'+' if field.get('decoded') else ''}{field['offset']}"
    yield f"{offset:>10} {field['size']:>10}  {'  ' * depth}{field['name']}{marks}{value}{more}"
    for part in (*field.get("fields", ()), *field.get("gaps", ())):
        yield from _field_lines(part, depth + 1)
    if "omitted" in field and not value:
        yield f"{'':>21}  {'  ' * (depth + 1)}and {field['omitted']:,} more"


def group_lines(group: dict[str, Any]) -> Iterator[str]:
    extensions = [f"*{each}" if each else "no extension" for each in group["extensions"]]
    extensions[EXTENSIONS_SHOWN:] = ["..."] * (len(extensions) > EXTENSIONS_SHOWN)
    known = f"the pipeline {group['pipeline']}" if group["pipeline"] else group["kind"] or "unknown"
    yield f"{counted(group['files'], 'file')}, {counted(group['bytes'], 'byte')}: {known} ({', '.join(extensions)})"
    if not group["kind"]:
        signature = group["signature"]
        yield "  start    " + (f"{signature['hex']}  {signature['text']}" if signature["hex"] else "nothing in common")
    sizes = group["sizes"]
    span = f"{sizes['least']:,}" + f" to {sizes['most']:,}, median {sizes['median']:,}" * (
        sizes["most"] > sizes["least"]
    )
    yield f"  sizes    {span}" + (f", in steps of {sizes['step']:,}" if sizes["step"] else "")
    if field := group["size_field"]:
        yield f"           = {field['base']:,} + {field['step']:,} x the {field['type']} at offset {field['offset']}"
    if not group["kind"] and (bits := group["entropy_bits"]) is not None:
        yield f"  entropy  {bits:g} bits a byte" + ", so probably compressed or encrypted" * (bits >= RANDOM_FROM_BITS)
    yield f"  such as  {', '.join(group['examples'])}"


def file_line(file: dict[str, Any]) -> str:
    known = file["problem"] or file["pipeline"] or file["kind"]
    start = f"{file['start']['hex']:<{ROW_COLUMNS}}  {file['start']['text']:<{ROW_BYTES}}"
    return f"{file['size']:>12,}  {start}  {file['path']}" + (f"  ({known})" if known else "")
