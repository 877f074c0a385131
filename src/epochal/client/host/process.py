"""The host's own process, which keeps the game to the clock. However slow a tick is, the window goes on."""

import signal
import time
import traceback
from contextlib import suppress
from dataclasses import replace
from multiprocessing import parent_process
from multiprocessing.connection import Connection
from multiprocessing.queues import Queue
from pathlib import Path
from queue import Empty

from epochal.client.host.host import Host
from epochal.client.host.messages import Failed, Leave, News, Opened, Prepared, Progress, Request
from epochal.client.world.scene import Scene
from epochal.data.errors import GameError
from epochal.match.match import prepare
from epochal.sim.kernel.constants import TICKS_PER_S

AUTOSAVE_EVERY_S = 120
IDLE_WAIT_S = 0.5
DEBT_MAX_S = 0.2
"""A game that falls further behind the clock runs slow, and does not race to catch up afterwards."""
REPORT_GAP_S = 0.03


def serve(requests: "Queue[Request | None]", pipe: Connection, folder: Path) -> None:
    # Ctrl+C reaches both processes. The window's ends this one, after the autosave.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    teller = _Teller(pipe)
    host = Host(teller.tell, folder)
    try:
        prepare(lambda what, done, total: teller.tell(Progress(what, done / max(total, 1))))
        teller.tell(Prepared())
        _keep_time(host, requests)
        host.handle(Leave())
    except GameError as error:
        teller.tell(Failed(str(error), is_fatal=True))
    except Exception as error:
        traceback.print_exc()
        teller.tell(Failed(f"The simulation has failed ({error!r}). The last autosave is kept.", is_fatal=True))


def _keep_time(host: Host, requests: "Queue[Request | None]") -> None:
    due_s = reported_s = saved_s = time.monotonic()
    parent = parent_process()
    while parent is None or parent.is_alive():
        try:
            request = requests.get(timeout=max(due_s - time.monotonic(), 0) if host.is_running else IDLE_WAIT_S)
        except Empty:
            if host.is_running:
                due_s = max(due_s, time.monotonic() - DEBT_MAX_S) + 1 / (TICKS_PER_S * (host.speed or 1))
                host.step()
        else:
            if request is None:
                return
            if not host.is_running:
                due_s = time.monotonic()
            host.handle(request)
        now_s = time.monotonic()
        if host.speed <= 1 or not host.is_running or now_s >= reported_s + REPORT_GAP_S:
            reported_s = now_s
            host.report()
        if now_s >= saved_s + AUTOSAVE_EVERY_S:
            saved_s = now_s
            host.autosave()


class _Teller:
    """Leaves out of a scene the sites and fog that the window has already."""

    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe
        self._last: Scene | None = None

    def tell(self, news: News) -> None:
        if isinstance(news, Opened):
            self._last = news.scene
        elif isinstance(news, Scene):
            same = {name: None for name in ("sites", "fog") if getattr(news, name) is getattr(self._last, name)}
            self._last, news = news, replace(news, **same)  # type: ignore[arg-type]
        # If the window has died, the game must still reach its autosave.
        with suppress(BrokenPipeError):
            self._pipe.send(news)
