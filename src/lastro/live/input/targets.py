"""Checks that input will reach the program's window, and no other."""

from lastro.core.errors import BadInputError, EngineError
from lastro.live.screenshots.window_info import Rectangle, WindowInfo


def check_shown(window: WindowInfo | None) -> WindowInfo:
    if window is None:
        raise EngineError("the program has no window to send input to; step it until it has opened one")
    if window.is_minimised:
        raise EngineError("the program's window is minimised; bring it back, or use --display virtual")
    return window


def check_point(window: WindowInfo, x: int, y: int) -> tuple[int, int]:
    """The screen's coordinates of a point in the window."""
    area = window.area
    if not (0 <= x < area.width and 0 <= y < area.height):
        raise BadInputError(f"({x}, {y}) is outside the window, which is {area.width}x{area.height}")
    if any(part.overlap(Rectangle(x, y, 1, 1)).pixels for part in window.hidden):
        raise EngineError(f"({x}, {y}) is covered or off screen; uncover the window, or use --display virtual")
    return area.x + x, area.y + y
