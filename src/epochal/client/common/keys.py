"""Key names and modifier keys. Cmd counts as Ctrl everywhere."""

import re
import sys
from dataclasses import dataclass

import pygame

from epochal.data.errors import GameError

_NAMES = {
    pygame.K_RETURN: "Enter",
    pygame.K_KP_ENTER: "Enter",
    pygame.K_ESCAPE: "Escape",
    pygame.K_TAB: "Tab",
    pygame.K_SPACE: "Space",
    pygame.K_BACKSPACE: "Backspace",
    pygame.K_DELETE: "Delete",
    pygame.K_PAGEUP: "PageUp",
    pygame.K_PAGEDOWN: "PageDown",
    pygame.K_HOME: "Home",
    pygame.K_END: "End",
    pygame.K_INSERT: "Insert",
    pygame.K_PAUSE: "F3",
    pygame.K_UP: "Up",
    pygame.K_DOWN: "Down",
    pygame.K_LEFT: "Left",
    pygame.K_RIGHT: "Right",
    pygame.K_EQUALS: "+",
    pygame.K_KP_PLUS: "+",
    pygame.K_KP_MINUS: "-",
    **{getattr(pygame, f"K_F{number}"): f"F{number}" for number in range(1, 13)},
    **{getattr(pygame, f"K_KP{digit}"): f"Num{digit}" for digit in range(10)},
}
_DIGIT_ROW = {getattr(pygame, f"KSCAN_{digit}"): str(digit) for digit in range(10)}
"""By scancode, because on a French keyboard the digits need Shift."""
SHIFT_KEYS = {pygame.K_LSHIFT, pygame.K_RSHIFT}
COMMAND_KEYS = {pygame.K_LCTRL, pygame.K_RCTRL, pygame.K_LGUI, pygame.K_RGUI}
ALT_KEYS = {pygame.K_LALT, pygame.K_RALT}


@dataclass(frozen=True)
class Modifiers:
    """The modifier keys that are down. `command` is Ctrl or Cmd."""

    shift: bool = False
    command: bool = False
    alt: bool = False

    @classmethod
    def of(cls, keys_down: set[int]) -> "Modifiers":
        return cls(*(bool(keys_down & keys) for keys in (SHIFT_KEYS, COMMAND_KEYS, ALT_KEYS)))


@dataclass(frozen=True)
class KeyStroke:
    """One key press, with its modifiers."""

    name: str
    modifiers: Modifiers
    text: str
    """The text that it types, if any."""

    @classmethod
    def of(cls, event: pygame.Event, modifiers: Modifiers) -> "KeyStroke":
        letter = chr(event.key).upper() if pygame.K_SPACE < event.key <= sys.maxunicode else ""
        name = _DIGIT_ROW.get(getattr(event, "scancode", 0)) or _NAMES.get(event.key, letter)
        is_shortcut = modifiers.command and not modifiers.alt
        return cls(name, modifiers, "" if is_shortcut else getattr(event, "unicode", ""))

    @property
    def chord(self) -> str:
        """The key with its modifiers, such as "Ctrl+Shift+Z"."""
        return _chord(self.name, self.modifiers.command, self.modifiers.alt, self.modifiers.shift)

    @property
    def chords(self) -> tuple[str, str]:
        """The chords to match hotkeys against, best first. The second omits Shift, which varies what most keys do."""
        return self.chord, _chord(self.name, self.modifiers.command, self.modifiers.alt, False)


def normalise_chord(text: str) -> str:
    """Returns the usual spelling of a chord that can be given to an action. Raises `GameError` for any other text."""
    held, key = re.match(r"((?:(?:ctrl|cmd|alt|shift)\+)*)(.*)", text.strip().lower(), re.DOTALL).groups()  # type: ignore[union-attr]
    name = next((each for each in _NAMES.values() if each.lower() == key), key.upper() if len(key) == 1 else "")
    if not name or not name.isprintable():
        raise GameError(f"{text!r:.30} is not a key such as 'P', 'F5' or 'Ctrl+Shift+Home'")
    if name == "Escape" or name.isdigit():
        raise GameError("Escape always cancels" if name == "Escape" else "the digits are kept for control groups")
    return _chord("+" if name == "=" else name, "ctrl" in held or "cmd" in held, "alt" in held, "shift" in held)


def _chord(name: str, command: bool, alt: bool, shift: bool) -> str:
    return "Ctrl+" * command + "Alt+" * alt + "Shift+" * shift + name
