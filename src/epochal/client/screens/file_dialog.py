"""The dialog for loading a game, watching a replay or saving."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

from epochal.client.host.saves_folder import NAME_LENGTH_MAX, list_saves, name_error, save_path
from epochal.client.hud import theme
from epochal.client.hud.control_state import ControlState, ListItems
from epochal.client.hud.input import ControlEvent
from epochal.client.screens.dialogs import Dialog

Purpose = Literal["Load", "Watch", "Save"]
TITLES = {"Load": "Load a game", "Watch": "Watch a replay", "Save": "Save the game"}


class FileDialog(Dialog):
    """A list of saves, with an edit box for the name when saving."""

    def __init__(self, purpose: Purpose, folder: Path, use: Callable[[Path], None], name: str = "") -> None:
        """`name` is the suggested name for a new save."""
        super().__init__("files")
        self._purpose, self._folder, self._use = purpose, folder, use
        self._files = list_saves(folder)
        self._selected = 0 if self._files and purpose != "Save" else None
        self._name, self._name_is_suggested = name, True
        self.actions = {"choose_file": self._choose, "type_name": self._type, "use_file": self._confirm}

    def states(self) -> dict[str, ControlState]:
        texts = tuple((each.path.stem, f"{each.saved:%Y-%m-%d %H:%M}") for each in self._files)
        states = {
            "title": ControlState(TITLES[self._purpose]),
            "list": ControlState(None if texts else "There are no saves yet", content=ListItems(texts, self._selected)),
            "use": ControlState(self._purpose, enabled=self._selected is not None),
        }
        if self._purpose == "Watch":
            states["note"] = ControlState("Any save can be watched as a replay from the start.")
        if self._purpose != "Save":
            return states
        if error := name_error(self._name):
            states["note"] = ControlState(error, color=theme.WARNING)
        is_taken = any(each.path.stem.casefold() == self._name.strip().casefold() for each in self._files)
        return states | {
            "name": ControlState(self._name, checked=self._name_is_suggested),
            "use": ControlState("Replace" if is_taken else "Save", enabled=not error),
        }

    def _choose(self, event: ControlEvent) -> None:
        self._selected = event.index
        self._name, self._name_is_suggested = self._files[event.index].path.stem, True

    def _type(self, event: ControlEvent) -> None:
        self._selected, self._name, self._name_is_suggested = None, event.text[:NAME_LENGTH_MAX], False

    def _confirm(self, _: ControlEvent) -> None:
        if self._purpose == "Save":
            if not name_error(self._name):
                self._use(save_path(self._folder, self._name))
        elif self._selected is not None:
            self._use(self._files[self._selected].path)
