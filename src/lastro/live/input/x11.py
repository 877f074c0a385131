"""Sends input to a process's window on an X display, through the XTEST extension.

These functions are called in a child process, for the reasons that `screenshots/x11.py` gives. The server answers
nobody else while one runs, so no other window can take the focus, or come under the pointer, before the event.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from Xlib import X
from Xlib.display import Display
from Xlib.error import ConnectionClosedError, DisplayError, XError
from Xlib.xobject.drawable import Window as Handle

from lastro.core.errors import EngineError
from lastro.live.input.keys import BUTTONS, KEYS
from lastro.live.input.targets import check_point, check_shown
from lastro.live.screenshots.window_info import WindowInfo
from lastro.live.screenshots.x11 import WindowTree, open_display, with_descendants

_display = cache(open_display)


def set_key(name: str, pid: int, key: str, is_down: bool) -> None:
    with _grabbed(name) as display:
        if not (code := display.keysym_to_keycode(KEYS[key].keysym)):
            raise EngineError(f"the keyboard of the display {name} has no key {key!r}; use --display virtual")
        if is_down:
            _focus(display, _window(display, pid)[0])
        display.xtest_fake_input(X.KeyPress if is_down else X.KeyRelease, code)


def move_mouse(name: str, pid: int, x: int, y: int, button: str | None) -> None:
    """Moves the pointer to a point of the window, and presses the button there."""
    with _grabbed(name) as display:
        handle, window = _window(display, pid)
        left, top = check_point(window, x, y)
        _focus(display, handle)
        display.xtest_fake_input(X.MotionNotify, x=left, y=top)
        if button:
            display.xtest_fake_input(X.ButtonPress, BUTTONS.index(button) + 1)


def release_button(name: str, _pid: int, button: str) -> None:
    with _grabbed(name) as display:
        display.xtest_fake_input(X.ButtonRelease, BUTTONS.index(button) + 1)


@contextmanager
def _grabbed(name: str) -> Iterator[Display]:
    try:
        display = _display(name)
        if not display.has_extension("XTEST"):
            raise EngineError(f"the display {name} takes no input from programs; use --display virtual")
        display.grab_server()
        try:
            yield display
        finally:
            display.ungrab_server()
            # By its second answer, the server has written the events to the program.
            display.sync()
            display.sync()
    except (DisplayError, ConnectionClosedError, OSError, XError) as error:
        raise EngineError(f"the display {name} cannot be sent input ({type(error).__name__})") from None


def _window(display: Display, pid: int) -> tuple[Handle, WindowInfo]:
    handle, window = WindowTree(display).find(pid, None) or (None, None)
    shown = check_shown(window)
    assert handle
    return handle, shown


def _focus(display: Display, handle: Handle) -> None:
    """A toolkit may listen for keys in an inner window."""
    windows = [each for each in with_descendants(handle) if each.get_attributes().map_state == X.IsViewable]
    if display.get_input_focus().focus not in windows:
        listening = (each for each in windows if each.get_attributes().all_event_masks & X.KeyPressMask)
        next(listening, handle).set_input_focus(X.RevertToParent, X.CurrentTime)
