"""Starting in the desktop of Windows, against a mock of its Task Scheduler."""

import json
import os
import shlex
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from live_workspace import wait_until

from lastro.core.errors import BadInputError, EngineError
from lastro.live.process import windows_desktop
from lastro.live.profile.loader import find_profile, pack
from lastro.live.remote import desktop_request
from lastro.live.requests import perform

REPORT = (
    "import json, os, sys; json.dump([sys.argv[1:], dict(os.environ)], open('seen', 'w')); os.rename('seen', 'done')"
)


@pytest.fixture
def scheduler(remote_machine, monkeypatch):
    """Its folder, in which no task may be left."""
    words = sys.executable, str(Path(__file__).with_name("mock_schtasks.py")), str(remote_machine.folder)
    remote_machine.install(f'exec {shlex.join(words)} "$@"', "schtasks")
    monkeypatch.setenv("PATH", f"{remote_machine.folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.chdir(remote_machine.folder)
    (remote_machine.folder / "R&D files").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(remote_machine.folder / "R&D files"))
    yield remote_machine.folder
    assert not list(remote_machine.folder.glob("*.task"))
    assert not list((remote_machine.folder / "R&D files").iterdir())


def test_the_command_gets_its_arguments_folder_and_variables(scheduler, monkeypatch):
    monkeypatch.setenv("LASTRO_LIVE", "there")
    monkeypatch.setenv("SSH_CONNECTION", "of this login alone")
    arguments = ['a "b" %PATH% <&>', "é城", ""]
    windows_desktop.start_in_desktop([sys.executable, "-c", REPORT, *arguments])
    wait_until((scheduler / "done").exists)
    seen, variables = json.loads((scheduler / "done").read_text())
    assert seen == arguments
    assert variables["LASTRO_LIVE"] == "there"
    assert "SSH_CONNECTION" not in variables


def test_with_nobody_logged_in_the_remedy_is_to_log_in(scheduler, monkeypatch):
    (scheduler / "logged-out").touch()
    monkeypatch.setattr(windows_desktop, "STARTING_S_MAX", 0.1)
    with pytest.raises(EngineError, match="log in at that machine's screen"):
        windows_desktop.start_in_desktop(["true"])


def test_a_refusal_is_passed_on(scheduler):
    (scheduler / "denied").touch()
    with pytest.raises(EngineError, match=r"(?s)may create scheduled tasks.*Access is denied"):
        windows_desktop.start_in_desktop(["true"])


@pytest.fixture
def ssh_login(example_game, scheduler, monkeypatch):
    """As in an SSH login on Windows. Gives the keys of a request for the example game."""
    for module in (windows_desktop, desktop_request):
        monkeypatch.setattr(module, "needs_desktop_start", lambda: True)
    return {"profile": pack(find_profile("ferry")), "program": str(example_game.program)}


def test_a_daemon_is_started_by_the_scheduler(example_game, ssh_login):
    program = psutil.Process(perform({"do": "start", **ssh_login})["pid"])
    assert psutil.Process() not in program.parents()
    assert perform({"do": "scan", "expression": "len(boats) > 0"})["value"] is True
    perform({"do": "stop"})
    example_game.wait_until_none_is_left()


def test_a_request_brings_back_its_answer_or_its_error(example_game, ssh_login):
    request = {"do": "prove", **ssh_login, "commands": ["sail"]}
    assert desktop_request.perform_with_desktop(request, threading.Event())["commands"]["sail"]["verdict"] == "proved"
    with pytest.raises(BadInputError, match="did you mean 'sail'"):
        desktop_request.perform_with_desktop({**request, "commands": ["sale"]}, threading.Event())
    example_game.wait_until_none_is_left()


def test_a_request_that_is_cancelled_leaves_nothing(example_game, ssh_login):
    never_ready = example_game.extend('guards = { ready = "False" }\nlaunch = { timeout_s = 600 }')
    request, stop = {"do": "prove", **ssh_login, "profile": pack(find_profile(never_ready))}, threading.Event()
    with ThreadPoolExecutor() as pool:
        command = pool.submit(desktop_request.perform_with_desktop, request, stop)
        wait_until(lambda: list(example_game.root.glob("live/process-*.lock")))
        stop.set()
        assert "interrupted" in str(command.exception())
    example_game.wait_until_none_is_left()


def test_the_doctor_still_answers_when_the_desktop_cannot_be_reached(scheduler, ssh_login):
    (scheduler / "denied").touch()
    answer = desktop_request.perform_with_desktop({"do": "doctor"}, threading.Event())
    assert answer["verdict"] == "fail"
    (check,) = [each for each in answer["checks"] if each["name"] == "desktop"]
    assert "Access is denied" in check["saw"]
    assert check["remedy"] == "check that this user may create scheduled tasks."
