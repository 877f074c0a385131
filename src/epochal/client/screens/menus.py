"""Which dialog is up, and how one leads to another."""

import random
from collections.abc import Callable
from pathlib import Path

from epochal.client.common.formatting import clock_time, sentence
from epochal.client.host import messages
from epochal.client.host.messages import Request
from epochal.client.host.save_files import save_path
from epochal.client.hud.control_state import Look
from epochal.client.screens import dialogs
from epochal.client.screens.dialogs import Actions, Dialog
from epochal.client.screens.file_dialog import Files, Purpose
from epochal.client.screens.setup_dialog import Setup
from epochal.client.session.game_session import Session

QUICK_SAVE = "Quick save"


class Menus:
    def __init__(self, send: Callable[[Request], None], folder: Path, chance: random.Random) -> None:
        self.stack = [Dialog("menu")]
        """Only the last is shown. While there is any, a game is paused."""
        self.session: Session | None = None
        """The game that is being played or watched."""
        self.wants_to_quit = self.is_muted = False
        self._send, self._folder, self._chance = send, folder, chance
        self._setup: Setup | None = None
        self._is_resigning = False
        self._actions: Actions = {
            "close": lambda _: self.close(),
            "quit": lambda _: setattr(self, "wants_to_quit", True),
            "toggle_sound": lambda _: setattr(self, "is_muted", not self.is_muted),
            "open_guide": lambda _: self.stack.append(dialogs.guide()),
            "open_setup": lambda _: self._open_setup(),
            "open_options": lambda _: self.open_options(),
            "open_load": lambda _: self._open_files("Load", lambda path: self.await_game(messages.Load(path))),
            "open_replays": lambda _: self._open_files(
                "Watch", lambda path: self.await_game(messages.Load(path, True))
            ),
            "open_save": lambda _: self._open_files("Save", self._save),
            "start_battle": lambda _: self.await_game(messages.Start("huge battle")),
            "resign": lambda _: self._resign(),
            "leave": lambda _: self._leave(),
        }

    @property
    def actions(self) -> Actions:
        return self._actions | (self.stack[-1].actions if self.stack else {})

    @property
    def is_waiting(self) -> bool:
        return bool(self.stack) and self.stack[-1].form == "loading"

    def close(self) -> None:
        if self.stack and self.stack[-1].form not in ("menu", "loading"):
            self.stack.pop()

    def wait(self, what: str, share: float | None = None) -> None:
        self.stop_waiting()
        self.stack.append(dialogs.loading(what, share))

    def stop_waiting(self) -> None:
        if self.is_waiting:
            self.stack.pop()

    def await_game(self, request: messages.Start | messages.Load) -> None:
        self.wait("Loading the game" if isinstance(request, messages.Load) else "Laying out the map")
        self._send(request)

    def fail(self, message: str) -> None:
        self.stop_waiting()
        self.stack.append(dialogs.notice(sentence(message)))

    def open_options(self) -> None:
        if self.session and self.session.ended:
            self.stack = [dialogs.End(self.session.ended, self.session.opened.player_names)]
        else:
            self._is_resigning = False
            self.stack.append(Dialog("options", self._options))

    def quick_save(self) -> None:
        if self.session and self.session.player:
            self._save(save_path(self._folder, QUICK_SAVE))

    def _options(self) -> dict[str, Look]:
        is_playing = bool(self.session and self.session.player)
        return {
            "save": Look(enabled=is_playing),
            "sound": Look("Sound: off" if self.is_muted else "Sound: on"),
            "resign": Look("Really resign?" if self._is_resigning else None, enabled=is_playing),
        }

    def _open_setup(self) -> None:
        if self._setup:
            self._setup.reopen()
        else:
            self._setup = Setup(lambda chosen: self.await_game(messages.Start(chosen)), self._chance)
        self.stack.append(self._setup)

    def _open_files(self, purpose: Purpose, use: Callable[[Path], None]) -> None:
        session = self.session
        name = f"{session.opened.title} at {clock_time(session.time_s).replace(':', '.')}" if session else ""
        self.stack.append(Files(purpose, self._folder, use, sentence(name)))

    def _save(self, path: Path) -> None:
        self.stack.clear()
        self._send(messages.Save(path))

    def _resign(self) -> None:
        if self._is_resigning:
            self._send(messages.Resign())
        self._is_resigning = True

    def _leave(self) -> None:
        self.session, self.stack = None, [Dialog("menu")]
        self._send(messages.Leave())
