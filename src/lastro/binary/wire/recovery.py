"""Recovers the wire layouts of all the message classes under one base class."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import get_args

from lastro.binary.image import Image
from lastro.binary.structure import Class
from lastro.binary.wire.classes.constructors import ConstructorAnalysis
from lastro.binary.wire.classes.initial_members import InitialMembers
from lastro.binary.wire.classes.message_ids import TypeIdFinder, TypeIds
from lastro.binary.wire.classes.subclasses import MessageClass, MessageFamily, find_family
from lastro.binary.wire.classes.virtual_bases import with_virtual_bases
from lastro.binary.wire.emulation.interpreter import Interpreter
from lastro.binary.wire.layouts import Confidence, Field, Layouts, Message, VtablePointer
from lastro.binary.wire.serialisers import Analysis, SlotSurvey, analyse_slot, where_it_stopped
from lastro.core.documents import FORMAT
from lastro.core.errors import BadInputError
from lastro.core.names import counted, quote

_CONFIDENCES: tuple[Confidence, ...] = get_args(Confidence)


def recover_layouts(
    image: Image,
    classes: Sequence[Class],
    base: str,
    slot: int | None = None,
    *,
    id_slot: int | None = None,
    sha256: str | None = None,
) -> Layouts:
    """Analyses the serialiser in vtable slot `slot`, counted from 0, or in the slot that looks like it.

    `sha256` is only copied into the result.
    """
    return _Recovery(image, classes, base).layouts(slot, id_slot, sha256)


def likely_slots(image: Image, classes: Sequence[Class], base: str) -> list[int]:
    """The slots in which subclasses of `base` write members out, the likeliest first."""
    return _Recovery(image, classes, base).survey.likely()


class _Recovery:
    def __init__(self, image: Image, classes: Sequence[Class], base: str) -> None:
        self.image, self.classes = image, classes
        self.family = with_virtual_bases(image, find_family(classes, base))
        vtables = {each.vtables[0][1]: each.vtables[0][0] for each in self.family.classes}
        self.constructors = ConstructorAnalysis(image, vtables)

    @cached_property
    def survey(self) -> SlotSurvey:
        return SlotSurvey(self.image, self.classes, self.family, self.constructors.allocators)

    def layouts(self, given_slot: int | None, id_slot: int | None, sha256: str | None) -> Layouts:
        family = self.family
        for number in given_slot, id_slot:
            if number is not None and not 0 <= number < family.slot_count:
                remedy = self.survey.suggestion() if number == given_slot else "choose one of those"
                raise BadInputError(
                    f"{quote(family.base)} has no slot {number}, only 0 to {family.slot_count - 1}; {remedy}"
                )
        slot = self.survey.choose() if given_slot is None else given_slot
        interpreter = Interpreter(self.image, self.constructors.allocators)
        found = analyse_slot(interpreter, self.classes, family, slot)
        if not any(each.writes for each in found.values()):
            problem = f"slot {slot} writes nothing that is understood in the {counted(len(found), 'message')}"
            raise BadInputError(f"{problem} of {family.base}: {where_it_stopped(found)}; {self.survey.suggestion()}")

        _doubt_unusual_part_sizes(found)
        fields_by_class = {name: each.fields for name, each in found.items()}
        finder = TypeIdFinder(interpreter, family.classes, self.constructors)
        type_ids = _find_type_ids(finder, family, fields_by_class, id_slot)
        initial = InitialMembers(family.classes, self.constructors, type_ids)
        messages = {
            each.name: self._message(each, slot, found[each.name], type_ids, initial) for each in family.classes
        }
        order = sorted(messages.items(), key=lambda pair: (pair[1].type_id is None, pair[1].type_id, pair[0]))
        return Layouts(
            format=FORMAT,
            sha256=sha256,
            origin="recovered",
            notes=self._notes(slot, found, type_ids, is_chosen=given_slot is None),
            base=family.base,
            slot=slot,
            id_slot=type_ids.slot,
            pointer_bytes=8 if self.image.pointer_bytes == 8 else 4,
            image_base=self.image.base,
            messages=dict(order),
        )

    def _notes(self, slot: int, found: dict[str, Analysis], type_ids: TypeIds, *, is_chosen: bool) -> list[str]:
        notes = [f"Slot {slot} was taken for the serialiser."] if is_chosen else []
        if self.family.left_out:
            notes.append(f"Left out, as abstract or without a vtable: {', '.join(self.family.left_out)}.")
        if 2 * sum(each.writes for each in found.values()) < len(found):
            problem = f"Most classes write nothing that is understood in slot {slot}: {where_it_stopped(found)}"
            notes.append(f"{problem}; {self.survey.suggestion()}.")
        if factory := type_ids.factory:
            place = "an argument" if factory.wire_offset is None else f"offset {factory.wire_offset} of a buffer"
            made = counted(len(factory.ids), "message")
            notes.append(f"The factory at {factory.address:#x} makes {made}, by the type id in {place}.")
        if not type_ids.ids and not type_ids.constructed:
            notes.append("No getter, sent field, factory or constructor was found to give the type ids.")
        return notes

    def _message(
        self, message_class: MessageClass, slot: int, analysis: Analysis, type_ids: TypeIds, initial: InitialMembers
    ) -> Message:
        name, vtable, (hypothesis, fields) = message_class.name, message_class.vtables[0][1], analysis
        type_id, source = type_ids.of(name)
        notes = [f"The code {assumption}." for assumption in hypothesis.assumptions]
        if type_id is not None and sum(type_ids.of(each.name)[0] == type_id for each in self.family.classes) > 1:
            notes.append("Another class has the same type id.")
        if (other := type_ids.constructed.get(name, type_id)) != type_id:
            notes.append(f"Where it is built, it is given the type id {other:#x}.")
        size = (type_ids.factory and type_ids.factory.sizes.get(vtable)) or self.constructors.size(vtable)
        ends = [field.pointers[0] if field.pointers else field.member or 0 for field in fields]
        message = Message(
            type_id=type_id,
            type_id_from=source,
            confidence=max(hypothesis.assumptions.values(), key=_CONFIDENCES.index, default=_CONFIDENCES[0]),
            notes=notes,
            serialiser=message_class.method(slot).address,
            vtables=[VtablePointer(offset=offset, address=address) for offset, address in message_class.vtables],
            vbtables=[VtablePointer(offset=offset, address=address) for offset, address in message_class.vbtables],
            base_offset=message_class.vtable.offset,
            object_size=size if size and size > max(ends, default=0) else None,
            fields=fields if type_id is None else _mark_type_id(fields, type_id, type_ids.members.get(name)),
            initial=initial.of(message_class, fields),
        )
        return message.model_copy(update={"confidence": "unknown"}) if message.unknowns else message


def _doubt_unusual_part_sizes(found: dict[str, Analysis]) -> None:
    """A header's size is what a class's total leaves over, so a class that miscounts makes it look different."""
    parts = [(each, field) for each in found.values() for field in each.fields if field.function and field.size]
    counts = Counter((field.function, field.size) for _, field in parts)
    for analysis, field in parts:
        if 2 * counts[field.function, field.size] <= sum(other.function == field.function for _, other in parts):
            doubt = f"leaves {field.size} bytes for {field.function}, which is not what most classes leave"
            analysis.hypothesis.assumptions[doubt] = "low"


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
    return finder.with_constructed(type_ids, fields_by_class)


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
