"""Finds a process's window on the Windows desktop of this login, and captures it.

No call here sends the window a message, so a paused program cannot block it.
"""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, sizeof
from ctypes.wintypes import BOOL, BYTE, DWORD, HANDLE, HWND, LPARAM, POINT, RECT
from dataclasses import replace

from PIL import Image, ImageGrab

from lastro.live.screenshots.window_info import CaptureError, CoveringWindow, Rectangle, Size, WindowInfo

assert sys.platform == "win32"

ATTEMPTS_MAX = 3
TEXT_CHARACTERS_MAX = 256

_DESKTOP_READOBJECTS = 1
_DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE = -3
_DWMWA_CLOAKED = 14
_DWMWA_EXTENDED_FRAME_BOUNDS = 9
_LWA_ALPHA = 2
_UNLOCK = "log in at that machine and unlock it, and keep a remote desktop's window open"

# Our own copies, so that the result types set here change nobody else's.
_user32 = ctypes.WinDLL("user32")
_dwmapi = ctypes.WinDLL("dwmapi")
_user32.OpenInputDesktop.restype = HANDLE
_user32.SetThreadDpiAwarenessContext.restype = HANDLE


def capture_window(pid: int, expected: Size | None) -> tuple[WindowInfo | None, Image.Image | None]:
    if not (desktop := _user32.OpenInputDesktop(0, False, _DESKTOP_READOBJECTS)):
        raise CaptureError(f"the desktop is locked, or this login has none; {_UNLOCK}")
    _user32.CloseDesktop(HANDLE(desktop))
    with dpi_aware():
        # Other programs cannot be made to wait, so the picture counts only if no window moved meanwhile.
        for _ in range(ATTEMPTS_MAX):
            _, window = find_window(pid, expected) or (None, None)
            if window is None or window.is_minimised:
                return window, None
            picture = _grab(window.area)
            if (found := find_window(pid, expected)) and found[1] == window:
                return window, picture
    raise CaptureError("windows kept moving while the picture was taken; leave the desktop alone, and try again")


def find_window(pid: int, expected: Size | None) -> tuple[HWND, WindowInfo] | None:
    handles = _visible_windows()
    # A console's window counts as its first program's, though that program does not draw it.
    own = [each for each in handles if pid_of(each) == pid and _text("GetClassNameW", each) != "ConsoleWindowClass"]
    found = [(each, _window(each)) for each in own]
    found = [(each, window) for each, window in found if window.is_minimised or window.area.pixels > 1]
    if not found:
        return None
    handle, window = max(found, key=lambda each: each[1].rank(expected))
    higher = [each for each in handles[: handles.index(handle)] if _is_shown(each)]
    covers = [CoveringWindow(_frame(each), _text("GetWindowTextW", each), pid_of(each)) for each in higher]
    covers = [cover for cover in covers if cover.area.overlap(window.area).pixels]
    return handle, replace(window, screens=_screens(), covers=tuple(covers))


def _grab(area: Rectangle) -> Image.Image:
    try:
        return ImageGrab.grab(area.edges, include_layered_windows=True, all_screens=True)
    except OSError:
        raise CaptureError(f"Windows refused a picture of the screen; {_UNLOCK}") from None


def _visible_windows() -> list[HWND]:
    """From the highest down."""
    handles: list[HWND] = []

    def add(handle: int, _: int) -> bool:
        handles.append(HWND(handle))
        return True

    _user32.EnumWindows(ctypes.WINFUNCTYPE(BOOL, HWND, LPARAM)(add), LPARAM())
    return [handle for handle in handles if _user32.IsWindowVisible(handle)]


def _screens() -> tuple[Rectangle, ...]:
    screens = []

    def add(_monitor: int, _context: int, edges: "ctypes._Pointer[RECT]", _: int) -> bool:
        screens.append(_rectangle(edges.contents))
        return True

    callback = ctypes.WINFUNCTYPE(BOOL, HANDLE, HANDLE, ctypes.POINTER(RECT), LPARAM)(add)
    _user32.EnumDisplayMonitors(None, None, callback, LPARAM())
    return tuple(screens)


def _window(handle: HWND) -> WindowInfo:
    corner, inside = POINT(), RECT()
    _user32.ClientToScreen(handle, byref(corner))
    _user32.GetClientRect(handle, byref(inside))
    return WindowInfo(Rectangle(corner.x, corner.y, inside.right, inside.bottom), is_minimised=not _is_shown(handle))


def _frame(handle: HWND) -> Rectangle:
    """Without the margin for resizing, which cannot be seen."""
    edges = RECT()
    if _dwmapi.DwmGetWindowAttribute(handle, _DWMWA_EXTENDED_FRAME_BOUNDS, byref(edges), sizeof(edges)):
        _user32.GetWindowRect(handle, byref(edges))
    return _rectangle(edges)


def _is_shown(handle: HWND) -> bool:
    """A window on another virtual desktop, or of a suspended app, is "visible" but cloaked."""
    cloaked, alpha, flags = DWORD(), BYTE(), DWORD()
    _dwmapi.DwmGetWindowAttribute(handle, _DWMWA_CLOAKED, byref(cloaked), sizeof(cloaked))
    _user32.GetLayeredWindowAttributes(handle, None, byref(alpha), byref(flags))
    is_clear = flags.value & _LWA_ALPHA and not alpha.value
    return not (cloaked.value or is_clear or _user32.IsIconic(handle))


def pid_of(handle: HWND) -> int:
    pid = DWORD()
    _user32.GetWindowThreadProcessId(handle, byref(pid))
    return pid.value


def _text(function: str, handle: HWND) -> str:
    text = ctypes.create_unicode_buffer(TEXT_CHARACTERS_MAX)
    getattr(_user32, function)(handle, text, len(text))
    return text.value


def _rectangle(edges: RECT) -> Rectangle:
    return Rectangle.between(edges.left, edges.top, edges.right, edges.bottom)


@contextmanager
def dpi_aware() -> Iterator[None]:
    """Otherwise Windows scales every coordinate on a display that is set above 100%, but not Pillow's picture."""
    before = _user32.SetThreadDpiAwarenessContext(HANDLE(_DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE))
    try:
        yield
    finally:
        _user32.SetThreadDpiAwarenessContext(HANDLE(before))
