"""Navigation between the main menu, the pause menu and the other dialogs."""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from epochal.client.common.formatting import capitalise, format_time
from epochal.client.host import messages
from epochal.client.host.messages import HostRequest, Notification, NotificationKind
from epochal.client.host.saving.saves_folder import AUTOSAVE, list_saves, save_path
from epochal.client.host.skirmish_settings import Skirmish
from epochal.client.hud.control_state import ControlState
from epochal.client.preferences.preferences import Preferences
from epochal.client.screens import dialogs
from epochal.client.screens.battle_dialog import BattleDialog
from epochal.client.screens.civilisations.browser import BrowserDialog
from epochal.client.screens.dialogs import Actions, Dialog, Question
from epochal.client.screens.file_dialog import FileDialog, Purpose
from epochal.client.screens.keys_dialog import KeysDialog
from epochal.client.screens.settings_dialog import SettingsDialog
from epochal.client.screens.setup_dialog import SetupDialog
from epochal.client.session.game_session import GameSession
from epochal.data.errors import GameError

QUICK_SAVE = "Quick save"


class Menus:
    """The stack of open dialogs, and the actions that open and close them."""

    def __init__(
        self,
        send: Callable[[HostRequest], None],
        folder: Path,
        preferences: Preferences,
        scale: Callable[[], float],
        rng: random.Random,
    ) -> None:
        """`scale` returns the size at which the interface is drawn."""
        self.stack = [Dialog("menu", self._menu)]
        """Only the last is shown. The game is paused while any is open."""
        self.session: GameSession | None = None
        """The game that is being played or watched."""
        self.compiling: messages.LoadingProgress | None = None
        """How far the first compile is. The menus work meanwhile, and a game that is asked for waits for it."""
        self.wants_to_quit = False
        self.wanted_screenshot: Literal["with_hud", "bare"] | None = None
        """The window takes it, and sets this back to None."""
        self.preferences = preferences
        self._send, self._folder, self._rng = send, folder, rng
        self._setup: SetupDialog | None = None
        self._battle = BattleDialog(lambda battle: self.request_game(messages.StartGame(battle)))
        self._is_resigning = False
        self._actions: Actions = {
            "close": lambda _: self.close(),
            "quit": lambda _: setattr(self, "wants_to_quit", True),
            "open_guide": lambda _: self.open_guide(),
            "open_large_armies": lambda _: self.open(dialogs.large_armies_guide(preferences.keys)),
            "open_settings": lambda _: self.stack.append(SettingsDialog(preferences, scale)),
            "open_civilisations": lambda _: self.open(BrowserDialog(preferences.civilisations, self)),
            "open_keys": lambda _: self.stack.append(KeysDialog(preferences, self.ask)),
            "open_setup": lambda _: self._open_setup(is_epic=False),
            "open_epic": lambda _: self._open_setup(is_epic=True),
            "open_options": lambda _: self.open_options(),
            "open_load": lambda _: self._open_files("Load", lambda path: self.request_game(messages.LoadGame(path))),
            "open_replays": lambda _: self._open_files(
                "Watch", lambda path: self.request_game(messages.LoadGame(path, True))
            ),
            "open_save": lambda _: self._open_files("Save", self._save),
            "start_first_game": lambda _: self.request_game(messages.StartGame("first game")),
            "open_battle": lambda _: self.open(self._battle),
            "resign": lambda _: self._resign(),
            "leave": lambda _: self._leave(),
        }
        self.key_actions: dict[str, Callable[[], object]] = {
            "options": self.open_options,
            "guide": self.open_guide,
            "quick_save": self._quick_save,
            "quick_load": lambda: self._load_latest("quick save", QUICK_SAVE.__eq__),
            "load_autosave": lambda: self._load_latest("autosave", lambda name: name.startswith(f"{AUTOSAVE} - ")),
            "screenshot": lambda: setattr(self, "wanted_screenshot", "with_hud"),
            "bare_screenshot": lambda: setattr(self, "wanted_screenshot", "bare"),
            "full_screen": self._toggle_full_screen,
        }
        """The keys that work during a game, by their names in `key_actions.toml`."""

    @property
    def actions(self) -> Actions:
        return self._actions | (self.stack[-1].actions if self.stack else {})

    @property
    def is_loading(self) -> bool:
        return bool(self.stack) and self.stack[-1].form == "loading"

    def close(self) -> None:
        if self.stack and self.stack[-1].form not in ("menu", "loading"):
            self.stack.pop()

    def hide_loading(self) -> None:
        if self.is_loading:
            self.stack.pop()

    def request_game(self, request: messages.StartGame | messages.LoadGame) -> None:
        what = "Loading the game" if isinstance(request, messages.LoadGame) else "Generating the map"
        self.hide_loading()
        self.stack.append(Dialog("loading", lambda: dialogs.loading_states(what, self.compiling)))
        self._send(request)

    def show_error(self, message: str) -> None:
        self.hide_loading()
        self.stack.append(dialogs.error_dialog(capitalise(message)))

    def show_warnings(self) -> None:
        self.stack += (
            dialogs.error_dialog(each, "Please check this file") for each in self.preferences.take_warnings()
        )

    @contextmanager
    def showing_errors(self) -> Iterator[None]:
        """Shows a `GameError` from the block in a dialog, such as that of a file that cannot be written."""
        try:
            yield
        except GameError as error:
            self.show_error(f"The file {error}" if error.location else str(error))

    def open(self, dialog: Dialog) -> None:
        self.stack.append(dialog)

    def ask(self, question: Question) -> None:
        self.stack.append(dialogs.question_dialog(question, self.close))

    def show_preview(self, preview: messages.MapPreview) -> None:
        if self._setup:
            self._setup.show_preview(preview)

    def open_guide(self) -> None:
        self.stack.append(dialogs.guide(self.preferences.keys))

    def open_options(self) -> None:
        """Opens the pause menu, or the end screen once the game is over."""
        if (session := self.session) and session.ended:
            self.stack = [dialogs.EndDialog(session.ended, session.opened.player_names, session.colors)]
        else:
            self._is_resigning = False
            self.stack.append(Dialog("options", self._options))

    def _menu(self) -> dict[str, ControlState]:
        if self.compiling is None:
            return {}
        return {"motto": ControlState(self.compiling.what), "bar": ControlState(share=self.compiling.share)}

    def _quick_save(self) -> None:
        if self.session and self.session.player:
            self._save(save_path(self._folder, QUICK_SAVE))

    def _load_latest(self, what: str, is_wanted: Callable[[str], bool]) -> None:
        if path := next((each.path for each in list_saves(self._folder) if is_wanted(each.path.stem)), None):
            self.request_game(messages.LoadGame(path))
        elif self.session:
            self.session.notify(Notification(f"There is no {what} yet", NotificationKind.REFUSED))

    def _toggle_full_screen(self) -> None:
        settings = self.preferences.settings
        self.preferences.change_settings(settings.model_copy(update={"full_screen": not settings.full_screen}))

    def _options(self) -> dict[str, ControlState]:
        is_playing, keys = bool(self.session and self.session.player), self.preferences.keys
        return {
            "resume": ControlState(hotkey=keys["options"]),
            "guide": ControlState(hotkey=keys["guide"]),
            "save": ControlState(enabled=is_playing),
            "resign": ControlState("Really resign?" if self._is_resigning else None, enabled=is_playing),
        }

    def _open_setup(self, *, is_epic: bool) -> None:
        if self._setup:
            self._setup.reopen()
        else:
            self._setup = SetupDialog(self.preferences, self, self._send, self._start_skirmish, self._rng)
        self._setup.set_epic(is_epic=is_epic)
        self.stack.append(self._setup)

    def _start_skirmish(self, skirmish: Skirmish) -> None:
        self.request_game(messages.StartGame(skirmish))
        if self._setup and self._setup.is_epic:
            return
        try:
            self.preferences.remember(skirmish)
        except GameError as error:
            self.preferences.warn(f"The set-up cannot be remembered: {error}")

    def _open_files(self, purpose: Purpose, use: Callable[[Path], None]) -> None:
        session = self.session
        name = f"{session.opened.title} at {format_time(session.time_s).replace(':', '.')}" if session else ""
        self.stack.append(FileDialog(purpose, self._folder, use, self.ask, capitalise(name)))

    def _save(self, path: Path) -> None:
        self.stack.clear()
        if self.session:
            self.session.send_view()
        self._send(messages.SaveGame(path))

    def _resign(self) -> None:
        if self._is_resigning:
            self._send(messages.Resign())
        self._is_resigning = True

    def _leave(self) -> None:
        self.session, self.stack = None, [Dialog("menu", self._menu)]
        self._send(messages.LeaveGame())
