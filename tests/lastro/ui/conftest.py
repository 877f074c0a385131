"""A workspace with the mock kiosk engine, both as a class and as a program."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from mock_kiosk_engine import Kiosk

from lastro.lab.protocol.running_engines import close_programs
from lastro.lab.run.experiment import RunOptions
from lastro.ui.screens import ScreenNavigator

LASTRO = str(Path(sys.executable).with_name("lastro"))
WORKSPACE = f"""
remake = "kiosk"

[engines.kiosk]
python = "kiosk.py:Kiosk"

[engines.served]
command = {json.dumps([LASTRO, "engine", "serve", "kiosk"])}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield tmp_path
    close_programs()


@pytest.fixture
def workspace(folder):
    (folder / "lastro.toml").write_text(WORKSPACE)
    shutil.copy(Path(__file__).with_name("mock_kiosk_engine.py"), folder / "kiosk.py")


@pytest.fixture
def navigator():
    return lambda fault=None: ScreenNavigator(RunOptions(None, Kiosk(fault)))


@pytest.fixture
def lastro():
    """The exit status, and the JSON document or else all that was printed."""

    def run(*arguments, **variables):
        done = subprocess.run([LASTRO, *arguments], capture_output=True, text=True, env=os.environ | variables)
        assert "Traceback" not in done.stderr
        return done.returncode, json.loads(done.stdout) if "--json" in arguments else done.stdout + done.stderr

    return run
