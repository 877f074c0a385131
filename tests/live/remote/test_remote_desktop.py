"""Starting in the desktop of Windows, against a stand-in for its Task Scheduler."""

import json
import os
import shlex
import sys
from pathlib import Path

import pytest

from lastro.core.errors import BadInputError, EngineError
from lastro.live.remote import desktop

REPORT = (
    "import json, os, sys; json.dump([sys.argv[1:], dict(os.environ)], open('seen', 'w')); os.rename('seen', 'done')"
)


@pytest.fixture
def scheduler(far, monkeypatch):
    """Its folder, in which no task may be left."""
    words = sys.executable, str(Path(__file__).with_name("schtasks_stand_in.py")), str(far.folder)
    far.install(f'exec {shlex.join(words)} "$@"', "schtasks")
    monkeypatch.setenv("PATH", f"{far.folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.chdir(far.folder)
    (far.folder / "R&D files").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(far.folder / "R&D files"))
    yield far.folder
    assert not list(far.folder.glob("*.task"))
    assert not list((far.folder / "R&D files").iterdir())


def test_the_command_gets_its_arguments_folder_and_variables(far, scheduler, monkeypatch):
    monkeypatch.setenv("LASTRO_LIVE", "there")
    monkeypatch.setenv("SSH_CONNECTION", "of this login alone")
    arguments = ['a "b" %PATH% <&>', "é城", ""]
    desktop.start_in_desktop([sys.executable, "-c", REPORT, *arguments])
    far.wait_for((scheduler / "done").exists)
    seen, variables = json.loads((scheduler / "done").read_text())
    assert seen == arguments
    assert variables["LASTRO_LIVE"] == "there"
    assert "SSH_CONNECTION" not in variables


def test_with_nobody_logged_in_the_remedy_is_to_log_in(scheduler, monkeypatch):
    (scheduler / "logged-out").touch()
    monkeypatch.setattr(desktop, "STARTING_S_MAX", 0.1)
    with pytest.raises(BadInputError, match="log in at that machine's screen"):
        desktop.start_in_desktop(["true"])


def test_a_refusal_is_passed_on(scheduler):
    (scheduler / "denied").touch()
    with pytest.raises(EngineError, match=r"(?s)may create scheduled tasks.*Access is denied"):
        desktop.start_in_desktop(["true"])
