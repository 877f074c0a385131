"""The layout file as a user edits it, encoding by it, and the published layouts that ship."""

import csv
import json
import struct
from pathlib import Path

import pytest

import lastro
from lastro.binary.wire.encoding import encode
from lastro.binary.wire.layouts import Layouts, Message
from lastro.binary.wire.objects import build_object
from lastro.core.errors import BadInputError

SHIPPED = Path(lastro.__file__).parent / "originals/empire_earth/messages.json"
TABLE = Path(__file__).parents[5] / "shared/empire-earth/tables/messages.csv"
STEP = [{"name": "x", "type": "f32", "member": 0}, {"name": "delay", "type": "i16", "order": "big", "member": 4}]
FIELDS = [
    {"name": "type_id", "type": "u8", "value": 7},
    {"name": "count", "type": "u8", "member": 4},
    {"name": "steps", "type": "list", "count": "count", "stride": 8, "pointers": [8], "member": 0, "element": STEP},
    {"name": "named", "type": "bool", "member": 5},
    {"name": "name", "type": "text", "terminated": True, "when": {"field": "named"}, "member": 12},
]
PATROL = Message.model_validate({"vtables": [{"offset": 0, "address": 0x401000}], "object_size": 20, "fields": FIELDS})
VALUES = {"steps": [{"x": 1.5, "delay": -2}], "named": True, "name": "abc"}


def test_a_message_is_encoded_with_its_count_and_constant():
    assert encode(PATROL, VALUES) == b"\x07\x01" + struct.pack("<f", 1.5) + b"\xff\xfe\x01abc\0"
    assert encode(PATROL, {"steps": [], "named": False}) == b"\x07\0\0"


def test_an_object_is_built_with_what_it_points_to():
    memory = build_object(PATROL, VALUES, 0x9000, 4, slide=0x10)
    assert struct.unpack_from("<IBBxxI4s", memory) == (0x401010, 1, 1, 0x9020, b"abc\0")
    assert struct.unpack_from("<fh", memory, 0x20) == (1.5, -2)


def test_an_object_refuses_what_overruns_it():
    with pytest.raises(BadInputError, match="name: does not fit in the object"):
        build_object(PATROL, VALUES | {"name": "12345678"}, 0x9000, 4)


def test_a_layout_fits_on_a_line():
    assert str(PATROL) == (
        "type_id:u8=0x7 count:u8@0x4 steps:list[count]{x:f32@0x0 delay:i16be@0x4}@0x8>0x0 "
        "named:bool@0x5 name:text+0@0xc?named"
    )


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"stepz": []}, "unknown field 'stepz'; did you mean 'steps'"),
        ({"steps": None}, "steps: expected a list"),
        ({"steps": [3]}, r"steps\[0\]: expected an object with x, delay"),
        ({"steps": [{"x": 1}]}, r"steps\[0\].delay: has no value"),
        ({"steps": [{"x": 1, "delay": 40000}]}, "from -32768 to 32767, not 40000"),
        ({"steps": [{"x": "far", "delay": 1}]}, "expected a number that fits f32"),
        ({"steps": [{"x": 1, "delay": 1}] * 256}, "count: u8 takes a whole number from 0 to 255, not 256"),
        ({"count": 2}, "count: is 2, but 'steps' makes it 1"),
        ({"named": 2}, "from 0 to 1, not 2"),
        ({"named": False}, "name: is sent only when named"),
        ({"name": "a\0b"}, "expected text with no zero"),
        ({"name": b"a\0b"}, "expected text with no zero"),
        ({"name": 5}, "expected text"),
    ],
)
def test_a_bad_value_is_named(change, complaint):
    with pytest.raises(BadInputError, match=complaint):
        encode(PATROL, VALUES | change)


def test_an_unknown_part_is_refused():
    gap = {"name": "rest", "type": "unknown", "address": 0x401234, "reason": "the code runs too long"}
    with pytest.raises(BadInputError, match=r"rest: .* unknown \(the code runs too long at 0x401234\)"):
        encode(Message.model_validate({"fields": [gap]}), {})


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ([FIELDS[0], FIELDS[0]], "two fields are named 'type_id'"),
        ([FIELDS[1] | {"name": "counts"}, FIELDS[2]], "did you mean 'counts'"),
        ([FIELDS[1] | {"size": 2}], "u8 takes 1 bytes, not 2"),
        ([FIELDS[1] | {"type": "bytes"}], "bytes need a size or a count"),
        ([FIELDS[1] | {"type": "list"}], "has an element"),
        ([FIELDS[1] | {"type": "u24"}], "u24"),
        ([FIELDS[1] | {"membr": 3}], "member"),
    ],
)
def test_a_bad_edit_is_named(tmp_path, fields, complaint):
    path = tmp_path / "layouts.json"
    path.write_text(json.dumps({"format": 1, "messages": {"Patrol": {"fields": fields}}}))
    with pytest.raises(BadInputError, match=rf"layouts.json: messages.Patrol.*{complaint}"):
        Layouts.read(path)


def test_the_shipped_layouts_are_marked_as_unchecked():
    layouts = Layouts.read(SHIPPED)
    assert (layouts.origin, layouts.checked, layouts.sha256, len(layouts.messages)) == ("published", False, None, 108)
    assert "Protryon" in layouts.credit
    select = layouts.message("eemselectunit")
    with pytest.raises(BadInputError, match="header: this part of the layout is unknown"):
        encode(select, {"sender": 1, "unit": 5})
    assert encode(Message(fields=select.fields[1:]), {"sender": 1, "unit": 0x01000002}) == b"\1\2\0\0\1"


@pytest.mark.excused
@pytest.mark.skipif(not TABLE.exists(), reason="needs the published table, which is not in the repository")
def test_the_shipped_layouts_agree_with_the_published_table():
    def notation(field):
        if field.type != "unknown":
            return f"{field.name}:{field.type}"
        return "" if field.name == "payload" else f"{field.name}:{field.reason.split()[-1]}"

    with TABLE.open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert {
        name: (message.type_id, " ".join(map(notation, message.fields[2:])) if message.fields[2:] else "(none)")
        for name, message in Layouts.read(SHIPPED).messages.items()
    } == {row["class"]: (int(row["type_id"], 16), row["payload_after_sender_byte"]) for row in rows}
