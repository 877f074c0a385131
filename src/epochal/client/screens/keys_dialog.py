"""The screen on which the player changes keys."""

from collections.abc import Callable
from functools import partial

from epochal.client.common.formatting import capitalise, platform_keys
from epochal.client.common.key_bindings import ACTIONS, KeyAction
from epochal.client.common.keys import KeyStroke, normalise_chord
from epochal.client.hud import theme
from epochal.client.hud.control_state import ControlState, ListItems
from epochal.client.hud.input import ControlEvent
from epochal.client.preferences.preferences import Preferences
from epochal.client.screens.dialogs import Dialog, Question
from epochal.data.errors import GameError

PAGES = tuple(dict.fromkeys(action.page for action in ACTIONS.values()))
CONFLICTS_NAMED = 3


class KeysDialog(Dialog):
    """Lists the actions by page, and gives the chosen one the next key that is pressed."""

    def __init__(self, preferences: Preferences, ask: Callable[[Question], None]) -> None:
        super().__init__("keys")
        self._preferences, self._ask = preferences, ask
        self._page, self._row = PAGES[0], 0
        self._is_listening, self._refusal = False, ""
        self.actions = {
            "choose_page": lambda event: self._show(str(event.control.state.payload), 0),
            "choose_row": lambda event: self._show(self._page, event.index),
            "change_key": lambda _: setattr(self, "_is_listening", not self._is_listening),
            "clear_key": lambda _: self._assign(""),
            "default_key": lambda _: self._assign(self._action.default),
            "reset_keys": self._reset,
        }

    @property
    def _listed(self) -> list[KeyAction]:
        return [action for action in ACTIONS.values() if action.page == self._page]

    @property
    def _action(self) -> KeyAction:
        return self._listed[self._row]

    def states(self) -> dict[str, ControlState]:
        keys, action = self._preferences.keys, self._action
        rows = tuple(
            (_title(each), "⚠ " * bool(keys.conflicts(each.name)) + platform_keys(keys[each.name] or "—"))
            for each in self._listed
        )
        tabs = {
            f"page_{index}": ControlState(page, checked=page == self._page, payload=page)
            for index, page in enumerate(PAGES, 1)
        }
        return tabs | {
            "list": ControlState(content=ListItems(rows, self._row)),
            "note": self._note(),
            "change": ControlState("Cancel" if self._is_listening else "Change"),
            "clear": ControlState(enabled=keys[action.name] is not None),
            "default": ControlState(enabled=action.name in self._preferences.settings.keys),
            "reset": ControlState(enabled=bool(self._preferences.settings.keys)),
        }

    def take_key(self, stroke: KeyStroke) -> bool:
        if not self._is_listening:
            return False
        if stroke.name == "Escape":
            self._show(self._page, self._row)
        elif stroke.name:
            try:
                chord = normalise_chord(stroke.chord)
            except GameError as error:
                self._refusal = f"{capitalise(str(error))}. "
            else:
                self._assign(chord)
        return True

    def _note(self) -> ControlState:
        if self._is_listening:
            text = f"{self._refusal}Press the new key for {_title(self._action)}, or Escape."
            return ControlState(text, color=theme.WARNING if self._refusal else theme.GOLD)
        if others := self._preferences.keys.conflicts(self._action.name):
            return ControlState(f"This is also the key of {_names(others, 1)}.", color=theme.WARNING)
        return ControlState("Actions of different units can share a key. The digits are kept for control groups.")

    def _show(self, page: str, row: int) -> None:
        self._page, self._row, self._is_listening, self._refusal = page, row, False, ""

    def _assign(self, chord: str) -> None:
        self._show(self._page, self._row)
        action = self._action
        others = self._preferences.keys.conflicts(action.name, chord) if chord else []
        changes = {each.name: "" for each in others} | {action.name: chord}
        apply = partial(self._preferences.change_settings, self._preferences.settings.with_keys(changes))
        if not others:
            apply()
            return
        text = (
            f"{platform_keys(chord)} is the key of {_names(others, CONFLICTS_NAMED)}. "
            f"If {_title(action)} takes it, {'those are' if others[1:] else 'that is'} left without a key."
        )
        self._ask(Question("That key is taken", text, "Take the key", apply))

    def _reset(self, _: ControlEvent) -> None:
        apply = partial(self._preferences.change_settings, self._preferences.settings.model_copy(update={"keys": {}}))
        self._ask(Question("Reset all keys?", "Every action gets its default key back.", "Reset", apply))


def _title(action: KeyAction) -> str:
    return f"{action.label} ({action.section})" if len(action.active) > 1 else action.label


def _names(actions: list[KeyAction], most: int) -> str:
    more = len(actions) - most
    return ", ".join(map(_title, actions[:most])) + f" and {more} more" * (more > 0)
