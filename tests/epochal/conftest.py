"""Fixtures for all of Epochal's tests."""

import gc
import json
import subprocess
import sys
from pathlib import Path

import pytest

from epochal.match.match import load_compiled_systems


@pytest.fixture(scope="session", autouse=True)
def compiled_simulation():
    """Compiles the simulation, or loads it from the cache, before any test runs."""
    load_compiled_systems()
    gc.collect()
    gc.freeze()  # Each full collection would go through all of Numba's objects.


@pytest.fixture
def command(tmp_path):
    """Runs `lastro` or `epochal` as a user does, outside any workspace."""

    def run(program, *arguments, **options):
        executable = Path(sys.executable).with_name(program)
        return subprocess.run(
            [executable, *map(str, arguments)], cwd=tmp_path, capture_output=True, text=True, **options
        )

    return run


@pytest.fixture
def write(tmp_path):
    """Writes a scenario to a JSON file, and returns its path."""

    def write_scenario(scenario, name="scenario.json"):
        path = tmp_path / name
        path.write_text(json.dumps(scenario), encoding="utf-8")
        return path

    return write_scenario
