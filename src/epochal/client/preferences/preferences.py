"""The files in which the player's choices are kept."""

import os
from functools import cached_property
from pathlib import Path

from platformdirs import user_config_path

from epochal.client.common.key_bindings import KeyBindings
from epochal.client.host.skirmish_settings import Skirmish
from epochal.client.preferences.own_civilisations import OwnCivilisations
from epochal.client.preferences.settings import Settings, parse_settings
from epochal.client.preferences.user_file import Table, UserFile, valid_fields

PROBLEMS_SHOWN = 3


def preferences_folder() -> Path:
    """`EPOCHAL_SAVES` moves these files too, so that one folder holds all of a portable copy's state."""
    return Path(os.environ.get("EPOCHAL_SAVES") or user_config_path("epochal", appauthor=False))


class Preferences:
    """The settings, the last set-up and the player's civilisations.

    A change applies at once, and raises `GameError` if it cannot be kept.
    """

    def __init__(self, folder: Path | None = None) -> None:
        """With no folder, nothing outlasts the object."""
        self._folder = folder
        self._settings_file = UserFile(folder and folder / "settings.toml")
        self._skirmish_file = UserFile(folder and folder / "skirmish.toml")
        self.settings = self._settings_file.read(parse_settings)
        self.keys = KeyBindings(self.settings.keys)
        self.skirmish = self._skirmish_file.read(_parse_skirmish)
        self._warnings = [_warning(file) for file in (self._settings_file, self._skirmish_file) if file.problems]

    @cached_property
    def civilisations(self) -> OwnCivilisations:
        return OwnCivilisations(self._folder and self._folder / "civilisations", lambda file: self.warn(_warning(file)))

    def change_settings(self, settings: Settings) -> None:
        self.settings, self.keys = settings, KeyBindings(settings.keys)
        self._settings_file.write(settings.model_dump())

    def remember(self, skirmish: Skirmish) -> None:
        self.skirmish = skirmish
        self._skirmish_file.write(skirmish.model_dump(mode="json", exclude={"seed"}))

    def warn(self, text: str) -> None:
        self._warnings.append(text)

    def take_warnings(self) -> list[str]:
        """Returns the messages that the player has not seen yet, such as one for each file with a mistake."""
        warnings, self._warnings = self._warnings, []
        return warnings


def _parse_skirmish(table: Table, problems: list[str]) -> Skirmish:
    return valid_fields(Skirmish, table, problems)


def _warning(file: UserFile) -> str:
    more = len(file.problems) - PROBLEMS_SHOWN
    return "\n".join(
        [
            f"# {file.path.name:.60}" if file.path else "",
            *(f"• {each}" for each in file.problems[:PROBLEMS_SHOWN]),
            *[f"• and {more} more"] * (more > 0),
            "What could be read is in use. The file is unchanged, and a copy is kept if the game has to rewrite it.",
            f"It is in {file.path.parent}" if file.path else "",
        ]
    )
