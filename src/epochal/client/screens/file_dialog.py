"""The dialog for loading a game, watching a replay or saving."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Literal

import pygame
from PIL import Image

from epochal.client.common.formatting import format_time
from epochal.client.host.saving.save_summary import SaveSummary, read_summary
from epochal.client.host.saving.saves_folder import NAME_LENGTH_MAX, SaveFile, list_saves, name_error, save_path
from epochal.client.hud import theme
from epochal.client.hud.control_state import ControlState, ListItems, Picture, RowDetails
from epochal.client.hud.input import ControlEvent
from epochal.client.screens.dialogs import Dialog, Question
from epochal.data.errors import GameError

Purpose = Literal["Load", "Watch", "Save"]
TITLES = {"Load": "Load a game", "Watch": "Watch a replay", "Save": "Save the game"}


class FileDialog(Dialog):
    """A list of saves, with an edit box for the name when saving."""

    def __init__(
        self,
        purpose: Purpose,
        folder: Path,
        use: Callable[[Path], None],
        ask: Callable[[Question], None],
        name: str = "",
    ) -> None:
        """`name` is the suggested name for a new save."""
        super().__init__("files")
        self._purpose, self._folder, self._use, self._ask = purpose, folder, use, ask
        self._files = list_saves(folder)
        self._selected = 0 if self._files and purpose != "Save" else None
        self._name, self._name_is_selected = name, True
        self._summary_of = cache(_summary_and_picture)
        self.actions = {
            "choose_file": self._choose,
            "type_name": self._type,
            "use_file": self._confirm,
            "delete_file": self._ask_to_delete,
        }

    def states(self) -> dict[str, ControlState]:
        texts = tuple((each.path.stem, f"{each.saved:%Y-%m-%d %H:%M}") for each in self._files)
        rows = ListItems(texts, self._selected, self._row_details)
        states = self._preview() | {
            "title": ControlState(TITLES[self._purpose]),
            "list": ControlState(None if texts else "There are no saves yet", content=rows),
            "use": ControlState(self._purpose, enabled=self._selected is not None),
            "delete": ControlState(enabled=self._selected is not None),
        }
        if self._purpose == "Watch":
            states["note"] = ControlState("Any save can be watched as a replay from the start.")
        if self._purpose != "Save":
            return states
        if error := name_error(self._name):
            states["note"] = ControlState(error, color=theme.WARNING)
        is_taken = any(each.path.stem.casefold() == self._name.strip().casefold() for each in self._files)
        return states | {
            "name": ControlState(self._name, checked=self._name_is_selected),
            "use": ControlState("Replace" if is_taken else "Save", enabled=not error),
        }

    def _row_details(self, row: int) -> RowDetails:
        summary, picture = self._summary_of(self._files[row])
        return f"{summary.epoch}, {format_time(summary.time_s)}" if summary else "This file is damaged", picture

    def _preview(self) -> dict[str, ControlState]:
        summary, picture = (None, None) if self._selected is None else self._summary_of(self._files[self._selected])
        lines = [f"# {summary.epoch}", f"Game time: {format_time(summary.time_s)}"] if summary else []
        lines += [f"Players: {', '.join(summary.player_names):.110}"] if summary else []
        return {"picture": ControlState(content=Picture(picture)), "facts": ControlState("\n".join(lines))}

    def _choose(self, event: ControlEvent) -> None:
        self._selected = event.index
        self._name, self._name_is_selected = self._files[event.index].path.stem, True

    def _type(self, event: ControlEvent) -> None:
        self._selected, self._name, self._name_is_selected = None, event.text[:NAME_LENGTH_MAX], event.selects_all

    def _confirm(self, _: ControlEvent) -> None:
        if self._purpose == "Save":
            if not name_error(self._name):
                self._use(save_path(self._folder, self._name))
        elif self._selected is not None:
            self._use(self._files[self._selected].path)

    def _ask_to_delete(self, _: ControlEvent) -> None:
        if (row := self._selected) is not None:
            text = f"“{self._files[row].path.stem}” will be gone for good, and its replay with it."
            self._ask(Question("Delete this save?", text, "Delete", partial(self._delete, row)))

    def _delete(self, row: int) -> None:
        path = self._files[row].path
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise GameError(f"the file {path.name} cannot be deleted ({error.strerror})") from None
        del self._files[row]
        self._selected = min(row, len(self._files) - 1) if self._files and self._purpose != "Save" else None


def _summary_and_picture(file: SaveFile) -> tuple[SaveSummary | None, pygame.Surface | None]:
    summary = read_summary(file.path)
    return summary, theme.surface_of(Image.fromarray(summary.picture)) if summary else None
