"""Handles the window's requests: starting, loading and saving games, and passing on commands."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from epochal.client.common.formatting import format_time
from epochal.client.host import messages
from epochal.client.host.battle_settings import HugeBattle
from epochal.client.host.game import HostedGame, rejection_notification
from epochal.client.host.messages import GameEnded, HostError, HostMessage, HostRequest, Notification
from epochal.client.host.saved_client_data import ClientSaveState
from epochal.client.host.saving.save_summary import scene_picture
from epochal.client.host.saving.saves_folder import AUTOSAVE, unused_path
from epochal.client.host.setups import skirmish
from epochal.client.host.setups.first_game import open_first_game
from epochal.client.host.setups.huge_battle import open_huge_battle
from epochal.client.host.setups.map_preview import preview_map
from epochal.client.host.skirmish_settings import Skirmish
from epochal.client.world.scene import Scene
from epochal.data.errors import GameError
from epochal.match import saves
from epochal.match.match import Match
from epochal.match.outside_players import create_stand_ins
from epochal.match.replay import restart
from epochal.match.snapshot_buffer import SnapshotBuffer
from epochal.sim.kernel.constants import TICKS_PER_S
from epochal.sim.rejection import RejectedError


class GameHost:
    """Runs one game at a time for a window. It has no clock: its owner calls `step`."""

    def __init__(self, send: Callable[[HostMessage], None], autosave_folder: Path | None) -> None:
        self.game: HostedGame | None = None
        self.speed = 0.0
        self._send = send
        self._autosave_folder = autosave_folder
        self._autosaves: dict[str, Path] = {}
        self._saved_tick = 0
        self._writer = ThreadPoolExecutor(1, "autosave")
        self._writing: Future[None] | None = None
        self._buffer = SnapshotBuffer()
        self._opened: messages.GameOpened | None = None
        self._scene: Scene | None = None
        self._ordered_tick: int | None = None
        self._is_ready = self._hud_state_is_stale = False

    @property
    def is_running(self) -> bool:
        """Whether a tick is due. A command given in a pause lets one tick pass, so that its effect shows."""
        game = self.game
        return game is not None and not game.is_over and (self.speed > 0 or self._ordered_tick == game.match.tick)

    def open_game(self, game: HostedGame, *, is_showcase: bool = False) -> None:
        self.autosave()
        self.game, self.speed, self._saved_tick = game, 0, game.match.tick
        self._autosaves, self._ordered_tick = {}, None
        self._is_ready, self._hud_state_is_stale = True, True
        self._opened, self._scene = game.opened_message(is_showcase=is_showcase), None
        self._send(self._opened)

    def handle(self, request: HostRequest) -> None:
        handler: Callable[[Any], None] = {
            messages.StartGame: self._start,
            messages.PreviewMap: self._preview,
            messages.LoadGame: self._load,
            messages.LeaveGame: self._leave,
        }.get(type(request), self._handle_in_game)  # type: ignore[assignment]
        try:
            handler(request)
        except RejectedError as rejection:
            self._send(rejection_notification(rejection))
        except GameError as error:
            self._send(HostError(str(error)))

    def step(self) -> None:
        if self.game:
            self.game.step()
            if ended := self.game.check_end():
                self._finish(self.game, ended)

    def report(self) -> bool:
        """Sends a new scene and HUD state, and returns whether there was a scene.

        None is sent until the window has acknowledged the previous one.
        """
        if self._writing and self._writing.done():
            self._await_autosave()
        has_scene = bool(self.game and self._is_ready and self.game.has_new_tick)
        if self.game and has_scene:
            self._is_ready, self._hud_state_is_stale = False, True
            for message in self.game.collect_messages():
                self._scene = message if isinstance(message, Scene) else self._scene
                self._send(message)
        if self.game and self._hud_state_is_stale:
            self._hud_state_is_stale = False
            self._send(self.game.hud_state())
        return has_scene

    def autosave(self, prefix: str = AUTOSAVE) -> None:
        """Saves the game. Each time a game is opened it gets a new file, so no autosave overwrites another's."""
        self._await_autosave()
        self.begin_autosave(prefix)
        self._await_autosave()

    def prepare_autosave(self) -> None:
        """Has the other thread reserve the memory for an autosave that is soon due."""
        if self.game and self._autosave_folder:
            self._writer.submit(self._buffer.reserve, saves.snapshot_bytes(self.game.match))

    def begin_autosave(self, prefix: str = AUTOSAVE) -> None:
        """Copies the game, and writes the copy on another thread. That takes seconds in a large game."""
        game = self.game
        if not (game and game.client_state.player and self._autosave_folder) or game.match.tick == self._saved_tick:
            return
        if self._writing is None:
            if prefix not in self._autosaves:
                self._autosaves[prefix] = unused_path(self._autosave_folder, f"{prefix} - {game.title}")
            self._saved_tick = game.match.tick
            self._writing = self._writer.submit(self._prepare_save(game, self._autosaves[prefix], self._buffer))

    def _await_autosave(self) -> None:
        writing, self._writing = self._writing, None
        try:
            if writing:
                writing.result()
        except GameError as error:
            self._saved_tick = -1
            self._send(Notification(f"The autosave failed: {error}", messages.NotificationKind.REFUSED))

    def _prepare_save(self, game: HostedGame, path: Path, buffer: SnapshotBuffer | None = None) -> Callable[[], None]:
        """Returns the function that writes the game as it is now."""
        contents, opened, scene = game.snapshot(buffer), self._opened, self._scene

        def write() -> None:
            if opened:
                picture = scene_picture(opened.land, scene or opened.scene, opened.rules, opened.player_names[1:])
                contents[f"{saves.CLIENT_PREFIX}picture"] = picture
            saves.write(contents, path)

        return write

    def _preview(self, request: messages.PreviewMap) -> None:
        try:
            self._send(preview_map(request.skirmish, request.palette))
        except GameError as error:
            self._send(messages.MapPreview(None, error.problem))

    def _start(self, request: messages.StartGame) -> None:
        if isinstance(request.game, Skirmish):
            game = HostedGame(Match.begin(skirmish.open_skirmish(request.game)), request.game.seats[0].name)
            game.client_state.civilisations = [seat.civilisation for seat in request.game.seats]
            self.open_game(game)
        elif request.game == "first game":
            self.open_game(open_first_game())
        elif isinstance(request.game, HugeBattle):
            match = Match.begin(*open_huge_battle(request.game))
            self.open_game(HostedGame.resumed(match, ClientSaveState(1, is_revealed=True)))
        else:
            match = Match.begin(skirmish.open_showcase())
            match.run_to(skirmish.SHOWCASE_TICKS)
            self.open_game(HostedGame(match, None), is_showcase=True)

    def _load(self, request: messages.LoadGame) -> None:
        try:
            saved = saves.load(request.path)
            client_state = None if request.as_replay else ClientSaveState.from_match(saved)
        except GameError as error:
            raise GameError(f"The file {request.path.name} {error.problem}") from None
        if client_state:
            saved.outside_players = create_stand_ins(saved.definition)
            self.open_game(HostedGame.resumed(saved, client_state))
            return
        game = HostedGame(restart(saved), None)
        with suppress(GameError):  # A replay can do without the window's own data.
            game.client_state.civilisations = ClientSaveState.from_match(saved).civilisations
        length = format_time(saved.tick / TICKS_PER_S)
        game.last_tick = max(saved.tick, 1)
        self.open_game(game)
        self._send(Notification(f"This replay lasts {length}. Select a unit or building to see its owner's resources"))

    def _leave(self, _: messages.LeaveGame) -> None:
        self.autosave()
        self.game = None

    def _handle_in_game(self, request: HostRequest) -> None:
        if (game := self.game) is None:
            return
        match request:
            case messages.SceneReceived():
                self._is_ready = True
            case messages.SetSpeed(speed):
                self.speed = speed
            case messages.SubmitCommand(command):
                game.submit_command(command)
                self._ordered_tick = game.match.tick
            case messages.SetSelection(ids):
                game.selected, self._hud_state_is_stale = ids, True
            case messages.PreviewPlacement():
                game.preview_request, self._hud_state_is_stale = request, True
            case messages.SetControlGroup(number, ids):
                game.client_state.groups[number] = ids
            case messages.View():
                game.client_state.view = request
            case messages.SaveGame(path):
                self._await_autosave()
                self._prepare_save(game, path)()
                self._send(Notification(f"Saved as {path.stem}"))
            case messages.Resign() if game.client_state.player and not game.is_over:
                name = game.match.state.python_state.players[game.client_state.player].name
                game.submit_command({"do": "resign", "player": name})
                self.step()

    def _finish(self, game: HostedGame, ended: GameEnded) -> None:
        self._saved_tick = -1
        self.autosave("Finished")
        self._send(ended)
