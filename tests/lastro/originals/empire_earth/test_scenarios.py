"""Scenarios, saved games, civilizations and campaigns."""

import json
import random
import struct

import numpy as np
import pytest
from PIL import Image
from pipeline_tools import assert_damage_is_handled, exported, opened, put, report_of

from lastro.originals.empire_earth.archives import pk01
from lastro.originals.empire_earth.archives.ssa import Ssa
from lastro.originals.empire_earth.scenarios.samples import campaign_list, samples
from lastro.originals.empire_earth.scenarios.terrain import diamond, point_count, tile_count
from lastro.originals.empire_earth.tables.samples import as_files, table_of
from lastro.pipelines import BadInputError, validate
from lastro.pipelines.batch.round_trip import differing_offsets

SIGNALLING_NAN = b"\x01\x00\x80\x7f"
CIVILIZATION = struct.pack("<I5s3I", 5, b"Gauls", 2, 3 * 64 + 23, 700 * 64 + 60)


def string(text):
    return struct.pack("<I", len(text) + 1) + text + b"\0"


def terrain(side_a=2, side_b=1, k=17, attached=b""):
    """Tile n has terrain n, and point n has height n - 4."""
    tiles, points = 2 * side_a * side_b + side_a + side_b, 2 * side_a * side_b + 3 * side_a + 3 * side_b + 1
    start = SIGNALLING_NAN + b"\xaa" * (4 * ((k + 1) // 2))
    data = struct.pack("<iiI", side_a, side_b, k) + start + struct.pack("<I", bool(attached)) + attached
    data += (start + bytes(4)) * (tiles - 1) + struct.pack("<ii", side_a, side_b)
    data += b"".join(struct.pack("<BB", index, 128) for index in range(tiles))
    return data + b"".join(struct.pack("<fB", index - 4, 2) for index in range(points)) + struct.pack("<4I", 5, 6, 7, 8)


TRIGGERS = struct.pack("<I", 1) + string(b"Win") + string(b"At last") + struct.pack("<4B3i", 1, 0, 0, 1, 10, -1, 7)
TRIGGERS += struct.pack("<IBii", 1, 1, 2, 3) + struct.pack("<Iiii", 1, 4, 5, 6) + b"other lists"
SETUP = b"".join(
    struct.pack("<I", 5) + string(b"P%d" % slot) + SIGNALLING_NAN + struct.pack("<4i3B", slot, 2, 3, 5, 0, 1, 2)
    for slot in range(16)
)
SETUP += struct.pack("<10i8B", *range(100, 110), *range(20, 28)) + string(b"Greek") + string(b"First")
SETUP += struct.pack("<iB", -1, 9) + string(b"?") + struct.pack("<I", 2)


def scenario(payloads=None, setup=SETUP, minor=231, name=b"Troy", length=lambda header, chunks: 77):
    payloads = dict.fromkeys(range(1, 10), b"tiny") | {4: terrain(), 6: TRIGGERS} | (payloads or {})
    header = string(name) + string(b"Caf\xe9") + struct.pack("<II", 0, minor) + string(b"Ann") + string(b"2001")
    header += b"\1\2\3\4" + setup + struct.pack(f"<{len(payloads) + 1}I", len(payloads), *payloads)
    header += b"".join(string(b"text %d" % index) for index in range(7)) + struct.pack("<I", 99)
    chunks = b"".join(struct.pack("<4I", 0, minor, key, len(data)) + data for key, data in payloads.items())
    return struct.pack("<I", length(header, chunks)) + header + chunks


def export_of(tmp_path, data):
    manifest, out = exported(tmp_path, {"A.SCN": data})
    assert manifest.files[0].identical, manifest.files[0]
    return manifest.files[0], json.loads((out / "a.scn.json").read_bytes()), out


def test_a_header_and_triggers_laid_out_by_hand_are_decoded(tmp_path):
    report, document, out = export_of(tmp_path, scenario({5: pk01.pack(b"units" * 99), 6: pk01.pack(TRIGGERS)}))
    header, setup = document["header"], document["header"]["setup"]
    assert (report.warnings, header["description"], header["voice_over"]) == ([], "Café", "text 6")
    player = {"name": "P15", "id": 15, "colour": 2, "team": 3, "starting_citizens": 5}
    assert setup["players"][15].items() >= (player | {"human": True, "defeated": False, "inactive": True}).items()
    settings = {"speed": 100, "variant": 102, "unit_limit": 107, "difficulty": 109, "victory_allowed": 20, "cheats": 24}
    assert setup.items() >= (settings | {"custom_civilizations": 26, "scenario_name": "First"}).items()
    assert (out / document["chunks"][4]["file"]).read_bytes() == b"units" * 99
    assert document["triggers"] == [
        {"name": "Win", "description": "At last", "on": 1, "looping": 0, "fired": 0, "cinematic": 1}
        | {"timers": [10, -1], "id": 7, "conditions": [{"negate": 1, "joiner": 2, "condition_id": 3}]}
        | {"effects": [{"delay": 4, "joiner": 5, "effect_id": 6}]}
    ]


def test_terrain_lies_on_the_grid_and_its_heights_can_be_read_back(tmp_path):
    _, document, out = export_of(tmp_path, scenario({4: pk01.pack(terrain())}))
    tiles, levels = (np.array(Image.open(out / f"a.scn.{name}.png")).astype(int) for name in ("tiles", "heights"))
    assert np.where(tiles[..., 1], tiles[..., 0], -1).tolist() == [[0, 1, -1], [2, 3, 4], [-1, 5, 6]]
    assert (levels > 0).tolist() == [[1, 1, 1, 0], [1, 1, 1, 1], [1, 1, 1, 1], [0, 1, 1, 1]]
    scale = document["terrain"]["height_map"]
    assert scale["offset"] + scale["scale"] * levels[levels > 0] == pytest.approx(range(-4, 10), abs=2e-4)
    assert document["terrain"]["default_terrain"] == 6
    picture = Image.open(out / "a.scn.terrain.png")
    (red, _, blue, _), outside = picture.getpixel((0, 0)), picture.getpixel((picture.width - 1, 0))
    assert blue > 2 * red and outside[3] == 0


@pytest.mark.parametrize(("side_a", "side_b"), [(1, 1), (1, 6), (7, 3), (40, 40)])
def test_the_points_are_the_corners_of_the_tiles(side_a, side_b):
    tiles, points = (diamond(side_a, side_b, of_points=each) for each in (False, True))
    assert (tiles.sum(), points.sum()) == (tile_count(side_a, side_b), point_count(side_a, side_b))
    assert np.flatnonzero(tiles[0]).tolist() == [side_b - 1, side_b]
    corners = [np.pad(tiles, ((down, 1 - down), (right, 1 - right))) for down in (0, 1) for right in (0, 1)]
    assert np.array_equal(np.any(corners, axis=0), points)


@pytest.mark.parametrize("seed", range(12))
def test_any_scenario_is_written_back_and_exported(tmp_path, seed):
    generator = random.Random(seed)
    land = bytearray(terrain(generator.randint(2, 9), generator.randint(2, 9), generator.randrange(20)))
    land[-66:] = SIGNALLING_NAN + generator.randbytes(62)
    payloads = {4: bytes(land)} | {key: generator.randbytes(generator.randrange(40)) for key in (1, 5, 11, 12)}
    payloads = {key: generator.choice([data, pk01.pack(data)]) for key, data in payloads.items()}
    setup = generator.choice([SETUP, generator.randbytes(generator.randrange(900))])
    _, document, _ = export_of(tmp_path, scenario(payloads, setup, 250))
    assert [each["id"] for each in document["chunks"] if each["decoded"]] == [4, 6]
    assert (document["header"]["setup"] is not None) == (setup == SETUP)


def test_another_header_is_searched_past_a_false_list_of_ids(tmp_path):
    setup = struct.pack("<10I", 9, *range(1, 10)) + string(b"") * 7 + SETUP
    report, document, _ = export_of(tmp_path, scenario(setup=setup, minor=250))
    assert (document["header"]["setup_hex"], document["header"]["hints"]) == (setup.hex(), "text 1")
    assert report.opaque_bytes > len(setup) and "do not fit version 231" in report.warnings[0]


@pytest.mark.parametrize("payloads", [{4: terrain()[:-1]}, {4: terrain() + b"x"}, {4: b""}, {6: b"\xff" * 50}])
def test_a_chunk_that_does_not_fit_is_kept_whole(tmp_path, payloads):
    report, document, out = export_of(tmp_path, scenario(payloads))
    ((key, data),) = payloads.items()
    assert "is kept as bytes; once unpacked, at offset" in report.warnings[0]
    assert (out / document["chunks"][key - 1]["file"]).read_bytes() == data


def test_terrain_with_attached_entries_is_still_drawn(tmp_path):
    report, document, _ = export_of(tmp_path, scenario({4: terrain(attached=b"an entry")}))
    assert document["terrain"]["default_terrain"] == 6 and "kept as bytes" in report.warnings[0]


def test_the_unexplained_share_of_a_packed_chunk_is_opaque(tmp_path):
    land = terrain(9, 9)
    payload = opened(tmp_path, "a.scn", scenario({4: pk01.pack(land)})).parsed.fields.children[1].children[3]
    assert payload.opaque_bytes() / (payload.size - 16) == pytest.approx((180 * 36 + 12) / len(land), abs=0.01)


def test_a_changed_field_alters_only_its_bytes(tmp_path):
    file = opened(tmp_path, "a.ees", scenario())
    file.value.header.setup.unit_limit = 200
    file.value.chunks[3].content.tiles["terrain"][1] = 50
    file.value.chunks[5].content.triggers[0].looping = 1
    offsets = [file.data.index(each) for each in (struct.pack("<i", 107), b"\1\x80\2\x80", b"\0\0\1\x0a")]
    assert list(differing_offsets(file.data, file.pipeline.write(file.value))) == offsets


@pytest.mark.parametrize("length", [lambda *_: 77, lambda head, rest: len(head + rest)])
def test_only_a_changed_chunk_is_packed_again_and_the_length_follows(tmp_path, length):
    # The reserved number tells a chunk that was kept from one that was packed again.
    land, triggers = (data[:8] + b"kept" + data[12:] for data in map(pk01.pack, (terrain(), TRIGGERS)))
    file = opened(tmp_path, "a.scn", scenario({4: land, 6: triggers}, length=length))
    file.value.header.name = b"Carthage"
    file.value.chunks[5].content.triggers[0].name = b"Victory"
    changed = pk01.pack(TRIGGERS.replace(string(b"Win"), string(b"Victory")))
    assert file.pipeline.write(file.value) == scenario({4: land, 6: changed}, name=b"Carthage", length=length)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (scenario()[:-1], "(chunks[8].payload): expected 4 bytes, but found only 3"),
        (scenario(setup=b"new", minor=250)[:-1], "(chunks[8].payload): expected 4 bytes"),
        (scenario(setup=b"new", minor=250)[:80], "expected a header with 9 to 16 chunk ids"),
        (scenario()[:200], "(header.setup.players[4]"),
        (scenario() + b"x", "expected the end of the file"),
        (scenario()[:-12] + struct.pack("<II", 3, 0), "(chunks[8].id): expected the header's next id, but found 3"),
        (scenario({9: b"PK01" + struct.pack("<II", 2**29, 0) + b"\0\6"}), "unpack to at most 268,435,456 bytes"),
        (scenario({9: b"PK01" + bytes(8) + b"\7\7"}), f"at offset {len(scenario()) + 8} (chunks[8].payload)"),
    ],
    ids=range(8),
)
def test_an_error_gives_its_position(tmp_path, data, message):
    assert message in report_of(tmp_path, "a.scn", data).error


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.scn", scenario()),
        ("a.ees", scenario({4: pk01.pack(terrain(5, 4))}, b"new", 250)),
        ("a.civ", CIVILIZATION),
    ],
    ids=range(3),
)
def test_damage_is_handled(tmp_path, name, data):
    assert_damage_is_handled(tmp_path, name, data)


def civilization(name, *codes):
    return struct.pack(f"<I{len(name)}s{len(codes) + 1}I", len(name), name, len(codes), *codes)


def test_a_civilizations_codes_count_only_the_live_rows(tmp_path):
    _, out = exported(tmp_path, {"a.civ": civilization(b"Gauls", 16, 449, 11 * 64 + 2, 12 * 64 + 23, 24 * 64 + 60)})
    bonuses = [{"row": row, "number": number} for row, number in ((1, 16), (8, 1), (12, 2), (14, 23), (26, 60))]
    assert json.loads((out / "a.civ.json").read_bytes()) == {"format": 1, "name": "Gauls", "bonuses": bonuses}


def test_a_changed_bonus_is_written_as_its_code(tmp_path):
    file = opened(tmp_path, "a.civ", civilization(b"Gauls", 16))
    file.value.bonuses[0].row = 14
    assert file.pipeline.write(file.value) == civilization(b"Gauls", 12 * 64 + 16)
    for wrong in {"row": 13, "number": 1}, {"row": 0, "number": 1}, {"row": 1, "number": 64}:
        with pytest.raises(BadInputError, match="bonuses: cannot be written"):
            file.pipeline.write({**file.value, "bonuses": [wrong]})


@pytest.mark.parametrize("count", [0, 2, 40])
def test_a_civilization_that_lost_its_first_four_bytes_is_read_if_the_count_fits(tmp_path, count):
    data = civilization(b"Byzantine Rome", *[449] * count)[4:]
    manifest, out = exported(tmp_path, {"a.civ": data, "b.civ": data + b"\0"})
    lost, longer = manifest.files
    assert (lost.identical, "not the name's length" in lost.warnings[0], longer.ok) == (True, True, False)
    document = json.loads((out / "a.civ.json").read_bytes())
    assert (document["name"], document["bonuses"]) == ("Byzantine Rome", [{"row": 8, "number": 1}] * count)


def test_a_ready_made_civilization_is_held_to_its_checksum(tmp_path):
    checksum = ord("A") + ord("b") + 2 + 449 + 770
    rows = {0: {"civ_file": "Right.civ", "checksum": checksum}, 1: {"civ_file": "Wrong", "checksum": 7}}
    files = {f"civilizations/{name}.civ": civilization(b"Ab", 449, 770) for name in ("own", "right", "wrong")}
    reports = validate(put(tmp_path, files | as_files([table_of("dbpremadecivs", rows)]))).files
    assert [each.warnings for each in reports[:3]] == [
        [],
        [],
        [f"its checksum is {checksum}, and dbpremadecivs has 7 for it"],
    ]


def test_a_list_of_scenarios_with_any_name_is_recognised_only_inside_a_campaign(tmp_path):
    names = string(b"Troy") + string(b"Lost")
    members = {b"Campaigns\\Greek.TXT": names, b"campaigns\\notes.txt": b"Plain text.", b"other.txt": names}
    archive = Ssa().pack(members | {b"scenarios\\troy.scn": scenario()}, None, {})
    manifest, out = exported(tmp_path, {"greek.ssa": archive, "data.ssa": archive, "campaigns/loose.txt": names})
    (report,) = (each for each in manifest.files if each.format == "campaign")
    assert (report.identical, report.warnings) == (True, ["the campaign has no scenario 'Lost'"])
    assert json.loads((out / "greek.ssa/campaigns/greek.txt.json").read_bytes())["scenarios"] == ["Troy", "Lost"]


@pytest.mark.parametrize("is_packed", [True, False])
def test_a_campaigns_scenarios_have_the_prefix_of_its_list(tmp_path, is_packed):
    files = {
        "Campaigns/EEn1_ScenarioList.txt": pk01.pack(string(b"First Steps.SCN") + string(b"Lost.scn")),
        "scenarios/een1_first steps.scn": pk01.pack(scenario()),
        "scenarios/other_lost.scn": scenario(),
    }
    archive = Ssa().pack({name.encode(): data for name, data in files.items()}, None, {})
    manifest, out = exported(tmp_path, {"a.ssa": archive} if is_packed else files)
    (report,) = (each for each in manifest.files if each.format == "campaign")
    assert (report.identical, report.warnings) == (True, ["the campaign has no scenario 'Lost.scn'"])
    members = json.loads((out / f"{report.name}.json").read_bytes())["members"]
    assert members == ["scenarios/een1_first steps.scn", "scenarios/een1_lost.scn"]


def test_a_list_of_scenarios_that_is_cut_short_is_refused(tmp_path):
    archive = Ssa().pack({b"campaigns\\a.txt": campaign_list([b"Troy", b"Lost"])[:-1]}, None, {})
    assert validate(put(tmp_path, {"a.ssa": archive})).files[1].error.startswith("at offset 13 (scenarios[1])")


def test_the_samples_are_valid(tmp_path):
    summary = validate(put(tmp_path, samples(np.random.default_rng(1), is_full=False)))
    assert [(each.identical, each.warnings) for each in summary.files] == [(True, [])] * 4
