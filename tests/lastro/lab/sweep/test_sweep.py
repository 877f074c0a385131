"""Sweeps on this machine's cores, and on a real Dask cluster on loopback."""

import csv
import json
import os
import shutil
import signal
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

import lastro
from lastro.core.processes.child import Child
from lastro.core.workspace import find_workspace
from lastro.lab import BadInputError, run_scenario
from lastro.lab.run.experiment import RunOptions
from lastro.lab.sweep.grid import read_grid
from lastro.lab.sweep.runner import SweepRequest, run_sweeps

MEASURES = {
    "ml": "mean('drip.ml')",
    "litres": "total('poured.litres')",
    "wet": "ml > 500",
    "note": "last('poured.note')",
}
POURS = [{"t": 0, "do": "pour", "tank": "North", "litres": 2, "note": "=1+1"}]
SWEEP = ["lab", "sweep", "case.json", "--grid", "pump.factor=1,3"]
SEEDS_BY_CASE = {"case": [1, 2], "other": [2, 3, 4]}
DASK = """
import gc
gc.disable()
import dask, distributed, runpy
gc.freeze()
gc.enable()
dask.config.set({"distributed.worker.profile.enabled": False})
runpy.run_module("dask", run_name="__main__")
"""
"""`python -m dask`, without the collections during its imports and without its sampling profiler."""


def write_case(bench, **changes):
    setup = {"tanks": {"North": 0}, "drips": 3}
    bench.write(**{"setup": setup, "commands": POURS, "measure": MEASURES, "stop_when": "t >= 1", **changes})


def rows(file):
    with Path(file).open(encoding="utf-8-sig", newline="") as lines:
        return list(csv.DictReader(lines))


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    raise AssertionError("it never came to pass")


def journal_lines(folder):
    path = Path(folder, "journal.jsonl")
    return path.read_bytes().count(b"\n") if path.exists() else 0


def test_each_measure_gets_an_interval_from_the_same_runs_as_the_lab_makes(bench):
    write_case(bench)
    status, document = bench.lastro_json(*SWEEP, "--seeds", 5, "--out", "out")
    seen = [run_scenario("case.json", out="one", seed=seed).measures["ml"] for seed in range(1, 6)]
    first, second = (point["measures"] for point in document["points"])
    margin = 2.776 * statistics.stdev(seen) / 5**0.5
    assert (status, first["litres"]["mean"], second["litres"]["mean"]) == (0, 2, 6)
    assert [first["ml"]["low"], first["ml"]["high"]] == pytest.approx(
        [statistics.mean(seen) + by for by in (-margin, margin)], rel=1e-4
    )
    assert first["wet"]["mean"] == sum(ml > 500 for ml in seen) / 5
    assert first["note = =1+1"]["low"] == pytest.approx(0.5655, abs=1e-4)
    assert [(row["ml"], row["note"]) for row in rows("out/runs.csv")[:5]] == [(str(ml), "'=1+1") for ml in seen]
    assert float(rows("out/summary.csv")[1]["mean"]) == first["ml"]["mean"]


def test_the_verdict_is_by_the_share_of_each_point_that_passes(bench):
    write_case(bench, holds=["wet"])
    status, document = bench.lastro_json(*SWEEP[:3], "--seeds", 10)
    percent = 100 - 10 * len(document["failures"])
    assert (status, 10 < percent < 100) == (1, True)
    assert [
        bench.lastro(*SWEEP[:3], "--seeds", 10, "--pass-percent", percent + more).returncode for more in (0, 1)
    ] == [0, 1]


def test_a_run_that_breaks_down_is_inconclusive_and_is_tried_again(bench):
    write_case(bench, fault="die")
    for _ in range(2):
        status, document = bench.lastro_json(*SWEEP[:3], "--seeds", 2)
        assert (status, document["resumed"], "died" in document["failures"][0]["why"]) == (3, 0, True)


def test_sweeps_that_share_their_workers_keep_their_own_results(bench):
    write_case(bench)
    bench.save("other.json", Path("case.json").read_text())
    write_case(bench, commands=[POURS[0] | {"litres": 4}])
    requests = [SweepRequest(Path(f"{name}.json"), seeds, [{}], Path(name)) for name, seeds in SEEDS_BY_CASE.items()]
    first, second = (run_sweeps(requests, RunOptions(find_workspace())) for _ in range(2))
    litres = [{seed: run["measures"]["litres"] for seed, run in each.cells[0].runs.items()} for each in first]
    assert litres == [{1: 4, 2: 4}, {2: 2, 3: 2, 4: 2}]
    assert [each.resumed for each in first + second] == [0, 0, 2, 3]
    assert [journal_lines(name) for name in SEEDS_BY_CASE] == [2, 3]


def test_an_interrupted_sweep_goes_on_and_a_changed_one_starts_again(bench):
    write_case(bench, fault="dawdle")
    words = [*SWEEP, "--seeds", "8", "--jobs", "2", "--out", "out"]
    with subprocess.Popen([bench.command, *words], stderr=subprocess.DEVNULL) as process:
        wait_until(lambda: journal_lines("out") >= 2)
        process.send_signal(signal.SIGINT)
    done = journal_lines("out")
    with Path("out/journal.jsonl").open("a") as journal:
        journal.write('{"format": 1, "key": "cut sho')
    resumed, whole = bench.lastro_json(*words)[1], bench.lastro_json(*words[:-1], "whole")[1]
    assert (resumed["resumed"], done < 16, resumed["points"]) == (done, True, whole["points"])
    assert bench.lastro_json(*words)[1]["resumed"] == 16
    few = [*words[:3], "--seeds", "1", "--set", "pump.factor=3", "--out", "out"]
    assert bench.lastro_json(*few)[1]["resumed"] == 1
    bench.save("engines/waterworks.py", Path("engines/waterworks.py").read_text() + "\n# Another version.\n")
    assert bench.lastro_json(*few)[1]["resumed"] == 0
    write_case(bench, fault="dawdle", holds=["ml > 0"])
    assert bench.lastro_json(*few)[1]["resumed"] == 0


def test_how_a_grid_is_written(bench):
    assert read_grid(["a=0.1:0.3:3", "b = x, 2"]) == [{"a": a, "b": b} for a in (0.1, 0.2, 0.3) for b in ("x", 2)]
    for bad in (["a"], ["a=1:2"], ["a=1:2:1"], ["a=1:nan:3"], ["a=1", "A=2"], ["a=0:1:100", "b=0:1:100"], ["a=,"]):
        with pytest.raises(BadInputError, match="--grid"):
            read_grid(bad)
    write_case(bench)
    assert "--grid: pump.factr: unknown tuning value" in bench.lastro(*SWEEP[:4], "pump.factr=1,2").stderr


class TestCluster:
    LOOPBACK = (
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        "at.json",
    )

    @pytest.fixture(autouse=True)
    def cluster(self, bench):
        self.distributed = pytest.importorskip("distributed")
        with ExitStack() as self.children:
            self.scheduler = self.start("scheduler", "--port", "0")
            wait_until(lambda: Path("at.json").exists() and Path("at.json").read_text().endswith("}"))
            self.address = json.loads(Path("at.json").read_text())["address"]
            yield

    def start(self, *words, env=None):
        return self.children.enter_context(Child([sys.executable, "-c", DASK, *words, *self.LOOPBACK], env=env))

    def workers(self, total, *environments):
        started = [self.start("worker", "--no-nanny", "--nthreads", "2", env=each) for each in environments]
        with self.distributed.Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(total, 120)
        return started

    def test_exploring_files_what_it_files_locally(self, bench):
        engines = '[engines.old]\nrun = "awk -f old.awk"\n[engines.new]\nrun = "echo small"\n'
        bench.save("lastro.toml", f'remake = "new"\n{engines}[[comparisons]]\nscenarios = "mine"\noriginal = "old"\n')
        bench.save("old.awk", 'NR == 1 { print ($1 == 4711 ? "special" : "small") }')
        bench.save("mine/a.json", '{"setup": {"input": ["100"]}}')
        self.workers(1, None)
        words = "explore", "--runs", "150", "--time", "600", "--jobs", "1"
        status, found = bench.lastro_json(*words, "--cluster", self.address)
        shutil.rmtree("mine/explored")
        assert status == 1 and found["added"] == bench.lastro_json(*words)[1]["added"]

    def test_the_results_are_the_local_ones_even_if_a_worker_is_killed(self, bench):
        write_case(bench, fault="dawdle")
        victim, _ = self.workers(2, None, None)
        with subprocess.Popen(
            [bench.command, *SWEEP, "--seeds", "10", "--out", "far", "--cluster", self.address]
        ) as process:
            wait_until(lambda: journal_lines("far") >= 4)
            os.kill(victim.pid, signal.SIGKILL)
            assert journal_lines("far") < 20
        bench.lastro(*SWEEP, "--seeds", 10, "--out", "near")
        assert (process.returncode, len(rows("far/runs.csv"))) == (0, 20)
        assert [rows(f"far/{name}.csv") == rows(f"near/{name}.csv") for name in ("runs", "summary")] == [True, True]

    def test_fuzzing_finds_what_it_finds_locally_and_an_engine_that_dies_costs_no_worker(self, bench):
        bench.write(fault="die", commands=[])
        (worker,) = self.workers(1, None)
        words = ("lab", "fuzz", "case.json", "--runs", 2)
        status, far = bench.lastro_json(*words, "--cluster", self.address)
        assert (status, far["failures"][0]["shrunk"], worker.poll()) == (1, True, None)
        assert far == bench.lastro_json(*words)[1]

    def test_two_workers_fuzz_to_the_same_coverage_and_the_same_shrunk_scenario(self, bench):
        bench.write()
        self.workers(2, None, None)
        words = ("lab", "fuzz", "case.json", "--runs", 8, "--calm", 1, "--assert", "total('poured.litres') < 15")
        status, far = bench.lastro_json(*words, "--cluster", self.address)
        (failure,) = far["failures"]
        assert (status, failure["shrunk"], far["coverage"]["commands"]["pour"]["accepted"] > 0) == (1, True, True)
        kept = Path(failure["scenario"]).rename("far.json")
        assert far == bench.lastro_json(*words, "--jobs", 1)[1]
        assert kept.read_text() == Path(failure["scenario"]).read_text()

    def test_a_worker_with_other_code_is_refused(self, bench):
        write_case(bench)
        shutil.copytree(Path(lastro.__file__).parent, "other/lastro")
        bench.save(
            "other/lastro/lab/decimal_arithmetic.py",
            Path("other/lastro/lab/decimal_arithmetic.py").read_text() + "plain = lambda _: -1\n",
        )
        self.workers(1, os.environ | {"PYTHONPATH": str(Path("other").resolve())})
        alone = bench.lastro(*SWEEP, "--cluster", self.address)
        assert (alone.returncode, "has another version of the code" in alone.stderr) == (3, True)
        self.workers(2, None)
        mixed = bench.lastro(*SWEEP, "--cluster", self.address, "--out", "out")
        assert (mixed.returncode, "refused the worker" in mixed.stderr) == (0, True)
        assert {row["litres"] for row in rows("out/runs.csv")} == {"2", "6"}

    def test_a_job_that_kills_its_workers_is_given_up(self, bench):
        write_case(bench, fault="die")
        self.workers(4, *[None] * 4)
        status, document = bench.lastro_json(*SWEEP[:3], "--seeds", 1, "--cluster", self.address)
        assert (status, document["failures"][0]["why"]) == (3, "3 workers died while they ran it")

    def test_a_scheduler_that_dies_or_is_not_there_is_named(self, bench):
        write_case(bench, fault="dawdle")
        self.workers(1, None)
        words = [*SWEEP, "--out", "out", "--cluster", self.address]
        with subprocess.Popen([bench.command, *words], stderr=subprocess.PIPE, text=True) as process:
            wait_until(lambda: journal_lines("out") >= 1)
            self.scheduler.close()
            complaint = process.communicate(timeout=120)[1]
        found = process.returncode, "the scheduler was lost" in complaint, "Traceback" in complaint
        assert found == (3, True, False), complaint
        assert "no scheduler answers" in bench.lastro(*words[:-1], "nonsense://").stderr
