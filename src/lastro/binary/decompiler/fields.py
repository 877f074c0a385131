"""Rewrites address arithmetic in the decompiler's text as the elements and fields that the user has declared."""

import re
from collections.abc import Callable

from lastro.binary.data_types import DataType, TypeLayout, is_text

NUMBER = r"(?:0x[0-9a-f]+|\d+)"
_CAST = r"\((?P<type>\w+ \*+)\)"
_INDEX = r"(?:\(\w+\))*(?:\w+|\((?:[^()]|\([^()]*\))*\))"
_NOT_UNARY = r"(?<![\w)\]])"


def type_bytes(text: str, pointer_bytes: int) -> int | None:
    """The size of a type as the text spells it, such as `i32`, `undefined4` or `char *`."""
    if text.endswith("*"):
        return pointer_bytes
    if found := re.fullmatch(r"[iuf](\d+)|undefined(\d+)", text):
        return int(found[1]) // 8 if found[1] else int(found[2])
    return 1 if text in ("char", "bool") else None


def pointee_bytes(text: str, pointer_bytes: int) -> int | None:
    """By how much `+ 1` changes a value of this type."""
    return type_bytes(text[:-1].rstrip(), pointer_bytes) if text.endswith("*") else 1


def _path(layout: TypeLayout, kind: DataType, offset: int, size: int | None) -> str | None:
    """The path of the number that has exactly this offset and size."""
    if not 0 <= offset < layout.size(kind):
        return None
    path, part, rest = layout.locate(kind, offset)
    return path if part.number and not rest and not is_text(part) and layout.size(part) == size else None


def with_fields(body: str, layout: TypeLayout, name: str, inferred: str, declared: DataType) -> str:
    """Shows accesses through a pointer as `name->field`.

    The decompiler has scaled offsets by the type that it `inferred`, so any arithmetic that is left is cast to that.
    """
    width, word = layout.pointer_bytes, rf"(?<![\w.>]){re.escape(name)}(?![\w.])"
    scale, target = pointee_bytes(inferred, width), declared._replace(pointers=declared.pointers - 1)
    is_structure = not target.pointers and target.base in layout.structures

    def field(found: re.Match[str]) -> str:
        groups = found.groupdict()
        step = 1 if groups.get("as_number") else scale
        size = pointee_bytes(groups["type"], width) if groups.get("type") else scale
        path = step and _path(layout, target, int(groups.get("offset") or "0", 0) * step, size)
        return f"{name}->{path[1:]}" if path else found[0]

    for pattern in (
        (
            rf"\*{_CAST}\((?P<as_number>\([iu]{8 * width}\))?{word} \+ (?P<offset>{NUMBER})\)",
            rf"\*{_CAST}{word}(?!\[|->)",
            rf"{word}\[(?P<offset>{NUMBER})\]",
            rf"{_NOT_UNARY}\*{word}(?!\[|->)",
        )
        if is_structure
        else ()
    ):
        body = re.sub(pattern, field, body)
    if target.number and scale == layout.size(target):
        return body
    arithmetic = rf"(?<!\)){word}(?=\[| [-+] )|(?<=[-+] ){word}(?!\[|->)|(?<=\*){word}(?!\[|->)"
    return re.sub(arithmetic, lambda _: f"(({inferred}){name})", body)


def with_elements(body: str, layout: TypeLayout, array_at: Callable[[int], tuple[str, DataType, int] | None]) -> str:
    """Shows `*(i32 *)(i * 0x18 + 0x4053c4)` as `players[i].score`.

    `array_at` gives the name and type of the declared array that contains an address, and the offset in it.
    """

    def element(found: re.Match[str]) -> str:
        if not (array := array_at(int(found["address"], 0))):
            return found[0]
        name, kind, offset = array
        first, offset = divmod(offset, stride := layout.size(kind.element))
        path = _path(layout, kind.element, offset, pointee_bytes(found["type"], layout.pointer_bytes))
        if path is None or int(found["stride"] or "1", 0) != stride:
            return found[0]
        index = re.sub(rf"^\([iu]{8 * layout.pointer_bytes}\)", "", found["index"])
        return f"{name}[{index}{f' + {first}' if first else ''}]{path}"

    return re.sub(
        rf"\*{_CAST}\((?P<index>{_INDEX})(?: \* (?P<stride>{NUMBER}))? \+ (?P<address>{NUMBER})\)", element, body
    )
