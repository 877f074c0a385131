"""Takes screenshots of one process's window, and says of each whether it can be believed."""

import importlib.util
import io
import os
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from lastro.core.processes.python_child import ChildDiedError, call_in_child
from lastro.live.screenshots.verification import Frame, History, judge
from lastro.live.screenshots.window_info import NoPictureError, Rectangle, Size, Window

PATIENCE_S = 1
"""How long a problem may take to pass. A program draws a moment after it has been stepped or uncovered."""
PAUSE_S = 0.1
LOOKING_S_MAX = 15


@dataclass(frozen=True)
class Shot:
    png: bytes | None
    """Given with a problem too, if there was anything to see."""
    size: Size | None
    problem: str | None
    """Why the picture proves nothing, and the remedy."""


class Camera:
    """`environment` is the program's. `ignore` has the rectangles `[x, y, width, height]` that change by themselves.

    Keep one for as long as the program runs: a picture is stale only by comparison with an earlier one.
    """

    def __init__(
        self,
        pid: int,
        environment: Mapping[str, str],
        size: Sequence[int] | None = None,
        ignore: Sequence[Sequence[int]] = (),
    ) -> None:
        self._pid = pid
        self._environment = environment
        self._size = (size[0], size[1]) if size else None
        self._ignore = [Rectangle(*each) for each in ignore]
        self._history = History()

    def take(self, time_s: float, *, patience_s: float = PATIENCE_S) -> Shot:
        """`time_s` is the program's own clock."""
        deadline_s = time.monotonic() + patience_s
        while True:
            try:
                frame = Frame(*self._look(), time_s)
            except NoPictureError as error:
                return Shot(None, None, str(error))
            problem = judge(frame, self._size, self._ignore, self._history)
            self._history = self._history.after(frame, problem)
            if problem is None or time.monotonic() >= deadline_s:
                break
            time.sleep(PAUSE_S)
        if frame.picture is None:
            return Shot(None, None, problem)
        png = io.BytesIO()
        frame.picture.save(png, "PNG")
        return Shot(png.getvalue(), frame.picture.size, problem)

    def _look(self) -> tuple[Window | None, Image.Image | None]:
        if sys.platform == "darwin":
            raise NoPictureError("Lastro cannot verify a screenshot on macOS; use --host with Linux or Windows")
        if sys.platform == "win32":
            from lastro.live.screenshots import win32

            return win32.look(self._pid, self._size)
        return self._look_at_x11()

    def _look_at_x11(self) -> tuple[Window | None, Image.Image | None]:
        if not (name := self._environment.get("DISPLAY")):
            raise NoPictureError("the program has no X display, and so no window; start it with --display virtual")
        if not importlib.util.find_spec("Xlib"):
            raise NoPictureError("a screenshot needs python-xlib; run: pip install 'lastro[live]'")
        key = self._environment.get("XAUTHORITY") or f"{self._environment.get('HOME') or Path.home()}/.Xauthority"
        call = "lastro.live.screenshots.x11:look", name, self._pid, self._size
        try:
            found: tuple[Window | None, Image.Image | None] = call_in_child(
                *call, env={**os.environ, "XAUTHORITY": key}, timeout_s=LOOKING_S_MAX
            )
        except TimeoutError:
            remedy = "restart it, or end the program that has grabbed it"
            raise NoPictureError(f"the display {name} did not answer in {LOOKING_S_MAX} s; {remedy}") from None
        except ChildDiedError as error:
            cause = error.output.rpartition("\n")[2] or error.cause
            raise NoPictureError(f"the display {name} cannot be read ({cause}); use --display virtual") from None
        return found
