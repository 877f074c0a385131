"""The `lastro` command, run as a user runs it."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest


@pytest.mark.parametrize(
    ("changes", "status", "verdict"),
    [
        ({"holds": ["t == 2"]}, 0, "pass"),
        ({"holds": ["mean('drip.ml') > 0", "t == 3"]}, 1, "fail"),
        ({"holds": ["tt == 2"]}, 2, "bad_input"),
        ({"holds": ["mean('drip.ml') > 0", "t == 2"]}, 3, "inconclusive"),
        ({"fault": "plan"}, 3, "inconclusive"),
        ({"fault": "chatter"}, 0, "pass"),
    ],
)
def test_exit_status_and_one_json_document(bench, changes, status, verdict):
    actual, document = bench.lastro_json("lab", "run", bench.write(**changes))
    assert (actual, document["verdict"]) == (status, verdict)


def test_options_reach_the_run_and_its_result(bench):
    options = ["--seed", 7, "--tuning", "BENCH", "--set", "pump.factor=2", "--set", "pump.label=spare"]
    _, document = bench.lastro_json("lab", "run", bench.write(), *options)
    assert Path(document.pop("out")) == Path("runs/case")
    assert document == json.loads(Path("runs/case/result.json").read_text())
    assert (document["seed"], document["tuning"], document["gauges"]["level"]["Old Mill"]) == (7, "bench", 45)
    assert document["overrides"] == {"pump.factor": 2, "pump.label": "spare"}


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--sed", "1"], "--seed"),
        (["--seed", "-1"], "--seed: -1 is out of range"),
        (["--engine", "waterwork"], "did you mean 'waterworks'?"),
        (["--tuning", "bnch"], "--tuning: unknown tuning 'bnch'"),
        (["--out", "case.json/out"], "cannot be written"),
        (["--junit", "case.json/report.xml"], "cannot be written"),
    ],
)
def test_bad_usage(bench, arguments, complaint):
    done = bench.lastro("lab", "run", bench.write(), *arguments, "--json")
    assert done.returncode == 2
    assert complaint in json.loads(done.stdout)["error"]["message"]
    assert done.stderr.count(complaint) == 1


def test_the_table_and_junit_show_values_and_keep_text_as_text(bench):
    name = "[bold]a[/b] <b> & \x1b[2J"
    path = bench.write(
        name=name, measure={"[/m]": "t"}, holds=["level['Old Mill'] < 5", "t == 2", "mean('drip.ml') > 0"]
    )
    table = bench.lastro("lab", "run", path, "--junit", "report.xml", "--set", "pump.label=x").stdout
    for expected in (
        r"FAIL [bold]a[/b] <b> & \x1b[2J",
        "[/m]",
        "level.Old Mill = 22.5",
        "not used by the original",
    ):
        assert expected in table
    report = ElementTree.parse("report.xml").getroot()
    assert [report.get(key) for key in ("tests", "failures", "errors")] == ["4", "1", "1"]
    assert report.find(".//testcase[failure]").get("name") == "level['Old Mill'] < 5"
    assert report.find(".//failure").get("message") == "level.Old Mill = 22.5"


def test_a_folder_runs_every_scenario_once_whatever_happens_to_the_others(bench):
    bench.write("scenarios/a/same.json", seed=1)
    bench.write("scenarios/b/same.json", seed=2, holds=["t == 3"])
    bench.write("scenarios/bad.json", seed="x")
    bench.write("scenarios/dies.json", fault="die")
    bench.write("scenarios/raises.json", fault="raise")
    bench.write("scenarios/result.json", fault="chatter")
    expected = {
        "a-same": "pass",
        "b-same": "fail",
        "dies": "inconclusive",
        "raises": "inconclusive",
        "result": "pass",
    }
    for jobs in (1, 2):
        status, document = bench.lastro_json(
            "lab", "run", "scenarios", "scenarios/a", "--out", "scenarios/out", "--jobs", jobs
        )
        assert (status, len(document["results"])) == (2, 6)
        written = {
            path.parent.name: json.loads(path.read_text()) for path in Path("scenarios/out").glob("*/result.json")
        }
        assert {name: result["verdict"] for name, result in written.items()} == expected
        assert "exit status 9" in written["dies"]["problem"]
        assert not list(Path("scenarios").rglob(".*"))


def test_workers_give_the_same_trace_and_the_engine_is_prepared_once(bench):
    for name in "ab":
        bench.write(f"scenarios/{name}.json", setup={"tanks": {}, "drips": 3}, commands=None, record=["drip"])
    Path("unprepared").touch()
    done = bench.lastro("lab", "run", "--jobs", 2)
    assert done.returncode == 0
    assert [line for line in done.stderr.splitlines() if "priming" in line] == [
        "priming the pumps: 0 of 100",
        "priming the pumps: 100 of 100",
    ]
    bench.lastro("lab", "run", "a.json", "--out", "../alone", cwd="scenarios")
    assert bench.trace("runs/a") == bench.trace("runs/b") == bench.trace("alone")


def test_a_folder_without_scenarios_is_not_a_pass(bench):
    done = bench.lastro("lab", "run", "engines")
    assert (done.returncode, "holds no scenario" in done.stderr) == (2, True)


def test_an_engine_can_be_a_module_in_the_workspace(bench):
    bench.save("lastro.toml", '[engines.own]\npython = "engines.waterworks:Waterworks"')
    assert bench.lastro_json("lab", "run", bench.write())[1]["engine"] == "own"


def test_an_installed_package_brings_the_demo_and_the_default_engine(bench, monkeypatch):
    Path("lastro.toml").unlink()
    bench.write("engines/demo.json", holds=["count('poured') == 4"])
    bench.save("engines/show.py", "from pathlib import Path\ndef demo(): return Path(__file__).with_name('demo.json')")
    bench.save("engines/aqua-1.dist-info/METADATA", "Name: aqua\nVersion: 1")
    entry_points = "[lastro.engines]\naqua = waterworks:Waterworks\n[lastro.demos]\naqua = show:demo"
    bench.save("engines/aqua-1.dist-info/entry_points.txt", entry_points)
    monkeypatch.setenv("PYTHONPATH", "engines")
    monkeypatch.setenv("TMPDIR", str(Path.cwd()))
    status, document = bench.lastro_json("demo")
    assert (status, document["engine"], bench.trace(document["out"])[-1]["event"]) == (0, "aqua", "end")
    assert "lastro lab run" in bench.lastro("demo", "--out", "shown").stdout
    assert bench.trace("shown") == bench.trace(document["out"])


def test_the_schema_accepts_good_scenarios_and_rejects_bad_ones(bench):
    _, schema = bench.lastro_json("lab", "schema")
    jsonschema.Draft202012Validator.check_schema(schema)

    def accepts(**changes):
        return jsonschema.Draft202012Validator(schema).is_valid(json.loads(bench.write(**changes).read_text()))

    assert accepts(**{"$schema": "x.json"}, holds=["t > 0"], measure={"m": "t"}, tolerance={"m": "1.5%"}, set={"a": 1})
    assert bench.lastro("lab", "run", bench.write(**{"$schema": "x.json"})).returncode == 0
    for commands in (
        [{"do": "shut"}],
        [{"t": -1, "do": "shut"}],
        [{"t": 0, "do": "shut", "x": 1}],
        [{"t": 0, "do": "x"}],
    ):
        assert not accepts(commands=commands)
    for changes in (
        {"setup": {"tanks": 1}},
        {"stop_when": None},
        {"asserts": []},
        {"seed": -1},
        {"tolerance": {"m": "x"}},
    ):
        assert not accepts(**changes)


def test_help_and_version_import_nothing_heavy(bench, monkeypatch):
    assert bench.lastro("--version").stdout.startswith("lastro 0.")
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    imported = {line.rpartition("|")[2].strip() for line in bench.lastro("lab", "run", "--help").stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "pydantic", "rich"}


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize(
    ("faults", "signal_name"),
    [(["hang"], "SIGINT"), (["hang"], "SIGTERM"), (["hang", "hang"], "SIGTERM"), (["hang", "deaf"], "SIGINT")],
)
def test_an_interrupt_leaves_the_earlier_run_whole_and_nothing_else(bench, faults, signal_name):
    paths = [bench.write(f"{number}.json") for number in range(len(faults))]
    bench.lastro("lab", "run", *paths)
    before = {path: path.read_bytes() for path in Path("runs").glob("*/*")}
    for path, fault in zip(paths, faults, strict=True):
        bench.write(path, fault=fault, record=["poured"])
    command = [bench.command, "lab", "run", *paths, "--jobs", "2", "--json"]
    process = subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True
    )
    try:
        wait_until(lambda: len(list(Path().glob("*.hanging"))) == len(faults))
        workers = [int(path.stem) for path in Path().glob("*.hanging")]
        # A terminal sends Ctrl-C to the whole group, and a supervisor sends SIGTERM to one process.
        number = signal.Signals[signal_name]
        (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
        stdout, stderr = process.communicate(timeout=60)
        for worker in workers:
            with pytest.raises(ProcessLookupError):
                os.kill(worker, 0)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    assert (process.returncode, json.loads(stdout)["error"]["message"]) == (128 + number, "interrupted")
    assert [line for line in stderr.splitlines() if line and "running" not in line] == ["lastro: interrupted"]
    assert {path: path.read_bytes() for path in Path("runs").glob("*/*")} == before
    assert len(list(Path().glob("*.hanging"))) == faults.count("deaf"), "a run that can unwind is closed"
