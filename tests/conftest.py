"""Settings and fixtures for all the tests."""

import gc
import os
import shutil
import socket
import subprocess
import sysconfig
import tempfile
from pathlib import Path

import pytest

from lastro.core.gc_tuning import collect_rarely
from lastro.core.job_count import default_jobs
from lastro.core.processes.child import Child

MEMORY_FOLDER, MEMORY_FREE_MIN = "/dev/shm", 6 * 2**30
FIRST_FILES = (
    "test_regression_scenarios.py",
    "test_init_hides_nothing.py",
    "test_sweep.py",
    "test_explore.py",
    "test_billing_example.py",
    "test_manual_examples.py",
    "test_record_files.py",
    "test_fresh_cases.py",
    "test_private_folders.py",
    "test_bootstrap.py",
)
"""Only the first needs the simulation, so one worker compiles it while the others have work."""
LAST_FOLDERS = [Path(__file__).parent / "lastro" / name for name in ("core", "memory", "records")]
"""Their files are short, so the workers end together."""


def pytest_configure(config):
    config.addinivalue_line("markers", "excused: needs what CI cannot install, so it may skip there")
    # The tests themselves fill the cores, so a command's own workers and threads would only add their start-up.
    # Those that are about several workers pass --jobs.
    os.environ.update(LASTRO_JOBS="1", OPENBLAS_NUM_THREADS="1")
    # Pydantic would read a file of every installed package in each process, and no test has a plugin for it.
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"
    # Otherwise `python3` may be a version manager's shell script, which takes eight times as long to start.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    collect_rarely()
    if "TMPDIR" not in os.environ and _can_hold_temporary_files(MEMORY_FOLDER):
        os.environ["TMPDIR"] = tempfile.tempdir = MEMORY_FOLDER


def _can_hold_temporary_files(folder):
    """The tests make and remove a great many folders, which on a disk takes as long as all else in some of them."""
    if not os.access(folder, os.W_OK):
        return False
    status = os.statvfs(folder)
    return not status.f_flag & os.ST_NOEXEC and status.f_bavail * status.f_frsize >= MEMORY_FREE_MIN


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, as many tests wait for a time limit."""
    return min(default_jobs() + 1, 8)


def pytest_collection_modifyitems(items):
    ranks = {name: rank for rank, name in enumerate(FIRST_FILES)}
    items.sort(key=lambda item: ranks.get(item.path.name, len(ranks) + (item.path.parent in LAST_FOLDERS)))


def pytest_collection_finish():
    """All is imported by now, and every full collection would go through it."""
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """CI installs every program that a test needs, so there a skip is a failure, unless the test is excused."""
    report = yield
    if report.skipped and os.environ.get("CI") and not item.get_closest_marker("excused"):
        report.outcome = "failed"
        report.longrepr = f"skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def need():
    """A function that returns a program's path, and skips the test if it is not installed."""

    def find(program):
        path = shutil.which(program, path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))
        return path or pytest.skip(f"{program} is not installed")

    return find


@pytest.fixture(scope="module")
def ssh_config(tmp_path_factory, need):
    """Settings that reach a server of this test's own, on loopback, as the host `far`."""
    folder, sshd = tmp_path_factory.mktemp("ssh"), need("sshd")
    need("ssh")
    for key in ("host", "user"):
        subprocess.run([need("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)  # Run by root, sshd confines itself to this empty folder.
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (folder / "known").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    (folder / "server").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nAuthorizedKeysFile {folder}/user.pub\n"
        "AuthenticationMethods publickey\nStrictModes no\nPidFile none\nPermitUserRC no\n"
    )
    (folder / "client").write_text(
        f"Host far\nHostName 127.0.0.1\nPort {port}\nIdentityFile {folder}/user\nIdentitiesOnly yes\n"
        f"IdentityAgent none\nUserKnownHostsFile {folder}/known\nGlobalKnownHostsFile none\n"
    )
    with Child([sshd, "-D", "-e", "-f", folder / "server"]) as server:
        while "Server listening" not in server.tail():
            assert server.wait(0.02) is None, server.tail()
        yield folder / "client"
