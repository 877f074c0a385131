"""Bytes to and from a child process, without blocking: a plain write would, once the child stops reading."""

import os
import select
import sys
import threading
from contextlib import suppress
from queue import Empty, Queue, SimpleQueue
from typing import IO, Protocol

from lastro.core.processes.child import READ_BYTES

CHUNKS_WAITING_MAX = 16


class Channel(Protocol):
    def write(self, data: bytes) -> None:
        """What the child does not take at once goes out during the reads that follow."""

    def read(self, timeout_s: float) -> bytes | None:
        """Empty at the end of the output. None if nothing has come, which may be before the time is up."""

    def close(self) -> None:
        """Call it once the child has been closed."""


class Polled:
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


class Threaded:
    """For Windows, which cannot poll a pipe. Waking two more threads makes each round trip slower."""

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
    return Threaded(stdin, stdout) if sys.platform == "win32" else Polled(stdin, stdout)
