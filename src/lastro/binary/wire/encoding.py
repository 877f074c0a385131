"""Serialises a message: turns its field values into the bytes on the wire."""

import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from lastro.binary.wire.layouts import SIZES, Field, Message
from lastro.core.errors import BadInputError, KeyPath
from lastro.core.names import quote, unknown

Values = Mapping[str, Any]
_RAW_TYPES = "bytes", "imported"


def encode(message: Message, values: Values) -> bytes:
    """`values` are by field name. Counts and constants may be left out. An imported field takes its bytes."""
    refuse_unknowns(message.unknowns)
    return _encode(message.fields, values, ())


def refuse_unknowns(unknowns: Iterable[Field]) -> None:
    for field in unknowns:
        where = "" if field.address is None else f" at {field.address:#x}"
        why = f" ({field.reason}{where})" if field.reason else where
        raise BadInputError(f"this part of the layout is unknown{why}; describe it in the layout file", (field.name,))


def _encode(fields: Sequence[Field], values: Values, place: KeyPath) -> bytes:
    parts = []
    for field, value in sent_fields(fields, values, place):
        here = (*place, field.name)
        if field.type == "list":
            parts += [_encode(field.element, item, (*here, index)) for index, item in enumerate(value)]
        elif field.type in SIZES:
            parts.append(pack_number(field, value, here)[:: -1 if field.order == "big" else 1])
        else:
            parts.append(value + bytes((field.stride or 1) * field.terminated))
    return b"".join(parts)


def sent_fields(fields: Sequence[Field], values: Values, place: KeyPath) -> Iterator[tuple[Field, Any]]:
    """Yields the fields that are sent, each with its number, its bytes, or for a list the values of each element."""
    by_name = {field.name: field for field in fields}
    for name in values:
        if name not in by_name:
            raise BadInputError(unknown("field", name, by_name), place)
    known = {name: _normalise(by_name[name], value, (*place, name)) for name, value in values.items()}
    for field in fields:
        if field.count and field.name in known:
            _fill_count(field.count, field, field, known, place)
        if field.measures in known:
            _fill_count(field.name, field, by_name[field.measures], known, place)
    for field in fields:
        if field.when and not field.when.holds(known.get(field.when.field, 0)):
            if field.name in values:
                raise BadInputError(f"is sent only when {field.when}; leave it out", (*place, field.name))
            continue
        if field.name not in known and field.value is None:
            needed = next((other for other in fields if other.count == field.name), field)
            needed = by_name[field.measures] if field.measures else needed
            wanted = f"the bytes that {needed.function} writes" if needed.function else f"one of type {needed.type}"
            raise BadInputError(f"has no value; give {wanted}", (*place, needed.name))
        yield field, known.setdefault(field.name, _default(field))


def _default(field: Field) -> int | bytes | None:
    if field.type in _RAW_TYPES and field.value is not None:
        return field.value.to_bytes(field.size or 0, "little")
    return field.value


def _fill_count(name: str, rule: Field, field: Field, known: dict[str, Any], place: KeyPath) -> None:
    """Sets `name` from the length of `field`, by the scale and the extra of `rule`."""
    length = len(known[field.name]) // ((field.stride or 1) if field.type == "text" else 1)
    count = length * rule.count_scale + rule.count_extra
    if known.setdefault(name, count) != count:
        problem = f"is {known[name]}, but {field.name!r} makes it {count}; leave it out, and it is counted"
        raise BadInputError(problem, (*place, name))


def _normalise(field: Field, value: Any, place: KeyPath) -> Any:
    if field.type in SIZES:
        pack_number(field, value, place)
        return value
    result = _elements(field, value, place) if field.type == "list" else _to_bytes(field, value, place)
    if field.count_max is not None and len(result if field.type in _RAW_TYPES else value) > field.count_max:
        raise BadInputError(f"is longer than the limit of {field.count_max}; shorten it", place)
    if field.type in _RAW_TYPES and field.size not in (None, len(result)):
        raise BadInputError(f"takes {field.size} bytes, not {len(result)}; pad or shorten it", place)
    return result


def _elements(field: Field, value: Any, place: KeyPath) -> list[Values]:
    if not isinstance(value, list | tuple | bytes):
        raise BadInputError(f"expected a list, but found {quote(value)}", place)
    names = [part.name for part in field.element]
    for index, item in enumerate(value):
        if len(names) > 1 and not isinstance(item, Mapping):
            raise BadInputError(f"expected an object with {', '.join(names)}, but found {quote(item)}", (*place, index))
    return [item if isinstance(item, Mapping) else {names[0]: item} for item in value]


def _to_bytes(field: Field, value: Any, place: KeyPath) -> bytes:
    if isinstance(value, bytes):
        if field.type in _RAW_TYPES or field.stride == 2 or b"\0" not in value:
            return value
        value = value.decode("latin-1")
    try:
        if field.type in _RAW_TYPES:
            return bytes.fromhex(value)
        if "\0" not in value:
            return str.encode(value, "utf-16-le" if field.stride == 2 else "latin-1")
    except (TypeError, ValueError):
        pass
    wanted = "bytes in hexadecimal" if field.type in _RAW_TYPES else "text with no zero, in Latin-1 unless it is wide"
    raise BadInputError(f"expected {wanted}, but found {quote(value)}", place)


def pack_number(field: Field, value: Any, place: KeyPath) -> bytes:
    """Validates a number against the field's type, and packs it in little-endian order."""
    size = SIZES[field.type]
    if not field.is_integer:
        try:
            return struct.pack("<f" if size == 4 else "<d", value)
        except (struct.error, OverflowError):
            raise BadInputError(f"expected a number that fits {field.type}, but found {quote(value)}", place) from None
    bits = 8 * (field.member_size or size)
    lowest = -(1 << bits - 1) if field.type.startswith("i") else 0
    highest = 1 if field.type == "bool" else lowest + (1 << bits) - 1
    if not isinstance(value, int) or not lowest <= value <= highest:
        problem = f"{field.type} takes a whole number from {lowest} to {highest}, not {quote(value)}"
        raise BadInputError(f"{problem}; change the value, or the type in the layout file", place)
    return value.to_bytes(size, "little", signed=lowest < 0)
