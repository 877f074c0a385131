"""Scenario, tuning and workspace files: what is accepted, and how the rest is refused."""

import codecs
import json
from pathlib import Path

import pytest

from lastro.core.documents import SIZE_BYTES_MAX, read_document
from lastro.lab import BadInputError, load_request, run_scenario
from lastro.lab.scenario.tunings import parse_settings


def refusal(function, *arguments, **keywords):
    with pytest.raises(BadInputError) as caught:
        function(*arguments, **keywords)
    return str(caught.value)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b'{\n "a": 1,\n b}', "line 3, column 2"),
        (b"", "line 1, column 1"),
        (b"[1]", "expected an object"),
        (b'{"a": [{"b": 1, "b": 2}]}', "a[0]: the key 'b' appears more than once"),
        (b'{"a": {"b": NaN}}', "a.b: NaN is not a finite number"),
        (b'{"a": 1e999}', "a: Infinity is not a finite number"),
        (b'{"a": ' + b"9" * 30 + b"}", "64 bits"),
        (b'{"a": ' + b"9" * 5000 + b"}", "thousands of digits"),
        (b'{"a": "\\ud800"}', "half of a character"),
        (b'{"a":' + b"[" * 32 + b"]" * 32 + b"}", "nested more than 32"),
        (b"[" * 100_000, "nested more than 32"),
        ('{"a": 1}'.encode("utf-16"), "save the file as UTF-8"),
    ],
    ids=lambda value: str(value[:24]),
)
def test_bad_documents(tmp_path, content, complaint):
    path = tmp_path / "bad.json"
    path.write_bytes(content)
    message = refusal(read_document, path)
    assert message.startswith(f"{path}: ")
    assert complaint in message


def test_the_size_limit_leaves_room_for_a_hundred_thousand_entries(tmp_path):
    path = tmp_path / "large.json"
    entry = {"tag": "a-long-tag-123456", "owner": "somebody", "type": "A long type name", "at": [123.456, 123.456]}
    path.write_text(json.dumps({"setup": {"entries": [entry] * 100_000}}, indent=4))
    assert len(read_document(path)["setup"]["entries"]) == 100_000
    with path.open("ab") as file:
        file.truncate(SIZE_BYTES_MAX + 1)
    assert "64 MiB" in refusal(read_document, path)


def test_a_byte_order_mark_and_crlf_change_nothing(bench):
    tuning = bench.save("tunings/fast.toml", 'base = "mains"\n[set]\npump.factor = 2\n')
    scenario = bench.write(tuning="fast", measure={"sum": "total('poured.litres')"})
    clean = run_scenario(scenario, out="out").to_json()
    scenario.write_text(json.dumps(json.loads(scenario.read_text()), indent=1))
    for path in (tuning, scenario, Path("lastro.toml")):
        path.write_bytes(codecs.BOM_UTF8 + path.read_text().replace("\n", "\r\n").encode())
    assert run_scenario(scenario, out="out").to_json() == clean


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"asserts": []}, "asserts: unknown key 'asserts'; did you mean 'assert'?"),
        ({"tuning": None, "Tuning": "mains"}, "Tuning: unknown key 'Tuning'; did you mean 'tuning'?"),
        ({"tuning": None}, "the key 'tuning' is missing"),
        ({"tuning": "main"}, "tuning: unknown tuning 'main'; did you mean 'Mains'?"),
        ({"format": 2, "novelty": 1}, "format: 2 is newer"),
        ({"seed": -1}, "seed: -1 is not allowed"),
        ({"seed": 2**63}, "seed: 9223372036854775808 is not allowed"),
        ({"seed": True}, "seed: expected a whole number, but found true"),
        ({"limit_s": 1e9}, "limit_s: 1000000000.0 is not allowed: it should be less than or equal to 86400"),
        ({"stop_when": None}, "the key 'stop_when' is missing"),
        ({"record": ["drips"]}, "record[0]: unknown event 'drips'; did you mean 'drip'?"),
        ({"measure": {"spilt": "t"}, "tolerance": {"split": 1}}, "tolerance.split: unknown measure 'split'; did you"),
        ({"measure": {"m": "t"}, "tolerance": {"m": "1 per cent"}}, "tolerance.m: '1 per cent' is not a tolerance"),
        ({"commands": [{"do": "shut"}]}, "commands[0]: the key 't' is missing"),
        ({"commands": [{"t": -1, "do": "shut"}]}, "commands[0].t: -1 is not allowed"),
        ({"commands": [{"t": 0, "do": "shot"}]}, "commands[0].do: unknown value 'shot'; did you mean 'shut'?"),
        ({"setup": {"tank": {}}}, "setup.tank: unknown key 'tank'; did you mean 'tanks'?"),
        ({"set": {"pump": {"factr": 2}}}, "set.pump.factr: unknown tuning value 'pump.factr'; did you mean"),
    ],
)
def test_bad_scenarios(bench, changes, complaint):
    assert bench.refusal(**changes).startswith(f"case.json: {complaint}")


def test_a_missing_file_suggests_its_neighbour(bench):
    bench.write("flooding.json")
    assert refusal(load_request, "floding.json") == "floding.json: no such file; did you mean 'flooding.json'?"


def test_overrides_are_laid_over_each_other_in_order(bench):
    bench.save("tunings/Fast.toml", 'format = 1\nbase = "mains"\nimitates = "x"\n[set.pump]\nfactor = 2\nlabel = "a"')
    bench.save("cases/faster.json", '{"base": "FAST", "set": {"pump.factor": 3}}')
    path = bench.write("cases/case.json", tuning="faster.json", measure={"m": "max('poured.litres')"})

    def run(**keywords):
        result = run_scenario(path, out="out", **keywords).to_json()
        return result["tuning"], result["tuning_is_real"], result["imitates"], result["measures"]["m"] / 22.5

    assert run() == ("faster", False, "x", 3)
    assert run(tuning="fast") == run(tuning="tunings/Fast.toml") == run(tuning="fast.toml") == ("Fast", False, "x", 2)
    assert run(tuning="mains") == ("Mains", True, None, 1)
    assert run(tuning="bench") == ("bench", False, None, 1)
    bench.write(path, tuning="faster.json", measure={"m": "max('poured.litres')"}, set={"PUMP.factor": 4})
    assert run(tuning="mains") == ("Mains", False, None, 4)
    assert run(overrides={"pump.factor": 5})[-1] == 5
    assert list(bench.trace()[0]["overrides"].items()) == [("pump.label", "a"), ("pump.factor", 5)]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('base = "mains"\n[set]\npump.factor = "x"', "own.toml: set.pump.factor: 'x' is of the wrong type"),
        ('base = "main"', "own.toml: base: unknown tuning 'main'"),
        ('bas = "mains"', "own.toml: bas: unknown key 'bas'; did you mean 'base'?"),
        ('base = "other"', "other.toml: base: the bases go round in a circle (own.toml -> other.toml -> own.toml)"),
        ("base = mains", "own.toml: not valid TOML: Invalid value (at line 1, column 8)"),
        ('base = "mains"\n[set]\npump.factor = nan', "own.toml: set.pump.factor: NaN"),
    ],
)
def test_bad_tunings_are_blamed_where_they_were_written(bench, text, complaint):
    bench.save("tunings/own.toml", text)
    bench.save("tunings/other.toml", 'base = "own"')
    assert complaint in bench.refusal(tuning="own")


def test_settings_are_json_or_else_text(bench):
    assert parse_settings(["a=1.5", "b = x=y", "c=[1]", 'd="2"']) == {"a": 1.5, "b": "x=y", "c": [1], "d": "2"}
    assert refusal(parse_settings, ["a"]) == "--set: 'a' sets nothing; write PATH=VALUE"
    assert refusal(load_request, bench.write(), overrides={"pump.factor": "x"}).startswith("--set: pump.factor: 'x'")


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('remake = "waterworks"', 'remake = "waterwork"', "remake: unknown engine 'waterwork'; did you mean"),
        ("remake =", "remade =", "remade: unknown key 'remade'; did you mean 'remake'?"),
        ("format = 1", "format = 2", "format: 2 is newer"),
        (":Waterworks", ":Gasworks", "engines.waterworks.python: 'engines/waterworks.py:Gasworks' cannot be loaded"),
        ("engines/waterworks.py:W", "absent.py:W", "engines.waterworks.python: 'absent.py:Waterworks' cannot be"),
        (":Waterworks", "", "engines.waterworks.python: 'engines/waterworks.py' names no class"),
        (':Waterworks"', ':Waterworks"\ntuning = "x"', "engines.waterworks.tuning: 'x' has no effect"),
    ],
)
def test_bad_workspaces(bench, old, new, complaint):
    bench.save("lastro.toml", Path("lastro.toml").read_text().replace(old, new))
    assert f"lastro.toml: {complaint}" in bench.refusal()
