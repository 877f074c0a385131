"""Navigation between the main menu, the pause menu and the other dialogs."""

import random
from collections.abc import Callable
from pathlib import Path

from epochal.client.common.formatting import capitalise, format_time
from epochal.client.host import messages
from epochal.client.host.messages import HostRequest
from epochal.client.host.saves_folder import save_path
from epochal.client.hud.control_state import ControlState
from epochal.client.screens import dialogs
from epochal.client.screens.dialogs import Actions, Dialog
from epochal.client.screens.file_dialog import FileDialog, Purpose
from epochal.client.screens.setup_dialog import SetupDialog
from epochal.client.session.game_session import GameSession

QUICK_SAVE = "Quick save"


class Menus:
    """The stack of open dialogs, and the actions that open and close them."""

    def __init__(self, send: Callable[[HostRequest], None], folder: Path, rng: random.Random) -> None:
        self.stack = [Dialog("menu")]
        """Only the last is shown. The game is paused while any is open."""
        self.session: GameSession | None = None
        """The game that is being played or watched."""
        self.wants_to_quit = self.is_muted = False
        self._send, self._folder, self._rng = send, folder, rng
        self._setup: SetupDialog | None = None
        self._is_resigning = False
        self._actions: Actions = {
            "close": lambda _: self.close(),
            "quit": lambda _: setattr(self, "wants_to_quit", True),
            "toggle_sound": lambda _: setattr(self, "is_muted", not self.is_muted),
            "open_guide": lambda _: self.stack.append(dialogs.guide()),
            "open_setup": lambda _: self._open_setup(),
            "open_options": lambda _: self.open_options(),
            "open_load": lambda _: self._open_files("Load", lambda path: self.request_game(messages.LoadGame(path))),
            "open_replays": lambda _: self._open_files(
                "Watch", lambda path: self.request_game(messages.LoadGame(path, True))
            ),
            "open_save": lambda _: self._open_files("Save", self._save),
            "start_battle": lambda _: self.request_game(messages.StartGame("huge battle")),
            "resign": lambda _: self._resign(),
            "leave": lambda _: self._leave(),
        }

    @property
    def actions(self) -> Actions:
        return self._actions | (self.stack[-1].actions if self.stack else {})

    @property
    def is_loading(self) -> bool:
        return bool(self.stack) and self.stack[-1].form == "loading"

    def close(self) -> None:
        if self.stack and self.stack[-1].form not in ("menu", "loading"):
            self.stack.pop()

    def show_loading(self, what: str, share: float | None = None) -> None:
        self.hide_loading()
        self.stack.append(dialogs.loading(what, share))

    def hide_loading(self) -> None:
        if self.is_loading:
            self.stack.pop()

    def request_game(self, request: messages.StartGame | messages.LoadGame) -> None:
        self.show_loading("Loading the game" if isinstance(request, messages.LoadGame) else "Generating the map")
        self._send(request)

    def show_error(self, message: str) -> None:
        self.hide_loading()
        self.stack.append(dialogs.error_dialog(capitalise(message)))

    def open_options(self) -> None:
        if self.session and self.session.ended:
            self.stack = [dialogs.EndDialog(self.session.ended, self.session.opened.player_names)]
        else:
            self._is_resigning = False
            self.stack.append(Dialog("options", self._options))

    def quick_save(self) -> None:
        if self.session and self.session.player:
            self._save(save_path(self._folder, QUICK_SAVE))

    def _options(self) -> dict[str, ControlState]:
        is_playing = bool(self.session and self.session.player)
        return {
            "save": ControlState(enabled=is_playing),
            "sound": ControlState("Sound: off" if self.is_muted else "Sound: on"),
            "resign": ControlState("Really resign?" if self._is_resigning else None, enabled=is_playing),
        }

    def _open_setup(self) -> None:
        if self._setup:
            self._setup.reopen()
        else:
            self._setup = SetupDialog(lambda settings: self.request_game(messages.StartGame(settings)), self._rng)
        self.stack.append(self._setup)

    def _open_files(self, purpose: Purpose, use: Callable[[Path], None]) -> None:
        session = self.session
        name = f"{session.opened.title} at {format_time(session.time_s).replace(':', '.')}" if session else ""
        self.stack.append(FileDialog(purpose, self._folder, use, capitalise(name)))

    def _save(self, path: Path) -> None:
        self.stack.clear()
        self._send(messages.SaveGame(path))

    def _resign(self) -> None:
        if self._is_resigning:
            self._send(messages.Resign())
        self._is_resigning = True

    def _leave(self) -> None:
        self.session, self.stack = None, [Dialog("menu")]
        self._send(messages.LeaveGame())
