"""Which key runs which action: the defaults in `key_actions.toml`, and the player's changes."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from epochal.client.common.keys import KeyStroke


@dataclass(frozen=True)
class KeyAction:
    """Something that a key can do in a game."""

    name: str
    label: str
    section: str
    page: str
    active: tuple[str, ...]
    default: str

    def overlaps(self, other: "KeyAction") -> bool:
        """Whether both can be active at once, so that they cannot share a key."""
        return all(own == others for own, others in zip(self.active, other.active, strict=False))


ACTIONS = {
    name: KeyAction(name, label, section, table["page"], tuple(table["active"]), default)
    for section, table in tomllib.loads(Path(__file__).with_name("key_actions.toml").read_text("utf-8")).items()
    for name, (label, default) in table["actions"].items()
}


class KeyBindings:
    """The key of each action. It is immutable: a change makes a new object."""

    def __init__(self, changes: Mapping[str, str] | None = None) -> None:
        self._chords = {name: action.default for name, action in ACTIONS.items()} | dict(changes or {})

    def __getitem__(self, action: str) -> str | None:
        """Returns an action's chord, such as "Alt+A", or None if it has no key."""
        return self._chords[action] or None

    def of_ability(self, ability: str) -> str | None:
        """Returns the chord of an ability, which is named as in the rules: "Battle Cry"."""
        return self._chords.get(re.sub(r"\W+", "_", ability.lower())) or None

    @property
    def reserved(self) -> set[str]:
        """The chords that work whatever is selected, which no button to build or train may take."""
        return {chord for name, chord in self._chords.items() if chord and not ACTIONS[name].active}

    def action_of(self, stroke: KeyStroke, among: Iterable[str]) -> str | None:
        """Returns the first of some actions that has this key. One that names Shift beats one that does not."""
        names = list(among)
        return next((name for chord in stroke.chords for name in names if self._chords[name] == chord), None)

    def conflicts(self, action: str, chord: str | None = None) -> list[KeyAction]:
        """Returns the other actions that an action's own key, or else `chord`, would also run."""
        own, chord = ACTIONS[action], chord or self[action]
        return [
            each for name, each in ACTIONS.items() if self._chords[name] == chord and each != own and each.overlaps(own)
        ]
