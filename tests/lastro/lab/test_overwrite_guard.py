"""No option writes over an input, a scenario, a file of an engine or a recording."""

import json
import shutil
from pathlib import Path

import pytest

from lastro.cli import lastro
from lastro.core.errors import BadInputError

MORE_SETTINGS = """
[engines.legacy]
python = "engines/waterworks.py:Waterworks"
sources = ["legacy"]

[engines.script]
command = "sh -c 'python3 run.py --rates=rates.xml'"

[[comparisons]]
scenarios = "scenarios"
original = "legacy"
recordings = "recordings"
"""


def run(line):
    return lastro.main(line.split(), standalone_mode=False) or 0


def files():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*") if "__pycache__" not in path.parts}


def refusal(line):
    before = files()
    with pytest.raises(BadInputError) as caught:
        run(line)
    assert files() == before
    return str(caught.value)


@pytest.fixture(autouse=True)
def project(bench):
    bench.save("lastro.toml", Path("lastro.toml").read_text() + MORE_SETTINGS)
    bench.write("scenarios/a.json", measure={"pours": "count('poured')"})
    bench.write("b.json")
    for name in ("rates.xml", "legacy/form.html", "notes.txt"):
        bench.save(name, "the only copy")
    bench.save("rows.csv", "id,total\nA,1\n")


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("lab run --junit scenarios/a.json", "must not be overwritten; choose another --junit"),
        ("lab run b.json --junit scenarios/a.json", "is a scenario"),
        ("lab run b.json --junit scenarios/../scenarios/a.json", "is a scenario"),
        ("lab run b.json --junit new/../scenarios/a.json", "is a scenario"),
        ("lab run --junit b.json", "is not a JUnit report"),
        ("lab run --junit notes.txt", "is not a JUnit report"),
        ("lab run --junit lastro.toml", "reserved for a workspace's file"),
        ("lab run --junit recordings/a/events.jsonl", "or a trace"),
        ("lab run --junit engines/waterworks.py", "is a file of the engine 'waterworks'"),
        ("lab run --junit rates.xml", "is a file of the engine 'script'"),
        ("compare --html legacy/form.html", "is among the sources of the engine 'legacy'"),
        ("report --out legacy/form.html", "is among the sources"),
        ("ui diff pictures --html legacy/form.html", "is among the sources"),
        ("live screenshot --out notes.txt", "is not a PNG picture"),
        ("binary export notes.txt --out notes.txt", "is an input"),
        ("binary messages notes.txt --base A --slot 1 --out new/../rates.xml", "is a file of the engine"),
        ("pipeline import a.dat a.csv --out scenarios/a.json", "is a scenario"),
        ("pipeline pack legacy --like a.ssa --out lastro.toml", "is reserved"),
        ("pipeline sample empire-earth --out new/..", "is not empty"),
        ("fit b.json --original legacy --vary pump.factor --out new/../b.json", "is an input"),
        ("lab run scenarios --out recordings", "is for recordings of 'legacy', and this run is on 'waterworks'"),
        ("lab run b.json --out new/../recordings", "is for recordings of 'legacy'"),
        ("compare --out recordings", "is for recordings of 'legacy'"),
        ("demo --out recordings/demo", "is for recordings of 'legacy'"),
    ],
)
def test_a_mistake_is_refused_and_changes_nothing(line, said):
    assert said in refusal(line)


def test_a_refusal_is_bad_input(bench):
    status, answer = bench.lastro_json("lab", "run", "--junit", "scenarios/a.json")
    assert (status, answer["verdict"], Path("runs").exists()) == (2, "bad_input", False)


def test_links_and_other_folders_make_no_difference(monkeypatch, tmp_path_factory):
    run("lab record")
    Path("soft.xml").symlink_to("scenarios/a.json")
    Path("hard.xml").hardlink_to("scenarios/a.json")
    Path("kept").symlink_to("recordings")
    for name in ("soft.xml", "hard.xml"):
        assert "is a scenario" in refusal(f"lab run b.json --junit {name}")
    assert "is a recording of the original" in refusal("lab run b.json --out kept/a")
    shutil.move("recordings/a", "moved")
    Path("recordings/a").symlink_to("../moved")
    for folder in ("moved", "recordings/a"):
        assert "is a recording of the original" in refusal(f"lab run b.json --engine legacy --out {folder}")
    root = Path.cwd()
    for folder in (root / "engines", tmp_path_factory.mktemp("outside")):
        monkeypatch.chdir(folder)
        assert "is for recordings of 'legacy'" in refusal(f"lab run {root}/b.json --out {root}/recordings/b")


def test_a_file_that_a_scenario_names_is_kept(bench):
    bench.save("orders.xml", "<orders/>")
    bench.save("scenarios/c.json", json.dumps({"setup": {"files": {"IN.XML": "orders.xml"}}}))
    assert "is an input of a scenario" in refusal("lab run b.json --junit orders.xml")


def test_a_command_replaces_its_own_earlier_output():
    for line in (
        "lab run --junit report.xml",
        "lab run --junit report.out --out kept",
        "lab run --engine legacy",
        "lab run",
        "lab run --engine legacy --out kept",
        "lab sweep b.json --seeds 1 --out swept",
        "compare --original legacy --out both --html page.html",
        "compare --original both/original --out both",
        "lab import b.json rows.csv --out recordings/b",
    ):
        assert (run(line), run(line)) == (0, 0), line


def test_only_the_original_adds_a_recording_and_only_record_renews_it(bench):
    assert run("lab run --engine LEGACY --out recordings") == 0
    for engine in ("legacy", "waterworks"):
        assert "`lastro lab record --again`" in refusal(f"lab run --engine {engine} --out recordings")
    assert "was recorded from the engine 'legacy'" in refusal("lab import b.json rows.csv --out recordings/a")
    assert run("lab record --again") == 0
    bench.save("lastro.toml", Path("lastro.toml").read_text().replace('original = "legacy"', ""))
    assert run("lab run b.json --out recordings/b") == 0


def test_comparisons_that_share_a_folder_each_have_their_original(bench):
    table = '[[comparisons]]\nscenarios = "b.json"\noriginal = "waterworks"\nrecordings = "recordings"\n'
    bench.save("lastro.toml", Path("lastro.toml").read_text() + table)
    assert run("lab run b.json --out recordings/b") == 0
    assert "is for recordings of 'legacy'" in refusal("lab run --out recordings")


def test_default_folders_stay_free_unless_they_are_the_recordings(bench):
    settings = Path("lastro.toml").read_text()
    bench.save("lastro.toml", settings.replace('"recordings"', '"."'))
    assert (run("lab run --engine legacy"), run("lab run")) == (0, 0)
    bench.save("lastro.toml", settings.replace('"recordings"', '"runs"'))
    assert "is a recording of the original" in refusal("lab run")


def test_a_trace_elsewhere_is_kept_unless_the_remake_or_the_same_engine_made_it():
    run("lab run b.json --engine legacy --out old/remake/b")
    run("lab import b.json rows.csv --out imported")
    assert "was recorded from the engine 'legacy'" in refusal("lab run b.json --out old/remake/b")
    assert "was recorded from the engine 'legacy'" in refusal("compare b.json --original legacy --out old")
    assert "is an input" in refusal("compare b.json --original old/remake --remake legacy --out old")
    assert "was imported" in refusal("lab run b.json --out imported")


@pytest.mark.parametrize(
    ("name", "line", "said"),
    [
        ("events.jsonl", "lab import b.json mine/events.jsonl --out mine", "is an input"),
        ("events.jsonl", "lab import b.json rows.csv --out mine", "is not a trace"),
        ("events.jsonl", "lab run b.json --out mine", "is not a trace"),
        ("result.json", "lab run mine/result.json --out mine", "is an input"),
        ("result.json", "lab run b.json --out mine", "is not the result of a run"),
        ("summary.csv", "lab sweep b.json --out mine", "was not written by this command"),
        ("fitted.toml", "demo --out mine", "was not written by this command"),
        ("crash-2.json", "lab fuzz b.json --out mine", "is not from the fuzzer"),
        ("crash-2.json", "lab fuzz mine --out mine", "is an input"),
    ],
)
def test_a_file_of_the_user_in_an_output_folder_is_kept(bench, name, line, said):
    bench.write(f"mine/{name}")
    assert said in refusal(line)


def test_the_fuzzer_replaces_its_own_failure_until_that_is_a_scenario():
    line = "lab fuzz b.json --calm 1 --runs 1 --assert t<0 --out "
    assert (run(line + "found"), run(line + "found"), run(line + "scenarios")) == (1, 1, 1)
    assert "is a scenario, and a failure with seed 1 could replace it" in refusal(line + "scenarios")


def test_a_fit_keeps_the_tunings_that_it_starts_from(bench):
    bench.save("tunings/first.toml", 'base = "mains"')
    bench.save("tunings/second.toml", 'base = "first"')
    bench.write("c.json", tuning="Second")
    for start in ("c.json", "b.json --tuning tunings/second.toml"):
        for name in ("first", "second"):
            line = f"fit {start} --original legacy --vary pump.factor --out tunings/{name}.toml"
            assert "is an input" in refusal(line)
