"""Serialisers that allocate their own buffer and have imports write parts of it, and type ids from outside them."""

import ctypes
import json
import random
import re
import struct
from dataclasses import replace

import pytest
from executable_builder import FIXTURES, build_pe
from layout_checks import image_and_classes, random_values, recovered_layouts
from order_assembly import assembly_source, build_assembled_orders
from order_programs import (
    FEW_ORDERS,
    HEAD,
    IMPORTS,
    ORDERS,
    STORE,
    UNMADE_ID,
    Order,
    build_orders,
    build_orders_library,
    place,
    source_file,
)

from lastro.binary.wire.emulation.signatures import read_signature
from lastro.binary.wire.encoding import encode
from lastro.binary.wire.layouts import Layouts, Message
from lastro.binary.wire.objects import build_object
from lastro.binary.wire.recovery import recover_layouts
from lastro.core.errors import BadInputError

SMALL = tuple(Order(f"Small{index}", 0x50 + index, place(["u32"] * index)) for index in range(4))


def recovered(built):
    return recovered_layouts(built.path, "Order", None)


def recovered_after_edit(old, new, slot=None):
    source = assembly_source(SMALL, "__EH_prolog")
    assert old in source
    built = build_pe((source_file(source.replace(old, new), ".s"),), 32, "-O1", imports=IMPORTS)
    return recovered_layouts(built.path, "Order", slot)


def check_against_source(layouts, orders):
    assert (layouts.slot, len(layouts.messages)) == (6, len(orders))
    assert [
        (each, layouts.messages[each.name]) for each in orders if not each.matches(layouts.messages[each.name])
    ] == []


def test_all_messages_in_the_manner_of_visual_cpp_6():
    layouts = recovered(build_assembled_orders(ORDERS))
    check_against_source(layouts, ORDERS)
    assert re.search(r"makes 103 messages, by the type id in offset 1 ", layouts.notes[-1])
    others = {each.type_id: each.type_id_from for each in layouts.messages.values() if each.type_id_from != "factory"}
    assert others == {UNMADE_ID: "constructor"}


def test_a_prologue_helper_that_is_linked_in():
    check_against_source(recovered(build_assembled_orders(FEW_ORDERS, "linked_prolog")), FEW_ORDERS)


@pytest.mark.parametrize(
    "options",
    ["-O0", "-O1", "-O2 -DIMPORTED_CONSTRUCTOR", "-Os -fno-omit-frame-pointer -march=i386", "-Oz -fno-jump-tables"],
)
def test_each_shape_as_clang_compiles_it(options):
    check_against_source(recovered(build_orders(FEW_ORDERS, *options.split())), FEW_ORDERS)


@pytest.mark.parametrize("options", ["-O2", "-Os -DIMPORTED_CONSTRUCTOR"])
def test_type_ids_that_appear_only_where_messages_are_built(options):
    layouts = recovered(build_orders(FEW_ORDERS, *options.split(), has_factory=False))
    check_against_source(layouts, FEW_ORDERS)
    assert {each.type_id_from for each in layouts.messages.values()} == {"constructor"}


def test_neither_a_size_nor_a_placeholder_is_taken_for_a_type_id():
    layouts = recovered(build_assembled_orders(tuple(replace(each, numbering="none") for each in SMALL)))
    assert [each.type_id for each in layouts.messages.values()] == [each.type_id for each in SMALL]
    layouts = recovered_after_edit("movzx eax, byte ptr [eax + 1]", "mov eax, [registry]")
    assert {each.type_id_from for each in layouts.messages.values()} == {"constructor"}
    unnumbered = build_orders(tuple(replace(each, type_id=7) for each in SMALL), "-O1", has_factory=False)
    assert {each.type_id for each in recovered(unnumbered).messages.values()} == {None}
    assert "was found to give the type ids" in recovered(unnumbered).notes[-1]


@pytest.mark.parametrize(
    ("old", "new", "shift"),
    [
        pytest.param("movzx eax, byte ptr [eax + 1]", "nop", 0, id="the number is an argument"),
        pytest.param("byte ptr [eax + 1]; add eax, -65", "word ptr [eax]; sub eax, 1065", 1000, id="two bytes"),
        pytest.param("add eax, -65; cmp eax, 105\nja refused", "sub al, 65", 0, id="a table with no check"),
        pytest.param("mov [esi + 13], bl", "mov ecx, [registry]; mov eax, [ecx]; push 1; call [eax]", 0, id="a call"),
    ],
)
def test_other_forms_of_factory(old, new, shift):
    messages = recovered_after_edit(old, new).messages.values()
    assert [(each.type_id - shift, each.type_id_from) for each in messages] == [(o.type_id, "factory") for o in SMALL]


def test_a_number_that_contradicts_the_factory_is_noted():
    messages = recovered_after_edit("mov byte ptr [esi + 8], 82", "mov byte ptr [esi + 8], 99").messages
    assert messages["Small2"].type_id == 82
    assert messages["Small2"].notes[-1] == "Where it is built, it is given the type id 0x63."


def test_where_the_analysis_stopped_is_said():
    old, new = "call reserve; mov edi", 'call dword ptr ["__imp_?Shuffle@Stamp@@QAEXH@Z"]; mov edi'
    stop = r"in Small0 the analysis stopped at 0x40\w+, where the code calls \?Shuffle@Stamp"
    with pytest.raises(BadInputError, match=rf"no slot of 'Order' looks like a serialiser.*\n  slot 6: {stop}"):
        recovered_after_edit(old, new)
    with pytest.raises(BadInputError, match=rf"slot 6 writes nothing .*: {stop}"):
        recovered_after_edit(old, new, slot=6)


@pytest.mark.parametrize(("slot", "reason"), [(7, "returns without"), (8, "as a reader does"), (9, "as a copy does")])
def test_a_size_a_deserialiser_and_a_copy_are_not_serialisers(slot, reason):
    with pytest.raises(BadInputError, match=f"{reason}.*try slot 6,"):
        recover_layouts(*image_and_classes(build_orders(FEW_ORDERS, "-O1").path), "Order", slot)


def test_two_slots_that_serialise_are_not_chosen_between():
    with pytest.raises(BadInputError, match="slots 6 and 9 of 'Order' each look like the serialiser"):
        recovered_after_edit("unpack, nothing", "unpack, Small0_pack")


UNUSUAL = {
    "Plain": "imported[4] u8 u32",
    "Unchecked": "imported[4] u8 u16",
    "Zeroed": "imported[4] u8 u16",
    "Roomy": "imported u8 u16",
    "Stamped": "imported[4] u8 imported[6] u8",
    "Pointed": "imported[4] u8 imported",
    "Twice": "imported[4] u8 imported imported",
    "Optional": "imported[4] u8 u8 u32",
    "Miscounted": "imported[7] u8 u32",
    "Prefixed": "imported[4] u8 unknown[2] imported",
    "Chosen": "imported u8 imported unknown",
    "Counted": "imported u8 unknown",
    "Shuffled": "imported u8 unknown",
}


def test_what_an_import_hides_is_not_guessed():
    built = build_pe((FIXTURES / "allocating_serialisers.cpp",), 32, "-O0", ("-fno-builtin",), imports=IMPORTS)
    messages = recovered(built).messages
    forms = {name: " ".join(re.findall(r":([\w\[\]]+)", str(each))) for name, each in messages.items()}
    assert list(forms.items()) == list(UNUSUAL.items())
    assert messages["Miscounted"].confidence == "low"
    assert messages["Pointed"].fields[-1].pointers == [0x10]


def test_built_objects_are_sent_as_encode_says():
    built, engine = build_orders_library(FEW_ORDERS)
    send = ctypes.CDLL(str(engine.path), ctypes.RTLD_GLOBAL).send_order
    slide = ctypes.cast(ctypes.CDLL(str(built.path)).start, ctypes.c_void_p).value - built.address("start")
    memory, wire, rng = ctypes.create_string_buffer(4096), ctypes.create_string_buffer(4096), random.Random(1)
    messages = recovered_layouts(built.path, "Order", None).messages
    orders = [each for each in FEW_ORDERS if "Caption" not in dict(each.sent)]
    for order in orders * 10:
        message = messages[order.name]
        values = random_values(message.fields[1:], rng)
        memory.raw = build_object(message, values, ctypes.addressof(memory), 8, slide)
        length = send(memory, wire)
        assert wire.raw[:length] == encode(message, values | {"header": bytes([0, order.type_id, 0xFF, 0xFF])})


@pytest.fixture(scope="module")
def layouts(tmp_path_factory):
    path = tmp_path_factory.mktemp("layouts") / "layouts.json"
    recovered(build_assembled_orders(ORDERS)).write(path)
    return Layouts.read(path)


def test_an_imported_field_is_encoded_from_its_bytes(layouts):
    message, values = layouts.message(ORDERS[0].name), {"field_c": 1, "field_10": 2, "field_14": "020000000000"}
    assert encode(message, values | {"header": "0091ffff"}).hex() == "0091ffff" + "01" + "02000000" + "020000000000"
    with pytest.raises(BadInputError, match=re.escape(f"header: has no value; give the bytes that {HEAD} writes")):
        encode(message, values)
    with pytest.raises(BadInputError, match="header: takes 4 bytes, not 1"):
        encode(message, values | {"header": "00"})
    with pytest.raises(BadInputError, match=re.escape(f"field_14: is written by {STORE}, so its form in memory")):
        build_object(message, values, 0, 4)


def test_a_string_is_described_as_the_manual_shows(layouts):
    manual = (FIXTURES.parents[3] / "docs/lastro/how-to/binary-messages.md").read_text()
    string = json.loads(re.search(r"```json\n(\[.*?)```", manual, re.DOTALL)[1])
    content = layouts.message(ORDERS[0].name).model_dump()
    message = Message.model_validate(content | {"fields": content["fields"][:2] + string})
    assert encode(message, {"header": "00000000", "field_c": 1, "text": "hi"})[5:] == b"\4\0\0\0hi\0\0"
    memory = build_object(message, {"field_c": 1, "text": "hi"}, 0, 4)
    assert memory[memory[0x14] :].startswith(b"hi\0")


def test_an_object_gets_the_members_that_its_header_sends(layouts):
    order = ORDERS[13]
    message = layouts.message(order.name)
    memory = build_object(message, {"field_c": 3, "field_9": 5}, 0, 4)
    assert struct.unpack_from("<4xI5B", memory) == (1, order.type_id, 5, 0xFF, 0, 3)
    with pytest.raises(BadInputError, match=r"header: is written by .* leave it out"):
        build_object(message, {"field_c": 3, "header": "00000000"}, 0, 4)
    unplaced = recovered(build_orders(FEW_ORDERS, "-O2", "-DIMPORTED_CONSTRUCTOR")).message(order.name)
    with pytest.raises(BadInputError, match=r"type_id: .*the member that holds the type id was not found"):
        build_object(unplaced, {"field_c": 3}, 0, 4)


@pytest.mark.parametrize(
    ("name", "popped_bytes"),
    [
        (HEAD, 4),
        ("?StoredSize@Caption@@QBEIXZ", 0),
        ("?Insist@@YAXPBDI0@Z", 0),
        ("??0A@@QAE@EE@Z", 8),
        ("?f@A@@QAGX_JN@Z", 20),
        ("?f@A@@QAE?AVB@@W4E@@@Z", 8),
        ("?f@A@@SGXP6AXHH@ZAAV?$v@HH@@@Z", 8),
        ("?f@A@@QAEXVC@@@Z", None),
    ],
)
def test_what_an_import_pops_follows_from_its_name(name, popped_bytes):
    assert read_signature(name).popped_bytes == popped_bytes
