"""Starts a plain program's process in a run folder, and reads what it prints, within limits of time and size."""

import io
import os
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from lastro.core.processes.child import OUTPUT_DRAIN_S, READ_BYTES, Child, start_child
from lastro.lab.plain_programs.background_processes import POLL_S, BackgroundMonitor
from lastro.lab.plain_programs.run_folder import INPUT, RunFolder
from lastro.lab.program_output import ProgramOutput
from lastro.lab.run_limits import LimitError, RunLimits

PIPE_S = 2
EARLIER_CONTENT = b"earlier content\n"
UMASK = 0o022
_WITH_TERMINAL = ("/bin/sh", "-c", """trap '' HUP; : < "$0"; exec "$@" """)
"""On Linux, the first terminal that a new session opens becomes its `/dev/tty`.

The program leads that session, as a user's shell otherwise would, so its end would hang up on its background jobs.
"""
_END_OF_INPUT = b"\x04"


class TerminalSize(NamedTuple):
    """The size of a terminal, in characters."""

    rows: int
    columns: int


class _PipeReader:
    """Reads a pipe or a terminal to its end. Unlike a file, neither can be cut short by a full disk."""

    def __init__(self, stack: ExitStack, bytes_max: int, *, terminal: TerminalSize | None) -> None:
        self._bytes_max = bytes_max
        reading, writing = _open_terminal(terminal) if terminal else os.pipe()
        if terminal:
            # A program may close its output before it ends, and to close the terminal then would hang up on it.
            stack.callback(os.close, os.dup(reading))
        self.sink = stack.enter_context(os.fdopen(writing, "wb"))
        self.content = io.BytesIO()
        self.thread = threading.Thread(target=self._read, args=(os.fdopen(reading, "rb", 0),), daemon=True)
        self.thread.start()

    @property
    def is_full(self) -> bool:
        return self.content.tell() > self._bytes_max

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe, suppress(OSError):  # A terminal ends with an error.
            while not self.is_full and (chunk := pipe.read(READ_BYTES)):
                self.content.write(chunk)


def _open_terminal(size: TerminalSize) -> tuple[int, int]:
    """The two ends of a terminal that leaves line ends as they are, and answers any prompt with the end of input."""
    assert sys.platform != "win32"
    import termios

    reading, writing = os.openpty()
    settings = termios.tcgetattr(writing)
    settings[1] &= ~termios.OPOST
    settings[3] &= ~termios.ECHO
    termios.tcsetattr(writing, termios.TCSANOW, settings)
    termios.tcsetwinsize(writing, size)
    os.write(reading, _END_OF_INPUT * 100)
    return reading, writing


def execute(
    words: Sequence[str],
    variables: Mapping[str, str],
    folder: RunFolder,
    limits: RunLimits,
    *,
    umask: int = UMASK,
    terminal: TerminalSize | None = None,
) -> ProgramOutput:
    """Returns the output without the written files. Raises `LimitError` if the program exceeds a limit.

    With `terminal`, stdout and stderr are each a terminal of that size.
    """
    with ExitStack() as stack:
        source = stack.enter_context((folder.top / INPUT).open("rb", 0))
        stdout, stderr = readers = [_PipeReader(stack, limits.printed_bytes, terminal=terminal) for _ in range(2)]
        if terminal and sys.platform != "win32":
            words = [*_WITH_TERMINAL, os.ttyname(stdout.sink.fileno()), *words]
            variables = {**variables, "TERM": "xterm", "PAGER": "cat"}
        streams = {"source": source, "sink": stdout.sink, "error_sink": stderr.sink}
        background = BackgroundMonitor(variables)
        with start_child(words, "run", cwd=folder.current, env=variables, umask=umask, **streams) as child:
            for each in readers:
                each.sink.close()
            status = _wait(child, limits, readers)
            left_running = background.wait(child)
        for each in readers:
            # A process that stays holds the pipe open, so its end would never come.
            each.thread.join(OUTPUT_DRAIN_S if left_running or background.has_wine_server else PIPE_S)
            left_running |= each.thread.is_alive() and not background.has_wine_server
            if each.is_full:
                raise _output_limit_error(limits)
        printed, has_read = (each.content.getvalue() for each in readers), source.tell() > 0
        return ProgramOutput(status, next(printed), next(printed), {}, left_running, not has_read, has_read)


def execute_redirected(
    words: Sequence[str], variables: Mapping[str, str], folder: RunFolder, limits: RunLimits
) -> ProgramOutput:
    """As `execute`, but the input is a pipe, and the output is added to files of `EARLIER_CONTENT`."""

    def feed(pipe: int, content: bytes) -> None:
        with suppress(OSError), os.fdopen(pipe, "wb") as file:
            file.write(content)

    reading, writing = os.pipe()
    threading.Thread(target=feed, args=(writing, (folder.top / INPUT).read_bytes()), daemon=True).start()
    with os.fdopen(reading, "rb") as source, TemporaryFile() as stdout, TemporaryFile() as stderr:
        for file in (stdout, stderr):
            file.write(EARLIER_CONTENT)
            file.flush()
        streams = {"source": source, "sink": stdout, "error_sink": stderr}
        background = BackgroundMonitor(variables)
        with start_child(words, "run", cwd=folder.current, env=variables, umask=UMASK, **streams) as child:
            status = _wait(child, limits, ())
            left_running = background.wait(child)
        for file in (stdout, stderr):
            file.seek(0)
        return ProgramOutput(
            status, stdout.read(limits.printed_bytes), stderr.read(limits.printed_bytes), {}, left_running
        )


def _wait(child: Child, limits: RunLimits, readers: Sequence[_PipeReader]) -> int:
    deadline_s = time.monotonic() + limits.timeout_s
    while (status := child.wait(POLL_S)) is None and not any(each.is_full for each in readers):
        if time.monotonic() > deadline_s:
            raise LimitError(f"the program had not ended after {limits.timeout_s:g} s; raise its timeout_s")
    if status is None or any(each.is_full for each in readers):
        raise _output_limit_error(limits)
    return status


def _output_limit_error(limits: RunLimits) -> LimitError:
    return LimitError(f"the program printed more than {limits.printed_bytes // 2**20} MiB; give it a smaller input")
