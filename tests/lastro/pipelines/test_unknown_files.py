"""The survey of a folder of unknown files, and the view of a file that parses only in part."""

import gzip
import json
import random
import struct
from pathlib import Path

import pytest
from click.testing import CliRunner
from pipeline_tools import put

from lastro.cli.pipeline.commands import inspect, survey
from lastro.originals.empire_earth.archives.ssa import Ssa

PIPELINE = b"""
from construct import Compressed, Int8ul, Int16ul, Padded, Prefixed
from lastro.pipelines import Checked, Constant, Counted, Pipeline, record

class Waves(Pipeline):
    name, patterns = "waves", ("*.wv",)
    wave = record(enemies=Int8ul, speed=Checked(Int8ul, lambda speed, _: speed < 100, "a speed under 100"))
    layout = record(signature=Constant(b"WV"), waves=Counted(wave, 2, Int16ul))

class Saves(Pipeline):
    name, patterns = "saves", ("*.sv",)
    layout = record(slot=Padded(2, Int8ul), state=Prefixed(Int8ul, Compressed(record(score=Int16ul), "gzip")))
"""


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(put(tmp_path, {"lastro.toml": b"format = 1\n", "pipelines/waves.py": PIPELINE}))


def call(command, *words):
    """The exit status and the output, which is parsed if it is JSON."""
    result = CliRunner().invoke(command, words, standalone_mode=False, catch_exceptions=False)
    return result.return_value or 0, json.loads(result.stdout) if "--json" in words else result.stdout


def waves(*speeds):
    return b"WV" + struct.pack("<H", len(speeds)) + b"".join(bytes([9, speed]) for speed in speeds)


def game():
    noise = random.Random(1).randbytes
    files = {f"maps/{n}.dat": b"MAP\1" + struct.pack("<I", n) + noise(24 * n) for n in (2, 3, 7, 11)}
    files |= {
        f"gfx/{n}.{end}": b"\x89SP\xfe" + struct.pack(">I", n) + noise(n)
        for n, end in [(3000, "dat"), (4001, "SPR"), (5003, "spr")]
    }
    files |= {f"tables/{n}.tab": struct.pack("<I", n % 2) + bytes(12 * n) for n in (1, 2, 4)}
    files |= {"readme.txt": "BM is not a bitmap, café".encode("cp1252"), "wide.txt": "Text".encode("utf-16")}
    return put(Path("game"), files | {"a.bin": gzip.compress(b"x"), "none": b"", "one.wv": waves(1)})


def test_a_survey_groups_by_signature_whatever_the_extension_and_finds_the_rule_of_the_sizes():
    game()
    _, found = call(survey, "game", "--json")
    maps, sprites, tables, *known = found["groups"]
    assert (maps["signature"]["text"], maps["files"], maps["examples"][0]) == ("MAP.", 4, "maps/2.dat")
    assert maps["size_field"] == {"offset": 4, "type": "Int32ul", "base": 8, "step": 24}
    assert (sprites["extensions"], sprites["entropy_bits"] > 7.5) == ({".spr": 2, ".dat": 1}, True)
    assert sprites["size_field"] == {"offset": 4, "type": "Int32ub", "base": 8, "step": 1}
    assert (tables["sizes"], tables["size_field"]) == ({"least": 16, "median": 28, "most": 52, "step": 12}, None)
    assert [(each["pipeline"] or each["kind"], each["files"]) for each in known] == [
        ("text", 2),
        ("application/gzip", 1),
        ("empty", 1),
        ("waves", 1),
    ]
    assert "= 8 + 24 x the Int32ul at offset 4" in call(survey, "game")[1]


def test_a_survey_pages_and_lists_files():
    game()
    _, page = call(survey, "game", "--skip", "1", "--limit", "2", "--json")
    assert ([each["files"] for each in page["groups"]], page["total"], page["omitted"]) == ([3, 3], 7, 5)
    first, footer = call(survey, "game", "--files", "--only", "maps/*", "--limit", "1")[1].splitlines()
    assert first.split()[:5] == ["272", "4d", "41", "50", "01"] and first.endswith("maps/11.dat")
    assert footer == "(files 1 to 1 of 4; --skip 1 shows more)"


def test_a_survey_looks_inside_archives_and_goes_on_past_a_file_that_cannot_be_read():
    members = {b"a.x": b"ABCD\0", b"b.y": b"ABCD\1", b"bad.z": b"PK01" + bytes(8) + b"\7\7"}
    Path("a.ssa").write_bytes(Ssa().pack(members, None, {}))
    groups = call(survey, "a.ssa", "--json")[1]["groups"]
    assert [(each["kind"], each["examples"]) for each in groups[:2]] == [
        (None, ["a.ssa/a.x", "a.ssa/b.y"]),
        ("unreadable", ["a.ssa/bad.z"]),
    ]


def test_a_file_that_parses_in_part_shows_that_part_and_the_bytes_where_it_stopped():
    Path("a.wv").write_bytes(waves(1, 2, 3, 4, 5, 200, 65))
    status, found = call(inspect, "a.wv", "--json")
    listed = found["fields"]["fields"][1]
    assert (status, listed["partial"], listed["omitted"]) == (1, True, 2)
    assert [each["name"] for each in listed["fields"]] == ["count", "[0]", "[1]", "[2]", "[5]"]
    assert listed["fields"][-1]["fields"] == [
        {"name": "enemies", "offset": 14, "size": 1, "value": 9},
        {"name": "speed", "offset": 15, "size": 0, "partial": True},
    ]
    assert found["stopped"].items() >= {"offset": 15, "field": "waves[5].speed", "next_bytes": "c8 09 41"}.items()
    *_, message, dump = call(inspect, "a.wv")[1].splitlines()
    assert message == "The parse stopped at offset 15 (waves[5].speed): expected a speed under 100, but found 200"
    assert dump.split() == ["15", "c8", "09", "41", "..A"]


@pytest.mark.parametrize(
    ("name", "data", "last_field"),
    [
        ("a.wv", waves(1) + b"more", "waves"),
        ("a.tai", b"Idle {} Dead { 7 }", "items[0]"),
        ("dbfamily.dat", struct.pack("<I", 2) + bytes(400), "rows"),
    ],
)
def test_each_kind_of_parser_shows_what_it_read(name, data, last_field):
    Path(name).write_bytes(data)
    status, found = call(inspect, name, "--json")
    assert (status, found["fields"]["fields"][-1]["name"]) == (1, last_field)


def test_inspect_pages_through_a_list():
    Path("a.wv").write_bytes(waves(*range(10)))
    status, found = call(inspect, "a.wv", "--field", "waves", "--skip", "8", "--json")
    assert (status, found["stopped"]) == (0, None)
    assert [each["name"] for each in found["fields"]["fields"]] == ["count", "[8]", "[9]"]


def test_inspect_marks_gaps_and_offsets_in_decoded_data():
    packed = gzip.compress(b"\5\0")
    Path("a.sv").write_bytes(b"\1\xee" + bytes([len(packed)]) + packed)
    lines = [" ".join(line.split()) for line in call(inspect, "a.sv")[1].splitlines()[3:]]
    assert lines == ["0 2 slot = 1", '1 1 gap (opaque) = "ee"', f"2 {len(packed) + 1} state", "+0 2 score = 5"]
