"""A supervised child leaves nothing behind, however its supervisor ends."""

import os
import signal
import subprocess
import sys
import time
from unittest import mock

import psutil
import pytest

from lastro.core.processes import tree as process_tree
from lastro.core.processes.child import TAIL_BYTES, Child, start_daemon

FAMILY = """
import os, signal, subprocess, sys, time
if "deaf" in sys.argv:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
apart = [{}, {"process_group": 0}, {"start_new_session": True}]
children = [subprocess.Popen(["sleep", "60"], **how) for how in apart]
print(os.getpid(), *(child.pid for child in children), flush=True)
sys.stdin.read() if "polite" in sys.argv else time.sleep(60)
"""
SUPERVISOR = f"""
import signal, sys, time
from lastro.core.processes.child import Child
signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job ignores it.
child = Child([sys.executable, "-c", {FAMILY!r}], pipes=True)
print(child.stdout.readline().decode(), flush=True)
time.sleep(60)
"""


def members(line):
    family = [psutil.Process(int(word)) for word in line.split()]
    assert len(family) == 4
    return family


def living(family):
    return [process for process in family if process_tree.is_alive(process)]


@pytest.mark.parametrize(("manner", "status"), [("plain", -signal.SIGTERM), ("deaf", -signal.SIGKILL), ("polite", 0)])
def test_closing_ends_grandchildren_in_any_group_or_session(manner, status, monkeypatch):
    monkeypatch.setattr(process_tree, "GRACE_S", 0.5)
    with Child([sys.executable, "-c", FAMILY, manner], pipes=True) as child:
        family = members(child.stdout.readline())
        child.close(patience_s=30 if manner == "polite" else 0)
    assert (child.poll(), living(family)) == (status, [])


def test_orphans_are_ended():
    with Child(["sh", "-c", "sleep 60 >/dev/null 2>&1 & echo $!; exit 4"]) as child:
        assert child.wait() == 4
        orphan = psutil.Process(int(child.tail()))
    assert not living([orphan])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_nothing_outlives_the_supervisor(number):
    quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "start_new_session": True}
    with subprocess.Popen([sys.executable, "-c", SUPERVISOR], **quiet) as supervisor:
        members(supervisor.stdout.readline())
        everyone = psutil.Process(supervisor.pid).children(recursive=True)
        os.killpg(supervisor.pid, number)
    deadline_s = time.monotonic() + 30
    while living(everyone) and time.monotonic() < deadline_s:
        time.sleep(0.02)
    assert not living(everyone)


def test_the_watcher_spares_a_process_that_is_younger_than_the_one_that_had_its_id():
    with Child(["sleep", "60"]) as child:
        process_tree.end_abandoned_trees({child.pid: 3_600})
        assert child.poll() is None
        process_tree.end_abandoned_trees({child.pid: 0})
        assert child.wait() == -signal.SIGTERM


def test_the_tail_is_bounded_and_has_both_outputs(tmp_path):
    script = 'yes | head -c 5000000; echo "$WORD"; pwd >&2'
    with Child(["sh", "-c", script], cwd=tmp_path, env={**os.environ, "WORD": "last"}) as child:
        child.wait()
    assert child.tail().endswith(f"y\nlast\n{tmp_path.resolve()}")
    assert len(child.tail()) <= TAIL_BYTES + len("...")


def test_on_windows_a_daemon_gets_its_own_console_even_if_it_cannot_leave_the_job():
    own_group, no_window, breakaway = 0x200, 0x0800_0000, 0x0100_0000
    with (
        mock.patch.object(sys, "platform", "win32"),
        mock.patch.object(subprocess, "Popen", side_effect=[PermissionError, "started"]) as popen,
    ):
        assert start_daemon(["daemon"], None) == "started"
    flags = [call.kwargs["creationflags"] for call in popen.call_args_list]
    assert flags == [own_group | no_window | breakaway, own_group | no_window]


def test_no_member_of_a_tree_acts_on_the_end_of_another(tmp_path, monkeypatch):
    terminate = psutil.Process.terminate

    def slowly(process):
        terminate(process)
        time.sleep(0.05)

    # The worst order is the reverse of that in which they started.
    members = process_tree.ProcessTree.living_members
    monkeypatch.setattr(
        process_tree.ProcessTree, "living_members", lambda self: sorted(members(self), key=lambda p: -p.pid)
    )
    monkeypatch.setattr(psutil.Process, "terminate", slowly)
    with Child(["sh", "-c", "(sleep 600; echo > late) & sleep 600; echo > later"], cwd=tmp_path) as child:
        while sum(each.name() == "sleep" for each in psutil.Process(child.pid).children(recursive=True)) < 2:
            time.sleep(0.01)
    assert not list(tmp_path.iterdir())
