"""The string tables of Language.dll."""

import csv
import json
import random
import struct

import numpy as np
import pefile
import pytest
from pipeline_tools import assert_damage_is_handled, exported, opened, put, report_of

from lastro.originals.empire_earth.language import related_strings
from lastro.originals.empire_earth.language.samples import library_bytes, samples
from lastro.pipelines import BadInputError
from lastro.pipelines.batch.round_trip import differing_offsets

NAME = "Language.DLL"
SECTION, LEAF, BLOCK = 0x200, 0x248, 0x258


def by_hand(padding=b""):
    """Block 3 in Polish, in which only entry 1 is used."""
    block = struct.pack("<HH", 0, 3) + "Łuk".encode("utf-16-le") + bytes(28) + padding
    tree = struct.pack("<14xHII", 1, 6, 0x8000_0018) + struct.pack("<14xHII", 1, 3, 0x8000_0030)
    tree += struct.pack("<14xHII", 1, 1045, 0x48) + struct.pack("<II8x", 0x1058, len(block))
    return library_bytes({0: {0: "x"}})[:SECTION] + (tree + block).ljust(0x200, b"\xcc")


def test_a_block_laid_out_by_hand_gives_its_id_and_only_it_is_understood(tmp_path):
    assert list(opened(tmp_path, NAME, by_hand(b"ab")).value.strings()) == [(33, 1045, "Łuk")]
    report = report_of(tmp_path, NAME, by_hand(b"ab"))
    assert (report.identical, report.counts, report.size - report.opaque_bytes) == (True, {"strings": 1}, 38 + 4)


@pytest.mark.parametrize("seed", range(10))
def test_any_strings_survive_the_round_trip_and_the_export(tmp_path, seed):
    generator = random.Random(seed)
    pieces = ["a", "Ж", "\ud800 ", " \udc00", "😀", "\0", "\r\n", "%6.2g", '"', "\\"]
    languages = {
        language: {generator.randrange(2**16): "".join(generator.choices(pieces, k=9)) for _ in range(30)}
        for language in (1033, 1049)
    }
    manifest, out = exported(tmp_path, {NAME: library_bytes(languages)})
    assert manifest.files[0].identical
    rows = json.loads((out / "language.dll.json").read_text(encoding="utf-8"))["strings"]
    assert {key: {row["id"]: row["text"] for row in rows if row["language"] == key} for key in languages} == languages


def test_the_csv_runs_no_formula(tmp_path):
    _, out = exported(tmp_path, {NAME: library_bytes({1033: {7: "=1+1"}})})
    with (out / "language.dll.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file)) == [["id", "language", "text"], ["7", "1033", "'=1+1"]]


def test_the_full_sample_is_read_the_same_by_pefile(tmp_path):
    data = samples(np.random.default_rng(1), is_full=True)["language.dll"]
    (kind,) = pefile.PE(data=data).DIRECTORY_ENTRY_RESOURCE.entries
    theirs = {key: text for block in kind.directory.entries for key, text in block.directory.strings.items()}
    assert len(theirs) == 3398
    assert {key: text for key, _, text in opened(tmp_path, NAME, data).value.strings()} == theirs


def test_a_change_alters_only_its_bytes_and_the_size(tmp_path):
    file = opened(tmp_path, NAME, by_hand())
    strings = file.value.blocks[0].strings
    strings[1] = "Łup"
    assert list(differing_offsets(file.data, file.pipeline.write(file.value))) == [BLOCK + 8]
    strings[1] = "Łu"
    assert list(differing_offsets(file.data, file.pipeline.write(file.value))) == [LEAF + 4, BLOCK + 2, BLOCK + 8]
    strings[1] = "Łuki"
    with pytest.raises(BadInputError, match="strings 32 to 47 need 40 bytes, and their block has room for 38"):
        file.pipeline.write(file.value)


@pytest.mark.parametrize(
    ("offset", "patch", "message"),
    [
        (0, b"ZZ", "at offset 0 (headers): expected the headers of a Windows DLL"),
        (BLOCK + 2, b"\xff\xff", f"at offset {BLOCK + 2} (blocks[0].id[33]): expected 131,072 bytes"),
        (LEAF + 4, b"\xff\xff\xff\x7f", "expected a block within the file's 1,024 bytes"),
        (LEAF, b"\0\0\0\x70", "expected an address inside a section"),
        (LEAF, b"\x40\x10", "expected no overlap"),
        (SECTION + 0x2C, b"\x18", "expected a leaf, but found a directory"),
        (SECTION + 12, b"\xff\xff\xff\xff", "expected at most 32,768 blocks"),
    ],
)
def test_a_fault_is_named(tmp_path, offset, patch, message):
    data = by_hand()
    assert message in report_of(tmp_path, NAME, data[:offset] + patch + data[offset + len(patch) :]).error


def test_damage_is_handled(tmp_path, monkeypatch):
    monkeypatch.setattr("gc.collect", lambda: 0)  # pefile collects the whole heap for each bad file.
    assert_damage_is_handled(tmp_path, NAME, library_bytes({1033: {1: "Arial", 40: "Tower"}}), count=200)


def test_other_files_get_the_fullest_language_first(tmp_path):
    assert related_strings(opened(tmp_path, "other.bin", b"")) == {}
    put(tmp_path, {NAME: library_bytes({1031: {1: "eins", 9: "\ud800"}, 1033: {1: "one", 2: "two", 3: "three"}})})
    assert related_strings(opened(tmp_path, "other.bin", b"")) == {1: "one", 2: "two", 3: "three", 9: "\ufffd"}
