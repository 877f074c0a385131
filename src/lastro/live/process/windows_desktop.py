"""Starts a command in the desktop of the logged-in user, from an SSH login on Windows.

Such a login is in session 0, where no window can be seen, and sshd ends all its processes when it is over. The Task
Scheduler has neither fault: a task with an interactive token runs in its user's desktop, and needs no password.

The task runs this module, which reads the real command from a file, so that nothing in it needs quoting. Removing the
file is its sign that the command has started. The task is then deleted, which does not end what it runs.
"""

import ctypes
import json
import os
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path
from xml.sax.saxutils import escape

import psutil

from lastro.core.errors import EngineError
from lastro.core.processes.child import Child, describe_tail

SCHEDULING_S_MAX = 30
STARTING_S_MAX = 20
POLL_S = 0.05
LOG_IN = "log in at that machine's screen as the user that SSH logs in as, and leave the screen unlocked"

# By default a task does not start on batteries, is ended after three days, and runs at a low priority.
_TASK = """<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Principals>
    <Principal id="Author">
      <UserId>{user}</UserId><LogonType>InteractiveToken</LogonType><RunLevel>{level}</RunLevel>
    </Principal>
  </Principals>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>5</Priority>
  </Settings>
  <Actions Context="Author">
    <Exec><Command>{program}</Command><Arguments>{arguments}</Arguments></Exec>
  </Actions>
</Task>
"""


class NoDesktopError(EngineError):
    """Nothing could be started in the user's desktop."""


def needs_desktop_start() -> bool:
    """Whether a program started from here would be invisible, or be ended with the login."""
    if sys.platform == "win32":
        session = ctypes.c_ulong()
        ctypes.windll.kernel32.ProcessIdToSessionId(os.getpid(), ctypes.byref(session))
        return session.value == 0 or "SSH_CONNECTION" in os.environ
    return False


def is_elevated() -> bool:
    """Whether this is Windows, and the process runs as administrator."""
    if sys.platform == "win32":
        return bool(ctypes.windll.shell32.IsUserAnAdmin())
    return False


def start_in_desktop(command: list[str]) -> None:
    """Start the command with this process's folder, privileges, `PATH` and `LASTRO_` variables, and return."""
    task = f"lastro-{uuid.uuid4().hex}"
    variables = {name: value for name, value in os.environ.items() if name == "PATH" or name.startswith("LASTRO_")}
    with tempfile.TemporaryDirectory(prefix="lastro-") as folder:
        launch_file, definition = Path(folder, "launch.json"), Path(folder, "task.xml")
        launch_file.write_text(json.dumps({"command": command, "folder": str(Path.cwd()), "variables": variables}))
        definition.write_text(task_definition(launch_file), encoding="utf-16")
        _schedule("/Create", "/TN", task, "/XML", str(definition))
        try:
            _schedule("/Run", "/TN", task)
            _await_start(launch_file)
        finally:
            with suppress(NoDesktopError):  # It has no trigger, so one that stays never runs again.
                _schedule("/Delete", "/TN", task, "/F")


def task_definition(launch_file: Path) -> str:
    # A console of its own would cover the program's window.
    windowless = Path(sys.executable).with_name("pythonw.exe")
    return _TASK.format(
        user=escape(psutil.Process().username()),
        level="HighestAvailable" if is_elevated() else "LeastPrivilege",
        program=escape(str(windowless) if windowless.exists() else sys.executable),
        arguments=escape(
            subprocess.list2cmdline(["-P", "-m", "lastro.live.process.windows_desktop", str(launch_file)])
        ),
    )


def _schedule(*arguments: str) -> None:
    remedy = "check that this user may create scheduled tasks"
    try:
        with Child(["schtasks", *arguments]) as scheduler:
            if scheduler.wait(SCHEDULING_S_MAX) != 0:
                raise NoDesktopError(f"`schtasks {arguments[0]}` failed; {remedy}.{describe_tail(scheduler, 'output')}")
    except OSError as error:
        raise NoDesktopError(f"`schtasks` cannot be started ({error.strerror}); put System32 on PATH") from None


def _await_start(launch_file: Path) -> None:
    deadline_s = time.monotonic() + STARTING_S_MAX
    while launch_file.exists():
        if time.monotonic() > deadline_s:
            raise NoDesktopError(f"nothing started in the desktop within {STARTING_S_MAX} s; {LOG_IN}")
        time.sleep(POLL_S)


def _run_task(file: Path) -> None:
    launch = json.loads(file.read_text())
    nowhere = subprocess.DEVNULL
    with subprocess.Popen(
        launch["command"],
        cwd=launch["folder"],
        env=os.environ | launch["variables"],
        stdin=nowhere,
        stdout=nowhere,
        stderr=nowhere,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    ):
        file.unlink(missing_ok=True)


if __name__ == "__main__":
    _run_task(Path(sys.argv[1]))
