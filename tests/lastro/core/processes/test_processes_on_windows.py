"""Job objects, batch files and consoles. These need a Windows Python, which may run under Wine."""

import json
import os
import subprocess
import sys
import time

import psutil
import pytest

from lastro.core.processes.child import Child
from lastro.core.processes.python_child import PythonChild
from lastro.core.processes.tree import is_alive

pytestmark = [pytest.mark.excused, pytest.mark.skipif(sys.platform != "win32", reason="this is not Windows")]

SLEEPER = [sys.executable, "-c", "import time; time.sleep(120)"]
LEAVES_AN_ORPHAN = f"import subprocess as s; print(s.Popen({SLEEPER}, stdout=s.DEVNULL, stderr=s.DEVNULL).pid)"
SUPERVISOR = f"""
import sys, time
from lastro.core.processes import child
child._tell_watcher = lambda line: None
started = child.Child([sys.executable, "-c", {LEAVES_AN_ORPHAN!r}])
started.wait()
print(started.tail(), flush=True)
time.sleep(120)
"""
STARTS_A_DAEMON = f"""
from lastro.core.processes.child import start_daemon
from lastro.core.processes.python_child import send_to_parent
with open("log", "wb") as log:
    send_to_parent(start_daemon({SLEEPER}, log).pid)
"""
COUNTS_ITS_CONSOLE = "import ctypes as c; print(c.windll.kernel32.GetConsoleProcessList((c.c_uint * 9)(), 9))"
CHILD_AND_DAEMON = f"""
import subprocess, sys
from lastro.core.processes.child import start_daemon
command = [sys._base_executable, "-c", {COUNTS_ITS_CONSOLE!r}]
with open("log", "ab") as log:
    subprocess.run(command, stdout=log)
    start_daemon(command, log).wait()
"""


def test_an_orphan_is_found_and_ended():
    with Child([sys.executable, "-c", LEAVES_AN_ORPHAN]) as child:
        assert child.wait() == 0
        orphan = psutil.Process(int(child.tail()))
        assert child.has_living_members()
    assert not is_alive(orphan)


def test_an_orphan_ends_when_the_supervisor_is_killed_and_no_watcher_knows_of_it():
    with Child([sys.executable, "-c", SUPERVISOR], pipes=True) as supervisor:
        orphan = psutil.Process(int(supervisor.stdout.readline()))
        supervisor.kill()
        deadline_s = time.monotonic() + 30
        while is_alive(orphan) and time.monotonic() < deadline_s:
            time.sleep(0.02)
        assert not is_alive(orphan)


def test_a_daemon_leaves_the_job(tmp_path):
    pids = []
    with PythonChild(cwd=tmp_path) as child:
        child.submit(exec, STARTS_A_DAEMON, {})
        child.result(None, pids.append)
        daemon = psutil.Process(pids[0])
    assert is_alive(daemon)
    daemon.kill()


def test_a_cmd_program_is_found_by_name_and_gets_its_arguments(tmp_path):
    folder = tmp_path / "Program Files"
    folder.mkdir()
    (folder / "agent").write_text("#!/bin/sh")
    (folder / "agent.cmd").write_text(f'@"{sys.executable}" -c "import json,sys;print(json.dumps(sys.argv[1:]))" %*\n')
    arguments = ["-p", "two words", "a&b", r"C:\Legacy\UB410.exe", ""]
    with Child(["agent", *arguments], env={**os.environ, "PATH": f"{folder};{os.environ['PATH']}"}) as child:
        assert child.wait() == 0, child.tail()
    assert json.loads(child.tail()) == arguments


def test_a_daemon_does_not_share_the_console(tmp_path):
    command = [sys.executable, "-c", CHILD_AND_DAEMON]
    subprocess.run(command, cwd=tmp_path, creationflags=subprocess.CREATE_NO_WINDOW, check=True)
    with_child, with_daemon = map(int, (tmp_path / "log").read_text().split())
    assert with_child > 1
    assert with_daemon == 1
