"""Builds a lockstep message as the game holds it in memory.

What a message sends is published (../messages.json), but not its vtable or where its members lie. Those are recovered
from the owner's executable. The two meet on the wire: the values are packed as published, and the recovered layout
says where each of those bytes belongs. So it does no harm if the compiler moves two members as one.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from lastro.binary.analysis import Binary, with_binary
from lastro.binary.queries.classes import all_classes
from lastro.binary.stages import read_class
from lastro.binary.wire.encoding import encode
from lastro.binary.wire.layouts import Field, Layouts, Message
from lastro.binary.wire.recovery import likely_slots, recover_layouts
from lastro.core.errors import BadInputError, EngineError

TYPE_MEMBER = 8
RECEIVER_MEMBER = 9
EVERYONE = 0xFF
SENDER_MEMBERS = 0xA, 0xC
"""The slot that a message came from, which is in its header, and the sender byte, which follows that on the wire."""
PAYLOAD_MEMBER = 0x10
PUBLISHED_HEADER_FIELDS = 2
"""The header itself, and the sender."""
LATER_FLAGS = {"EEMAttackUnit": "convert"}
"""The last byte of a payload, where the build of October 2001 does not have it."""
PROBE = "EEMPathTo"
"""A class whose payload is published whole, by which the serialiser's slot is known."""
REMEDY = "write a layout file with `lastro binary messages --out`, mend it, and name it in the setting message_layouts"


@cache
def published() -> Layouts:
    return Layouts.read(Path(__file__).parent.with_name("messages.json"))


@cache
def recovered(program: Path, sha256: str) -> Layouts:
    return with_binary(program, _recover, sha256=sha256)


def pack_payload(name: str, values: Mapping[str, Any], point_form: Callable[[], Sequence[str]]) -> bytes:
    """A point is given as [x, y], and any further coordinate is 0. `point_form` is asked only if there is one."""
    fields, numbers = [], dict(values)
    for field in published().message(name).fields[PUBLISHED_HEADER_FIELDS:]:
        if field.type == "unknown" and field.name in numbers:
            place = [*numbers.pop(field.name), 0, 0]
            for index, (kind, coordinate) in enumerate(zip(_checked(point_form()), place, strict=False)):
                fields.append(Field.model_validate({"name": f"{field.name}[{index}]", "type": kind}))
                numbers[fields[-1].name] = coordinate if kind.startswith("f") else int(coordinate)
        else:
            fields.append(field)
    return encode(Message(fields=fields), numbers)


def fill_layout(name: str, layout: Message, sender: int, payload: bytes) -> tuple[Message, dict[str, bytes]]:
    """The layout and the values from which `build_object` makes the message."""
    parts = _payload_fields(layout)
    if name in LATER_FLAGS and _size(parts) == len(payload) - 1:
        if payload[-1]:
            raise BadInputError(f"this build's {name} has no {LATER_FLAGS[name]!r}; give 0 for it")
        payload = payload[:-1]
    if _size(parts) != len(payload):
        problem = f"{name} is published with {len(payload)} bytes after its sender, but the executable has {layout}"
        raise EngineError(f"{problem}; check `point_form` if it holds a point, or else {REMEDY}")
    type_id = published().message(name).type_id if layout.type_id is None else layout.type_id
    header = {TYPE_MEMBER: type_id, RECEIVER_MEMBER: EVERYONE} | dict.fromkeys(SENDER_MEMBERS, sender)
    # Of the other members, such as the reference count, those that constructors are seen to set are kept.
    seen = [each for each in (*layout.initial, *layout.fields) if each.value is not None and each.member is not None]
    fields = [each for each in seen if each.member not in header]
    fields += [Field(name=f"header_{at:x}", type="u8", member=at, value=value) for at, value in header.items()]
    values: dict[str, bytes] = {}
    start = 0
    for part in parts:
        size = part.member_size or part.width or 0
        fields.append(Field(name=part.name, type="bytes", size=size, member=part.member, pointers=part.pointers))
        values[part.name] = payload[start : start + size]
        start += part.width or 0
    return layout.model_copy(update={"fields": fields, "initial": []}), values


def _checked(form: Sequence[str]) -> Sequence[str]:
    kinds = "f32", "f64", "i32", "i16"
    if not isinstance(form, list) or not 2 <= len(form) <= 4 or any(kind not in kinds for kind in form):
        raise BadInputError(f"point_form is {form!r}; give a list of 2 to 4 out of {', '.join(kinds)}")
    return form


def _payload_fields(layout: Message) -> list[Field]:
    """With anything after the sender that was not understood, which then spoils the size."""
    senders = [index for index, each in enumerate(layout.fields) if each.member in SENDER_MEMBERS and not each.pointers]
    if senders:
        return layout.fields[senders[-1] + 1 :]
    return [each for each in layout.fields if each.pointers or each.member is None or each.member >= PAYLOAD_MEMBER]


def _size(fields: Sequence[Field]) -> int | None:
    is_plain = all(each.width and each.member is not None and not (each.when or each.function) for each in fields)
    return sum(each.width or 0 for each in fields) if is_plain else None


def _recover(binary: Binary) -> Layouts:
    """The base class and the slot are known for one build only, so they are searched for."""
    wanted = sum(each.width or 0 for each in published().message(PROBE).fields[PUBLISHED_HEADER_FIELDS:])
    if base := _common_base(binary):
        classes = [read_class(binary.structure, row["address"]) for row in all_classes(binary)]
        probe = [each for each in classes if each.name == PROBE]
        for slot in likely_slots(binary.image, probe, base) if probe else []:
            layouts = recover_layouts(binary.image, classes, base, slot, sha256=binary.sha256)
            if PROBE in layouts.messages and _size(_payload_fields(layouts.messages[PROBE])) == wanted:
                return layouts
    raise EngineError(f"no code in {binary.path.name} was found to send {PROBE} as published; {REMEDY}")


def _common_base(binary: Binary) -> str | None:
    """The nearest that the published messages share."""
    rows = [row for row in all_classes(binary) if row["name"] in published().messages]
    lines = [[base["name"] for base in json.loads(row["bases"])] for row in rows]
    return next((name for line in lines[:1] for name in line if all(name in other for other in lines)), None)
