"""Performs a request in the Windows desktop, for a command that launches the program itself, without a daemon.

The Task Scheduler starts the runner, so it inherits no connection and cannot be a `PythonChild`. The two processes
share a private folder instead. The sender writes the request, and removes it to cancel. The runner writes its process
id, and then the outcome. Each watches the other's process, so neither outlives the other.
"""

import json
import os
import shutil
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil

from lastro.core.atomic import write_json
from lastro.core.errors import EngineError
from lastro.core.processes.child import PYTHON
from lastro.core.processes.tree import is_alive
from lastro.live.outcomes import Message, capture_outcome, unwrap_outcome
from lastro.live.process.windows_desktop import POLL_S, NoDesktopError, needs_desktop_start, start_in_desktop
from lastro.live.requests import perform

STARTING_S_MAX = 60
_REQUEST, _RUNNER, _OUTCOME = "request.json", "runner.json", "outcome.json"


def launches_own_program(request: Message) -> bool:
    """Whether the request needs no daemon. With no profile, `prove` is about the session's program."""
    return request.get("do") in ("doctor", "draft") or (request.get("do") == "prove" and bool(request.get("profile")))


def perform_with_desktop(request: Message, stop: threading.Event) -> Message:
    """As `lastro.live.requests.perform`, but in the desktop if the request needs that."""
    if launches_own_program(request) and request.get("display") != "none" and needs_desktop_start():
        try:
            return perform_in_desktop(request, stop)
        except NoDesktopError as error:
            if request["do"] != "doctor":
                raise
            from lastro.live.doctor import diagnose_without_desktop

            return diagnose_without_desktop(str(error))
    return perform(request, stop)


def perform_in_desktop(request: Message, stop: threading.Event) -> Message:
    with tempfile.TemporaryDirectory(prefix="lastro-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        write_json(folder / _REQUEST, request)
        start_in_desktop([*PYTHON, "-m", "lastro.live.remote.desktop_request", name, str(os.getpid())])
        runner = _await_runner(folder / _RUNNER)
        while runner and is_alive(runner):
            if stop.is_set():
                (folder / _REQUEST).unlink(missing_ok=True)
            time.sleep(POLL_S)
        if not (folder / _OUTCOME).exists():
            remedy = "run the same command in a terminal on that desktop to see why"
            raise EngineError(f"`{request['do']}` ended in the desktop without an answer; {remedy}")
        return unwrap_outcome(json.loads((folder / _OUTCOME).read_bytes()))


def _await_runner(file: Path) -> psutil.Process | None:
    """The runner's process, or None if it has ended already or never began."""
    deadline_s = time.monotonic() + STARTING_S_MAX
    while not file.exists() and time.monotonic() < deadline_s:
        time.sleep(POLL_S)
    try:
        return psutil.Process(json.loads(file.read_bytes())["pid"])
    except (FileNotFoundError, psutil.Error):
        return None


def _run(folder: Path, sender: psutil.Process) -> None:
    request, stop = json.loads((folder / _REQUEST).read_bytes()), threading.Event()

    def watch() -> None:
        while is_alive(sender) and (folder / _REQUEST).exists():
            time.sleep(POLL_S)
        stop.set()

    write_json(folder / _RUNNER, {"pid": os.getpid()})
    threading.Thread(target=watch, daemon=True).start()
    outcome = capture_outcome(lambda: perform(request, stop))
    if is_alive(sender):
        write_json(folder / _OUTCOME, outcome)
    else:
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _run(Path(sys.argv[1]), psutil.Process(int(sys.argv[2])))
