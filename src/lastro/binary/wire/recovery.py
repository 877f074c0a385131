"""Recovers the layouts of all the messages under one base class."""

from collections import Counter
from collections.abc import Sequence
from typing import get_args

from lastro.binary.image import Image
from lastro.binary.structure import Class
from lastro.binary.wire.classes.constructors import Constructors
from lastro.binary.wire.classes.message_ids import SLOTS_MAX, Identities, IdentityFinder
from lastro.binary.wire.classes.subclasses import Family, Member, find_family
from lastro.binary.wire.classes.virtual_bases import with_virtual_bases
from lastro.binary.wire.emulation.calls import UNSEEN_METHOD
from lastro.binary.wire.emulation.interpreter import Interpreter
from lastro.binary.wire.inference.experiments import infer
from lastro.binary.wire.inference.fields import describe
from lastro.binary.wire.inference.shapes import Shape
from lastro.binary.wire.inference.streams import find_stream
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
    """Slots count from 0. `sha256` is the file's, and is only passed on."""
    family = with_virtual_bases(image, find_family(classes, base))
    for number in slot, id_slot:
        if number is not None and not 0 <= number < family.slot_count:
            problem = f"{quote(family.base)} has no slot {number}, only 0 to {family.slot_count - 1}"
            raise BadInputError(f"{problem}; {_advise(image, family) if number == slot else 'choose one of those'}")
    interpreter = Interpreter(image)
    found = _read_wires(interpreter, classes, family, slot)
    wires = {name: fields for name, (_, fields) in found.items()}
    if not any(map(_says_something, wires.values())):
        raise BadInputError(f"{_explain_silence(family, slot, wires)}; {_advise(image, family)}")

    constructors = Constructors(interpreter, {each.vtables[0][1]: each.vtables[0][0] for each in family.members})
    identities = _identify(IdentityFinder(interpreter, family.members, constructors), family, wires, id_slot)
    shared = {number for number, count in Counter(identities.ids.values()).items() if count > 1}
    messages = {
        member.name: _message(member, slot, *found[member.name], identities, shared, constructors)
        for member in family.members
    }
    notes = [f"Left out, as abstract or without a vtable: {', '.join(family.left_out)}."] if family.left_out else []
    if 2 * sum(map(_says_something, wires.values())) < len(wires):
        notes.append(f"Most classes write nothing that is understood in slot {slot}; {_advise(image, family)}.")
    return Layouts(
        format=FORMAT,
        sha256=sha256,
        origin="recovered",
        notes=notes,
        base=family.base,
        slot=slot,
        id_slot=identities.slot,
        pointer_bytes=8 if image.pointer_bytes == 8 else 4,
        image_base=image.base,
        messages=dict(sorted(messages.items(), key=lambda pair: (pair[1].type_id is None, pair[1].type_id, pair[0]))),
    )


def likely_slots(image: Image, classes: Sequence[Class], base: str) -> list[int]:
    """The slots in which subclasses of `base` write members out, the likeliest first."""
    return _likely_slots(image, with_virtual_bases(image, find_family(classes, base)))


def _likely_slots(image: Image, family: Family) -> list[int]:
    interpreter = Interpreter(image)
    sample = family.members[:: -(-len(family.members) // _SAMPLED_CLASSES)]
    scores = {
        slot: sum(_says_something(_read_wire(interpreter, member, slot)[1]) for member in sample)
        for slot in range(min(family.slot_count, SLOTS_MAX))
    }
    likely = [slot for slot, score in scores.items() if score and 2 * score >= max(scores.values())]
    return sorted(likely, key=lambda slot: -scores[slot])


def _advise(image: Image, family: Family) -> str:
    slots = _likely_slots(image, family)
    if not slots:
        return "no slot looks like a serialiser that is understood, so check the base class"
    return f"try slot {' or '.join(map(str, slots))}, where the classes write their members out"


def _read_wires(
    interpreter: Interpreter, classes: Sequence[Class], family: Family, slot: int
) -> dict[str, tuple[Shape, list[Field]]]:
    found = {member.name: _read_wire(interpreter, member, slot) for member in family.members}
    stuck = [each for each in family.members if (end := found[each.name][0].end) and UNSEEN_METHOD in end[1].reason]
    others = [each for each in classes if each.name not in found]
    sample = [member.method(slot) for member in stuck[:_SAMPLED_CLASSES]]
    if stuck and (stream := find_stream(interpreter.image, others, sample)):
        interpreter.stream_vtable = stream.vtables[0].address
        for member in stuck:
            found[member.name] = _read_wire(interpreter, member, slot)
            found[member.name][0].doubts[f"calls virtual writers, which were taken to be {stream.name}'s"] = "medium"
        interpreter.stream_vtable = None
    return found


def _read_wire(interpreter: Interpreter, member: Member, slot: int) -> tuple[Shape, list[Field]]:
    shape, pointers = infer(interpreter, member.method(slot))
    if member.lacks_vbtable:
        reason = "reaches a virtual base through a table, and no constructor was found that shows which"
        shape.doubts[reason] = "low"
        shape.end = shape.end and (shape.end[0], shape.end[1]._replace(reason=reason))
    return shape, describe(shape, interpreter.space, pointers)


def _says_something(fields: Sequence[Field]) -> bool:
    return any(field.type != "unknown" for field in fields)


def _explain_silence(family: Family, slot: int, wires: dict[str, list[Field]]) -> str:
    problem = f"slot {slot} writes nothing that is understood in the {counted(len(wires), 'message')} of {family.base}"
    gap = next((field for fields in wires.values() for field in fields), None)
    return f"{problem} (at {gap.address or 0:#x} {gap.reason})" if gap else problem


def _identify(finder: IdentityFinder, family: Family, wires: dict[str, list[Field]], id_slot: int | None) -> Identities:
    if id_slot is None:
        return finder.find(wires)
    identities = finder.from_slot(id_slot)
    if not identities.ids:
        better = finder.find(wires).slot
        remedy = "leave the id slot out" if better is None else f"try slot {better}"
        raise BadInputError(
            f"slot {id_slot} of {quote(family.base)} returns no constant, so it gives no type id; {remedy}"
        )
    return identities


def _message(
    member: Member,
    slot: int,
    shape: Shape,
    fields: list[Field],
    identities: Identities,
    shared: set[int],
    constructors: Constructors,
) -> Message:
    type_id = identities.ids.get(member.name)
    notes = [f"The code {doubt}." for doubt in shape.doubts]
    if type_id in shared:
        notes.append("Another class has the same type id.")
    size = constructors.size(member.vtables[0][1])
    ends = [field.pointers[0] if field.pointers else field.member or 0 for field in fields]
    message = Message(
        type_id=type_id,
        type_id_from=None if type_id is None else identities.source,
        confidence=max(shape.doubts.values(), key=_CONFIDENCES.index, default=_CONFIDENCES[0]),
        notes=notes,
        serialiser=member.method(slot).address,
        vtables=[VtablePointer(offset=offset, address=address) for offset, address in member.vtables],
        vbtables=[VtablePointer(offset=offset, address=address) for offset, address in member.vbtables],
        base_offset=member.vtable.offset,
        object_size=size if size and size > max(ends, default=0) else None,
        fields=fields if type_id is None else _mark_type_id(fields, type_id, identities.members.get(member.name)),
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
