"""The screens that load a game, watch its replay, or save it."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

from epochal.client.host.save_files import NAME_LETTERS_MAX, fault_in_name, list_saves, save_path
from epochal.client.hud import theme
from epochal.client.hud.control_state import Look, Rows
from epochal.client.hud.input import Press
from epochal.client.screens.dialogs import Dialog

Purpose = Literal["Load", "Watch", "Save"]
TITLES = {"Load": "Load a game", "Watch": "Watch a replay", "Save": "Save the game"}


class Files(Dialog):
    def __init__(self, purpose: Purpose, folder: Path, use: Callable[[Path], None], name: str = "") -> None:
        """`name` is the one proposed for a save."""
        super().__init__("files")
        self._purpose, self._folder, self._use = purpose, folder, use
        self._files = list_saves(folder)
        self._chosen = 0 if self._files and purpose != "Save" else None
        self._name, self._name_is_proposed = name, True
        self.actions = {"choose_file": self._choose, "type_name": self._type, "use_file": self._confirm}

    def looks(self) -> dict[str, Look]:
        texts = tuple((each.path.stem, f"{each.saved:%Y-%m-%d %H:%M}") for each in self._files)
        looks = {
            "title": Look(TITLES[self._purpose]),
            "list": Look(None if texts else "There are no saves yet", content=Rows(texts, self._chosen)),
            "use": Look(self._purpose, enabled=self._chosen is not None),
        }
        if self._purpose == "Watch":
            looks["note"] = Look("Every save is also the replay of its game up to then.")
        if self._purpose != "Save":
            return looks
        if fault := fault_in_name(self._name):
            looks["note"] = Look(fault, color=theme.WARNING)
        is_taken = any(each.path.stem.casefold() == self._name.strip().casefold() for each in self._files)
        return looks | {
            "name": Look(self._name, checked=self._name_is_proposed),
            "use": Look("Replace" if is_taken else "Save", enabled=not fault),
        }

    def _choose(self, press: Press) -> None:
        self._chosen = press.index
        self._name, self._name_is_proposed = self._files[press.index].path.stem, True

    def _type(self, press: Press) -> None:
        self._chosen, self._name, self._name_is_proposed = None, press.text[:NAME_LETTERS_MAX], False

    def _confirm(self, _: Press) -> None:
        if self._purpose == "Save":
            if not fault_in_name(self._name):
                self._use(save_path(self._folder, self._name))
        elif self._chosen is not None:
            self._use(self._files[self._chosen].path)
