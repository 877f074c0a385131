"""Fixtures that save and run scenarios for the 0 A.D. adapter."""

import json
import tempfile
from pathlib import Path

import pytest

from lastro.lab import run_scenario


@pytest.fixture
def save(tmp_path):
    """Saves a scenario with two players, given its `units`, its commands and any other keys."""

    def save_scenario(units=(), commands=(), setup=None, name="scenario", **keys):
        whole_setup = {"players": {"red": {}, "blue": {}}, "units": units, **(setup or {})}
        timed = [{"t": 0, **command} for command in commands]
        scenario = {"tuning": "zero-ad", "setup": whole_setup, "commands": timed, "stop_when": "t >= 1", **keys}
        path = tmp_path / f"{name}.json"
        path.write_text(json.dumps(scenario), encoding="utf-8")
        return path

    return save_scenario


@pytest.fixture
def play(tmp_path):
    """Runs a scenario, and gives its result and its events."""

    def play_scenario(path, engine="zero-ad", **options):
        out = tempfile.mkdtemp(dir=tmp_path)
        result = run_scenario(path, out=out, engine=engine, **options)
        lines = Path(out, "events.jsonl").read_text(encoding="utf-8").splitlines()
        return result, [json.loads(line) for line in lines[1:]]

    return play_scenario


@pytest.fixture
def public_folder():
    """One that the game's user can enter, as it cannot enter pytest's."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


@pytest.fixture
def scratch(public_folder, monkeypatch):
    """Where runs make their temporary folders."""
    folder = public_folder / "scratch"
    folder.mkdir()
    folder.chmod(0o755)
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder
