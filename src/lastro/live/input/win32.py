"""Sends input to a process's window on the Windows desktop of this login. The functions are those of `x11.py`."""

import ctypes
import sys
from ctypes.wintypes import HWND

from lastro.core.errors import EngineError
from lastro.live.input.keys import BUTTONS, KEYS
from lastro.live.input.targets import check_point, check_shown
from lastro.live.screenshots import win32
from lastro.live.screenshots.window_info import WindowInfo

assert sys.platform == "win32"

_KEYEVENTF_EXTENDEDKEY, _KEYEVENTF_KEYUP = 1, 2
_MOUSEEVENTF_DOWN = dict(zip(BUTTONS, (0x02, 0x20, 0x08), strict=True))
"""Twice each is its release."""
_EXTENDED = ("left", "up", "right", "down", "home", "end", "pageup", "pagedown", "insert", "delete", "rightctrl")

_user32 = ctypes.WinDLL("user32")
_user32.GetForegroundWindow.restype = HWND


def set_key(_display: str, pid: int, key: str, is_down: bool) -> None:
    if is_down:
        _bring_to_front(pid)
    code = KEYS[key].virtual_key
    flags = _KEYEVENTF_EXTENDEDKEY * (key in _EXTENDED) | _KEYEVENTF_KEYUP * (not is_down)
    # DirectInput reads the scan code.
    _user32.keybd_event(code, _user32.MapVirtualKeyW(code, 0), flags, None)


def move_mouse(_display: str, pid: int, x: int, y: int, button: str | None) -> None:
    with win32.dpi_aware():
        _user32.SetCursorPos(*check_point(_bring_to_front(pid), x, y))
    if button:
        _user32.mouse_event(_MOUSEEVENTF_DOWN[button], 0, 0, 0, None)


def release_button(_display: str, _pid: int, button: str) -> None:
    _user32.mouse_event(2 * _MOUSEEVENTF_DOWN[button], 0, 0, 0, None)


def _bring_to_front(pid: int) -> WindowInfo:
    handle, window = win32.find_window(pid, None) or (None, None)
    shown = check_shown(window)
    if win32.pid_of(HWND(_user32.GetForegroundWindow())) != pid and not _user32.SetForegroundWindow(handle):
        raise EngineError("Windows keeps another window in front, which would get the input; click the program's")
    return shown
