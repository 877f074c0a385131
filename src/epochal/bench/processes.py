"""Benchmarks that run and time child processes."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from epochal.bench.timed_runs import Figures
from epochal.data.errors import GameError
from epochal.lab import demo_scenario
from epochal.match.match import load_compiled_systems

LAB = [sys.executable, "-m", "lastro", "lab", "run"]


def in_own_process(measure: Callable[[int], Figures], count: int, *, threads: int = 1) -> Figures:
    with ProcessPoolExecutor(1, get_context("spawn"), partial(load_compiled_systems, threads=threads)) as pool:
        return pool.submit(measure, count).result()


def build_floor(source: Path, folder: Path) -> Path | None:
    """Compiles the C baseline, and returns its path. Returns None if the source or a C compiler is missing."""
    compiler = shutil.which("cc")
    if not (compiler and source.is_file()):
        return None
    if subprocess.run([compiler, "-O3", source.resolve(), "-lm", "-o", folder / "floor"], check=False).returncode:
        raise GameError("does not compile", (str(source),))
    return folder / "floor"


def floor_ms(program: Path, count: int) -> float:
    return float(subprocess.check_output([program, str(count)]))


def small_run_s(folder: Path, map_tiles: int, *, processes: int = 1, cache: Path | None = None) -> float:
    """The demo's 30 against 30 through the lab for 120 game seconds, from process start to exit."""
    scenario = json.loads(demo_scenario().read_text(encoding="utf-8")) | {"stop_when": "t >= 120"}
    scenario["setup"]["map"]["size"] = [map_tiles, map_tiles]
    (path := folder / "small.json").write_text(json.dumps(scenario), encoding="utf-8")
    environment = os.environ | ({"EPOCHAL_CACHE": str(cache)} if cache else {})
    started_s = time.perf_counter()
    runs = [
        subprocess.Popen(
            [*LAB, str(path), "--engine", "epochal", "--out", str(folder / str(number))],
            env=environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        for number in range(processes)
    ]
    outcomes = [(run.communicate()[1], run.returncode) for run in runs]
    elapsed_s = time.perf_counter() - started_s
    for messages, status in outcomes:
        if status:
            raise GameError(f"the timed scenario ended with status {status}: {messages.decode(errors='replace')}")
    return elapsed_s


def first_start_s(folder: Path) -> tuple[float, float]:
    """With an empty cache, the times from the start of the process to the first frame, and to the compile's end."""
    environment = os.environ | {"EPOCHAL_CACHE": str(folder / "first-cache")}
    started_s = time.perf_counter()
    command = [sys.executable, "-m", "epochal.bench.first_start", str(folder)]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
        assert process.stdout
        times_s = [time.perf_counter() - started_s for _ in process.stdout]
    if process.returncode:
        raise GameError(f"the timed start ended with status {process.returncode}")
    return times_s[-2], times_s[-1]
