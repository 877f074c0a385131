"""Finds and ends everything that a child process started.

A tree is a process that leads a session, the rest of that session, and the descendants of them all. A daemon, which
has both left the session and lost its parent, is left alone: a build server or a shared SSH link is meant to stay.
"""

import os
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

import psutil

GRACE_S = 2
"""The time between SIGTERM and SIGKILL."""
POLL_S = 0.005
START_TIME_ERROR_S = 2
"""Linux gives start times from the time of its boot, which it knows only to the second."""


class ProcessTree:
    """A process and all that it has started."""

    def __init__(self, leader_id: int) -> None:
        self._leader_id = leader_id
        self._known: set[psutil.Process] = set()
        with suppress(psutil.Error):
            self._known.add(psutil.Process(leader_id))

    def living_members(self) -> list[psutil.Process]:
        """Each member is remembered, so it is still found after its parent has gone."""
        children = defaultdict(list)
        for pid in self._job_member_ids():
            with suppress(psutil.Error):
                self._known.add(psutil.Process(pid))
        waiting = [process for process in self._known if is_alive(process)]
        for pid in () if self._is_id_reused() else _session_member_ids(self._leader_id):
            with suppress(psutil.Error, OSError):
                waiting.append(psutil.Process(pid))
        # Reading every process's parent is slow, and most trees have ended by the time that they are asked.
        for process in psutil.process_iter() if waiting else ():
            with suppress(psutil.Error, OSError):
                children[process.ppid()].append(process)
        while waiting:
            process = waiting.pop()
            self._known.add(process)
            waiting += [child for child in children.pop(process.pid, ()) if _is_younger(child, process)]
        return [process for process in self._known if is_alive(process)]

    def _job_member_ids(self) -> list[int]:
        """Windows has no sessions in this sense, so a supervised tree is put in a Job object there."""
        return []

    def _is_id_reused(self) -> bool:
        try:
            return psutil.Process(self._leader_id) not in self._known
        except psutil.Error:
            return False


def _session_member_ids(session_id: int) -> list[int]:
    """It asks about every process, twice for each run of a plain program, so it avoids psutil and `suppress`."""
    if sys.platform == "win32":
        return []
    members = []
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))) if sys.platform == "linux" else psutil.pids():  # noqa: PTH208
        try:
            if os.getsid(pid) == session_id:
                members.append(pid)
        except OSError:
            continue
    return members


def end_trees(trees: Sequence[ProcessTree]) -> None:
    """Terminate every member, then kill the rest. The kill is repeated, as a dying member may start another."""

    def send(signal: Callable[[psutil.Process], None]) -> bool:
        members = [process for tree in trees for process in tree.living_members()]
        # Unless all are suspended first, a shell sees its child die, reports that, and runs its next command.
        for step in (psutil.Process.suspend, signal, psutil.Process.resume):
            for process in members:
                with suppress(psutil.Error):
                    step(process)
        deadline_s = time.monotonic() + GRACE_S
        while any(map(is_alive, members)) and time.monotonic() < deadline_s:
            time.sleep(POLL_S)
        return bool(members)

    for signal in (psutil.Process.terminate, *[psutil.Process.kill] * 3):
        if not send(signal):
            return


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _is_younger(child: psutil.Process, parent: psutil.Process) -> bool:
    """On Windows an orphan keeps its parent's id, which may have been given to another process since."""
    try:
        return sys.platform != "win32" or child.create_time() >= parent.create_time()
    except psutil.Error:
        return False


def end_abandoned_trees(ages_s: Mapping[int, float]) -> None:
    """End the trees of these leaders, each of which was started at least so long ago."""
    end_trees([ProcessTree(pid) for pid, age_s in ages_s.items() if not _is_newer(pid, age_s)])


def _is_newer(pid: int, age_s: float) -> bool:
    """Whether the id has since been given to another process."""
    try:
        return time.time() - psutil.Process(pid).create_time() < age_s - START_TIME_ERROR_S
    except psutil.Error:
        return False
