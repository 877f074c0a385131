"""A folder with its own lastro.toml is left to itself by the workspace around it."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from lastro.cli import lastro
from lastro.core.workspace import find_workspace
from lastro.lab.run.scenario_discovery import find_scenarios
from lastro.loop.protected_files import recorded_files

DEAD = "---\ntitle: Wrong\ntopics: [a]\nstatus: refuted\nreason: It is\nevidence:\n- runtime: once\n---\n"


@pytest.fixture(autouse=True)
def two_workspaces(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"lastro.toml": "", "knowledge/findings/F-0001.md": DEAD, "parts/inner/lastro.toml": ""}
    for folder in ("parts/inner", "parts/inner-not"):
        files |= {f"{folder}/{name}": "F-0001" for name in ("notes.md", "case.json", "run/events.jsonl")}
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def test_its_citations_are_of_its_own_memory():
    printed = CliRunner().invoke(lastro, ["findings", "check"], catch_exceptions=False).stdout
    assert "parts/inner-not/notes.md" in printed
    assert "parts/inner/" not in printed


def test_its_scenarios_are_found_only_if_it_is_named():
    assert find_scenarios([Path("parts")], find_workspace()) == [Path("parts/inner-not/case.json")]
    assert find_scenarios([Path("parts/inner")], find_workspace()) == [Path("parts/inner/case.json")]


def test_its_recordings_are_no_goalposts_of_the_other():
    assert recorded_files(find_workspace()) == ["parts/inner-not/run/events.jsonl"]
