"""The regression scenarios, and the trace that Epochal gives the lab."""

import json

import pytest
from games import ROOT, demo

from lastro.lab import measure_recording, run_scenario

SCENARIOS = sorted((ROOT / "scenarios").rglob("*.json"))


def events(folder):
    return [json.loads(line) for line in (folder / "events.jsonl").read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize("path", SCENARIOS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_scenario_passes(path, tmp_path):
    result = run_scenario(path, out=tmp_path, engine="epochal").to_json()
    assert result["assertions"]
    assert result["verdict"] == "pass", [each for each in result["assertions"] if each["verdict"] != "pass"]


def test_the_trace_keeps_the_contract(write, tmp_path):
    scenario = demo() | {"record": ["spawned", "damage", "died", "moved", "tick_ms"]}
    result = run_scenario(write(scenario), out=tmp_path, engine="epochal")
    header, *trace = events(tmp_path)
    assert header["frame"] == {"tick_s": 0.05, "scale": [1, 1], "origin": [0, 0]}
    spawned = [event for event in trace if event["event"] == "spawned"]
    assert [event["index"] for event in spawned] == [*range(30), *range(30), 0]
    oak = {"unit": 61, "type": "Tree", "player": None, "tag": "oak", "x": 5.5, "y": 5.5, "index": 0, "hp": None}
    assert spawned[-1] == {"event": "spawned", "tick": 0, "t": 0, **oak}
    death = next(index for index, event in enumerate(trace) if event["event"] == "died")
    last_blow = [
        event for event in trace[:death] if event["event"] == "damage" and event["unit"] == trace[death]["unit"]
    ][-1]
    assert (last_blow["amount"], last_blow["hp"], last_blow["source_tag"]) == (22.5, 0, "reds")
    assert sum(event["event"] == "tick_ms" for event in trace) == result.to_json()["ticks"]
    assert measure_recording(tmp_path / "scenario.json", tmp_path).measures == result.measures


def test_two_runs_differ_only_in_tick_times(write, tmp_path):
    traces = []
    for out in (tmp_path / "one", tmp_path / "two"):
        run_scenario(write(demo()), out=out, engine="epochal")
        traces.append([event for event in events(out) if event["event"] != "tick_ms"])
    assert traces[0] == traces[1]


def test_letter_case_and_a_decimal_point_change_nothing(write, tmp_path):
    clean = run_scenario(write(demo()), out=tmp_path / "clean", engine="epochal").to_json()
    scenario = demo() | {"tuning": "Scenario"}
    scenario["setup"]["players"]["red"]["stock"] = {"Wood": 200}
    scenario["setup"]["units"][0] |= {"type": "SPEARMAN", "player": "Red", "tag": "Reds", "count": 30.0}
    scenario["commands"][0] |= {"do": "Attack_Move", "units": "REDS"}
    typed = run_scenario(write(scenario), out=tmp_path / "typed", engine="epochal").to_json()
    for key in ("state_hash", "scenario_hash", "measures", "gauges"):
        assert typed[key] == clean[key]


def test_a_tuning_file_changes_the_game_and_is_not_the_real_one(write, tmp_path):
    (tmp_path / "sharp.toml").write_text('format = 1\nbase = "tournament"\n[set]\nunits.spearman.attack_hp = 20\n')
    result = run_scenario(write(demo() | {"tuning": "sharp.toml"}), out=tmp_path, engine="epochal").to_json()
    assert (result["tuning"], result["tuning_is_real"], result["measures"]["hit"]) == ("sharp", False, 30)
