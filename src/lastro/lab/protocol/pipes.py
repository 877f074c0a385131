"""Line-based I/O with a child process, with deadlines. Writes never block, even if the child stops reading."""

import os
import select
import sys
import threading
import time
from collections import deque
from contextlib import suppress
from queue import Empty, Queue, SimpleQueue
from typing import IO, Protocol

from lastro.core.processes.child import OUTPUT_DRAIN_S, READ_BYTES, Child

LINE_BYTES_MAX = 16 * 2**20
POLL_S = 0.1
CHUNKS_WAITING_MAX = 16


class Channel(Protocol):
    """Non-blocking byte I/O with a child's stdin and stdout."""

    def write(self, data: bytes) -> None:
        """What the child does not take at once goes out during the reads that follow."""

    def read(self, timeout_s: float) -> bytes | None:
        """Empty at the end of the output. None if nothing has come, which may be before the time is up."""

    def close(self) -> None:
        """Call it once the child has been closed."""


class PollingChannel:
    """A channel that uses `poll`."""

    def __init__(self, stdin: IO[bytes], stdout: IO[bytes]) -> None:
        self._stdin, self._stdout, self._unsent = stdin, stdout, bytearray()
        os.set_blocking(stdin.fileno(), False)

    def write(self, data: bytes) -> None:
        self._unsent += data
        self._flush()

    def read(self, timeout_s: float) -> bytes | None:
        if self._stdout.closed:
            return b""
        poll = select.poll()
        poll.register(self._stdout, select.POLLIN)
        if self._unsent and not self._stdin.closed:
            poll.register(self._stdin, select.POLLOUT)
        ready = dict(poll.poll(timeout_s * 1_000))
        self._flush()
        return self._stdout.read(READ_BYTES) if self._stdout.fileno() in ready else None

    def close(self) -> None:
        self._unsent.clear()

    def _flush(self) -> None:
        try:
            if self._unsent:
                del self._unsent[: self._stdin.write(self._unsent) or 0]
        except (OSError, ValueError):  # The child has gone, and a read will say so.
            self._unsent.clear()


class ThreadedChannel:
    """A channel for Windows, which cannot poll a pipe. Waking its two threads makes each round trip slower."""

    def __init__(self, stdin: IO[bytes], stdout: IO[bytes]) -> None:
        self._outgoing: SimpleQueue[bytes | None] = SimpleQueue()
        self._incoming: Queue[bytes] = Queue(CHUNKS_WAITING_MAX)
        threading.Thread(target=self._write_all, args=(stdin,), daemon=True).start()
        threading.Thread(target=self._read_all, args=(stdout,), daemon=True).start()

    def write(self, data: bytes) -> None:
        self._outgoing.put(data)

    def read(self, timeout_s: float) -> bytes | None:
        with suppress(Empty):
            return self._incoming.get(timeout=timeout_s)
        return None

    def close(self) -> None:
        """Lets both threads end."""
        self._outgoing.put(None)
        with suppress(Empty):
            for _ in range(CHUNKS_WAITING_MAX):
                self._incoming.get_nowait()

    def _write_all(self, pipe: IO[bytes]) -> None:
        with suppress(OSError, ValueError):  # The child has gone, and a read will say so.
            while data := self._outgoing.get():
                while data:
                    data = data[pipe.write(data) :]

    def _read_all(self, pipe: IO[bytes]) -> None:
        with suppress(OSError, ValueError):
            while chunk := pipe.read(READ_BYTES):
                self._incoming.put(chunk)
        self._incoming.put(b"")


def open_channel(stdin: IO[bytes], stdout: IO[bytes]) -> Channel:
    return ThreadedChannel(stdin, stdout) if sys.platform == "win32" else PollingChannel(stdin, stdout)


class LineTooLongError(Exception):
    """The child printed a line longer than `LINE_BYTES_MAX`."""


class Pipes:
    """Sends lines to a child process, and buffers the lines that it prints."""

    def __init__(self, child: Child) -> None:
        self.bytes_read = 0
        self._child = child
        assert child.stdin and child.stdout
        self._channel = open_channel(child.stdin, child.stdout)
        self._lines: deque[bytes] = deque()
        self._unfinished = bytearray()
        self._has_ended = False

    @property
    def unread(self) -> bytes:
        """The first line that has arrived and not been taken, whole or not. Blank lines do not count."""
        return next((line for line in self._lines if line.strip()), None) or bytes(self._unfinished).strip()

    def send(self, line: bytes) -> None:
        self._channel.write(line)

    def receive(self, deadline_s: float) -> bytes:
        """The next line. Raises `EOFError`, `TimeoutError` or `LineTooLongError`."""
        while not self._lines:
            chunk = self._next_chunk(deadline_s)
            self.bytes_read += len(chunk)
            first, *others = chunk.split(b"\n")
            self._unfinished += first
            if len(self._unfinished) > LINE_BYTES_MAX:
                raise LineTooLongError
            if others:
                self._lines += [bytes(self._unfinished), *others[:-1]]
                self._unfinished = bytearray(others[-1])
        return self._lines.popleft()

    def read_leftovers(self) -> bytes:
        """As `unread`, for a child that has ended: whatever is still in the pipe counts too."""
        with suppress(EOFError, TimeoutError, LineTooLongError):
            deadline_s = time.monotonic() + OUTPUT_DRAIN_S
            while not self.unread:
                if line := self.receive(deadline_s).strip():
                    return line
        return self.unread

    def close(self) -> None:
        """Call it once the child has been closed."""
        self._channel.close()

    def _next_chunk(self, deadline_s: float) -> bytes:
        while not self._has_ended:
            if time.monotonic() > deadline_s:
                raise TimeoutError
            # The pipe outlives the child if a grandchild has inherited it, so the child itself is watched too.
            has_exited = self._child.poll() is not None
            if chunk := self._channel.read(OUTPUT_DRAIN_S if has_exited else POLL_S):
                return chunk
            self._has_ended = has_exited or chunk is not None
        raise EOFError
