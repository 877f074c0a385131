"""The classes of fixtures/shapes.cpp in both ABIs, against its source and the linker's symbols."""

import re
import struct
from dataclasses import replace

import pytest
from executable_builder import FIXTURES, build_pe
from shapes_executables import COMMANDS, Symbols, shapes_elf, shapes_pe, without_section_headers

from lastro.binary.demangling import demangled
from lastro.binary.loading import load_image
from lastro.binary.rtti import find_classes
from lastro.binary.structure import Base, Class, Vtable

# By class and the base that a table serves. A slot is its method, after + if new, = if inherited, ! if overridden.
SLOTS = {
    ("Shape", None): "pure +name pure",
    ("Circle", None): "!area =name !draw +radius",
    ("Ring", None): "=area !name =draw =radius +hole",
    ("Printer", None): "+print +draw",
    ("Label", None): "=area =name !draw =radius +text",
    ("Label", "Printer"): "=print !draw",
    ("Badge", None): "=area =name =draw =radius =text",
    ("Badge", "Printer"): "!print =draw",
    ("Device", None): "+open +close +reset",
    ("Reader", None): "+read",
    ("Reader", "Device"): "!open =close =reset",
    ("Writer", None): "+write",
    ("Writer", "Device"): "=open !close =reset",
    ("Port", None): "=read +flush",
    ("Port", "Writer"): "!write",
    ("Port", "Device"): "=open =close =reset",
    ("Sharer", None): "+share",
    ("Copy", None): "!run =cost",
    ("Move", None): "!run =cost +undo",
    ("tools::Box<Ring>", None): "+size",
}
# The Itanium ABI also gives a slot in the primary table to a method that overrides one of any other base.
ITANIUM_SLOTS = SLOTS | {
    ("Badge", None): "=area =name =draw =radius =text +print",
    ("Reader", None): "+open +read",
    ("Writer", None): "+close +write",
    ("Port", None): "=open =read +write +flush",
    ("Port", "Writer"): "=close !write",
}
SIGNS = {"new": "+", "inherited": "=", "overridden": "!"}


def classes_in(data: bytes) -> dict[str, Class]:
    image = load_image(data)
    image.exports = {}
    classes = find_classes(image)
    assert image.warnings == []
    return {each.name: each for each in classes}


def slots_in(classes: dict[str, Class], symbols: Symbols) -> dict[tuple[str, str | None], str]:
    names = {address: name for name, address in symbols.items()}

    def notation(vtable: Vtable) -> str:
        return " ".join(
            "pure"
            if slot.kind == "pure"
            else SIGNS[slot.kind] + re.findall(r"::(\w+)[(`]", demangled(names[slot.address]))[0]
            for slot in vtable.slots
        )

    ours = {name for name, _ in SLOTS}
    return {(name, vtable.base): notation(vtable) for name in ours for vtable in classes[name].vtables}


def offsets(found: Class) -> dict[str, int | None]:
    return {base.name: base.offset for base in found.bases}


@pytest.mark.parametrize("optimisation", ["-O0", "-O2", "-Os"])
@pytest.mark.parametrize("bits", [32, 64])
def test_visual_c_slots_and_bases_match_the_source(bits: int, optimisation: str) -> None:
    data, symbols = shapes_pe(bits, optimisation)
    classes, width = classes_in(data), bits // 8
    assert slots_in(classes, symbols) == SLOTS
    in_map = {address for name, address in symbols.items() if name.startswith("??_7") and "type_info" not in name}
    assert {vtable.address for each in classes.values() for vtable in each.vtables} == in_map
    assert classes["Port"].bases == [
        Base("Reader", 0, is_virtual=False, is_direct=True),
        Base("Device", 7 * width, is_virtual=True, is_direct=False),
        Base("Writer", 3 * width, is_virtual=False, is_direct=True),
    ]
    assert offsets(classes["Badge"]) == {"Label": 0, "Circle": 0, "Shape": 0, "Printer": 2 * width, "Plain": 4 * width}
    # Only the vbtable tells of a virtual base that has no vftable.
    assert offsets(classes["Sharer"]) == {"Plain": 24}
    assert classes["Job"].vtables == []
    assert [slot.introduced_by for slot in classes["Move"].vtables[0].slots] == ["Job", "Job", "Move"]


@pytest.mark.parametrize("build", COMMANDS)
def test_itanium_slots_and_bases_match_the_source(build: str) -> None:
    data, symbols = shapes_elf(build)
    classes = classes_in(data)
    assert slots_in(classes, symbols) == ITANIUM_SLOTS
    width = 4 if "32" in build else 8
    # Reader's own table, and not the one that it uses while a Port is being built.
    assert classes["Reader"].vtables[0].address == symbols["_ZTV6Reader"] + 3 * width
    assert classes["Writer"].vtables[0].address == symbols["_ZTV6Writer"] + 3 * width
    assert classes["Port"].address == symbols["_ZTI4Port"]
    assert offsets(classes["Port"]) == {"Reader": 0, "Writer": 2 * width, "Device": 20 if width == 4 else 32}
    assert offsets(classes["Sharer"]) == {"Plain": 12 if width == 4 else 16}


@pytest.mark.parametrize("build", ["gcc pie", "gcc fixed", "gcc relr", "clang"])
def test_an_elf_file_needs_no_section_headers(build: str) -> None:
    data, _ = shapes_elf(build)
    assert classes_in(without_section_headers(data)) == classes_in(data)


@pytest.mark.parametrize("bits", [32, 64])
def test_a_thunk_names_its_method(bits: int) -> None:
    data, symbols = shapes_pe(bits)
    primary, secondary = classes_in(data)["Label"].vtables
    assert secondary.slots[1].adjusts_to == primary.slots[2].address != secondary.slots[1].address
    assert primary.slots[2].address in {address for name, address in symbols.items() if name.startswith("?draw@Label")}


@pytest.mark.parametrize("body", ["__builtin_trap()", "for(;;)sink=1", "sink=7;return 0"])
@pytest.mark.parametrize("bits", [32, 64])
def test_pure_slots_are_found_when_the_handler_is_linked_in(bits: int, body: str) -> None:
    data, symbols = shapes_pe(bits, "-O2", f"-DOWN_HANDLER={body}")
    assert "_purecall" not in load_image(data).imports.values()
    assert slots_in(classes_in(data), symbols) == SLOTS


def test_a_file_of_visual_c_6_gives_the_same_classes() -> None:
    """Its base descriptors end before the link to a hierarchy. This one has no relocations or code flags either."""
    data, symbols = shapes_pe()
    image, old = load_image(data), bytearray(data)
    (header,) = struct.unpack_from("<I", data, 0x3C)
    for index, section in enumerate(image.sections):
        entry = header + 248 + 40 * index
        struct.pack_into("<I", old, entry + 36, 0xC000_0040)
        (file_offset,) = struct.unpack_from("<I", data, entry + 20)
        for name, address in symbols.items():
            if name.startswith("??_R1") and image.section_at(address) is section:
                old[file_offset + address - section.address + 20] &= ~0x40
                struct.pack_into("<I", old, file_offset + address - section.address + 24, 0xDEAD_BEEF)
    assert old.count(struct.pack("<I", 0xDEAD_BEEF)) > 15
    assert ".reloc" not in [section.name for section in image.sections]
    assert classes_in(bytes(old)) == classes_in(data)


@pytest.mark.parametrize("build", ["gcc pie", "gcc static", "clang"])
def test_destructors_that_gcc_leaves_null_are_counted(build: str) -> None:
    classes = classes_in(shapes_elf(build, "-DDESTRUCTOR")[0])
    assert [slot.kind for slot in classes["Shape"].vtables[0].slots] == ["pure", "new", "pure", "new", "new"]
    assert [slot.kind for slot in classes["Circle"].vtables[0].slots[4:]] == ["overridden", "new"]


@pytest.mark.parametrize("build", ["pe", "gcc pie"])
def test_a_table_ends_at_an_address_that_64_bit_code_stores_in_an_object(build: str) -> None:
    data, _ = shapes_pe(64) if build == "pe" else shapes_elf(build)
    image, table = load_image(data), classes_in(data)["Ring"].vtables[0]
    method = table.slots[4].address
    index, code = next(each for each in enumerate(image.sections) if each[1].name == ".text")
    load = b"\x48\x8d\x05" + struct.pack("<i", table.address + 4 * 8 - (method + 7)) + b"\x48\x89\x01"
    start = method - code.address
    image.sections[index] = replace(code, data=code.data[:start] + load + code.data[start + len(load) :])
    assert next(each for each in find_classes(image) if each.name == "Ring").vtables[0].slots == table.slots[:4]


@pytest.mark.parametrize(("bits", "optimisation"), [(32, "-O0"), (32, "-O2"), (64, "-O0"), (64, "-O2")])
def test_a_table_is_whole_where_code_takes_the_address_of_a_slot(bits: int, optimisation: str) -> None:
    base = "/base:0x140000000" if bits == 64 else "/base:0x400000"
    sources = FIXTURES / "hooked_classes.cpp", FIXTURES / "slot_hooks.cpp"
    classes = classes_in(build_pe(sources, bits, optimisation, link_options=(base,)).data)
    assert {name: len(each.vtables[0].slots) for name, each in classes.items()} == {"Pump": 6, "Valve": 2}


def test_a_file_without_rtti_has_no_classes() -> None:
    assert classes_in(shapes_pe(32, "-O2", "-fno-rtti")[0]) == {}
    assert classes_in(shapes_elf("gcc pie", "-fno-rtti")[0]) == {}
