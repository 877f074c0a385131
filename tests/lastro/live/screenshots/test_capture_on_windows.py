"""The Win32 calls, on Windows itself or by a Windows Python under Wine, whose command is in LASTRO_WINDOWS_PYTHON."""

import json
import os
import shlex
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest

from lastro.core.processes.child import Child
from lastro.live.screenshots.displays import virtual_display

PROBLEMS = {
    "absent": "no window",
    "blank": "blank (#ffffff)",
    "stale": "stale",
    "covered": "covered by the window 'Mail'",
    "off screen": "off screen",
    "resized": "300x160 and not 240x160",
    "minimised": "minimised",
}


@pytest.mark.excused
def test_each_problem_is_found_through_win32():
    is_native = sys.platform == "win32"
    python = [sys.executable] if is_native else shlex.split(os.environ.get("LASTRO_WINDOWS_PYTHON", ""))
    if not python:
        pytest.skip("needs Windows, or a Windows Python under Wine in LASTRO_WINDOWS_PYTHON")
    with (
        nullcontext({}) if is_native else virtual_display((800, 600)) as display,
        Child(
            [*python, Path(__file__).with_name("win32_capture_script.py")], env=os.environ | display, pipes=True
        ) as child,
    ):
        assert child.wait(120) == 0, child.tail()
        seen = json.loads(child.stdout.readline())
    assert seen["desktop"]
    assert seen["square"] == [20, 30, 60, 70]
    assert [seen["good"], seen["uncovered"], seen["under a clear window"]] == [None] * 3
    for case, words in PROBLEMS.items():
        assert words in seen[case]
