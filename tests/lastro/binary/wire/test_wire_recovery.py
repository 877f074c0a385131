"""Recovered layouts against the source of fixtures/messages.cpp, and against what its serialisers really write."""

import random
import re
import subprocess
import sys

import pytest
from executable_builder import FIXTURES, build_pe, sample_executable
from layout_checks import build_library, check_against_running_code, image_and_classes, recovered_layouts

from lastro.binary.loading import load_image
from lastro.binary.wire.layouts import Layouts
from lastro.binary.wire.recovery import likely_slots, recover_layouts
from lastro.core.errors import BadInputError

# What follows the type id and the sender, in the order of the ids from 0x41. Each word is member:width.
SENT = {
    "Halt": "",
    "Resign": "",
    "Select": "target:4",
    "Deselect": "target:4",
    "Reselect": "target:4",
    "Group": "group:1",
    "Stance": "stance:2 all:1",
    "Speed": "speed:4",
    "Seed": "seed:8 scale:8",
    "Tribute": "food:4 gold:4 wood:4 receiver:1",
    "Attack": "queued:1 target:4",
    "Move": "queued:1 to:4 to+4:4",
    "Wall": "queued:1 kind:2 from:4 from+4:4 to:4 to+4:4",
    "Explore": "queued:1",
    "Ping": "stamp:4",
    "Pong": "lag:2 stamp:4",
    "Name": "name:24",
    "Stock": "amounts:4 amounts+4:4 amounts+8:4 amounts+12:4 amounts+16:4",
    "Chart": "cells:300 check:2",
    "SelectMany": "count:1 targets[count*4]( 0:4 )",
    "Packed": "count:2 *values[count*2]( 0:2 ) flags:1",
    "Patrol": "queued:1 count:4 *steps[count*8]( 4:4 0:2 )",
    "Route": "queued:1 count:4 points[count*8]( 0:4 4:4 ) loops:1",
    "Chat": "#2 *text$",
    "Save": "file$0 slot:1",
    "Rally": "has_target:1 target:4?has_target flags:1",
    "Scrambled": "key:4 !4",
}
INLINED = "cursor", "indexed", "buffer", "overloaded"
CDECL, STDCALL = "-DCONVENTION=__cdecl", "-DCONVENTION=__stdcall"
PE_BUILDS = [
    (32, "-O2", "direct", ()),
    (64, "-O2", "direct", ()),
    (32, "-O0", "virtual", ()),
    (32, "-Os", "virtual", (STDCALL,)),
    (32, "-O1", "virtual", (CDECL,)),
    (32, "-O2", "imported", ()),
    (64, "-O1", "overloaded", ()),
    (32, "-Os", "typed", ("-march=i386",)),
    (64, "-O0", "typed", ()),
    (32, "-O2", "cursor", ("-march=i386",)),
    (64, "-O2", "indexed", ()),
    (32, "-O2", "buffer", (CDECL,)),
]
ELF_BUILDS = [("-O2", "direct"), ("-O0", "typed"), ("-O1", "virtual"), ("-Os", "cursor"), ("-O3", "buffer")]


def expected_notation(built, name):
    """A line of SENT with the compiler's own offsets for the members."""
    image, _ = image_and_classes(built.path)

    def offset(match):
        return str(image.integer(built.address(f"at_{name}_{match[1]}"), 4) + int(match[2] or 0))

    return re.sub(r"([a-z_]+)(?:\+(\d+))?", offset, f"sender:1 {SENT[name]}".strip())


def notation(fields):
    """Fields in the notation of SENT."""
    members = {field.name: field.member for field in fields}
    words = []
    for field in fields:
        place = f"*{field.pointers[0]}" if field.pointers else field.member
        assert field.order == "little" and not (field.pointers and field.member)
        if field.type == "list":
            words.append(f"{place}[{members[field.count]}*{field.stride}]( {notation(field.element)} )")
        elif field.type == "text":
            words.append(f"{place}${'0' * field.terminated}")
        elif place is None:
            words.append(f"{'!' if field.type == 'unknown' else '#'}{field.size}")
        else:
            words.append(f"{place}:{field.size}" + (f"?{members[field.when.field]}" if field.when else ""))
    return " ".join(words)


def bytewise(text):
    """Inlined code may move neighbouring members at once, so there only the bytes can be compared."""
    return re.sub(r"(\d+):(\d+)", lambda match: " ".join(str(int(match[1]) + at) for at in range(int(match[2]))), text)


def check_against_source(built, slot, style):
    layouts = recovered_layouts(built.path, "Message", slot)
    image, _ = image_and_classes(built.path)
    assert list(layouts.messages) == list(SENT)
    assert layouts.id_slot == slot - 2
    for type_id, (name, message) in enumerate(layouts.messages.items(), 0x41):
        header, *fields = message.fields
        assert (message.type_id, header.name, header.type, header.value) == (type_id, "type_id", "u8", type_id)
        found, expected = notation(fields), expected_notation(built, name)
        if style in INLINED or (style == "typed" and name == "Seed" and image.pointer_bytes == 4):
            found, expected = bytewise(found), bytewise(expected)
        assert (name, found) == (name, expected)
        assert message.object_size in (None, image.integer(built.address(f"size_{name}"), 4))
        assert (message.confidence == "unknown") == (name == "Scrambled")


@pytest.mark.parametrize(("bits", "optimisation", "style", "flags"), PE_BUILDS, ids=str)
def test_windows_layouts_match_the_source(bits, optimisation, style, flags):
    check_against_source(sample_executable(bits, optimisation, style, flags), 3, style)


@pytest.mark.parametrize(("optimisation", "style"), ELF_BUILDS)
def test_elf_layouts_match_the_source(optimisation, style):
    check_against_source(build_library("messages.cpp", optimisation, style), 4, style)


@pytest.mark.parametrize("bits", [32, 64])
def test_addresses_and_sizes_match_the_linker_map(bits):
    built = sample_executable(bits)
    image, _ = image_and_classes(built.path)
    messages = recovered_layouts(built.path, "Message", 3).messages
    for name, message in messages.items():
        vtables = {address for symbol, address in built.symbols.items() if symbol.startswith(f"??_7{name}@@")}
        assert {vtable.address for vtable in message.vtables} == vtables
        assert message.object_size == image.integer(built.address(f"size_{name}"), 4)
        assert message.confidence == ("unknown" if name == "Scrambled" else "high")
    serialisers = {symbol.split("@")[1]: at for symbol, at in built.symbols.items() if symbol.startswith("?serialise@")}
    for name, owner in ("Wall", "Wall"), ("Halt", "Message"), ("Explore", "Order"), ("Deselect", "Select"):
        assert messages[name].serialiser == serialisers[owner]
    assert messages["Pong"].base_offset == bits // 4
    assert 0 < messages["Scrambled"].unknowns[0].address - serialisers["Scrambled"] < 200
    assert [field.offset for field in messages["Packed"].fields] == [0, 1, 2, 4, None]


def test_a_writer_whose_code_is_not_seen_lowers_the_confidence():
    message = recovered_layouts(sample_executable(32, "-O2", "imported", ()).path, "Message", 3).messages["Select"]
    assert message.confidence == "medium"
    assert "?write@Stream@@" in message.notes[0]


@pytest.mark.parametrize(("optimisation", "style"), ELF_BUILDS)
def test_the_real_serialisers_write_what_encode_does(optimisation, style):
    built = build_library("messages.cpp", optimisation, style)
    check_against_running_code(built, recovered_layouts(built.path, "Message", 4))


EXPRESSIBLE = "Swapped Narrowed Spanned Flagged Chosen Twice Sized Behind Capped"
# With the number of bytes that may be claimed before the first unknown part.
INEXPRESSIBLE = {"Either": 6, "Both": 10, "Clamped": 2, "Indexed": 2, "Coded": 2, "Versioned": 6, "Nested": 2}
INEXPRESSIBLE |= {"Chained": 2, "Sparse": 3, "Scaled": 2, "Hashed": 6, "Endless": 6, "Backward": 6}
INEXPRESSIBLE |= {"Masked": 3, "Paired": 3}


def check_unusual(layouts):
    for type_id, name in enumerate(EXPRESSIBLE.split(), 300):
        message = layouts.messages[name]
        assert (name, message.unknowns, message.type_id, message.type_id_from) == (name, [], type_id, "constructor")
    for name, known_bytes in INEXPRESSIBLE.items():
        message = layouts.messages[name]
        assert (name, message.confidence) == (name, "unknown")
        first = message.unknowns[0]
        assert first.address and first.reason and first.offset <= known_bytes, name
    messages = layouts.messages
    assert messages["Swapped"].fields[1].order == "big"
    flagged = {field.name: field for field in messages["Flagged"].fields}
    masks = [each.when.mask << 8 * (flagged[each.when.field].offset - 2) for each in flagged.values() if each.when]
    assert masks == [4, 0x100]
    assert messages["Chosen"].fields[2].when.equals == 77
    assert (messages["Sized"].fields[2].count_scale, messages["Sized"].fields[2].count_extra) == (4, 2)
    assert messages["Capped"].fields[2].count_max == 20


@pytest.mark.parametrize(("bits", "optimisation", "style"), [(32, "-O0", "direct"), (64, "-O1", "cursor")])
def test_what_a_layout_cannot_express_is_unknown(bits, optimisation, style):
    built = build_pe((FIXTURES / "unusual_serialisers.cpp",), bits, optimisation, (f"-DSTYLE_{style}",))
    check_unusual(recovered_layouts(built.path, "Packet", 0))


def test_the_less_usual_layouts_hold_when_run():
    built = build_library("unusual_serialisers.cpp", "-O2", "typed")
    layouts = recovered_layouts(built.path, "Packet", 0)
    check_unusual(layouts)
    check_against_running_code(built, layouts)


def test_the_idioms_of_visual_cpp_6():
    built = build_pe((FIXTURES / "visual_cpp_6_serialisers.cpp",), 32, "-O1")
    messages = recovered_layouts(built.path, "Command", 0).messages
    assert {name: (each.type_id, notation(each.fields[1:])) for name, each in messages.items()} == {
        "Framed": (1, "8:4 4:2"),
        "Copied": (2, "4:4 8[4*1]( 0:1 )"),
        "Named": (3, "4$0"),
        "Floating": (4, "4:4 8:2 10:1"),
    }
    assert [field.type for field in messages["Floating"].fields] == ["u8", "f32", "u16", "bool"]
    assert {message.type_id_from for message in messages.values()} == {"serialiser"}


def test_a_recovered_file_reads_back(tmp_path):
    layouts = recover_layouts(*image_and_classes(sample_executable().path), "message", 3, id_slot=1, sha256="ab" * 32)
    layouts.write(tmp_path / "layouts.json")
    assert Layouts.read(tmp_path / "layouts.json") == layouts
    assert (layouts.origin, layouts.checked, layouts.sha256) == ("recovered", False, "ab" * 32)


@pytest.mark.parametrize(
    ("base", "slot", "id_slot", "complaint"),
    [
        ("Mesage", 3, None, "did you mean 'Message'"),
        ("Halt", 3, None, "no subclass.*try its base 'Message'"),
        ("Message", 9, None, "no slot 9, only 0 to 4; try slot 3,"),
        ("Message", -1, None, "no slot -1"),
        ("Message", 4, None, "slot 4 writes nothing.*try slot 3,"),
        ("Message", 0, None, "slot 0 writes nothing.*try slot 3,"),
        ("Message", 3, 4, "slot 4 .* returns no constant.*try slot 1"),
        ("Listener", 0, None, "no slot looks like a serialiser"),
    ],
)
def test_a_wrong_base_or_slot_is_explained(base, slot, id_slot, complaint):
    with pytest.raises(BadInputError, match=complaint):
        recover_layouts(*image_and_classes(sample_executable().path), base, slot, id_slot=id_slot)


def test_only_the_serialiser_looks_like_one():
    assert likely_slots(*image_and_classes(sample_executable(64).path), "Message") == [3]


def test_damaged_code_gives_layouts_or_a_complaint():
    built, rng = sample_executable(), random.Random(7)
    (code,) = [section for section in image_and_classes(built.path)[0].sections if section.is_code]
    start, unknown_count = built.data.index(code.data[:64]), 0
    for _ in range(4):
        data = bytearray(built.data)
        for _ in range(25):
            data[start + rng.randrange(len(code.data))] = rng.randrange(256)
        try:
            layouts = recover_layouts(load_image(bytes(data)), image_and_classes(built.path)[1], "Message", 3)
        except BadInputError:
            continue
        unknown_count += sum(bool(message.unknowns) for message in layouts.messages.values())
    assert unknown_count > 8


def test_recovery_does_not_import_numpy():
    code = "import sys, lastro.binary.wire.recovery; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
