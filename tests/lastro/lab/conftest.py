"""A workspace with the toy engines, and ways to use it as a user and as a library."""

import json
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from lastro.lab import BadInputError, run_scenario

WORKSPACE = """
format = 1
remake = "waterworks"

[engines.waterworks]
python = "engines/waterworks.py:Waterworks"

[engines.audit]
python = "engines/waterworks.py:Audit"
tuning = "production"
"""

SCENARIO = {
    "tuning": "mains",
    "setup": {"tanks": {"North": 10, "Old Mill": 0}},
    "commands": [
        {"t": 0, "do": "pour", "tank": "North", "litres": 0.1},
        {"t": 0.15, "do": "pour", "tank": "North", "litres": 0.2, "note": "Top-up"},
        {"t": 0.15, "do": "pour", "tank": "Old Mill", "litres": 22.5},
        {"t": 1, "do": "pour", "tank": None, "litres": 3.75},
    ],
    "stop_when": "t >= 2",
}


class Bench:
    """A test bench: writes scenarios into the workspace, and runs them through the library or the command line.

    Keyword arguments replace keys of the standard scenario. None removes a key, and `holds` means `assert`.
    """

    command = shutil.which("lastro", path=sysconfig.get_path("scripts"))

    def write(self, file="case.json", /, holds=None, fault=None, **changes):
        scenario = {**SCENARIO, "assert": holds, **changes}
        if fault:
            scenario["setup"] = {**scenario["setup"], "fault": fault}
        return self.save(file, json.dumps({key: value for key, value in scenario.items() if value is not None}))

    def save(self, file, text):
        path = Path(file)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def run(self, **changes):
        return run_scenario(self.write(**changes), out="out")

    def refusal(self, **changes):
        with pytest.raises(BadInputError) as caught:
            self.run(**changes)
        return str(caught.value)

    def trace(self, folder="out"):
        return [json.loads(line) for line in Path(folder, "events.jsonl").read_text().splitlines()]

    def lastro(self, *arguments, cwd=None):
        done = subprocess.run(
            [self.command, *map(str, arguments)], capture_output=True, text=True, timeout=120, cwd=cwd
        )
        assert "Traceback" not in done.stderr
        return done

    def lastro_json(self, *arguments):
        done = self.lastro(*arguments, "--json")
        return done.returncode, json.loads(done.stdout)


@pytest.fixture
def bench(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)  # Loading a workspace's engine extends sys.path; this undoes it.
    bench = Bench()
    bench.save("lastro.toml", WORKSPACE)
    bench.save("engines/waterworks.py", Path(__file__).with_name("toy_engines.py").read_text())
    return bench
