"""Runs the steps of the RTTI analysis: read either ABI's records, find each vtable's end, and classify its slots."""

from lastro.binary.demangling import class_name
from lastro.binary.image import Image
from lastro.binary.rtti import itanium, msvc
from lastro.binary.rtti.hierarchy import TypeRecord
from lastro.binary.rtti.image_search import ImageSearch
from lastro.binary.rtti.pure_virtual import pure_call_handlers
from lastro.binary.rtti.slot_targets import SlotResolver
from lastro.binary.rtti.slots import mark_slots
from lastro.binary.rtti.vtable_ends import end_at_neighbours
from lastro.binary.structure import Base, Class

_CHARACTERS_PER_STEP = 8


def read_classes(image: Image) -> list[Class]:
    search = ImageSearch(image)
    records = (msvc.read_records(search) if image.format == "pe" else []) + itanium.read_records(search)
    for record in records:
        record.name = class_name(record.mangled)
        search.count_steps((len(record.name) + len(record.mangled)) // _CHARACTERS_PER_STEP)
    end_at_neighbours(search, [table for record in records for table in record.tables])
    functions = SlotResolver(image)
    vtables = mark_slots(search, records, functions, pure_call_handlers(image, records, functions))
    classes = [
        Class(record.name, record.mangled, record.address, _bases(record), vtables.get(record, []))
        for record in records
        if not record.is_imported
    ]
    return sorted(classes, key=lambda each: (each.name, each.address))


def _bases(record: TypeRecord) -> list[Base]:
    direct = {(edge.base, *edge.position) for edge in record.edges}
    return [
        Base(each.record.name, record.offset_of(each), each.is_virtual, each in direct) for each in record.subobjects
    ]
