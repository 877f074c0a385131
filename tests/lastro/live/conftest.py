import json
import shutil
from contextlib import suppress

import psutil
import pytest
from live_workspace import ExampleGameWorkspace, build_example_game


@pytest.fixture(scope="session")
def example_game_profiles(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ferry")
    build_example_game(folder)
    return folder


@pytest.fixture
def example_game(example_game_profiles, tmp_path, monkeypatch):
    """Its workspace is the current folder."""
    shutil.copytree(example_game_profiles, tmp_path / "profiles")
    (tmp_path / "lastro.toml").write_text("format = 1\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LASTRO_LIVE", str(tmp_path / "live"))
    monkeypatch.setenv("LASTRO_CACHE", str(example_game_profiles.with_name("live-cache")))
    yield ExampleGameWorkspace(tmp_path)
    for address in tmp_path.glob("live/*/daemon.json"):
        with suppress(psutil.Error, FileNotFoundError):
            daemon = psutil.Process(json.loads(address.read_text())["pid"])
            if str(tmp_path) in " ".join(daemon.cmdline()):
                daemon.terminate()
