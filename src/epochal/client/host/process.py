"""The main loop of the host's process, which steps the game in real time."""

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

from epochal.client.host.host import GameHost
from epochal.client.host.messages import (
    GameOpened,
    HostError,
    HostMessage,
    HostRequest,
    LeaveGame,
    LoadingProgress,
    SimulationReady,
)
from epochal.client.world.scene import Scene
from epochal.data.errors import GameError
from epochal.match.match import load_compiled_systems
from epochal.sim.kernel.constants import TICKS_PER_S

AUTOSAVE_EVERY_S = 120
IDLE_WAIT_S = 0.5
LAG_MAX_S = 0.2
"""A game that falls further behind real time runs slowly, and does not speed up afterwards to catch up."""
REPORT_INTERVAL_S = 0.03


def serve(requests: "Queue[HostRequest | None]", pipe: Connection, folder: Path) -> None:
    # Ctrl+C reaches both processes. The window's process stops this one after the autosave.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    trimmer = SceneTrimmer()

    def send(message: HostMessage) -> None:
        # If the window has died, the game must still reach its autosave.
        with suppress(BrokenPipeError):
            pipe.send(trimmer.trim(message))

    host = GameHost(send, folder)
    try:
        load_compiled_systems(lambda what, done, total: send(LoadingProgress(what, done / max(total, 1))))
        send(SimulationReady())
        _run_loop(host, requests)
        host.handle(LeaveGame())
    except GameError as error:
        send(HostError(str(error), is_fatal=True))
    except Exception as error:
        traceback.print_exc()
        text = f"the simulation crashed ({error!r}); start the game again and load the last autosave"
        send(HostError(text, is_fatal=True))


def _run_loop(host: GameHost, requests: "Queue[HostRequest | None]") -> None:
    due_s = reported_s = saved_s = time.monotonic()
    parent = parent_process()
    while parent is None or parent.is_alive():
        try:
            request = requests.get(timeout=max(due_s - time.monotonic(), 0) if host.is_running else IDLE_WAIT_S)
        except Empty:
            if host.is_running:
                due_s = max(due_s, time.monotonic() - LAG_MAX_S) + 1 / (TICKS_PER_S * (host.speed or 1))
                host.step()
        else:
            if request is None:
                return
            if not host.is_running:
                due_s = time.monotonic()
            host.handle(request)
        now_s = time.monotonic()
        if host.speed <= 1 or not host.is_running or now_s >= reported_s + REPORT_INTERVAL_S:
            reported_s = now_s
            host.report()
        if now_s >= saved_s + AUTOSAVE_EVERY_S:
            saved_s = now_s
            host.begin_autosave()


class SceneTrimmer:
    """Leaves out of a scene any sites or fog that the window already has."""

    def __init__(self) -> None:
        self._last: Scene | None = None

    def trim(self, message: HostMessage) -> HostMessage:
        if isinstance(message, GameOpened):
            self._last = message.scene
        elif isinstance(message, Scene):
            same = {name: None for name in ("sites", "fog") if getattr(message, name) is getattr(self._last, name)}
            self._last = message
            return replace(message, **same)  # type: ignore[arg-type]
        return message
