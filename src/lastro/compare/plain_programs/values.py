"""A record or a JSON value as a tree of values, and the paths at which two trees differ."""

import json
import re
from collections.abc import Collection, Hashable, Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

from lastro.compare.diagnosis.formatting import Verbatim
from lastro.compare.gaps.record_differences import ABSENT, FieldChange
from lastro.compare.inputs.record_index import canonical_number
from lastro.compare.plain_programs.alignment import align, unpaired
from lastro.lab.json_values import REPEATED_KEY_MARK, JsonConstant, JsonNumber
from lastro.lab.number_formats import currency_of
from lastro.lab.plain_programs.output_layout import NOTATIONS

MASKED = "".join(map(chr, range(0xD800, 0xD900)))
"""Placeholders for masked text, one per mask. They are lone surrogates, so no program's output decodes to one."""
DEPTH_MAX = 100


class Leaf(NamedTuple):
    """A single value in a record or a JSON document."""

    compared: Hashable
    type_name: str
    """Its type, such as `text`, `decimal` or a JSON type. Values of different types are never equal."""
    shown: str | None
    written: str
    """Its exact text, which is shown if two different values would otherwise look alike."""
    currency: str = ""


Tree = Leaf | dict[str, Any] | list[Any]


def text_leaf(text: str) -> Leaf:
    return Leaf(text, "text", text, text)


def cell_leaf(written: str, content: str, kind: str, *, is_trimmed: bool, type_name: str = "") -> Leaf:
    """`content` is the cell without its quotes. A decimal or a date that cannot be parsed is treated as text."""
    trimmed = content.strip()
    if kind != "text" and trimmed and (value := NOTATIONS[kind].read(trimmed)):
        if kind == "date":
            moment = datetime.fromisoformat(value)
            return Leaf((moment.replace(tzinfo=None), moment.utcoffset()), type_name + kind, value, written)
        currency = currency_of(trimmed)
        return Leaf(Decimal(value), type_name + "decimal", trimmed if currency else value, written, currency)
    compared = trimmed if is_trimmed or (kind != "text" and not trimmed) else written
    return Leaf(compared, type_name + "text", trimmed or None, written)


def json_tree(value: Any, ignored: Collection[str], path: str = "", depth: int = 0) -> Tree:
    """`ignored` are dotted paths, which pass through arrays. Raises `RecursionError` if it is nested too deep."""
    if depth > DEPTH_MAX:
        raise RecursionError
    if isinstance(value, dict):
        kept = ((key, each) for key, each in value.items() if path + key not in ignored)
        return {key: json_tree(each, ignored, f"{path}{key}.", depth + 1) for key, each in kept}
    if isinstance(value, list):
        return [json_tree(each, ignored, path, depth + 1) for each in value]
    if isinstance(value, JsonNumber | JsonConstant):
        return Leaf(str(value), "number" if isinstance(value, JsonNumber) else "word", Verbatim(value), Verbatim(value))
    written = Verbatim(json.dumps(value, ensure_ascii=False))
    return Leaf(value, "string", value, written) if isinstance(value, str) else Leaf(written, "word", written, written)


def freeze(tree: Tree) -> Hashable:
    """A hashable form of the tree, which ignores currencies."""
    if isinstance(tree, Leaf):
        return tree[:2]
    if isinstance(tree, dict):
        return frozenset((key, freeze(each)) for key, each in tree.items())
    return "array", tuple(map(freeze, tree))


def key_of(record: Tree, names: Sequence[str]) -> tuple[str | None, ...]:
    """The key by which a record is matched and named. The key's fields are still compared like the others."""
    return tuple(_key_text(record.get(name) if isinstance(record, dict) else None) for name in names)


def _key_text(value: Tree | None) -> str | None:
    if not isinstance(value, Leaf):
        return None if value is None else str(_written(value))
    return (
        canonical_number(str(value.compared))
        if isinstance(value.compared, Decimal)
        else value.shown and str(value.shown)
    )


def find_changes(original: Tree | None, remake: Tree | None, path: str = "") -> Iterator[FieldChange]:
    """The differences between two trees. None stands for an absent value."""
    if isinstance(original, Leaf) and isinstance(remake, Leaf):
        are_two_currencies = original.currency and remake.currency and original.currency != remake.currency
        if original[:2] != remake[:2] or are_two_currencies:
            is_json = isinstance(original.written, Verbatim) and original.type_name != remake.type_name
            by_written = is_json or original.shown == remake.shown
            sides = (each.written if by_written else each.shown for each in (original, remake))
            ours, theirs = map(displayed, sides)
            yield FieldChange(path or "text", ours, theirs, original.type_name.endswith("decimal"))
    elif isinstance(original, dict) and isinstance(remake, dict):
        for key in {**original, **remake}:
            yield from find_changes(original.get(key), remake.get(key), _below(path, key))
    elif isinstance(original, list) and isinstance(remake, list):
        partners = align(list(map(freeze, original)), list(map(freeze, remake)))
        for index, partner in enumerate(partners):
            yield from find_changes(original[index], None if partner is None else remake[partner], f"{path}[{index}]")
        for index in unpaired(partners, len(remake)):
            yield from find_changes(None, remake[index], f"{path}[{index}]")
    else:
        yield FieldChange(path or "text", displayed(_written(original)), displayed(_written(remake)))


def _below(path: str, key: str) -> str:
    """A key that is `Verbatim` is a field's name, and needs no quotes."""
    name, repeated, _ = key.partition(REPEATED_KEY_MARK)
    if repeated or not (isinstance(key, Verbatim) or re.fullmatch(r"[\w ]+", name)):
        return f"{path}[{displayed(json.dumps(name, ensure_ascii=False))}{' again' * bool(repeated)}]"
    return f"{path}.{name}" if path else str(name)


def _written(tree: Tree | None) -> str:
    if tree is None:
        return Verbatim(ABSENT)
    if isinstance(tree, Leaf):
        return tree.written
    if isinstance(tree, list):
        return Verbatim(f"[{', '.join(map(_written, tree))}]")
    members = (f"{json.dumps(key, ensure_ascii=False)}: {_written(each)}" for key, each in tree.items())
    return Verbatim(f"{{{', '.join(members)}}}")


def displayed(text: Any) -> Any:
    """The text for a message, with masked parts as `<masked>` and undecodable bytes as escapes."""
    if text is None or text.isascii():
        return text
    spelt = re.sub(
        "[\udc80-\udcff]", lambda found: f"\\x{ord(found[0]) & 0xFF:02x}", re.sub(f"[{MASKED}]", "<masked>", text)
    )
    return type(text)(spelt.encode(errors="backslashreplace").decode())
