"""The pipeline framework, tested with a user's own pipelines and no game."""

import json
import struct
import subprocess
import sys
from pathlib import Path

import pytest
from construct import Int16ul, Int32sl, LazyBound, this
from pipeline_tools import put

from lastro.pipelines import (
    BadInputError,
    Counted,
    FormatError,
    Numbers,
    Options,
    Repeated,
    count_of,
    layout,
    record,
    run,
    validate,
)
from lastro.pipelines.collection_loader import open_path

LEDGER = '''
import os

from construct import Int16ul
from lastro.pipelines import Constant, Numbers, Opaque, Pipeline, Product, Text, count_of, record


class Ledger(Pipeline):
    """Accounts."""

    name, suite, patterns, signature = "ledger", "bank", ("*.led",), b"LG"
    layout = record(
        signature=Constant(b"LG"),
        owner=Text(),
        count=count_of("amounts", Int16ul),
        amounts=Numbers("<i2", lambda ledger: ledger.count),
        rest=Opaque(),
    )

    def write(self, value):
        if value.owner == b"lossy":
            value.amounts[1] = 0
        return super().write(value)

    def validate(self, file):
        if file.value.owner == b"die":
            os._exit(9)
        return [] if file.value.owner != b"raise" else [1 / 0]

    def count(self, file):
        return {"amounts": len(file.value.amounts)}

    def export(self, file, out):
        rate = file.related("rate.txt")
        out.json(".json", [int(each) * int(rate.data if rate else 1) for each in file.value.amounts])


class Owners(Product):
    name, suite, patterns = "owners", "bank", ("a.led",)

    def export(self, file, out):
        out.csv(".csv", [[file.text(each.value.owner)] for each in file.neighbours("*.led")])
'''


def ledger(owner=b"Ada", amounts=(5, 7), rest=b""):
    return b"LG" + struct.pack(f"<I{len(owner)}sH{len(amounts)}h", len(owner), owner, len(amounts), *amounts) + rest


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(put(tmp_path, {"lastro.toml": b"format = 1\n", "pipelines/ledger.py": LEDGER.encode()}))


def lastro(*words, **options):
    program = Path(sys.executable).with_name("lastro")
    return subprocess.run([program, "pipeline", *words], capture_output=True, text=True, **options)


def export(files=None, **options):
    manifest = run(put(Path("in"), files or {}), Path("out"), Options(**options))
    return {each.name for each in manifest.files if not each.skipped}


def test_the_report_gives_the_totals_the_share_and_the_offset_of_each_failure():
    files = {"A.LED": ledger(rest=b"????"), "b.led": ledger(b"lossy"), "c.led": ledger()[:-1], "signed": ledger()}
    put(Path("in"), files | {"d.led": ledger(b"raise"), "notes.txt": b"hello"})
    said = lastro("validate", "in")
    assert said.returncode == 1
    assert "2 of 5 identical" in said.stdout
    assert "94.11%" in said.stdout
    assert "b.led: first differs at offset 15 (amounts[1]): the file has 0x07, and the copy 0x00" in said.stdout
    assert "c.led: at offset 11 (amounts): expected 4 bytes, but found only 3 bytes before the end" in said.stdout
    assert "d.led: the pipeline raised ZeroDivisionError: division by zero (ledger.py, line" in said.stdout
    found = json.loads(lastro("validate", "in/A.LED", "--json").stdout)
    assert {"path": "A.LED", "format": "ledger", "ok": True, "identical": True}.items() <= found["files"][0].items()


def test_workers_give_the_same_reports_and_one_that_dies_costs_one_file():
    folder = put(Path("in"), {f"{index}.led": ledger(amounts=range(index)) for index in range(20)})
    alone = validate(folder, Options(jobs=1))
    assert (validate(folder, Options(jobs=2)), alone.counts) == (alone, {"amounts": 190})
    reports = validate(put(folder, {"3.led": ledger(b"die")}), Options(jobs=2)).files
    assert [each.error for each in reports if not each.ok] == ["the process that ran the pipeline died (exit status 9)"]


def test_a_second_run_exports_only_what_a_change_reaches():
    everything = {"a.led", "b.led", "sub/c.led"}
    assert export(dict.fromkeys(everything, ledger())) == everything
    assert export() == set()
    assert export({"sub/c.led": ledger(b"Cy")}) == {"sub/c.led"}
    assert export({"b.led": ledger(b"=Bo")}) == {"a.led", "b.led"}
    assert Path("out/owners.csv").read_text(encoding="utf-8-sig").split() == ["Ada", "'=Bo"]
    assert export({"sub/RATE.txt": b"3"}) == {"sub/c.led"}
    assert json.loads(Path("out/sub/c.led.json").read_bytes()) == [15, 21]
    Path("out/b.led.json").unlink()
    assert export() == {"b.led"}
    assert export(code_page="cp1251") == everything
    Path("pipelines/ledger.py").write_text(LEDGER + "\n")
    assert export(code_page="cp1251") == everything


def test_a_run_of_some_files_keeps_the_rest_and_does_not_vouch_for_them_after_a_change():
    export({"a.led": ledger(), "b.led": ledger()})
    assert export(only=("b.*",), code_page="cp1251") == {"b.led"}
    assert Path("out/a.led.json").exists()
    assert export(code_page="cp1251") == {"a.led"}


def test_a_run_of_one_pipeline_keeps_what_the_others_made():
    export({"a.led": ledger(), "b.led": ledger()})
    assert export(pipelines=("owners",)) == export() == set()
    assert export({"a.led": ledger(b"Al")}, pipelines=("owners",)) == {"a.led"}
    assert Path("out/a.led.json").exists()
    assert export() == {"a.led"}


def test_an_expansion_falls_back_on_the_larger_program_but_not_past_a_broken_file_of_its_own():
    files = {f"game/data/{name}.led": ledger(b"game") for name in "abcd"} | {
        "more/data/b.led": b"",
        "more/data/e.led": ledger(),
    }
    collection = open_path(put(Path("in"), files), Options().registry().steps).collection
    game, more = (collection.open(collection.by_name[name]) for name in ("game/data/a.led", "more/data/e.led"))
    assert (more.related("A.led").value.owner, more.related("b.led"), game.related("e.led")) == (b"game", None, None)


def test_stale_exports_go_and_edited_ones_stay():
    export({"a.led": ledger(), "b.led": ledger(), "c.led": ledger()})
    for name in ("a", "b"):
        Path(f"out/{name}.led.json").write_text("mine")
    for name in ("b", "c"):
        Path(f"in/{name}.led").unlink()
    export({"a.led": ledger(amounts=[1])})
    kept = {path.name: path.read_text().split() for path in Path("out").glob("*.led.*")}
    assert kept == {"a.led.json": ["[", "1", "]"], "a.led.edited-1.json": ["mine"], "b.led.json": ["mine"]}


def test_inputs_are_never_written_over_and_a_link_leads_nothing_out(tmp_path):
    put(Path("in"), {"a.led": ledger(), "sub/b.led": ledger()})
    for out in ("in", "in/sub"):
        with pytest.raises(BadInputError, match="name a new or empty folder"):
            run(Path("in"), Path(out))
    assert len(run(Path("in"), Path("in/out")).files) == len(run(Path("in"), Path("in/out")).files) == 2
    put(Path("out"), {"x": b""}).joinpath("sub").symlink_to(tmp_path / "in" / "sub")
    assert "leave the folder" in run(Path("in"), Path("out")).files[1].error
    assert [path.name for path in Path("in/sub").iterdir()] == ["b.led"]


def test_names_stay_text_on_the_page():
    export({"<b>&#1.led": ledger(), "<script>.led": b"bad"})
    page = Path("out/index.html").read_text()
    assert "<script>" not in page
    assert 'href="./%253cb%253e%26%231.led.json"' in page
    assert Path("out/%3cb%3e&#1.led.json").exists()


def test_inspect_shows_fields_with_their_offsets():
    Path("a.led").write_bytes(ledger(rest=b"\xff"))
    fields = json.loads(lastro("inspect", "a.led", "--json").stdout)["fields"]["fields"]
    assert fields[1:] == [
        {"name": "owner", "offset": 2, "size": 7, "value": "Ada"},
        {"name": "count", "offset": 9, "size": 2, "value": 2},
        {"name": "amounts", "offset": 11, "size": 4, "value": [5, 7]},
        {"name": "rest", "offset": 15, "size": 1, "opaque": True, "value": "ff"},
    ]
    assert lastro("inspect", "a.led", "--field", "amounts").stdout.split()[-6:] == [
        "11",
        "4",
        "amounts",
        "=",
        "[5,",
        "7]",
    ]


def test_a_new_pipeline_is_found_and_its_test_passes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("empty")
    assert lastro("new", "price-list", cwd=folder).returncode == 0
    assert "price-list" in lastro("list", cwd=folder / "pipelines").stdout
    tested = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=folder, capture_output=True, text=True)
    assert "2 passed" in tested.stdout
    assert lastro("new", "Price-List", cwd=folder).returncode == 2


def test_an_existing_script_and_its_validator_run_as_they_are():
    scripts = {
        "check.py": b"import sys\nsys.exit('no total' if b'total' not in open(sys.argv[1], 'rb').read() else 0)",
        "convert.py": b"import os, sys\nos.replace(sys.argv[1], sys.argv[2] + '/Sums.txt')",
    }
    entry = {
        "patterns": ["*.rec"],
        "validate": [sys.executable, "check.py"],
        "export": [sys.executable, "convert.py", "{input}", "{out}"],
    }
    settings = "[pipelines.sums]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in entry.items())
    put(Path(), scripts | {"lastro.toml": settings.encode()})
    bad, good = run(put(Path("in"), {"good; $(x).rec": b"total", "bad.rec": b""}), Path("out")).files
    assert (good.ok, good.identical, Path("out/good; $(x).rec.out/sums.txt").read_bytes()) == (True, None, b"total")
    assert Path("in/good; $(x).rec").exists()
    assert bad.error.endswith("failed: exit status 1\nThe end of its output:\nno total")
    assert export() == {"bad.rec"}
    assert export({"../convert.py": scripts["convert.py"] + b"\n"}) == {"bad.rec", "good; $(x).rec"}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["validate", "a.lde"], "did you mean 'a.led'?"),
        (["validate", "lastro.toml"], "no pipeline recognises"),
        (["validate", "a.led", "--suite", "bnak"], "did you mean 'bank'?"),
        (["validate", "a.led", "--code-page", "hex"], "is not a code page"),
        (["validate", "a.led", "--only", "*.x"], "no file's path matches"),
        (["inspect", "."], "is a folder"),
        (["inspect", "a.led", "--field", "onwer"], "did you mean 'owner'?"),
        (["import", "a.led", "lastro.toml", "--out", "b.led"], "cannot import edits"),
        (["extract", "a.led", "--out", "x"], "is not an archive"),
        (["pack", "pipelines", "--out", "x.zip"], "does not have an archive's name"),
        (["new", "../x"], "is not a valid name"),
    ],
)
def test_bad_input_gets_its_cause(words, cause):
    Path("a.led").write_bytes(ledger())
    said = lastro(*words)
    assert (said.returncode, cause in said.stderr) == (2, True), said.stderr


def test_a_pipeline_that_cannot_be_loaded_is_named():
    Path("pipelines/broken.py").write_text("import missing_module")
    assert "broken.py: cannot be loaded: ModuleNotFoundError" in lastro("list").stderr


@pytest.mark.parametrize(
    ("shape", "data", "cause"),
    [
        (Counted(Int16ul, 2), b"\xff\xff\xff\xff", "4,294,967,295 of at least 2 bytes each, but found only 0"),
        (record(size=Int32sl, rows=Numbers("u1", this.size, this.size)), b"\xff" * 5, "a count of 0 or more"),
        (record(size=Int16ul), b"\1", r"at offset 0 \(size\): expected more bytes"),
        (record(size=Int16ul), b"\1\0\0", "at offset 2: expected the end of the file"),
        (tree := Counted(LazyBound(lambda: tree), 4), b"\1\0\0\0" * 999, "nested 64 deep"),
    ],
)
def test_a_layout_refuses_what_does_not_fit(shape, data, cause):
    with pytest.raises(FormatError, match=cause):
        layout.read(shape, data)


def test_a_count_follows_its_list_and_lists_that_share_one_must_agree():
    shape = record(
        count=count_of("first", Int16ul), first=Numbers("u1", this.count), second=Repeated(this.count, Int16ul)
    )
    assert layout.write(shape, {"first": [1, 2], "second": [3, 4]}) == b"\2\0\1\2\3\0\4\0"
    with pytest.raises(BadInputError, match="second: cannot be written: there must be 1, and there are 2"):
        layout.write(shape, {"first": [1], "second": [3, 4]})
