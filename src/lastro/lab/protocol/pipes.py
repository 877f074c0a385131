"""Lines to and from a child process, on which the caller never waits beyond its deadline."""

import time
from collections import deque
from contextlib import suppress

from lastro.core.processes.child import LAST_WORDS_S, Child
from lastro.lab.protocol.channels import open_channel

LINE_BYTES_MAX = 16 * 2**20
POLL_S = 0.1


class LineTooLongError(Exception):
    pass


class Pipes:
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
            deadline_s = time.monotonic() + LAST_WORDS_S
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
            if chunk := self._channel.read(LAST_WORDS_S if has_exited else POLL_S):
                return chunk
            self._has_ended = has_exited or chunk is not None
        raise EOFError
