"""One end of the link: messages over a pair of pipes, with a heartbeat.

    far   {"relay": VERSION}                      whatever a login prints before this is skipped
    near  {"request": {...}, "silence_s": 15}
    far   {"answer": {...}} or {"error": {...}}
    near  {"received": true}                      or, in place of waiting for the answer, {"cancel": true}

Each message is a line of JSON in ASCII, which no code page or change of line ending can harm. An empty line is a
heartbeat. Any byte counts as a sign of life, so a long message on a slow link is not taken for silence.
"""

import json
import os
import queue
import threading
import time
from contextlib import suppress

from lastro.core.errors import EngineError
from lastro.core.processes.child import READ_BYTES
from lastro.live.outcomes import Message

HEARTBEAT_S = 0.25
MESSAGE_BYTES_MAX = 2**29


class LinkLostError(EngineError):
    """The link was lost. The message completes the sentence "the link ...", as in "was closed"."""


class RelayConnection:
    """One end of the link. It owns the two descriptors, and uses threads, as reads and writes may block for ever."""

    def __init__(self, incoming: int, outgoing: int) -> None:
        self._inbox: queue.SimpleQueue[Message | LinkLostError] = queue.SimpleQueue()
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._heard_at_s = time.monotonic()
        threading.Thread(target=self._read, args=(incoming,), daemon=True).start()
        threading.Thread(target=self._write, args=(outgoing,), daemon=True).start()

    def send(self, message: Message) -> None:
        self._outbox.put(b"\n" + json.dumps(message).encode("ascii") + b"\n")

    def receive(self, silence_s: float) -> Message:
        """Waits for as long as the other end shows signs of life."""
        while True:
            try:
                item = self._inbox.get(timeout=HEARTBEAT_S)
            except queue.Empty:
                if time.monotonic() - self._heard_at_s > silence_s:
                    raise LinkLostError(f"was silent for {silence_s:g} s") from None
                continue
            if isinstance(item, LinkLostError):
                raise item
            return item

    def close(self) -> None:
        """Close it once all that was sent has been written."""
        self._outbox.put(None)

    def _read(self, descriptor: int) -> None:
        pending, how = bytearray(), "was closed"
        with suppress(OSError), os.fdopen(descriptor, "rb", buffering=0) as pipe:
            while chunk := pipe.read(READ_BYTES):
                self._heard_at_s = time.monotonic()
                pending += chunk
                if b"\n" in chunk:
                    *lines, pending = pending.split(b"\n")
                    for line in lines:
                        self._deliver(line)
                if len(pending) > MESSAGE_BYTES_MAX:
                    how = f"brought a message of over {MESSAGE_BYTES_MAX // 2**20} MiB"
                    break
        self._inbox.put(LinkLostError(how))

    def _deliver(self, line: bytearray) -> None:
        with suppress(ValueError):
            if isinstance(message := json.loads(line), dict):
                self._inbox.put(message)

    def _write(self, descriptor: int) -> None:
        with suppress(OSError), os.fdopen(descriptor, "wb") as pipe:
            while (data := self._next_to_write()) is not None:
                pipe.write(data)
                pipe.flush()

    def _next_to_write(self) -> bytes | None:
        try:
            return self._outbox.get(timeout=HEARTBEAT_S)
        except queue.Empty:
            return b"\n"
