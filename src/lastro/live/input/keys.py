"""The names of keys and mouse buttons, and the codes that the window systems have for them."""

import string
from typing import NamedTuple

from lastro.core.names import match_name


class KeyCodes(NamedTuple):
    """A key's X keysym, and its virtual-key code on Windows."""

    keysym: int
    virtual_key: int


KEYS = {
    **{each: KeyCodes(ord(each), ord(each.upper())) for each in string.ascii_lowercase + string.digits},
    **{f"f{number}": KeyCodes(0xFFBD + number, 0x6F + number) for number in range(1, 13)},
    **{f"keypad{number}": KeyCodes(0xFFB0 + number, 0x60 + number) for number in range(10)},
    **{name: KeyCodes(0xFF51 + index, 0x25 + index) for index, name in enumerate(("left", "up", "right", "down"))},
    **{
        each: KeyCodes(ord(each), code)
        for each, code in zip(";=,-./`[\\]'", b"\xba\xbb\xbc\xbd\xbe\xbf\xc0\xdb\xdc\xdd\xde", strict=True)
    },
    "space": KeyCodes(0x20, 0x20),
    "backspace": KeyCodes(0xFF08, 0x08),
    "tab": KeyCodes(0xFF09, 0x09),
    "enter": KeyCodes(0xFF0D, 0x0D),
    "pause": KeyCodes(0xFF13, 0x13),
    "escape": KeyCodes(0xFF1B, 0x1B),
    "home": KeyCodes(0xFF50, 0x24),
    "pageup": KeyCodes(0xFF55, 0x21),
    "pagedown": KeyCodes(0xFF56, 0x22),
    "end": KeyCodes(0xFF57, 0x23),
    "insert": KeyCodes(0xFF63, 0x2D),
    "delete": KeyCodes(0xFFFF, 0x2E),
    "shift": KeyCodes(0xFFE1, 0xA0),
    "rightshift": KeyCodes(0xFFE2, 0xA1),
    "ctrl": KeyCodes(0xFFE3, 0xA2),
    "rightctrl": KeyCodes(0xFFE4, 0xA3),
    "alt": KeyCodes(0xFFE9, 0xA4),
}
_OTHER_NAMES = {"return": "enter", "esc": "escape", "control": "ctrl", "del": "delete", " ": "space"}
BUTTONS = ("left", "middle", "right")


def parse_keys(text: object) -> list[str]:
    """The keys of a combination such as `ctrl+s`, in any letter case."""
    names = [_OTHER_NAMES.get(each, each.strip()) for each in str(text).lower().split("+")]
    return [name if name in KEYS else match_name("key", name, KEYS) for name in names]
