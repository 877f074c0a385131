"""Finds the values that a new message has in the members which an imported header may send."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from lastro.binary.wire.classes.constructors import ConstructorAnalysis
from lastro.binary.wire.classes.message_ids import TypeIds, has_imported_header, header_members
from lastro.binary.wire.classes.subclasses import MessageClass
from lastro.binary.wire.layouts import Field

_NO_MEMBER = "the member that holds the type id was not found, as when an imported constructor sets it"


class InitialMembers:
    """Gives each class its type id, and the bytes of the base class that most constructions agree on."""

    def __init__(self, family: Sequence[MessageClass], constructors: ConstructorAnalysis, type_ids: TypeIds) -> None:
        self.family, self.constructors, self.type_ids = family, constructors, type_ids

    def of(self, message_class: MessageClass, fields: Sequence[Field]) -> list[Field]:
        if not has_imported_header(fields):
            return []
        start, word = message_class.vtable.offset, self.constructors.image.pointer_bytes
        found = self._type_id(message_class, fields)
        taken = {(each.member or 0) + index for each in found for index in range(each.width or 0)}
        for offset in header_members(message_class, fields):
            if offset >= word and start + offset not in taken and (value := self._usual_bytes.get(offset)):
                found.append(Field(name=f"field_{start + offset:x}", type="u8", member=start + offset, value=value))
        return found

    def _type_id(self, message_class: MessageClass, fields: Sequence[Field]) -> list[Field]:
        type_ids, name = self.type_ids, message_class.name
        type_id, member = type_ids.of(name)[0], type_ids.members.get(name)
        if type_id is None:
            return [] if member is None else [Field(name="type_id", type="unknown", reason="it was not found")]
        if member is None:  # A getter that returns a constant needs none.
            is_needed = type_ids.slot is None and all(each.value != type_id for each in fields)
            return [Field(name="type_id", type="unknown", reason=_NO_MEMBER)] if is_needed else []
        if any(each.member == member and not each.pointers for each in fields):
            return []
        highest = max([*type_ids.ids.values(), *type_ids.constructed.values()])
        kind = next(f"u{bits}" for bits in (8, 16, 32, 64) if highest < 1 << bits)
        return [Field.model_validate({"name": "type_id", "type": kind, "member": member, "value": type_id})]

    @cached_property
    def _usual_bytes(self) -> dict[int, int]:
        seen: dict[int, Counter[int]] = defaultdict(Counter)
        for each in self.family:
            for construction in self.constructors.constructions(each.vtables[0][1]):
                for offset, value in construction.constants.items():
                    seen[offset - each.vtable.offset][value] += 1
        commonest = {offset: values.most_common(1)[0] for offset, values in seen.items()}
        return {offset: value for offset, (value, count) in commonest.items() if 2 * count > seen[offset].total() > 1}
