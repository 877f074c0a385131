"""Times one sweep with one worker and with two, here and on a Dask cluster on loopback. Target: 1.7 times."""

import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from distributed import LocalCluster

from epochal.lab import demo_scenario

LASTRO = [sys.executable, "-m", "lastro"]
SEEDS, UNITS_A_SIDE = 160, 400
SPEEDUP_MIN = 1.7


def sweep_s(scenario: Path, *options: str, seeds: int = SEEDS) -> float:
    with TemporaryDirectory() as out:
        words = ["lab", "sweep", str(scenario), "--engine", "epochal", "--seeds", str(seeds), "--out", out, *options]
        started_s = time.perf_counter()
        subprocess.run([*LASTRO, *words], check=True, capture_output=True)
        return time.perf_counter() - started_s


def on_cluster_s(scenario: Path, workers: int) -> float:
    with LocalCluster(
        n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        return sweep_s(scenario, "--cluster", cluster.scheduler_address)


def main() -> int:
    battle = json.loads(demo_scenario().read_text()) | {"stop_when": "t >= 120", "assert": []}
    battle["setup"]["units"][0]["count"] = UNITS_A_SIDE
    battle["setup"]["units"][1] |= {"count": UNITS_A_SIDE, "area": [36, 20, 20, 24]}
    with TemporaryDirectory() as scratch:
        scenario = Path(scratch, "battle.json")
        scenario.write_text(json.dumps(battle))
        sweep_s(scenario, seeds=1)  # The one-time compile.
        times_s = {
            "local": [sweep_s(scenario, "--jobs", str(workers)) for workers in (1, 2)],
            "cluster": [on_cluster_s(scenario, workers) for workers in (1, 2)],
        }
    for name, (one_s, two_s) in times_s.items():
        print(f"{name}: {one_s:.1f} s with one worker and {two_s:.1f} s with two, {one_s / two_s:.2f} times")
    return 0 if all(one_s / two_s >= SPEEDUP_MIN for one_s, two_s in times_s.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
