"""The main loop of the host's process, which steps the game in real time."""

import signal
import traceback
from contextlib import suppress
from multiprocessing import parent_process
from multiprocessing.connection import Connection
from multiprocessing.queues import Queue
from pathlib import Path
from queue import Empty

from epochal.client.host.host import GameHost
from epochal.client.host.messages import (
    HostError,
    HostMessage,
    HostRequest,
    LeaveGame,
    LoadingProgress,
    SimulationReady,
)
from epochal.client.host.pacing import Pacer, freeze_long_lived_objects
from epochal.client.host.scenes.scene_transfer import SceneTrimmer
from epochal.data.errors import GameError
from epochal.match.match import load_compiled_systems

IDLE_WAIT_S = 0.5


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
    pacer, parent = Pacer(host), parent_process()
    while parent is None or parent.is_alive():
        try:
            request = requests.get(timeout=pacer.wait_s if host.is_running else IDLE_WAIT_S)
        except Empty:
            if host.is_running:
                pacer.step()
                continue
        else:
            if request is None:
                return
            if not host.is_running:
                pacer.restart()
            game_before = host.game
            host.handle(request)
            if host.game is not game_before:
                del game_before
                freeze_long_lived_objects()
        pacer.report_or_save(is_slow=host.is_running and not pacer.wait_s)
