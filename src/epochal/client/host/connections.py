"""The window's connection to a host, which runs either in the same process or in a child process."""

import multiprocessing
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import Protocol

from epochal.client.host.game import HostedGame
from epochal.client.host.host import GameHost
from epochal.client.host.messages import HostError, HostMessage, HostRequest, SimulationReady
from epochal.client.host.process import serve
from epochal.client.host.scenes.scene_transfer import SceneCompleter

SHUTDOWN_TIMEOUT_S = 20
"""How long the host may take over its last autosave."""


class HostConnection(Protocol):
    """Sends requests to a host and receives its messages."""

    def send(self, request: HostRequest) -> None: ...

    def receive(self) -> list[HostMessage]:
        """Returns the messages that have arrived since the last call. Like `send`, it never blocks."""


class LocalConnection:
    """A host in this process, for the lab and for screenshots. Its owner steps the game, and it never autosaves."""

    def __init__(self, game: HostedGame | None) -> None:
        self._inbox: list[HostMessage] = []
        self.host = GameHost(self._inbox.append, None)
        if game:
            self.host.open_game(game)

    def send(self, request: HostRequest) -> None:
        self.host.handle(request)

    def receive(self) -> list[HostMessage]:
        self.host.report()
        if self.host.game and (ended := self.host.game.check_end()):
            self._inbox.append(ended)
        message = self._inbox.copy()
        self._inbox.clear()
        return message


class ProcessConnection:
    """A host in a child process, so that a slow tick never delays a frame."""

    def __init__(self, autosave_folder: Path) -> None:
        context = multiprocessing.get_context("spawn")
        self._requests: multiprocessing.Queue[HostRequest | None] = context.Queue()
        self._pipe, host_end = context.Pipe(duplex=False)
        self._process = context.Process(target=serve, args=(self._requests, host_end, autosave_folder), daemon=True)
        self._process.start()
        host_end.close()
        self._inbox: SimpleQueue[HostMessage] = SimpleQueue()
        self.is_prepared = False
        Thread(target=self._listen, daemon=True).start()

    def send(self, request: HostRequest) -> None:
        self._requests.put(request)

    def receive(self) -> list[HostMessage]:
        return [self._inbox.get() for _ in range(self._inbox.qsize())]

    def close(self) -> None:
        """Stops the host. It waits for the last autosave, even of a game that was left, but not for a compile."""
        self._requests.put(None)
        self._process.join(SHUTDOWN_TIMEOUT_S if self.is_prepared else 0)
        self._process.kill()
        self._process.join()
        self._requests.cancel_join_thread()

    def _listen(self) -> None:
        completer = SceneCompleter()
        with suppress(EOFError, OSError):
            while True:
                message = self._pipe.recv()
                self.is_prepared |= isinstance(message, SimulationReady)
                self._inbox.put(completer.complete(message))
        self._inbox.put(
            HostError(
                "the simulation stopped unexpectedly; start the game again and load the last autosave", is_fatal=True
            )
        )
