"""The player's settings, as `settings.toml` has them."""

from difflib import get_close_matches
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from epochal.client.common.key_bindings import ACTIONS, KeyBindings
from epochal.client.common.keys import normalise_chord
from epochal.client.preferences.user_file import Table, valid_fields
from epochal.data.errors import GameError


class Settings(BaseModel):
    """How the game looks, sounds and handles."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    full_screen: bool = False
    interface_percent: int = Field(default=100, ge=50, le=400)
    palette: Literal["standard", "colour-blind"] = "standard"
    volume_percent: int = Field(default=100, ge=0, le=100)
    scroll_percent: int = Field(default=100, ge=10, le=500)
    edge_scrolling: bool = True
    keys: dict[str, str] = {}
    """The actions whose keys are not the defaults. An empty chord means no key."""

    def with_keys(self, changes: dict[str, str]) -> "Settings":
        keys = {name: chord for name, chord in (self.keys | changes).items() if chord != ACTIONS[name].default}
        return self.model_copy(update={"keys": keys})


def parse_settings(table: Table, problems: list[str]) -> Settings:
    given = table.get("keys")
    if not isinstance(given, dict):
        return valid_fields(Settings, table, problems)
    settings = valid_fields(Settings, table | {"keys": {}}, problems)
    for action, chord in given.items():
        try:
            settings = settings.with_keys({action: _checked_chord(action, chord)})
        except GameError as error:
            problems.append(f"keys.{action:.40}: {error}")
    keys = KeyBindings(settings.keys)
    clashes = {tuple(sorted((name, other.name))) for name in settings.keys for other in keys.conflicts(name)}
    problems += [f"keys.{first} and keys.{second} are both {keys[first]}" for first, second in sorted(clashes)]
    return settings


def _checked_chord(action: str, chord: object) -> str:
    if action not in ACTIONS:
        guess = "".join(f"; did you mean {each}?" for each in get_close_matches(action, ACTIONS, 1))
        raise GameError(f"there is no such action{guess}")
    if not isinstance(chord, str):
        raise GameError('write the key in quotes, or "" for none')
    return chord and normalise_chord(chord)
