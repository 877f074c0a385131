"""A remote machine that is this one, behind a real sshd."""

import json
import shlex
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from live_workspace import wait_until

from lastro.core.processes.tree import is_alive
from lastro.live.remote import RemoteHost


class RemoteMachine:
    """Installs programs for the sshd to run, and reads what the mock relay has recorded."""

    def __init__(self, folder, ssh_config):
        self.folder, self.ssh_config = folder, ssh_config
        self._notes = folder / "notes.jsonl"
        self._notes.touch()

    def install(self, script, name="lastro"):
        program = self.folder / name
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
        return str(program)

    def mock_relay(self, name="lastro", before="", **options):
        words = sys.executable, str(Path(__file__).with_name("mock_relay.py")), str(self._notes)
        return self.host(self.install(f'{before}\nexec {shlex.join(words)} "$@"', name), **options)

    def host(self, lastro, **options):
        return RemoteHost("far", lastro, **{"ssh_config": self.ssh_config, **options})

    def notes(self):
        return [json.loads(line) for line in self._notes.read_text().split("\n")[:-1]]

    def await_relay(self):
        """Its process id, once it has begun the work."""
        wait_until(self.notes)
        return self.notes()[0]["pid"]

    def ssh(self, parent=None):
        """The one client that this test, or a child of it, is running."""
        (client,) = [each for each in (parent or psutil.Process()).children() if _is_ssh(each)]
        return client

    def await_end(self, *pids):
        for pid in pids:
            with suppress(psutil.NoSuchProcess):
                wait_until(lambda pid=pid: not is_alive(psutil.Process(pid)))


def _is_ssh(process):
    with suppress(psutil.Error):
        return process.name() == "ssh" and is_alive(process)


@pytest.fixture
def remote_machine(tmp_path, ssh_config):
    return RemoteMachine(tmp_path, ssh_config)
