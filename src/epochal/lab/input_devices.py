"""Converts the lab's inputs to the pygame events that the real window receives."""

import pygame

from lastro.lab import BadInputError, Input

BUTTONS = {"left": pygame.BUTTON_LEFT, "middle": pygame.BUTTON_MIDDLE, "right": pygame.BUTTON_RIGHT}
_SDL_NAMES = {"enter": "return", "shift": "lshift", "ctrl": "lctrl", "alt": "lalt", "meta": "lgui"}


class VirtualDevices:
    """A simulated mouse and keyboard."""

    def __init__(self) -> None:
        self._pointer = (0, 0)

    def event_of(self, given: Input) -> pygame.Event:
        match given.kind:
            case "move":
                x, y = given.point or self._pointer
                self._pointer = round(x), round(y)
                return pygame.Event(pygame.MOUSEMOTION, pos=self._pointer)
            case "button_down" | "button_up":
                kind = pygame.MOUSEBUTTONDOWN if given.kind == "button_down" else pygame.MOUSEBUTTONUP
                return pygame.Event(kind, pos=self._pointer, button=BUTTONS[given.button or "left"])
            case "wheel":
                notches = given.notches or 0
                return pygame.Event(pygame.MOUSEWHEEL, x=0, y=int(notches), precise_x=0, precise_y=notches)
            case "key_down" | "key_up":
                kind = pygame.KEYDOWN if given.kind == "key_down" else pygame.KEYUP
                return pygame.Event(kind, key=_key_code(given.key or ""), unicode=given.text or "")


def _key_code(name: str) -> int:
    """`pygame.key.key_code` would need a display."""
    code = ord(name) if len(name) == 1 else getattr(pygame, f"K_{_SDL_NAMES.get(name, name).upper()}", None)
    if code is None:
        raise BadInputError(f"there is no key {name!r}; write a character, or a name such as 'f5', 'enter' or 'pageup'")
    return int(code)
