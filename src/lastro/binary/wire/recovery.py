"""Recovers the wire layouts of all the message classes under one base class."""

from collections import Counter
from collections.abc import Sequence
from typing import get_args

from lastro.binary.image import Image
from lastro.binary.structure import Class
from lastro.binary.wire.classes.constructors import ConstructorAnalysis
from lastro.binary.wire.classes.message_ids import SLOTS_MAX, TypeIdFinder, TypeIds
from lastro.binary.wire.classes.subclasses import MessageClass, MessageFamily, find_family
from lastro.binary.wire.classes.virtual_bases import with_virtual_bases
from lastro.binary.wire.emulation.calls import UNKNOWN_STREAM_METHOD
from lastro.binary.wire.emulation.interpreter import Interpreter
from lastro.binary.wire.inference.experiments import infer_layout
from lastro.binary.wire.inference.field_builder import build_fields
from lastro.binary.wire.inference.layout_hypothesis import LayoutHypothesis
from lastro.binary.wire.inference.stream_class import find_stream
from lastro.binary.wire.layouts import Confidence, Field, Layouts, Message, VtablePointer
from lastro.core.documents import FORMAT
from lastro.core.errors import BadInputError
from lastro.core.names import counted, quote

_SAMPLED_CLASSES = 12
_CONFIDENCES: tuple[Confidence, ...] = get_args(Confidence)


def recover_layouts(
    image: Image,
    classes: Sequence[Class],
    base: str,
    slot: int,
    *,
    id_slot: int | None = None,
    sha256: str | None = None,
) -> Layouts:
    """Analyses the serialiser in vtable slot `slot`, counted from 0. `sha256` is only copied into the result."""
    family = with_virtual_bases(image, find_family(classes, base))
    for number in slot, id_slot:
        if number is not None and not 0 <= number < family.slot_count:
            problem = f"{quote(family.base)} has no slot {number}, only 0 to {family.slot_count - 1}"
            raise BadInputError(
                f"{problem}; {_suggest_slots(image, family) if number == slot else 'choose one of those'}"
            )
    interpreter = Interpreter(image)
    found = _recover_all(interpreter, classes, family, slot)
    fields_by_class = {name: fields for name, (_, fields) in found.items()}
    if not any(map(_has_known_field, fields_by_class.values())):
        raise BadInputError(f"{_explain_empty_slot(family, slot, fields_by_class)}; {_suggest_slots(image, family)}")

    constructors = ConstructorAnalysis(interpreter, {each.vtables[0][1]: each.vtables[0][0] for each in family.classes})
    type_ids = _find_type_ids(TypeIdFinder(interpreter, family.classes, constructors), family, fields_by_class, id_slot)
    shared = {number for number, count in Counter(type_ids.ids.values()).items() if count > 1}
    messages = {
        message_class.name: _message(message_class, slot, *found[message_class.name], type_ids, shared, constructors)
        for message_class in family.classes
    }
    notes = [f"Left out, as abstract or without a vtable: {', '.join(family.left_out)}."] if family.left_out else []
    if 2 * sum(map(_has_known_field, fields_by_class.values())) < len(fields_by_class):
        notes.append(f"Most classes write nothing that is understood in slot {slot}; {_suggest_slots(image, family)}.")
    return Layouts(
        format=FORMAT,
        sha256=sha256,
        origin="recovered",
        notes=notes,
        base=family.base,
        slot=slot,
        id_slot=type_ids.slot,
        pointer_bytes=8 if image.pointer_bytes == 8 else 4,
        image_base=image.base,
        messages=dict(sorted(messages.items(), key=lambda pair: (pair[1].type_id is None, pair[1].type_id, pair[0]))),
    )


def likely_slots(image: Image, classes: Sequence[Class], base: str) -> list[int]:
    """The slots in which subclasses of `base` write members out, the likeliest first."""
    return _likely_slots(image, with_virtual_bases(image, find_family(classes, base)))


def _likely_slots(image: Image, family: MessageFamily) -> list[int]:
    interpreter = Interpreter(image)
    sample = family.classes[:: -(-len(family.classes) // _SAMPLED_CLASSES)]
    scores = {
        slot: sum(_has_known_field(_recover_one(interpreter, message_class, slot)[1]) for message_class in sample)
        for slot in range(min(family.slot_count, SLOTS_MAX))
    }
    likely = [slot for slot, score in scores.items() if score and 2 * score >= max(scores.values())]
    return sorted(likely, key=lambda slot: -scores[slot])


def _suggest_slots(image: Image, family: MessageFamily) -> str:
    slots = _likely_slots(image, family)
    if not slots:
        return "no slot looks like a serialiser that is understood, so check the base class"
    return f"try slot {' or '.join(map(str, slots))}, where the classes write their members out"


def _recover_all(
    interpreter: Interpreter, classes: Sequence[Class], family: MessageFamily, slot: int
) -> dict[str, tuple[LayoutHypothesis, list[Field]]]:
    found = {message_class.name: _recover_one(interpreter, message_class, slot) for message_class in family.classes}
    unresolved = [
        each for each in family.classes if (end := found[each.name][0].end) and UNKNOWN_STREAM_METHOD in end[1].reason
    ]
    others = [each for each in classes if each.name not in found]
    sample = [message_class.method(slot) for message_class in unresolved[:_SAMPLED_CLASSES]]
    if unresolved and (stream := find_stream(interpreter.image, others, sample)):
        interpreter.stream_vtable = stream.vtables[0].address
        for message_class in unresolved:
            found[message_class.name] = _recover_one(interpreter, message_class, slot)
            found[message_class.name][0].assumptions[
                f"calls virtual writers, which were assumed to be {stream.name}'s"
            ] = "medium"
        interpreter.stream_vtable = None
    return found


def _recover_one(
    interpreter: Interpreter, message_class: MessageClass, slot: int
) -> tuple[LayoutHypothesis, list[Field]]:
    hypothesis, pointers = infer_layout(interpreter, message_class.method(slot))
    if message_class.lacks_vbtable:
        reason = "reaches a virtual base through a table, and no constructor was found that shows which"
        hypothesis.assumptions[reason] = "low"
        hypothesis.end = hypothesis.end and (hypothesis.end[0], hypothesis.end[1]._replace(reason=reason))
    return hypothesis, build_fields(hypothesis, interpreter.space, pointers)


def _has_known_field(fields: Sequence[Field]) -> bool:
    return any(field.type != "unknown" for field in fields)


def _explain_empty_slot(family: MessageFamily, slot: int, fields_by_class: dict[str, list[Field]]) -> str:
    messages = counted(len(fields_by_class), "message")
    problem = f"slot {slot} writes nothing that is understood in the {messages} of {family.base}"
    unknown_part = next((field for fields in fields_by_class.values() for field in fields), None)
    return f"{problem} (at {unknown_part.address or 0:#x} {unknown_part.reason})" if unknown_part else problem


def _find_type_ids(
    finder: TypeIdFinder, family: MessageFamily, fields_by_class: dict[str, list[Field]], id_slot: int | None
) -> TypeIds:
    if id_slot is None:
        return finder.find(fields_by_class)
    type_ids = finder.from_slot(id_slot)
    if not type_ids.ids:
        better = finder.find(fields_by_class).slot
        remedy = "leave the id slot out" if better is None else f"try slot {better}"
        raise BadInputError(
            f"slot {id_slot} of {quote(family.base)} returns no constant, so it gives no type id; {remedy}"
        )
    return type_ids


def _message(
    message_class: MessageClass,
    slot: int,
    hypothesis: LayoutHypothesis,
    fields: list[Field],
    type_ids: TypeIds,
    shared: set[int],
    constructors: ConstructorAnalysis,
) -> Message:
    type_id = type_ids.ids.get(message_class.name)
    notes = [f"The code {assumption}." for assumption in hypothesis.assumptions]
    if type_id in shared:
        notes.append("Another class has the same type id.")
    size = constructors.size(message_class.vtables[0][1])
    ends = [field.pointers[0] if field.pointers else field.member or 0 for field in fields]
    message = Message(
        type_id=type_id,
        type_id_from=None if type_id is None else type_ids.source,
        confidence=max(hypothesis.assumptions.values(), key=_CONFIDENCES.index, default=_CONFIDENCES[0]),
        notes=notes,
        serialiser=message_class.method(slot).address,
        vtables=[VtablePointer(offset=offset, address=address) for offset, address in message_class.vtables],
        vbtables=[VtablePointer(offset=offset, address=address) for offset, address in message_class.vbtables],
        base_offset=message_class.vtable.offset,
        object_size=size if size and size > max(ends, default=0) else None,
        fields=fields if type_id is None else _mark_type_id(fields, type_id, type_ids.members.get(message_class.name)),
    )
    return message.model_copy(update={"confidence": "unknown"}) if message.unknowns else message


def _mark_type_id(fields: list[Field], type_id: int, member: int | None) -> list[Field]:
    used = {field.count for field in fields} | {field.when.field for field in fields if field.when}
    for index, field in enumerate(fields):
        is_member = member is not None and field.member == member and not field.pointers
        if field.is_integer and field.name not in used and (is_member or field.value == type_id):
            return [
                *fields[:index],
                field.model_copy(update={"name": "type_id", "value": type_id}),
                *fields[index + 1 :],
            ]
    return fields
