"""SSA archives and PK01. The bytes are laid out by hand, since a reader and a writer can share one mistake."""

import random
import struct
import tracemalloc

import pytest
from pipeline_tools import assert_damage_is_handled, exported, opened, put, report_of

from lastro.originals.empire_earth.archives import pk01
from lastro.originals.empire_earth.archives.dcl import explode, implode
from lastro.pipelines import BadInputError, FormatError, Options, validate
from lastro.pipelines.commands.archives import extract, list_members, pack

WORLD = struct.pack("<I", 0)
"""A table with no rows."""
PACKED_A = b"PK01" + struct.pack("<II", 1, 0) + bytes.fromhex("0006c202fe01")


def string(text):
    return struct.pack("<I", len(text) + 1) + text + b"\0"


def archive(members, metadata=(), empty_last=0):
    pairs = struct.pack("<I", len(metadata)) + b"".join(string(key) + string(value) for key, value in metadata)
    size = sum(17 + len(name) for name, _ in members)
    first, directory = 16 + size + len(pairs), b""
    for name, data in members:
        directory += string(name) + struct.pack(
            "<III", first, first + len(data) - 1 + (0 if data else empty_last), len(data)
        )
        first += len(data)
    return b"rass" + struct.pack("<III", 1, 0, size) + directory + pairs + b"".join(data for _, data in members)


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def compressible_data(generator):
    """Runs, near and far repeats, and noise."""
    data = b""
    for _ in range(generator.randrange(30)):
        length, start = generator.choice([1, 2, 3, 9, 70, 517, 518, 519, 3000]), generator.randrange(len(data) + 1)
        data += generator.choice(
            [generator.randbytes(length), generator.randbytes(1) * length, data[start : start + length]]
        )
    return data


@pytest.mark.parametrize(
    ("stream", "data"), [("000601ff", b""), ("0006c202fe01", b"a"), ("0006c288198b5908f807", b"abc" * 5)]
)
def test_the_published_streams(stream, data):
    assert explode(bytes.fromhex(stream), len(data)) == data
    assert implode(data).hex() == stream


def test_the_example_in_zlibs_blast_which_has_the_smallest_window():
    assert explode(bytes.fromhex("00048224258f807f"), 13) == b"AIAIAIAIAIAIA"


@pytest.mark.parametrize("seed", range(20))
def test_what_is_packed_unpacks_and_no_shorter_stream_does(seed):
    generator = random.Random(seed)
    data = compressible_data(generator)
    stream = implode(data)
    assert explode(stream, len(data)) == data
    with pytest.raises(FormatError):
        explode(stream[: generator.randrange(len(stream))], len(data))


@pytest.mark.excused
@pytest.mark.parametrize("window_bytes", [1024, 2048, 4096])
def test_another_implementation_agrees(window_bytes):
    oracle = pytest.importorskip("dclimplode", reason="needs dclimplode, which has no wheel for newer Pythons")
    for data in map(compressible_data, map(random.Random, range(20))):
        packer = oracle.compressobj(oracle.CMP_BINARY, window_bytes)
        assert explode(packer.compress(data) + packer.flush(), len(data)) == data
        assert oracle.decompressobj().decompress(implode(data)) == data


@pytest.mark.parametrize(
    ("size", "stream", "found"),
    [
        (2, "0006c202fe01", "its end after 1"),
        (0, "0006c202fe01", "found more"),
        (1, "0106c202fe01", "found 01 06"),
        (1, "0007c202fe01", "found 00 07"),
        (3, "00061f00", "a copy from before the start"),
        (2**30, "0006c202fe01", "one of 6"),
        (2**32 - 1, "0006c202fe01", "a size of at most"),
    ],
)
def test_a_stream_that_lies_is_refused_before_memory_is_taken(size, stream, found):
    pk01.unpack(PACKED_A)
    tracemalloc.start()
    with pytest.raises(FormatError, match=found):
        pk01.unpack(b"PK01" + struct.pack("<II", size, 0) + bytes.fromhex(stream))
    assert tracemalloc.get_traced_memory()[1] < 2**20
    tracemalloc.stop()


def test_twelve_bytes_that_start_with_the_signature_are_not_packed(tmp_path):
    assert opened(tmp_path, "short.bin", PACKED_A[:12]).data == PACKED_A[:12]


@pytest.mark.parametrize("empty_last", [0, 1])
def test_an_unsorted_archive_with_an_empty_member_is_written_back(tmp_path, empty_last):
    members = [(b"Sounds\\Z.wav", PACKED_A), (b"empty", b""), (b"db\\dbworld.dat", WORLD), (b"last", b"")]
    data = archive(members, [(b"Timestamp", b"4035612")], empty_last)
    summary = validate(put(tmp_path, {"DATA.SSA": data}) / "DATA.SSA")
    assert [(each.path, each.format, each.identical) for each in summary.files] == [
        ("DATA.SSA", "ssa", True),
        ("DATA.SSA/Sounds/Z.wav", "pk01", True),
        ("DATA.SSA/db/dbworld.dat", "db", True),
    ]
    assert [each.name for each in summary.unrecognised] == ["empty", "last"]


def test_gaps_and_data_in_another_order_are_kept(tmp_path):
    directory = string(b"a") + struct.pack("<III", 60, 61, 2) + string(b"b") + struct.pack("<III", 57, 57, 1)
    report = report_of(tmp_path, "x.ssa", b"rass" + struct.pack("<III", 1, 0, 36) + directory + bytes(4) + b".B..AA...")
    assert (report.identical, report.opaque_bytes) == (True, 4 + 6)


def test_changing_a_member_changes_only_it_and_the_offsets_after_it(tmp_path):
    file = opened(tmp_path, "x.ssa", archive([(b"a", b"1"), (b"b", b"22"), (b"c", PACKED_A)]))
    file.value.members[1].data = b"four"
    assert file.pipeline.write(file.value) == archive([(b"a", b"1"), (b"b", b"four"), (b"c", PACKED_A)])


def test_members_that_overlap_or_lie_outside_are_refused(tmp_path):
    data = archive([(b"a", b"12"), (b"b", b"34")])
    overlapping = data[:40] + struct.pack("<I", 57) + data[44:]
    assert "at offset 34 (directory[1]): expected a member that lies" in report_of(tmp_path, "x.ssa", overlapping).error
    assert "but found 2 bytes from offset 58" in report_of(tmp_path, "x.ssa", data[:-1]).error


def test_damage_is_handled(tmp_path):
    data = archive([(b"db\\dbworld.dat", pk01.pack(WORLD)), (b"b.wav", pk01.pack(b"abc" * 50))], [(b"key", b"value")])
    assert_damage_is_handled(tmp_path / "ssa", "x.ssa", data, count=150, also="does not lie inside|cannot be written")
    assert_damage_is_handled(tmp_path / "pk01", "x.wav", pk01.pack(compressible_data(random.Random(1))))


@pytest.mark.parametrize(
    "name", [b"..\\..\\out.txt", b"/out.txt", b"C:\\out.txt", b"a/../../out.txt", b"", b"\\\\host\\x"]
)
def test_no_name_leads_outside(tmp_path, name):
    manifest, out = exported(
        tmp_path / "deep", {"data.ssa": archive([(name, b"x"), (b"con.txt", b"y"), (b"a\nb?", b"z")])}
    )
    assert ["does not lie inside" in each.error for each in manifest.files if not each.ok] == [True]
    assert set(files_in(out)) == {"manifest.json", "index.html", "data.ssa.json", "%con.txt", "a%0ab%3f"}
    assert {path.name for path in tmp_path.rglob("*out*")} == {"out"}


def test_a_loose_file_overrides_a_member_and_campaigns_keep_their_own(tmp_path):
    inner = archive([(b"sounds\\a.wav", b"nested")])
    data = archive([(b"sounds\\a.wav", b"old"), (b"sounds\\b.wav", PACKED_A), (b"campaigns\\in.ssa", pk01.pack(inner))])
    game = put(
        tmp_path / "game",
        {"Data/data.ssa": data, "Data/SOUNDS/A.WAV": b"new", "Data/Campaigns/Own.ssa": inner, "x.exe": b"MZ"},
    )
    assert all(each.ok for each in extract(game, tmp_path / "out", Options()))
    assert files_in(tmp_path / "out") == {
        "data/sounds/a.wav": b"new",
        "data/sounds/b.wav": b"a",
        "data/campaigns/in.ssa/sounds/a.wav": b"nested",
        "data/campaigns/own.ssa/sounds/a.wav": b"nested",
    }
    overridden = {
        each["path"]: each["overridden_by"] for each in list_members(game, Options()) if each["overridden_by"]
    }
    assert overridden == {"Data/data.ssa/sounds/a.wav": "Data/SOUNDS/A.WAV"}


def test_archives_are_opened_only_so_deep(tmp_path):
    data = b"x"
    for _ in range(6):
        data = archive([(b"in.ssa", data)])
    assert "is nested 4 archives deep" in validate(put(tmp_path, {"x.ssa": data})).files[-1].error


def test_names_are_read_in_the_code_page(tmp_path):
    path = put(tmp_path, {"x.ssa": archive([("Поход.wav".encode("cp1251"), b"x")])}) / "x.ssa"
    assert list_members(path, Options(code_page="1251"))[0]["name"] == "поход.wav"


def test_what_is_extracted_packs_into_the_same_bytes_or_with_just_the_change(tmp_path):
    def campaign(text):
        members = [(b"Z\\B.txt", text), (b"a.wav", PACKED_A), (b"in.ssa", archive([(b"Deep", text)])), (b"none", b"")]
        return archive(members, [(b"CampaignName", b"Mine")])

    original, folder, out = (
        put(tmp_path, {"x.ssa": campaign(b"old")}) / "x.ssa",
        tmp_path / "files",
        tmp_path / "new.ssa",
    )
    extract(original, folder, Options())
    assert pack(folder, out, Options(), original, {}, compress=False)["identical"]
    put(folder, {"z/b.txt": b"newer", "in.ssa/deep": b"newer"})
    pack(folder, out, Options(), original, {}, compress=False)
    assert out.read_bytes() == campaign(b"newer")
    with pytest.raises(BadInputError, match="inputs are never changed"):
        pack(folder, original, Options(), original, {}, compress=False)


def test_a_name_outside_the_code_page_survives_extracting_and_packing(tmp_path):
    data = archive([(b"100%25.txt", b"x"), (b"sounds\\\x8fle.mp3", b"y")])
    extract(put(tmp_path, {"x.ssa": data}) / "X.SSA", tmp_path / "files", Options())
    pack(tmp_path / "files", tmp_path / "new.ssa", Options(), None, {}, compress=False)
    assert (tmp_path / "new.ssa").read_bytes() == data


def test_a_new_archive_is_sorted_and_in_lower_case(tmp_path):
    folder, out = put(tmp_path / "mod", {"DB/B.txt": b"b" * 99, "a.txt": b"a", "db_c": b""}), tmp_path / "mod.ssa"
    pack(folder, out, Options(), None, {"AuthorName": "Zoë"}, compress=True)
    members = [(b"a.txt", b"a"), (b"db\\b.txt", pk01.pack(b"b" * 99)), (b"db_c", b"")]
    assert out.read_bytes() == archive(members, [(b"AuthorName", b"Zo\xeb")], empty_last=1)


@pytest.mark.parametrize("names", [("Read.txt", "read.TXT"), ("DB/a.txt", "db/a.txt")])
def test_names_that_differ_only_in_case_are_not_packed(tmp_path, names):
    folder = put(tmp_path / "in", {name: name.encode() for name in names})
    if (folder / names[0]).samefile(folder / names[1]):
        pytest.skip("this file system ignores case")
    with pytest.raises(BadInputError, match=f"{names[0]!r} and {names[1]!r} would be one member"):
        pack(folder, tmp_path / "new.ssa", Options(), None, {}, compress=False)
    assert not (tmp_path / "new.ssa").exists()


def test_an_archive_is_not_written_over_a_file_that_it_packs(tmp_path):
    put(tmp_path, {"in/a.txt": b"mine", "old.ssa": archive([(b"a.txt", b"theirs")])})
    with pytest.raises(BadInputError, match="is an input"):
        pack(tmp_path / "in", tmp_path / "in/a.txt", Options(), tmp_path / "old.ssa", {}, compress=False)
    assert (tmp_path / "in/a.txt").read_bytes() == b"mine"
