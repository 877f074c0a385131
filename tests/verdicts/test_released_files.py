"""A workspace that the first release wrote opens as it is. Commit 44b25c0 made `released/`, so never edit it."""

import json
import shutil
from pathlib import Path

import pytest

from lastro.loop.setup.clients import LAUNCHER

RELEASED = Path(__file__).with_name("released")


@pytest.fixture
def released(pair):
    shutil.copytree(RELEASED, pair.root, dirs_exist_ok=True)
    return pair


def test_its_gate_holds_unchanged_and_says_what_the_recordings_lack(released):
    before = released.tree()
    checks = {each["id"]: each for each in released.json("check")["checks"]}
    assert {
        "comparison:scenarios/first.json",
        "comparison:scenarios/imported.json",
        "regression:scenarios/odd.json",
    } < checks.keys()
    assert any(id_.startswith("claim:") for id_ in checks)
    assert "has events but no raw output" in "".join(checks["comparison:scenarios/first.json"]["notes"])
    assert {each["status"] for each in released.json("lab", "record")["recordings"]} == {"kept"}
    assert before.items() <= released.tree().items()


def test_its_finding_and_its_fix_are_found(released):
    assert len(released.json("findings", "query", "--topic", "tax")["findings"]) == 1
    assert released.json("report")["fixes"] == {"accepted": 1}


def test_an_old_recording_is_compared_on_what_it_holds(released):
    released.append("new.sh", "echo more >&2; echo a > file\n")
    released.json("compare", "scenarios/first.json")
    released.replace("new.sh", "119", "120")
    assert "row[A1].cents" in str(released.json("compare", "scenarios/first.json", status=1)["diagnosis"])


def test_a_changed_original_makes_it_stale(released):
    released.append("old.sh", "# Patched\n")
    assert (
        "the original has changed (old.sh)"
        in released.json("compare", "scenarios/first.json", status=3)["diagnosis"][0]
    )


def test_upgrading_moves_no_goalpost_and_compares_more(released):
    released.start_history()
    released.json("lab", "record", "--again", "scenarios/first.json", "scenarios/odd.json")
    released.json("init")
    released.json("check", "--since", "HEAD")
    (hook,) = json.loads((released.root / ".claude/settings.json").read_text())["hooks"]["Stop"]
    assert LAUNCHER in hook["hooks"][0]["command"] and LAUNCHER in (released.root / ".mcp.json").read_text()
    released.append("new.sh", "echo more >&2\n")
    released.json("compare", "scenarios/first.json", status=1)
