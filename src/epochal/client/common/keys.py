"""Key names and modifier keys. Cmd counts as Ctrl everywhere."""

from dataclasses import dataclass

import pygame

_NAMES = {
    pygame.K_RETURN: "Enter",
    pygame.K_KP_ENTER: "Enter",
    pygame.K_ESCAPE: "Escape",
    pygame.K_TAB: "Tab",
    pygame.K_SPACE: "Space",
    pygame.K_BACKSPACE: "Backspace",
    pygame.K_DELETE: "Delete",
    pygame.K_PAGEUP: "PageUp",
    pygame.K_PAUSE: "F3",
    pygame.K_UP: "Up",
    pygame.K_DOWN: "Down",
    pygame.K_LEFT: "Left",
    pygame.K_RIGHT: "Right",
    pygame.K_EQUALS: "+",
    pygame.K_KP_PLUS: "+",
    pygame.K_KP_MINUS: "-",
    **{getattr(pygame, f"K_F{number}"): f"F{number}" for number in range(1, 13)},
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
        letter = chr(event.key).upper() if event.key < pygame.K_DELETE else ""
        name = _DIGIT_ROW.get(getattr(event, "scancode", 0)) or _NAMES.get(event.key, letter)
        is_shortcut = modifiers.command and not modifiers.alt
        return cls(name, modifiers, "" if is_shortcut else getattr(event, "unicode", ""))

    @property
    def chord(self) -> str:
        """The name that hotkeys are matched against. It omits Shift, which only varies what a key does."""
        return f"Ctrl+{self.name}" if self.modifiers.command else self.name
