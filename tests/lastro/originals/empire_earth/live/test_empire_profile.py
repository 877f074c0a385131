"""The profile as shipped, against what is published. No program runs."""

import hashlib
import json
import re
import struct
import tomllib
from pathlib import Path

import pefile
import pytest
from order_assembly import build_assembled_orders
from order_programs import Order, place

from lastro.binary.wire.layouts import Field, Message, VtablePointer
from lastro.binary.wire.objects import build_object
from lastro.core.errors import BadInputError, EngineError, LastroError
from lastro.live import launch
from lastro.live.profile.builds import identify
from lastro.live.profile.loader import find_profile
from lastro.originals.empire_earth.live import PROFILE, messages
from lastro.originals.empire_earth.rules.counterparts import TYPE_SECTIONS, counterparts

ROOT = Path(__file__).parents[5]
MANUAL = (ROOT / "docs/case-studies/empire-earth-live.md").read_text()
STATE = tomllib.loads(PROFILE.with_name("state.toml").read_text())
GAPS = {
    name: entry["unknown"]
    for table in ("constants", "values", "guards")
    for name, entry in STATE[table].items()
    if isinstance(entry, dict)
}


def test_every_address_and_offset_is_a_published_one(published):
    text = json.dumps([STATE[table] for table in ("clock", "guards", "values", "structures", "functions")])
    pair = r"\[(0x\w+), (0x\w+)\]\[edition\]"
    rows = {(row["base_game"], row["expansion"]) for row in published}
    assert len(re.findall(pair, text)) > 25
    assert set(re.findall(pair, text)) <= rows
    common = {base for base, expansion in rows if expansion in (base, "")}
    assert set(re.findall(r"0x[0-9A-F]+", re.sub(pair, "", text))) <= common


def test_every_command_sends_published_fields_and_has_a_proof():
    profile = find_profile(PROFILE)
    assert len(profile.provable) >= 20
    for name in profile.provable:
        command = profile.commands[name]
        assert command.proof, name
        row = re.search(rf"^\| `{name}\b[^|]*\|([^|]*)\|", MANUAL, re.MULTILINE)
        for sending in command.send:
            fields = {field.name for field in messages.published().message(sending.message).fields[2:]}
            assert set(sending.values) - {"sender"} == fields, name
            assert sending.message in row[1]


def test_names_are_those_of_the_tables():
    names = find_profile(PROFILE).engine.names
    assert names["type"] == {each.name: each.place for each in counterparts(*TYPE_SECTIONS)}
    assert names["research"] == {each.name: each.place for each in counterparts("researches")}


@pytest.mark.parametrize("name", GAPS)
def test_a_gap_has_a_recipe_and_an_open_question(name):
    assert "`lastro " in GAPS[name]
    assert f"`{name}`" in MANUAL
    assert any(f"`{name}`" in path.read_text() for path in (ROOT / "knowledge/questions").iterdir())


def test_no_proof_is_shipped():
    assert "Unproved" in find_profile(PROFILE).notes
    assert not (ROOT / "knowledge/proofs/empire-earth.json").exists()


@pytest.mark.parametrize(
    ("edition", "size_bytes", "build"),
    [
        ("base_game", 6_321_664, "gog"),
        ("expansion", 6_262_784, "expansion-gog"),
        ("expansion", 6_278_504, "expansion-steam"),
    ],
)
def test_a_build_is_known_by_its_marks(new_workspace, tmp_path, edition, size_bytes, build):
    path = tmp_path / "game.exe"
    path.write_bytes(new_workspace(edition).game.data.ljust(size_bytes, b"\0"))
    assert identify(find_profile(PROFILE), path).name == build


def test_the_build_of_october_2001_is_known_and_gets_no_address_of_another(new_workspace, tmp_path):
    workspace = new_workspace()
    image = pefile.PE(data=workspace.game.data)
    image.sections[-1].Misc_VirtualSize = 0x452000 - image.sections[-1].VirtualAddress
    image.OPTIONAL_HEADER.SizeOfImage, image.FILE_HEADER.TimeDateStamp = 0x452000, 0x3BC74CF2
    (path := tmp_path / "Empire Earth.exe").write_bytes(image.write()[:4_050_944])
    assert identify(find_profile(PROFILE), path).name == "october-2001-variant"
    with pytest.raises(LastroError, match="October 2001, to which the published addresses do not apply"):
        launch(PROFILE, path, display="none")


def test_every_address_is_chosen_by_the_edition_which_the_build_of_october_2001_lacks():
    tables = [tomllib.loads(path.read_text()) for path in PROFILE.parent.glob("*.toml")]
    text = json.dumps([{key: each for key, each in table.items() if key != "builds"} for table in tables])
    numbers = re.findall(r"0x[0-9A-Fa-f]+", re.sub(r"\[0x\w+, 0x\w+\]\[edition\]", "", text))
    assert [each for each in numbers if 0x400000 <= int(each, 16) < 0x1000000] == []
    for name in "october-2001", "october-2001-variant":
        assert "unknown" in STATE["builds"][name]["constants"]["edition"]


def test_a_build_with_one_wrong_mark_is_refused(new_workspace, tmp_path):
    data = new_workspace().game.data
    for changed in data + b"\0", data.replace(b"\xe8\xcc\xcc", b"\x55\xcc\xcc", 1):
        (tmp_path / "game.exe").write_bytes(changed)
        with pytest.raises(BadInputError):
            identify(find_profile(PROFILE), tmp_path / "game.exe")


def _layout(*payload):
    header = [Field(name="checksum", type="unknown", size=4), Field(name="from", type="u8", member=0xA)]
    return Message(vtables=[VtablePointer(offset=0, address=0x830000)], fields=[*header, *payload])


def test_members_that_the_compiler_merged_or_narrowed_get_their_bytes():
    payload = messages.pack_payload(
        "EEMHackANewUnit", {"object_type": 32, "at": [3.5, 4.5], "player": 2}, lambda: ["i32", "i32"]
    )
    layout = _layout(
        Field(name="narrow", type="i32", member=0x1C, member_size=2),
        Field(name="merged", type="u64", member=0x10),
        Field(name="last", type="u8", member=0x1E),
    )
    memory = build_object(*messages.fill_layout("EEMHackANewUnit", layout, 1, payload), 0, 4)
    assert struct.unpack_from("<I6xB5xii4xhB", memory) == (0x830000, 1, 3, 4, 32, 2)


def test_messages_are_built_from_serialisers_like_those_of_october_2001(tmp_path, monkeypatch):
    monkeypatch.setenv("LASTRO_CACHE", str(tmp_path))
    orders = (
        Order("EEMPathTo", 0x4D, place(["u32"] * 3 + ["u8"] * 4)),
        Order("EEMAttackUnit", 0x4C, place(["u32", "u8"], [1, 0])),
        Order("EEMHaltSelectedGroup", 0x58, (), numbering="none"),
    )
    built = build_assembled_orders(orders)
    layouts = messages.recovered(built.path, hashlib.sha256(built.data).hexdigest())

    def build(name, **values):
        payload = messages.pack_payload(name, values, list)
        return build_object(*messages.fill_layout(name, layouts.message(name), 2, payload), 0, 4)

    attack = build("EEMAttackUnit", target=0x2000007, queued=1, convert=0)
    assert struct.unpack_from("<4xI5B3xB3xi", attack) == (1, 0x4C, 0xFF, 2, 0, 2, 1, 0x2000007)
    assert build("EEMHaltSelectedGroup")[8] == 0x58
    with pytest.raises(BadInputError, match="this build's EEMAttackUnit has no 'convert'"):
        build("EEMAttackUnit", target=7, queued=1, convert=1)


def test_a_layout_that_disagrees_with_the_published_one_is_not_used():
    payload = messages.pack_payload("EEMAddPatrolPoint", {"at": [1, 2]}, lambda: ["f32", "f32"])
    with pytest.raises(EngineError, match=r"published with 8 bytes.*point_form"):
        messages.fill_layout(
            "EEMAddPatrolPoint", _layout(Field(name="at", type="bytes", size=12, member=16)), 1, payload
        )
    with pytest.raises(BadInputError, match="point_form is 'f32'"):
        messages.pack_payload("EEMAddPatrolPoint", {"at": [1, 2]}, lambda: "f32")
