"""The committed scenarios, recordings and tuning, which need no game."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[4]
OTHER_MECHANISMS = {"a diagonal walk", "a march into the rain"}


def test_the_tuning_holds_against_the_recordings_and_keeps_their_pace():
    compare = ["compare", "scenarios/seven-kingdoms", "--original", "recordings/seven-kingdoms", "--json"]
    command = [sys.executable, "-c", "from lastro.cli import main; main()", *compare]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    # An accepted difference passes a comparison, so the pace is checked apart from the verdict.
    paces = [
        measure
        for result in json.loads(done.stdout)["results"]
        for name, measure in result["measures"].items()
        if name.endswith(("speed", "cadence_s")) and result["name"] not in OTHER_MECHANISMS
    ]
    assert len(paces) == 23
    assert all(each["remake"] == pytest.approx(each["original"], rel=0.02) for each in paces)
