"""Workspaces whose engines are programs."""

import json
import shutil
import sys
from pathlib import Path

import psutil
import pytest
import tomli_w

from lastro.core.processes.tree import is_alive
from lastro.lab import run_scenario
from lastro.lab.protocol.running_engines import close_programs

ROOT = Path(__file__).parents[4]


class MockEngineWorkspace:
    """A workspace whose engine, named `kiln`, is a copy of `mock_protocol_engine.py`."""

    command = [sys.executable, "-I", "-S", "kiln.py"]

    def __init__(self, bench):
        self.bench = bench
        shutil.copy(Path(__file__).with_name("mock_protocol_engine.py"), "kiln.py")
        self.enter()
        self.configure()

    def enter(self, **entry):
        self.bench.save("lastro.toml", tomli_w.dumps({"engines": {"kiln": {"command": self.command, **entry}}}))

    def configure(self, **settings):
        self.bench.save("kiln.json", json.dumps(settings))

    def write(self, file="scenarios/firing.json", **changes):
        scenario = {"tuning": "gas", "stop_when": "t >= 5", "record": ["heated", "rang"], **changes}
        return self.bench.save(file, json.dumps(scenario))

    def run(self, **changes):
        return run_scenario(self.write(**changes), out="out")

    def events(self, kind):
        return [line for line in self.bench.trace() if line["event"] == kind]

    def noted(self, word):
        """The processes that the engine's log names with this word."""
        lines = Path("kiln.log").read_text().splitlines() if Path("kiln.log").exists() else []
        return [int(line.split()[1]) for line in lines if line.split()[0] == word]

    def survivors(self):
        named = {*self.noted("started"), *self.noted("helper")}
        return [process for process in psutil.process_iter() if process.pid in named and is_alive(process)]


@pytest.fixture(autouse=True)
def fresh_invocation():
    yield
    close_programs()


@pytest.fixture
def mock_engine(bench):
    return MockEngineWorkspace(bench)


@pytest.fixture
def courier(bench, need):
    """A copy of examples/courier, whose engine is written in C."""
    need("cc")
    shutil.copytree(ROOT / "examples" / "courier", ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns("courier"))
    return bench
