"""The settings screen."""

from collections.abc import Callable
from typing import Any

from epochal.client.hud.control_state import ControlState, Icon
from epochal.client.hud.input import ControlEvent
from epochal.client.preferences.preferences import Preferences
from epochal.client.preferences.settings import Settings
from epochal.client.screens.dialogs import Dialog, choice_state
from epochal.client.world.player_colors import PALETTES

ON_OR_OFF = {False: "Off", True: "On"}
PERCENTS = {
    "interface_percent": (80, 90, 100, 110, 125, 150, 175, 200, 250),
    "volume_percent": tuple(range(0, 101, 10)),
    "scroll_percent": (25, 50, 75, 100, 125, 150, 200, 300),
}


class SettingsDialog(Dialog):
    """Changes settings. Each change applies and is kept at once."""

    def __init__(self, preferences: Preferences, scale: Callable[[], float]) -> None:
        """`scale` returns the size at which the interface is drawn, which a small window limits."""
        super().__init__("settings")
        self._preferences, self._scale = preferences, scale
        self.actions = {"choose": self._choose, "reset_settings": self._reset}

    def states(self) -> dict[str, ControlState]:
        settings, percent = self._preferences.settings, round(100 * self._scale())
        states = {field: choice_state(names, getattr(settings, field)) for field, names in self._choices().items()}
        for index, color in enumerate(PALETTES[settings.palette].values(), 1):
            states[f"shade_{index}"] = ControlState(icon=Icon(color=color, glyph="■"))
        is_limited = percent < settings.interface_percent
        return states | {
            "note": ControlState(f"This window has room for an interface of {percent}%." if is_limited else ""),
            "reset": ControlState(enabled=settings != Settings(keys=settings.keys)),
        }

    def _choices(self) -> dict[str, dict[Any, str]]:
        """A value that was written into the file by hand is among the choices too."""
        settings = self._preferences.settings
        return {
            "full_screen": ON_OR_OFF,
            "edge_scrolling": ON_OR_OFF,
            "palette": {"standard": "Standard", "colour-blind": "For the colour-blind"},
            **{
                field: {each: f"{each}%" if each else "Off" for each in sorted({*usual, getattr(settings, field)})}
                for field, usual in PERCENTS.items()
            },
        }

    def _choose(self, event: ControlEvent) -> None:
        field, settings = event.control.name, self._preferences.settings
        value = list(self._choices()[field])[event.index]
        self._preferences.change_settings(settings.model_copy(update={field: value}))

    def _reset(self, _: ControlEvent) -> None:
        self._preferences.change_settings(Settings(keys=self._preferences.settings.keys))
