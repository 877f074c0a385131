"""An engine is the same engine over the protocol."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from lastro.lab import BadInputError, load_request, run_scenario

SCENARIOS = Path(__file__).parents[4] / "scenarios"


def offer(bench, name, *, as_name="served"):
    entry = f"\n[engines.{as_name}]\ncommand = {json.dumps([bench.command, 'engine', 'serve', name])}\n"
    bench.save("lastro.toml", Path("lastro.toml").read_text() + entry)


def assert_same_trace(path, name):
    def lines(engine):
        assert run_scenario(path, out=engine, engine=engine).problem is None
        text = Path(engine, "events.jsonl").read_text().replace(f'"engine":"{engine}"', "", 1)
        text = re.sub(r',"dependencies":.*', "}", text)
        return [line.partition('"ms":')[0] if '"event":"tick_ms"' in line else line for line in text.splitlines()]

    assert lines("served") == lines(name)


def test_epochal_gives_the_same_trace_both_ways(bench):
    offer(bench, "epochal")
    for name in ("combat/splash", "economy/hunting", "research/line-upgrade", "training/rally-to-work"):
        path = SCENARIOS / f"{name}.json"
        everything = [*load_request(path, "epochal").description.events, "gauges"]
        assert_same_trace(
            bench.save("all.json", json.dumps({**json.loads(path.read_text()), "record": everything})), "epochal"
        )
    shouted = bench.save("shouted.json", path.read_text().replace('"train"', '"TRAIN"'))
    assert load_request(shouted, "served").scenario_hash == load_request(path, "epochal").scenario_hash
    direct, served = (load_request(path, engine).plan for engine in ("epochal", "served"))
    assert (
        served.read_tuning(["units.citizen.speed_tiles_per_s"])
        == direct.read_tuning(["units.citizen.speed_tiles_per_s"])
        != [None]
    )


@pytest.mark.parametrize(
    ("name", "changes"), [("waterworks", {"fault": "chatter"}), ("audit", {"tuning": "production"})]
)
def test_so_do_the_workspaces_engines_even_if_they_print(bench, name, changes):
    offer(bench, name)
    commands = [{"t": 0, "do": "pour", "tank": None, "litres": None}, {"t": 1, "do": "shut"}]
    assert_same_trace(bench.write(record=["poured", "gauges"], commands=commands, **changes), name)


def test_refusals_errors_and_progress_cross_over(bench):
    offer(bench, "waterworks")
    with pytest.raises(BadInputError, match=r"commands\[0\].tank: unknown tank 'Nort'; did you mean 'North'"):
        run_scenario(
            bench.write(commands=[{"t": 0, "do": "pour", "tank": "Nort", "litres": 1}]), out="out", engine="served"
        )
    reports = []
    bench.save("unprepared", "")
    result = run_scenario(
        bench.write(fault="raise"), out="out", engine="served", report=lambda *said: reports.append(said)
    )
    assert "RuntimeError: a pipe burst" in result.problem
    assert reports == [("priming the pumps", step, 100) for step in range(101)]


def test_the_server_answers_nonsense_and_goes_on(bench):
    asks = 'hello\n{"ask": 3}\n{"ask": "step"}\n\n{"ask": "novelty"}\n{"ask": "describe"}\n'
    done = subprocess.run([bench.command, "engine", "serve", "audit"], input=asks, capture_output=True, text=True)
    *errors, novelty, description = map(json.loads, done.stdout.splitlines())
    assert [list(each) for each in errors] == [["error"]] * 3
    assert (done.returncode, novelty, description["tunings"]) == (0, {}, [{"name": "production", "real": True}])


def test_an_unknown_engine(bench):
    done = bench.lastro("engine", "serve", "waterwork")
    assert (done.returncode, done.stdout) == (2, "")
    assert "did you mean 'waterworks'?" in done.stderr


def test_an_engine_that_serves_itself_is_stopped(bench):
    offer(bench, "loop", as_name="loop")
    done = bench.lastro("lab", "run", bench.write(), "--engine", "loop")
    assert done.returncode == 3
    assert "starts itself without end" in done.stderr
