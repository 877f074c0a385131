"""Layouts recovered from fixtures/common_serialisers.cpp."""

import re

import pytest
from executable_builder import FIXTURES, build_pe
from layout_checks import build_library, check_against_running_code, recovered_layouts

from lastro.binary.wire.encoding import encode
from lastro.binary.wire.objects import build_object
from lastro.core.errors import BadInputError


@pytest.fixture(params=[(32, "-O2", "direct"), (64, "-O1", "cursor")], ids=str)
def built(request):
    bits, optimisation, style = request.param
    return build_pe((FIXTURES / "common_serialisers.cpp",), bits, optimisation, (f"-DSTYLE_{style}",))


@pytest.fixture
def messages(built):
    return recovered_layouts(built.path, "Note", 0).messages


@pytest.mark.parametrize(
    ("name", "limit"), [("Guarded", 400), ("Stopped", 350), ("Trimmed", 1000), ("Signed", 127), ("Free", None)]
)
def test_a_limit_on_a_length_is_found_and_shown(messages, name, limit):
    message = messages[name]
    assert (message.fields[-1].count_max, message.confidence) == (limit, "high")
    assert (f"<={limit}]" in str(message)) == (limit is not None)


def test_a_limit_too_great_to_try_lowers_the_confidence(messages):
    message = messages["Vast"]
    assert 49_990 <= message.fields[-1].count_max <= 50_000
    assert message.confidence == "medium"
    assert any("not tried" in note for note in message.notes)


def test_a_length_that_sends_something_else_is_noted(messages):
    message = messages["Odd"]
    assert (message.fields[-1].count_max, message.confidence) == (3, "medium")
    assert any("more than 3 are not understood" in note for note in message.notes)


def test_a_comparison_that_has_no_branch_of_its_own_is_tried(messages):
    assert messages["Excepted"].confidence == "unknown"


@pytest.mark.parametrize(("name", "type_id", "sizes"), [("Left", 1, [1, 1, 4]), ("Diamond", 2, [1, 1, 4, 2, 1])])
def test_a_virtual_base_is_reached_through_the_vbtable(built, name, type_id, sizes):
    layouts = recovered_layouts(built.path, "Note", 0)
    message, word = layouts.messages[name], layouts.pointer_bytes
    assert (message.confidence, message.type_id, [field.size for field in message.fields]) == ("high", type_id, sizes)
    assert message.fields[1].member == message.base_offset + word
    tables = {address for symbol, address in built.symbols.items() if symbol.startswith(f"??_8{name}@@")}
    assert {table.address for table in message.vbtables} == tables
    memory = build_object(message, {field.name: 9 for field in message.fields[1:]}, 0x900000, word)
    assert {int.from_bytes(memory[each.offset :][:word], "little") for each in message.vbtables} == tables


FORMS = {
    "Widened": "i32(i16) u32(u16)",
    "WideCount": "u32(u8) list[_]{u16}",
    "Masked": "unknown[4]",
    "Unsigned": "unknown[4]",
    "Unless": "u32 u32?!_ u16",
    "Missing": "u32 u32?_==4294967295",
    "Present": "u32 u32?_!=4294967295",
    "Clear": "u8 u32?!_&0x4",
    "Narrow": "u8 u32?_",
    "Parallel": "u8 list[_]{u16 u32*4}",
    "Pointed": "u32 list[_]{u16 u32}",
    "Mixed": "u8 list[_]{u16 u32}",
    "Ranged": "u16 list[_]{u32}",
    "Patched": "u16=0x8 u32 u16",
    "PatchedList": "u16=4*len(_)+3 u8 list[_]{u32}",
    "Placed": "unknown[2] u32",
}


def form(message):
    """The layout after the sender, without names and offsets."""
    text = re.sub(r"\w+:|@[\w>]+", "", " ".join(map(str, message.fields[1:])))
    return re.sub(r"field_\w+|length", "_", text)


def test_the_forms_match_the_source(messages):
    assert {name: form(messages[name]) for name in FORMS} == FORMS
    assert messages["Narrow"].confidence == "medium"


def test_elements_behind_pointers_keep_their_offsets(messages):
    assert [(part.pointers, part.member) for part in messages["Pointed"].fields[-1].element] == [([0], 52), ([0], 48)]
    assert {field.member for field in messages["Three"].fields if field.pointers} <= {48}


def test_a_global_that_is_sent_is_named(built, messages):
    assert f"the global at {built.address('?seat@@3EA'):#x}" in messages["Global"].unknowns[0].reason


def test_a_widened_member_takes_only_what_it_can_hold(messages):
    names = [field.name for field in messages["Widened"].fields]
    assert encode(messages["Widened"], dict(zip(names, [1, -2, 3], strict=True))).hex() == "01feffffff03000000"
    with pytest.raises(BadInputError, match="from -32768 to 32767"):
        encode(messages["Widened"], dict(zip(names, [1, 40000, 3], strict=True)))


def test_the_layouts_hold_when_run():
    built = build_library("common_serialisers.cpp", "-O2", "typed")
    layouts = recovered_layouts(built.path, "Note", 0)
    assert [name for name, text in FORMS.items() if layouts.messages[name].unknowns and "unknown" not in text] == []
    check_against_running_code(built, layouts)
