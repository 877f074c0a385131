"""The keyboard and the mouse of one program. What is pressed stays down for a number of ticks."""

import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from lastro.core.errors import BadInputError, EngineError, LastroError
from lastro.core.names import match_name, quote
from lastro.core.processes.python_child import PythonChild
from lastro.live.input.keys import BUTTONS, parse_keys
from lastro.live.screenshots.displays import x11_client_environment

HELD_TICKS = 2
"""A program that looks at the keys' state and not at events may look only every other tick."""
SENDING_S_MAX = 15
_Release = tuple[Any, ...]


class InputDevices:
    """Presses keys and buttons, and releases each when the session has stepped for its ticks."""

    def __init__(self, pid: int, environment: Mapping[str, str]) -> None:
        self._pid, self._environment = pid, environment
        self._child: PythonChild | None = None
        self._ticks_left: dict[_Release, int] = {}

    @property
    def ticks_until_release(self) -> int | None:
        return min(self._ticks_left.values(), default=None)

    def key(self, keys: object, ticks: int = HELD_TICKS) -> None:
        """Pressing a key that is down makes it stay down for these ticks from now."""
        _check_ticks(ticks)
        for key in parse_keys(keys):
            if (release := ("set_key", key, False)) not in self._ticks_left:
                self._send("set_key", key, True)
            self._ticks_left[release] = ticks

    def click(self, x: float, y: float, button: str = "left", ticks: int = HELD_TICKS) -> None:
        _check_ticks(ticks)
        button = match_name("button", str(button), BUTTONS)
        release = "release_button", button
        self._send("move_mouse", round(x), round(y), None if release in self._ticks_left else button)
        self._ticks_left[release] = ticks

    def move_mouse(self, x: float, y: float) -> None:
        self._send("move_mouse", round(x), round(y), None)

    def count_ticks(self, ticks: int) -> None:
        """Release what is due after these ticks, last pressed first."""
        for release in reversed([*self._ticks_left]):
            self._ticks_left[release] -= ticks
            if self._ticks_left[release] <= 0:
                del self._ticks_left[release]
                self._send(*release)

    def close(self) -> None:
        with suppress(LastroError):
            self.count_ticks(max(self._ticks_left.values(), default=0))
        if self._child:
            self._child.close(patience_s=0)

    def _send(self, function: str, *arguments: Any) -> None:
        if sys.platform == "darwin":
            raise EngineError("Lastro cannot send input on macOS; use --host with Linux or Windows")
        is_windows = sys.platform == "win32"
        self._child = self._child or PythonChild(env=None if is_windows else x11_client_environment(self._environment))
        module, display = "win32" if is_windows else "x11", self._environment.get("DISPLAY", "")
        try:
            self._child.submit(f"lastro.live.input.{module}:{function}", display, self._pid, *arguments)
            self._child.result(SENDING_S_MAX)
        except TimeoutError:
            raise EngineError(f"the display {display} did not take input in {SENDING_S_MAX} s; restart it") from None
        finally:
            if self._child.is_busy:
                self._child.close()
                self._child = None


def _check_ticks(ticks: object) -> None:
    if not (isinstance(ticks, int) and ticks >= 1):
        raise BadInputError(f"a key or button stays down for a whole number of ticks from 1, not {quote(ticks)}")
