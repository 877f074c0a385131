"""Calls Python functions in a child process, so that a crash, a hang or an import there cannot affect this one.

Calls and results are pickled, and travel on a private connection: a socket pair, or a named pipe on Windows. The
child's stdout and stderr carry only what it prints, so no output can be mistaken for a result.

    to the child     the parent's import paths or None, then any number of (function, arguments)
    from the child   for each call, any number of ("message", value), then ("return", value) or ("raise", error)
"""

import io
import os
import pickle
import pkgutil
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from math import inf
from multiprocessing import connection, spawn
from pathlib import Path
from typing import Any, Self, TypeVar

from lastro.core.errors import EngineError, LastroError
from lastro.core.gc_tuning import collect_rarely
from lastro.core.processes.child import PYTHON, Child, describe_exit
from lastro.core.processes.tree import GRACE_S

Function = Callable[..., Any] | str
"""A picklable function, or its name as `package.module:function`, which only the child then imports."""
OnMessage = Callable[[Any], object]
_Child = TypeVar("_Child", bound="PythonChild")

POLL_S = 0.1
EXIT_S_MAX = 10
"""How long an idle child may take to run its exit handlers, which close its engines."""
_STDERR = 2
_WINDOWS_WAIT_MAX = 60
"""Before Python 3.13, Windows cannot wait for many more connections than this at once."""


class ChildDiedError(EngineError):
    """The child ended during a call. An exception other than a `LastroError` ends it too, with a traceback."""

    def __init__(self, status: int, output: str) -> None:
        super().__init__(status, output)
        self.cause = describe_exit(status)
        self.output = output
        """The end of what it printed."""

    def __str__(self) -> str:
        return f"a child process died ({self.cause})"


class PythonChild:
    """A supervised Python process that runs one call at a time, and a context manager that closes it.

    `env` is the whole environment. What the child prints is kept for `process.tail()`, or with `show_output` goes to
    this process's stderr. With `share_imports`, it gets this process's `sys.path`, and can use what the main script
    defines. Raises `OSError` if it cannot be started.
    """

    def __init__(
        self,
        *,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        show_output: bool = False,
        share_imports: bool = False,
    ) -> None:
        if _ParentLink.is_importing_main:
            raise RuntimeError('a script that starts workers must do so under `if __name__ == "__main__":`')
        self._connection, other_end = connection.Pipe()
        self.is_busy = False
        """Whether a call was submitted and has given no result, which includes one that timed out or died."""
        output = _STDERR if show_output else None
        with other_end:
            handle = other_end.fileno()
            command = [*PYTHON, "-c", f"from {__name__} import serve; serve({handle})"]
            if sys.platform == "win32" and sys.prefix != sys.base_prefix:
                # A virtual environment's python.exe only starts the real one, under another process id.
                # This bypasses it as `multiprocessing` does.
                command[0] = getattr(sys, "_base_executable", sys.executable)
                env = {**(os.environ if env is None else env), "__PYVENV_LAUNCHER__": sys.executable}
            self.process = Child(command, cwd=cwd, env=env, sink=output, error_sink=output, shared_handle=handle)
        self._send((sys.path, getattr(sys.modules["__main__"], "__file__", None)) if share_imports else None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def submit(self, function: Function, *arguments: object) -> None:
        """Start a call, and return without waiting for it."""
        assert not self.is_busy
        self.is_busy = True
        self._send((function, arguments))

    def result(
        self,
        timeout_s: float | None = None,
        on_message: OnMessage | None = None,
        *,
        messages_reset_timeout: bool = False,
    ) -> Any:
        """Wait for the call, and return its result or raise its `LastroError`.

        `on_message` gets each value that the call gives to `send_to_parent`. Raises `ChildDiedError`, or
        `TimeoutError`, after which the call is still running and can be waited for again.
        """
        limit_s = inf if timeout_s is None else timeout_s
        deadline_s = time.monotonic() + limit_s
        # The margin lets messages that have already arrived be read, but not an endless stream of them.
        while time.monotonic() < deadline_s + POLL_S and wait_for_any([self], deadline_s - time.monotonic()):
            kind, value = self._receive()
            if kind != "message":
                self.is_busy = False
                if kind == "raise":
                    raise value
                return value
            if on_message:
                on_message(value)
            if messages_reset_timeout:
                deadline_s = time.monotonic() + limit_s
        raise TimeoutError

    def request_exit(self) -> None:
        """Ask it to end, without waiting. An idle child exits normally, and a busy one is sent SIGTERM."""
        if not self._connection.closed:
            if self.is_busy:
                self.process.has_living_members()  # Notes its descendants while they can still be traced to it.
                self.process.terminate()
            self._connection.close()

    def close(self, patience_s: float | None = None) -> None:
        """End it and all that it started. By default, only an idle child is given time to exit by itself."""
        if patience_s is None:
            patience_s = 0 if self.is_busy else EXIT_S_MAX
        try:
            if patience_s:
                self.request_exit()
                self.process.wait(patience_s)
        finally:
            self.process.close()
            self._connection.close()

    def _send(self, value: object) -> None:
        data = pickle.dumps(value)
        with suppress(OSError):  # The child has died, and `result` will say so.
            self._connection.send_bytes(data)

    def _receive(self) -> Any:
        try:
            data = self._connection.recv_bytes() if self._connection.poll() else None
        except (EOFError, OSError):
            data = None
        if data is None:
            raise ChildDiedError(self.process.wait(GRACE_S) or 0, self.process.tail())
        return pickle.loads(data)


def call_in_child(
    function: Function,
    *arguments: object,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    timeout_s: float | None = None,
) -> Any:
    """Run one call in a new child, and close it. Raises what `PythonChild.result` raises."""
    with PythonChild(cwd=cwd, env=env) as child:
        child.submit(function, *arguments)
        return child.result(timeout_s)


def wait_for_any(children: Sequence[_Child], timeout_s: float = inf) -> list[_Child]:
    """The children that have sent something or have died. Empty if the time ran out first."""
    deadline_s = time.monotonic() + timeout_s
    size = _WINDOWS_WAIT_MAX if sys.platform == "win32" else len(children)
    groups = [[each._connection for each in children[start : start + size]] for start in range(0, len(children), size)]
    while True:
        # A forked grandchild keeps the connection open after the child has died, so the process is watched too.
        dead = [each for each in children if each.process.poll() is not None]
        wait_s = 0 if dead else max(0, min(POLL_S, deadline_s - time.monotonic())) / len(groups)
        readable = [each for group in groups for each in connection.wait(group, wait_s)]
        ready = [each for each in children if each in dead or each._connection in readable]
        if ready or time.monotonic() >= deadline_s:
            return ready


class _ParentLink:
    """The state of the child's side. In any other process, `connection` is None."""

    connection: Any = None
    sending = threading.Lock()
    main_script: str | None = None
    is_importing_main = False


def send_to_parent(value: object) -> None:
    """During a call in a child, pass a value to the parent's `on_message`. Any thread may do so."""
    _reply("message", value)


def serve(handle: int) -> None:
    """The child's main loop. It runs calls until the parent closes the connection."""
    collect_rarely()
    sys.stdout = sys.stderr  # Which is flushed after each line, so a crash loses nothing that was printed.
    if sys.platform == "win32":
        os.set_handle_inheritable(handle, False)
        _ParentLink.connection = connection.PipeConnection(handle)
    else:
        os.set_inheritable(handle, False)
        _ParentLink.connection = connection.Connection(handle)
    if imports := _read_from_parent():
        sys.path[:], _ParentLink.main_script = imports
    while call := _read_from_parent():
        function, arguments = call
        try:
            reply = "return", (pkgutil.resolve_name(function) if isinstance(function, str) else function)(*arguments)
        except LastroError as error:
            reply = "raise", error
        _reply(*reply)


def _read_from_parent() -> Any:
    try:
        data = _ParentLink.connection.recv_bytes()
    except (EOFError, OSError):
        return None
    return _Unpickler(io.BytesIO(data)).load()


def _reply(kind: str, value: object) -> None:
    data = pickle.dumps((kind, value))
    with _ParentLink.sending, suppress(OSError):  # The parent has gone, and this process is about to be ended.
        _ParentLink.connection.send_bytes(data)


class _Unpickler(pickle.Unpickler):
    """Imports the parent's main script, as `multiprocessing` does, but only if a call refers to it."""

    def find_class(self, module: str, name: str) -> Any:
        if module == "__main__" and (script := _ParentLink.main_script):
            _ParentLink.main_script, _ParentLink.is_importing_main = None, True
            spawn.import_main_path(script)
            _ParentLink.is_importing_main = False
        return super().find_class(module, name)
