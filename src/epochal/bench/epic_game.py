"""Times an epic game of eight computer players at its peak, as the host runs it for a window."""

import pickle
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from epochal.bench import frames
from epochal.bench.timed_runs import Figures, summarise, time_ms, units_alive
from epochal.client.host.game import HostedGame
from epochal.client.host.host import GameHost
from epochal.client.host.messages import HostMessage, HostRequest, SceneReceived
from epochal.client.host.pacing import Pacer, freeze_long_lived_objects
from epochal.client.host.saved_client_data import ClientSaveState
from epochal.client.host.scenes.scene_transfer import SceneCompleter, SceneTrimmer
from epochal.client.host.skirmish_settings import Skirmish, upgrades_up_to
from epochal.client.session.game_session import STANDARD_SPEED
from epochal.client.world.scene import Scene
from epochal.data.load import load_rules
from epochal.match.definition import GameDefinition, define_game
from epochal.match.match import Match
from epochal.sim.kernel.constants import TICKS_PER_S
from epochal.sim.setup import GameSetup

PLAYERS, SIDE_TILES = 8, 512
SEED, EPOCH = 1001, 5
MINUTE_TICKS = 60 * TICKS_PER_S
LAST_MINUTE, TIMED_MINUTES = 60, 3
AUTOSAVE_EVERY_S = 50
"""More often than in a game, so that two fall into the timed minutes."""


def define_epic_game(seed: int, epoch: int) -> GameDefinition:
    rules = load_rules("epic")
    player = {"ai": "hard", "epoch": epoch, "researched": upgrades_up_to(rules, epoch)}
    setup = {
        "map": {"generate": "plains", "size": [SIDE_TILES] * 2, "starting_stock": Skirmish().starting_stock},
        "players": {f"P{number}": player for number in range(1, PLAYERS + 1)},
    }
    return define_game(GameSetup.model_validate(setup), rules, "epic", seed)


class _PickledConnection:
    """A host in this process, whose messages are pickled as they would be for the pipe."""

    def __init__(self, folder: Path) -> None:
        self.inbox: list[bytes] = []
        self._trimmer, self._completer = SceneTrimmer(), SceneCompleter()
        self.host = GameHost(lambda message: self.inbox.append(pickle.dumps(self._trimmer.trim(message))), folder)

    def send(self, request: HostRequest) -> None:
        self.host.handle(request)

    def receive(self) -> list[HostMessage]:
        received, self.inbox = self.inbox, []
        return [self._completer.complete(pickle.loads(each)) for each in received]


def at_peak(units: int) -> Figures:
    """Plays from the start until this many are alive, and times the game from there."""
    match = Match.begin(define_epic_game(SEED, EPOCH))
    while units_alive(match) < units and match.tick < LAST_MINUTE * MINUTE_TICKS:
        match.run_to(match.tick + TICKS_PER_S)
    return time_hosted(match)


def time_hosted(match: Match, ticks: int = TIMED_MINUTES * MINUTE_TICKS) -> Figures:
    """The first player watches with the whole map revealed, so each scene has every unit."""
    alive = units_alive(match)
    with TemporaryDirectory(prefix="epochal-bench-") as folder:
        connection = _PickledConnection(Path(folder))
        host = connection.host
        host.open_game(HostedGame.resumed(match, ClientSaveState(1, is_revealed=True)))
        freeze_long_lived_objects()
        frame_ms = frames.frame_ms_over_armies(connection, host)

        # The clock jumps over the time that the host would sleep.
        host.speed, slept_s, times_ms = STANDARD_SPEED, 0.0, []
        pacer = Pacer(host, lambda: time.perf_counter() + slept_s, AUTOSAVE_EVERY_S)
        scenes = 0
        for _ in range(ticks):
            slept_s += pacer.wait_s
            times_ms.append(time_ms(pacer.step))
            scenes += any(isinstance(each, Scene) for each in connection.receive())
            host.handle(SceneReceived())
            alive = max(alive, units_alive(match))
        autosaves = len(list(Path(folder).glob("[!.]*")))
        host.autosave()
    return summarise(times_ms) | {
        "scene_percent": 100 * scenes / ticks,
        "alive": alive,
        "frame_ms": frame_ms,
        "autosaves": autosaves,
    }
