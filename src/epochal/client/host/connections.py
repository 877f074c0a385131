"""The two ways for a window to reach a host."""

import multiprocessing
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import Protocol

from epochal.client.host.game import Game
from epochal.client.host.host import Host
from epochal.client.host.messages import Failed, News, Opened, Prepared, Request
from epochal.client.host.process import serve
from epochal.client.world.scene import Scene

PARTING_S = 20
"""How long the host has for its last autosave."""


class Link(Protocol):
    def send(self, request: Request) -> None: ...

    def receive(self) -> list[News]:
        """What has come since the last call. Like `send`, it never waits for the host."""


class LocalLink:
    """A host in this process, for the lab and for screenshots. Its owner steps the game, and it never autosaves."""

    def __init__(self, game: Game | None) -> None:
        self._news: list[News] = []
        self.host = Host(self._news.append, None)
        if game:
            self.host.seat(game)

    def send(self, request: Request) -> None:
        self.host.handle(request)

    def receive(self) -> list[News]:
        self.host.report()
        if self.host.game and (ended := self.host.game.ending()):
            self._news.append(ended)
        news = self._news.copy()
        self._news.clear()
        return news


class ProcessLink:
    """A host in a process of its own."""

    def __init__(self, autosave_folder: Path) -> None:
        context = multiprocessing.get_context("spawn")
        self._requests: multiprocessing.Queue[Request | None] = context.Queue()
        self._pipe, hosts_end = context.Pipe(duplex=False)
        self._process = context.Process(target=serve, args=(self._requests, hosts_end, autosave_folder), daemon=True)
        self._process.start()
        hosts_end.close()
        self._news: SimpleQueue[News] = SimpleQueue()
        self._is_prepared = False
        Thread(target=self._listen, daemon=True).start()

    def send(self, request: Request) -> None:
        self._requests.put(request)

    def receive(self) -> list[News]:
        return [self._news.get() for _ in range(self._news.qsize())]

    def close(self) -> None:
        """Waits for the last autosave, even of a game that has been left. A compile is not waited for."""
        self._requests.put(None)
        self._process.join(PARTING_S if self._is_prepared else 0)
        self._process.kill()
        self._process.join()
        self._requests.cancel_join_thread()

    def _listen(self) -> None:
        last: Scene | None = None
        with suppress(EOFError, OSError):
            while True:
                news = self._pipe.recv()
                self._is_prepared |= isinstance(news, Prepared)
                if isinstance(news, Opened):
                    last = news.scene
                elif isinstance(news, Scene):
                    same = {name: getattr(last, name) for name in ("sites", "fog") if getattr(news, name) is None}
                    news = last = replace(news, **same)
                self._news.put(news)
        self._news.put(Failed("The simulation has stopped. The last autosave is kept.", is_fatal=True))
