"""Takes screenshots of one process's window, and verifies each."""

import io
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from PIL import Image

from lastro.core.processes.python_child import ChildDiedError, call_in_child
from lastro.live.screenshots.displays import x11_client_environment
from lastro.live.screenshots.verification import CapturedFrame, FrameHistory, find_problem
from lastro.live.screenshots.window_info import CaptureError, Rectangle, Size, WindowInfo

PATIENCE_S = 1
"""How long a problem may take to pass. A program draws a moment after it has been stepped or uncovered."""
PAUSE_S = 0.1
CAPTURE_S_MAX = 15


@dataclass(frozen=True)
class Screenshot:
    """A picture of the window, or the problem with it, or both."""

    png: bytes | None
    """Given with a problem too, if there was anything to see."""
    size: Size | None
    problem: str | None
    """Why the picture proves nothing, and the remedy."""


class WindowCapture:
    """Takes the screenshots of one program. Keep it while the program runs, as staleness is found by comparison.

    `environment` is the program's. `ignore` has the rectangles `[x, y, width, height]` that change by themselves.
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
        self._history = FrameHistory()

    def take(self, time_s: float, *, patience_s: float = PATIENCE_S) -> Screenshot:
        """Try until there is no problem, or `patience_s` has passed. `time_s` is the program's own clock."""
        deadline_s = time.monotonic() + patience_s
        while True:
            try:
                frame = CapturedFrame(*self._capture(), time_s)
            except CaptureError as error:
                return Screenshot(None, None, str(error))
            problem = find_problem(frame, self._size, self._ignore, self._history)
            self._history = self._history.after(frame, problem)
            if problem is None or time.monotonic() >= deadline_s:
                break
            time.sleep(PAUSE_S)
        if frame.picture is None:
            return Screenshot(None, None, problem)
        png = io.BytesIO()
        frame.picture.save(png, "PNG")
        return Screenshot(png.getvalue(), frame.picture.size, problem)

    def _capture(self) -> tuple[WindowInfo | None, Image.Image | None]:
        if sys.platform == "darwin":
            raise CaptureError("Lastro cannot verify a screenshot on macOS; use --host with Linux or Windows")
        if sys.platform == "win32":
            from lastro.live.screenshots import win32

            return win32.capture_window(self._pid, self._size)
        return self._capture_on_x11()

    def _capture_on_x11(self) -> tuple[WindowInfo | None, Image.Image | None]:
        environment, name = x11_client_environment(self._environment), self._environment["DISPLAY"]
        call = "lastro.live.screenshots.x11:capture_window", name, self._pid, self._size
        try:
            found: tuple[WindowInfo | None, Image.Image | None] = call_in_child(
                *call, env=environment, timeout_s=CAPTURE_S_MAX
            )
        except TimeoutError:
            remedy = "restart it, or end the program that has grabbed it"
            raise CaptureError(f"the display {name} did not answer in {CAPTURE_S_MAX} s; {remedy}") from None
        except ChildDiedError as error:
            cause = error.output.rpartition("\n")[2] or error.cause
            raise CaptureError(f"the display {name} cannot be read ({cause}); use --display virtual") from None
        return found
