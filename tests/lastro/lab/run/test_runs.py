"""Timing, the trace, the result and recordings, through the library."""

import json
import tracemalloc
from pathlib import Path

import pytest

from lastro.lab import BadInputError, Trace, load_request, measure_recording, run_scenario
from lastro.lab.trace.clock import Clock


def pour(t, litres=1):
    return {"t": t, "do": "pour", "tank": "North", "litres": litres}


def test_commands_apply_before_the_first_tick_at_or_after_their_time_in_file_order(bench):
    times = [0.15, 0.11, 0, 0.151, 0.35]
    bench.run(commands=[pour(t, litres) for litres, t in enumerate(times)], record=["poured"])
    seen = [(line["litres"], line["tick"], line["t"]) for line in bench.trace() if line["event"] == "poured"]
    assert seen == [(2, 1, 0.05), (0, 4, 0.2), (1, 4, 0.2), (3, 5, 0.25), (4, 8, 0.4)]
    request = load_request("case.json", "waterworks")
    assert (request.tuning_name, list(request.due(3)), list(request.due(1))) == ("Mains", [0, 1], [])


def test_the_clock_has_no_float_noise():
    twentieths, thirtieths = Clock(0.05), Clock(1 / 30)
    assert all(twentieths.ticks_until(round(tick * 0.05, 2)) == tick for tick in range(5000))
    assert all(twentieths.time_s(tick) == round(tick * 0.05, 2) for tick in range(5000))
    assert (thirtieths.ticks_until(1), thirtieths.time_s(30)) == (30, 1)


@pytest.mark.parametrize(
    ("stop_when", "ticks"),
    [("t >= 0", 1), ("t > 1", 21), ("count('poured') == 3", 4), ("big > 20", 4), ("level['old mill'] > 0", 4)],
)
def test_stop_when_is_tested_after_each_tick(bench, stop_when, ticks):
    result = bench.run(stop_when=stop_when, measure={"big": "max('poured.litres')"}).to_json()
    assert (result["verdict"], result["reason"], result["ticks"]) == ("pass", "stop_when", ticks)


def test_the_time_limit_is_inconclusive_whatever_the_assertions_say(bench):
    result = bench.run(stop_when="full == 'north'", limit_s=3, holds=["t < 0"]).to_json()
    assert (result["verdict"], result["reason"], result["t"]) == ("inconclusive", "limit", 3)
    assert "limit_s" in result["problem"]
    assert bench.run(stop_when="t >= 3", limit_s=3).verdict == "pass"
    assert bench.run(stop_when="t < 0").to_json()["t"] == 3600


def test_the_trace_holds_what_is_recorded_or_needed_and_no_more(bench):
    setup = {"tanks": {"North": 10, "Old Mill": 0}, "drips": 1}
    result = bench.run(setup=setup, seed=5.0, holds=["count('poured', tick=1) < level['Old Mill']"]).to_json()
    header, *lines, end = bench.trace()
    assert header | {"event": "header", "format": 1, "engine": "waterworks", "tuning": "Mains", "seed": 5} == header
    assert header["frame"] == {"tick_s": 0.05, "scale": [1, 1], "origin": [0, 0]}
    assert (header["kinds"], header["gauges"]) == (["poured"], ["level.Old Mill"])
    assert lines[1] == {"event": "poured", "tick": 1, "t": 0.05, "tank": "North", "litres": 0.1, "note": None}
    assert [(line["tick"], line["gauges"]) for line in lines if line["event"] != "poured"] == [
        (0, {"level": {"Old Mill": 0}}),
        (4, {"level": {"Old Mill": 22.5}}),
    ]
    assert (end["event"], end["reason"], end["tick"]) == ("end", "stop_when", 40)
    assert (
        end["gauges"] == result["gauges"] == {"level": {"North": pytest.approx(10.3), "Old Mill": 22.5}, "full": None}
    )
    assert json.loads(Path("out/result.json").read_text()) == result
    assert sorted(path.name for path in Path("out").iterdir()) == ["events.jsonl", "result.json"]


def test_recording_gauges_keeps_all_their_changes(bench):
    bench.run(record=["Gauges"])
    assert [set(line["gauges"]["level"]) for line in bench.trace() if line["event"] == "gauges"] == [
        {"North", "Old Mill"},
        {"North"},
        {"North", "Old Mill"},
    ]


def test_the_hash_covers_what_decides_the_run_and_nothing_else(bench):
    def hashed(**changes):
        base = {"stop_when": "n > 2 or full == 'North'", "measure": {"n": "count('poured')"}, "commands": [pour(0)]}
        return load_request(bench.write(**base | changes)).scenario_hash

    same = [
        {"stop_when": "N>2 or (FULL=='north')", "tuning": "MAINS", "commands": [{**pour(0.0), "tank": "NORTH"}]},
        {"stop_when": "k > 2.0 or full == 'North'", "measure": {"k": "Count('Poured')", "other": "t"}},
        {"name": "x", "record": ["drip"], "holds": ["t > 1"], "tolerance": {"n": 1}, "limit_s": 9},
    ]
    different = [
        {},
        {"seed": 1},
        {"tuning": "bench"},
        {"set": {"pump.factor": 2}},
        {"setup": {"tanks": {"North": 11}}},
        {"commands": [pour(1)]},
        {"commands": [pour(0, 2)]},
        {"stop_when": "n > 3 or full == 'North'"},
        {"measure": {"n": "count('drip')"}},
    ]
    assert {hashed(**changes) for changes in same} == {hashed()}
    assert len({hashed(**changes) for changes in different}) == len(different)


@pytest.mark.parametrize(("fault", "cause"), [("raise", "RuntimeError: a pipe burst"), ("exit", "SystemExit")])
def test_an_engine_that_raises_leaves_its_trace_so_far(bench, fault, cause):
    result = bench.run(fault=fault, holds=["count('poured') == 1"])
    assert result.verdict == "inconclusive"
    assert cause in result.problem
    assert [line["event"] for line in bench.trace()] == ["header", "poured"]


def test_a_batch_program_needs_no_ticks_times_or_stop_when(bench):
    commands = [pour(500), {"do": "pour", "tank": "North", "litres": 2}, {"do": "shut"}]
    path = bench.write(tuning="production", stop_when=None, commands=commands, holds=["total('poured.litres') == 3"])
    result = run_scenario(path, out="out", engine="Audit").to_json()
    assert (result["verdict"], result["reason"], result["ticks"], result["t"]) == ("pass", "finished", 1, 0)
    assert (result["engine"], result["tuning"], result["tuning_is_real"]) == ("audit", "production", True)


def test_memory_does_not_grow_with_the_length_of_a_run(bench):
    def peak_bytes(seconds):
        measure = {"p": "percentile('drip.ml', 99)", "m": "mean('drip.ml')"}
        tracemalloc.start()
        bench.run(setup={"tanks": {}, "drips": 100}, commands=None, measure=measure, stop_when=f"t >= {seconds}")
        measure_recording("case.json", "out")
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    peak_bytes(1)
    assert peak_bytes(25) < peak_bytes(2) + 200_000


class TestRecordings:
    @pytest.fixture(autouse=True)
    def recorded(self, bench):
        bench.run(record=["poured"])

    def test_new_measures_need_no_new_run(self, bench):
        path = bench.write(measure={"sum": "total('poured.litres')"}, holds=["level['Old Mill'] == 22.5"])
        result = measure_recording(path, "out")
        assert (result.verdict, result.measures) == ("pass", {"sum": 26.55})

    def test_a_kind_that_was_not_recorded_does_not_count_as_none(self, bench):
        result = measure_recording(bench.write(measure={"a": "count('drip')", "b": "count('poured')"}), "out")
        assert (result.verdict, result.measures) == ("inconclusive", {"a": None, "b": 4})
        assert "did not record drip" in result.problem

    def test_a_changed_scenario_is_inconclusive(self, bench):
        assert measure_recording(bench.write(seed=1), "out").verdict == "inconclusive"
        assert measure_recording(bench.write(seed=1), "out", seed=0).verdict == "pass"

    def test_a_trace_cut_short_is_inconclusive(self):
        trace = Path("out/events.jsonl")
        trace.write_bytes(trace.read_bytes()[:-20])
        assert "has no end" in measure_recording("case.json", "out").problem

    @pytest.mark.parametrize(
        ("old", "new", "complaint"),
        [('"format":1', '"format":2', "newer"), ('"tick":21', "oops", "line 5"), ('"header"', '"x"', "line 1")],
    )
    def test_a_damaged_trace_is_refused(self, old, new, complaint):
        trace = Path("out/events.jsonl")
        trace.write_text(trace.read_text().replace(old, new))
        with pytest.raises(BadInputError, match=complaint):
            list(Trace("out"))
