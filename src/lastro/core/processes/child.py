"""Supervised child processes. A child and its descendants end when it is closed, or when this process dies."""

import atexit
import functools
import os
import select
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, BinaryIO, Self

import psutil

from lastro.core.errors import BadInputError
from lastro.core.processes import watcher as watcher_script
from lastro.core.processes.command_line import windows_command_line
from lastro.core.processes.tree import ProcessTree, end_trees

PYTHON = (sys.executable, "-P")
"""This interpreter, without the current folder on its import path."""
LASTRO = (*PYTHON, "-m", "lastro")
"""The command that starts Lastro again, so that it sees the project's current code."""
TAIL_BYTES = 2_000
PIDFD_S_MAX = 86_400
"""`poll` takes milliseconds in 32 bits."""
READ_BYTES = 2**16
OUTPUT_DRAIN_S = 0.5
"""How long to wait for the end of the output, which never comes if another process has inherited the pipe."""

# Windows process creation flags. `subprocess` defines them only there, and not the first.
_CREATE_SUSPENDED, _CREATE_NEW_PROCESS_GROUP = 0x4, 0x200
_CREATE_BREAKAWAY_FROM_JOB, _CREATE_NO_WINDOW = 0x0100_0000, 0x0800_0000


class SupervisedProcessTree(ProcessTree):
    """A process and all that it starts. They end with this process, even if this one is killed."""

    def __init__(self, pid: int) -> None:
        super().__init__(pid)
        self._job: Any = None
        if sys.platform == "win32":
            from lastro.core.processes.windows_job import WindowsJob

            self._job = WindowsJob(pid)
        _tell_watcher(f"+{pid}")

    def end(self) -> None:
        end_trees([self])
        if self._job:
            self._job.close()
        _tell_watcher(f"-{self._leader_id}")

    def _job_member_ids(self) -> list[int]:
        return self._job.member_ids() if self._job else []


class Child:
    """A supervised process, and a context manager that closes it. Raises `OSError` if it cannot be started.

    With `pipes`, `stdin` and `stdout` are unbuffered pipes and `tail()` is the end of stderr. Without, stdin is empty
    and `tail()` is the end of both outputs. `env` is the whole environment. `user` and `group` need POSIX and root.
    A file given as `source` or `sink` takes the place of stdin or stdout. With both `sink` and `error_sink`, there is
    no tail. `umask` has no effect on Windows. `shared_handle` is a descriptor, or on Windows a handle, that the child
    inherits under the same number. On Windows, `argv` may also be one string, which is used as the command line.
    """

    def __init__(
        self,
        argv: Sequence[str | Path],
        *,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        user: str | int | None = None,
        group: str | int | None = None,
        pipes: bool = False,
        source: IO[bytes] | None = None,
        sink: IO[bytes] | int | None = None,
        error_sink: IO[bytes] | int | None = None,
        umask: int = -1,
        shared_handle: int | None = None,
    ) -> None:
        _watcher()
        if sys.platform == "win32" and not isinstance(argv, str):
            argv = windows_command_line([str(word) for word in argv], cwd or Path(), os.environ if env is None else env)
        self._process = subprocess.Popen(
            argv,
            bufsize=0,
            stdin=source or (subprocess.PIPE if pipes else subprocess.DEVNULL),
            stdout=sink or subprocess.PIPE,
            stderr=error_sink or (subprocess.PIPE if pipes or sink else subprocess.STDOUT),
            umask=umask,
            cwd=cwd,
            env=env,
            user=user,
            group=group,
            extra_groups=None if user is None else [],
            # Suspended, so that it cannot start another process before it is in its Job object.
            **_own_process_group(_CREATE_SUSPENDED),
            **_inheriting(shared_handle),
        )
        self.pid = self._process.pid
        self._tree: SupervisedProcessTree | None = SupervisedProcessTree(self.pid)
        if sys.platform == "win32":
            psutil.Process(self.pid).resume()
        self.stdin: IO[bytes] | None = self._process.stdin
        self.stdout: IO[bytes] | None = self._process.stdout if pipes else None
        self._tail = b""
        output = self._process.stderr or self._process.stdout
        self._drainer = threading.Thread(target=self._drain, args=(output,), daemon=True)
        if output:
            self._drainer.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def poll(self) -> int | None:
        """The exit status, negative for a signal, or None while it runs."""
        return self._process.poll()

    def wait(self, timeout_s: float | None = None) -> int | None:
        """As `poll`, after waiting this long at most for it to end."""
        if hasattr(os, "pidfd_open") and timeout_s and timeout_s < PIDFD_S_MAX and self._process.returncode is None:
            # `Popen.wait` polls at growing intervals, which can double the time of a short run.
            with suppress(OSError), os.fdopen(os.pidfd_open(self.pid), "rb", 0) as ended:
                (poller := select.poll()).register(ended)
                poller.poll(max(timeout_s, 0) * 1_000)
                return self.poll()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout_s)
        return self.poll()

    def tail(self) -> str:
        """The end of what it has printed."""
        if self.poll() is not None and self._drainer.is_alive():
            self._drainer.join(OUTPUT_DRAIN_S)
        text = self._tail[-TAIL_BYTES:].decode(errors="replace").strip()
        return f"...{text}" if len(self._tail) > TAIL_BYTES else text

    def terminate(self) -> None:
        """Send SIGTERM to the process alone, and not to its descendants."""
        self._process.terminate()

    def kill(self) -> None:
        """Kill the process alone, and not its descendants."""
        self._process.kill()

    def close(self, patience_s: float = 0) -> None:
        """End it and all that it started. With `patience_s`, first close its stdin and let it end by itself."""
        if self._tree is None:
            return
        try:
            if patience_s and self.stdin:
                self._tree.living_members()
                self.stdin.close()
                self.wait(patience_s)
        finally:
            self._tree.end()
        self._tree = None
        self.poll()
        for pipe in (self.stdin, self.stdout):
            if pipe:
                pipe.close()

    def has_living_members(self) -> bool:
        """Whether it, or anything that it started, still runs."""
        return bool(self._tree and self._tree.living_members())

    def _drain(self, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := pipe.read(READ_BYTES):
                self._tail = (self._tail + chunk)[-TAIL_BYTES - 1 :]


class StartError(BadInputError):
    """A command from the workspace file names no program that can be started."""


def start_child(words: Sequence[str], key: str, *, cwd: Path, **options: Any) -> Child:
    """Start a command from the workspace file. `key` is the setting that the error names if that fails."""
    # Windows does not look for it in `cwd`. Elsewhere it keeps the name that it was given, which it may print.
    program = cwd / words[0] if "/" in words[0] and sys.platform == "win32" else words[0]
    try:
        return Child([program, *words[1:]], cwd=cwd, **options)
    except OSError as error:
        remedy = "name a program on PATH, or give an executable file's path from the workspace, such as './engine'"
        raise StartError(f"{words[0]!r} cannot be started ({error.strerror}); {remedy}", (key,)) from None


def start_daemon(argv: Sequence[str], log: IO[bytes]) -> subprocess.Popen[bytes]:
    """Start an unsupervised process that outlives this one, and the closing of its terminal or console."""

    def start(windows_flags: int) -> subprocess.Popen[bytes]:
        options = _own_process_group(windows_flags)
        return subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **options)

    # Closing a console ends every process attached to it, so on Windows the daemon gets a hidden one of its own.
    if sys.platform == "win32":
        with suppress(PermissionError):  # This process is in a job that lets nothing leave.
            return start(_CREATE_NO_WINDOW | _CREATE_BREAKAWAY_FROM_JOB)
    return start(_CREATE_NO_WINDOW)


def take_stdout() -> BinaryIO:
    """Reserve stdout for a protocol. Whatever else is printed then goes to stderr, even by compiled code."""
    sys.stdout.flush()
    output = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    sys.stdout = sys.stderr
    return output


def describe_tail(child: Child, stream: str) -> str:
    """The end of what a child printed, as the last part of a message."""
    return f"\nThe end of its {stream}:\n{tail}" if (tail := child.tail()) else ""


def describe_exit(status: int) -> str:
    """How a process ended, for a message."""
    return f"signal {-status}, {signal.strsignal(-status)}" if status < 0 else f"exit status {status}"


def _own_process_group(windows_flags: int = 0) -> dict[str, Any]:
    """Options for `Popen`, so that Ctrl-C reaches only the supervisor, which decides what becomes of the child."""
    if sys.platform == "win32":
        return {"creationflags": _CREATE_NEW_PROCESS_GROUP | windows_flags}
    return {"start_new_session": True}


def _inheriting(handle: int | None) -> dict[str, Any]:
    """Options for `Popen`, so that the child inherits this handle."""
    if handle is None:
        return {}
    if sys.platform == "win32":
        os.set_handle_inheritable(handle, True)
        return {"startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": [handle]})}
    return {"pass_fds": [handle]}


@functools.cache
def _watcher() -> subprocess.Popen[bytes]:
    """The process that ends all the children of this one if it is killed. See the module `watcher`."""
    watcher = subprocess.Popen(
        [*PYTHON, watcher_script.__file__],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        **_own_process_group(),
    )
    atexit.register(watcher.communicate)
    return watcher


def _tell_watcher(line: str) -> None:
    pipe = _watcher().stdin
    assert pipe
    with suppress(OSError, ValueError):  # Without a watcher, everything short of SIGKILL is still cleaned up.
        pipe.write(f"{line}\n".encode())
