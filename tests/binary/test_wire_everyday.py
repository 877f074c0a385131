"""Layouts recovered from fixtures/everyday.cpp."""

import pytest
from building import FIXTURES, build_pe
from test_wire_recovery import check_against_running_code, library, recovered

from lastro.binary.wire.objects import build_object


@pytest.fixture(params=[(32, "-O2", "direct"), (64, "-O1", "cursor")], ids=str)
def built(request):
    bits, optimisation, style = request.param
    return build_pe((FIXTURES / "everyday.cpp",), bits, optimisation, (f"-DSTYLE_{style}",))


@pytest.fixture
def messages(built):
    return recovered(built.path, "Note", 0).messages


@pytest.mark.parametrize(("name", "limit"), [("Guarded", 400), ("Stopped", 350), ("Trimmed", 1000), ("Free", None)])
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
    layouts = recovered(built.path, "Note", 0)
    message, word = layouts.messages[name], layouts.pointer_bytes
    assert (message.confidence, message.type_id, [field.size for field in message.fields]) == ("high", type_id, sizes)
    assert message.fields[1].member == message.base_offset + word
    tables = {address for symbol, address in built.symbols.items() if symbol.startswith(f"??_8{name}@@")}
    assert {table.address for table in message.vbtables} == tables
    memory = build_object(message, {field.name: 9 for field in message.fields[1:]}, 0x900000, word)
    assert {int.from_bytes(memory[each.offset :][:word], "little") for each in message.vbtables} == tables


def test_the_layouts_hold_when_run():
    built = library("everyday.cpp", "-O2", "typed")
    check_against_running_code(built, recovered(built.path, "Note", 0))
