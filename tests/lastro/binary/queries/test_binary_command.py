"""`lastro binary` as an agent uses it, on the test executable, whose linker map is the truth."""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from executable_builder import sample_executable

from lastro.binary.queries.export import GHIDRA_SCRIPT
from lastro.binary.wire.layouts import Layouts

LASTRO = Path(sys.executable).with_name("lastro")
RECORD_BYTES, RECORDS = 24, 16


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def built():
    return sample_executable(32)


@pytest.fixture
def lastro(built, cache, tmp_path, monkeypatch):
    monkeypatch.setenv("LASTRO_CACHE", str(cache))
    monkeypatch.chdir(tmp_path)
    Path("lastro.toml").touch()
    shutil.copy(built.path, "old game.exe")

    def run(*arguments, status=0):
        done = subprocess.run([LASTRO, *map(str, arguments)], capture_output=True, text=True)
        assert done.returncode == status and "Traceback" not in done.stderr, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def query_json(lastro):
    return lambda command, *arguments: json.loads(
        lastro("binary", command, "old game.exe", *arguments, "--json").stdout
    )


@pytest.fixture
def query_text(lastro):
    def run(command, *arguments, status=0):
        done = lastro("binary", command, "old game.exe", *arguments, status=status)
        return done.stderr if status == 2 else done.stdout

    return run


def test_classes_keep_the_contract_and_are_paged(query_json, query_text, built):
    classes = {each["name"]: each for each in query_json("classes")["classes"]}
    pong = classes["Pong"]
    assert (pong["mangled"], [each["name"] for each in pong["bases"]]) == (".?AUPong@@", ["Listener", "Message"])
    assert [(each["address"], each["offset"], len(each["slots"])) for each in pong["vtables"]] == [
        (built.address("??_7Pong@@6BListener@@@"), 0, 2),
        (built.address("??_7Pong@@6BMessage@@@"), 8, 5),
    ]
    page = query_json("classes", "--skip", 3, "--limit", 2)
    assert [each["name"] for each in page["classes"]] == list(classes)[3:5] and page["omitted"] == len(classes) - 2
    assert "--skip 5 shows more" in query_text("classes", "--skip", 3, "--limit", 2)
    assert [each["name"] for each in query_json("classes", "p?ng")["classes"]] == ["Ping", "Pong"]
    assert {each["name"] for each in query_json("classes", "--base", "select")["classes"]} == {"Reselect"}
    assert "did you mean 'Tribute'" in query_text("classes", "Tribbute")


def test_vtables_mark_each_slot(query_json):
    (vtable,) = query_json("vtables", "Select")["vtables"]
    assert [each["kind"] for each in vtable["slots"]][1:] == ["overridden", "inherited", "overridden", "overridden"]
    (vtable,) = query_json("vtables", "Message", "--kind", "pure")["vtables"]
    assert [each["slot"] for each in vtable["slots"]] == [4]


@pytest.mark.parametrize("bits", [32, 64])
def test_which_lists_every_class_of_a_folded_function_with_its_constructor(query_json, bits):
    built = sample_executable(bits)
    shutil.copy(built.path, "old game.exe")
    execute = next(address for name, address in built.symbols.items() if name.startswith("?execute@Halt@@"))
    folded = {
        name.split("@")[1] for name, address in built.symbols.items() if address == execute and "execute@" in name
    }
    found = query_json("which", hex(execute + 2))
    assert found["function"]["start"] == execute and len(folded) > 15
    assert folded <= {each["class"] for each in found["slots"] if each["slot"] == 4}
    halt = next(each for each in found["slots"] if each["class"] == "Halt")
    assert built.address("make_message") in [each["function"] for each in halt["installed_by"]]
    assert query_json("which", f"Halt::vftable+{4 * bits // 8}")["vtable"]["function"] == execute


@pytest.mark.parametrize("bits", [32, 64])
def test_xrefs_find_the_folded_table_and_its_record(query_json, query_text, bits):
    built = sample_executable(bits)
    shutil.copy(built.path, "old game.exe")
    table = built.address("table")
    alone, whole = query_json("xrefs", table), query_json("xrefs", hex(table), f"+{RECORD_BYTES * RECORDS}")
    assert alone["total"] <= 4 and whole["total"] >= 60
    assert alone["after"]["within"][1]["count"] >= whole["total"] - alone["total"]
    assert "scan the range" in query_text("xrefs", table)
    fields = {each["offset"]: each for each in whole["by_field"]}
    assert whole["record"]["size_bytes"] == RECORD_BYTES
    assert (fields[0]["write"], fields[4]["read"], fields[8]["read"], fields[16]["read_write"]) == (15, 15, 15, 15)
    writes = query_json("xrefs", hex(table), hex(table + 2 * RECORD_BYTES), "--access", "read_write")["references"]
    assert [(each["offset"], each["in"].partition("+")[0]) for each in writes] == [
        (RECORD_BYTES + 16, f"function_{built.address('spend_1'):x}")
    ]


def test_strings_and_disassembly_are_annotated(query_json, query_text, built):
    (wide,) = query_json("strings", "WIDE GREET")["strings"]
    assert wide["text"] == "A wide greeting" and wide["references"][0]["source"] - built.address("greet") in range(40)
    listing = query_text("disasm", hex(built.address("greet")))
    assert '"The command layer is ready"' in listing and "OutputDebugStringW" in listing
    assert "virtual slot 1 of this" in query_text("disasm", "Message::slot_3")
    assert "Halt::vftable" in query_text("disasm", hex(built.address("make_message")), "--limit", 0)
    assert "not code" in query_text("disasm", hex(built.address("table")), status=2)


def test_names_follow_the_hash_and_reach_ghidra(lastro, query_json, query_text, built):
    table, reader = built.address("table"), built.address("read_score_3")
    query_text("name", hex(table), "scores", "--size", RECORD_BYTES * RECORDS)
    query_text("name", hex(reader), "third_score")
    assert f"scores+{3 * RECORD_BYTES + 4:#x}" in query_text("disasm", "third_score")
    assert "already names" in query_text("name", hex(table + 4), "scores", status=2)
    assert "cannot be a name" in query_text("name", hex(table), "two\nlines", status=2)
    assert "that Lastro makes" in query_text("name", hex(table), "Ping::slot_3", status=2)
    shutil.copy("old game.exe", "renamed.exe")
    assert "third_score" in lastro("binary", "name", "renamed.exe").stdout
    shutil.copy(sample_executable(64).path, "renamed.exe")
    assert "Nothing is named" in lastro("binary", "name", "renamed.exe").stdout

    query_text("export", "--out", "symbols.txt")
    lines = Path("symbols.txt").read_text().splitlines()
    rows = {name: (int(address, 16), kind) for name, address, kind in map(str.split, lines)}
    assert (rows["scores"], rows["third_score"]) == ((table, "l"), (reader, "f"))
    assert rows["Halt::vftable"] == (built.address("??_7Halt@@6B@"), "l")
    assert rows["Halt::slot_1"] == (built.address("?type@Halt@@UBEHXZ"), "f")
    assert "overwritten" in query_text("export", "--out", "old game.exe", status=2)
    query_text("export", "--out", "symbols.txt", "--base", "00500000")
    assert f"scores {table + 0x100000:#x} l" in Path("symbols.txt").read_text()
    query_text("name", "scores", "--remove")
    assert [each["name"] for each in query_json("name")["names"]] == ["third_score"]


def test_evidence_is_a_command_that_gives_the_answer_again_on_that_file_alone(lastro, query_json, query_text, built):
    query_text("name", hex(built.address("table")), "scores")
    found = query_json("xrefs", "scores", "+384", "--access", "write")
    lastro("findings", "add", "--title", "Records take 24 bytes", "--topic", "state", "--evidence", found["evidence"])
    again = shlex.split(found["evidence"].removeprefix("static: lastro "))
    assert "scores" not in again and json.loads(lastro(*again, "--json").stdout) == found
    shutil.copy(sample_executable(64).path, "old game.exe")
    assert "another build" in lastro(*again, status=2).stderr


def test_messages_write_the_layout_file_and_never_replace_one(query_json, query_text):
    found = query_json("messages", "--base", "message", "--slot", 3, "--out", "layouts.json")
    layouts = Layouts.read(Path("layouts.json"))
    assert layouts.sha256 == found["sha256"] and len(layouts.messages) == found["total"] >= 20
    assert layouts.message("Stance").type_id == 0x47
    assert list(query_json("messages", "p?ng", "--base", "Message")["messages"]) == ["Ping", "Pong"]
    assert "exists" in query_text("messages", "--base", "Message", "--slot", 3, "--out", "layouts.json", status=2)
    assert "did you mean 'Message'" in query_text("messages", "--base", "Mesage", "--slot", 3, status=2)


def test_messages_find_the_class_of_a_stream_whose_writers_are_virtual(query_json):
    shutil.copy(sample_executable(64, "-O1", "overloaded", ()).path, "old game.exe")
    message = query_json("messages", "Select", "--base", "Message")["messages"]["Select"]
    assert [field["type"] for field in message["fields"]] == ["u8", "u8", "u32"]
    assert "assumed to be Stream's" in message["notes"][-1]


def test_an_address_is_read_as_people_write_it(query_json, query_text, built):
    greet = built.address("greet")
    for spelling in (hex(greet), greet, f"{greet:08X}", f"{greet:X}h", f" {greet - 16:#x}+16 ", f"function_{greet:x}"):
        assert query_json("which", spelling)["address"] == greet
    assert f"write {greet:#x}" in query_text("which", hex(greet - 0x400000), status=2)
    for wrong in ("", "nobody", "0x" + "f" * 19, "Halt::slot_99", f"{greet:#x}+{'9' * 5000}"):
        query_text("which", wrong, status=2)


def test_a_damaged_or_unwritable_cache_changes_no_answer(query_json, built, tmp_path, monkeypatch):
    monkeypatch.setenv("LASTRO_CACHE", str(tmp_path / "own"))
    expected = query_json("which", "Halt::slot_4")
    kept = list((tmp_path / "own").rglob("*.sqlite"))
    for file in kept:
        file.write_bytes(file.read_bytes()[:5000])
    assert len(kept) == 2 and query_json("which", "Halt::slot_4") == expected
    assert all(file.stat().st_size > 5000 for file in kept)
    monkeypatch.setenv("LASTRO_CACHE", str(tmp_path / "lastro.toml"))
    assert query_json("which", "Halt::slot_4") == expected


def test_what_is_no_whole_executable_gets_a_clear_answer(lastro, query_text, built):
    assert "is not a file" in lastro("binary", "classes", ".", status=2).stderr
    assert "no such file" in lastro("binary", "classes", "missing.exe", status=2).stderr
    assert "executable" in lastro("binary", "strings", "lastro.toml", status=2).stderr
    Path("old game.exe").write_bytes(built.data[: len(built.data) * 9 // 10])
    assert "truncated" in lastro("binary", "classes", "old game.exe", status=3).stderr
    Path("old game.exe").write_bytes(built.data[: len(built.data) // 2])
    assert "truncated" in query_text("messages", "--base", "Message", "--slot", 3, status=2)
    shutil.copy(sample_executable(32, flags=("-fno-rtti",)).path, "old game.exe")
    assert "built without it" in query_text("classes")


def test_an_edited_file_of_names_is_read_or_refused_and_never_overwritten(query_json, query_text, built):
    table = built.address("table")
    file = Path(query_json("name", hex(table), "scores")["file"])
    file.write_bytes(b"\xef\xbb\xbf" + json.dumps({"names": {f"{table:08X}": "edited"}}).encode() + b"\r\n")
    assert query_json("which", "edited")["address"] == table
    file.write_text(broken := '{"names": {"table": "edited"}}')
    assert "is not an address" in query_text("name", hex(table), "other", status=2) and file.read_text() == broken


def test_the_cache_is_left_with_no_partial_file(query_json, tmp_path, monkeypatch):
    monkeypatch.setenv("LASTRO_CACHE", str(tmp_path / "own"))
    query_json("classes")
    assert [file.suffix for file in (tmp_path / "own").rglob("*") if file.is_file()] == [".sqlite"]


def test_export_writes_the_ghidra_script_and_keeps_one_that_the_user_owns(query_json, query_text):
    script = Path(query_json("export", "--out", "ghidra/symbols.txt")["script"])
    shipped = GHIDRA_SCRIPT.read_text()
    assert (script, script.read_text()) == (Path("ghidra/ImportLastroSymbols.java"), shipped)
    script.write_text(shipped + "// from an earlier version\n")
    query_text("export", "--out", "ghidra/symbols.txt")
    assert script.read_text() == shipped
    script.write_text(own := "".join(line for line in shipped.splitlines(True) if "delete this line" not in line))
    assert "Kept your own" in query_text("export", "--out", "ghidra/symbols.txt") and script.read_text() == own
    assert "name of the Ghidra script" in query_text("export", "--out", script.name, status=2)
