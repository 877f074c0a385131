"""Verifies that a screenshot shows the program's current state. Nothing here touches a screen.

A capture succeeds whatever is on the screen. So two things are checked: where the window is and what covers it, and
whether the program drew the pixels. The second matters even after a covering window has gone, because its pixels or a
flat patch stay until the program draws again, and a paused program may not draw at all.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from PIL import Image, ImageChops

from lastro.live.screenshots.window_info import Rectangle, Size, WindowInfo

BLANK_SHARE = 0.999
"""Of the pixels, in one colour. It is below 1 because a pointer may be drawn on an empty screen."""
TITLE_CHARACTERS_MAX = 60

_OWN_DISPLAY = "or give the program a display of its own with --display virtual"


@dataclass(frozen=True)
class CapturedFrame:
    """One capture, with what the window system said about the window."""

    window: WindowInfo | None
    picture: Image.Image | None
    """In RGB, of the window's size. Black where it is off screen."""
    time_s: float
    """By the program's own clock."""


@dataclass(frozen=True)
class FrameHistory:
    """The earlier frames that a new one is compared with."""

    verified: CapturedFrame | None = None
    """The last frame without a problem. Any other would let a frozen program pass at the second try."""
    obscured: CapturedFrame | None = None
    """The last since then of which a part was hidden."""

    def after(self, frame: CapturedFrame, problem: str | None) -> "FrameHistory":
        if problem is None:
            return FrameHistory(frame)
        return replace(self, obscured=frame) if frame.picture and frame.window and frame.window.hidden else self


def find_problem(
    frame: CapturedFrame,
    size: Size | None = None,
    ignore: Sequence[Rectangle] = (),
    history: FrameHistory | None = None,
) -> str | None:
    """The first reason not to trust the frame, with its remedy. `ignore` is in the window's coordinates."""
    if frame.window is None:
        return "the program has no window; start it with a display, and not with --display none"
    if frame.window.is_minimised or frame.picture is None:
        return f"the window is minimised or on another workspace; bring it back, {_OWN_DISPLAY}"
    history = history or FrameHistory()
    return (
        _wrong_size(frame.picture, size)
        or _off_screen(frame.window)
        or _covered(frame.window)
        or _blank(frame.picture, ignore)
        or _not_redrawn(frame.picture, frame.time_s, ignore, history)
        or _stale(frame.picture, frame.time_s, ignore, history.verified)
    )


def _wrong_size(picture: Image.Image, size: Size | None) -> str | None:
    if size is None or picture.size == size:
        return None
    return (
        f"the picture is the wrong size, {picture.width}x{picture.height} and not {size[0]}x{size[1]}; "
        "undo any resizing or display scaling, or correct launch.window.size in the profile"
    )


def _off_screen(window: WindowInfo) -> str | None:
    if not (outside := window.area.without(window.screens)):
        return None
    share = _share(sum(part.pixels for part in outside), window)
    return f"{share} of the window is off screen; move all of it onto the screen, {_OWN_DISPLAY}"


def _covered(window: WindowInfo) -> str | None:
    covers = [cover for cover in window.covers if window.area.overlap(cover.area).pixels]
    if not covers:
        return None
    largest = max(covers, key=lambda cover: window.area.overlap(cover.area).pixels)
    name = f"the window {largest.title[:TITLE_CHARACTERS_MAX]!r}" if largest.title else "another window"
    name += f" of process {largest.pid}" if largest.pid else ""
    name += f" and {len(covers) - 1} more" if len(covers) > 1 else ""
    clear = sum(part.pixels for part in window.area.without(cover.area for cover in covers))
    share = _share(window.area.pixels - clear, window)
    return f"{share} of the window is covered by {name}; move or close what covers it, {_OWN_DISPLAY}"


def _blank(picture: Image.Image, ignore: Sequence[Rectangle]) -> str | None:
    mask = Image.new("L", picture.size, 255)
    for rectangle in ignore:
        mask.paste(0, rectangle.edges)
    if not mask.getbbox():
        return "the ignored rectangles leave nothing to verify; make launch.window.ignore in the profile smaller"
    counts = picture.histogram(mask)
    channels = counts[:256], counts[256:512], counts[512:]
    if any(max(channel) < BLANK_SHARE * sum(channel) for channel in channels):
        return None
    colour = "".join(f"{channel.index(max(channel)):02x}" for channel in channels)
    return f"the picture is blank (#{colour}); step the program until it has drawn, and run it in a window"


def _not_redrawn(picture: Image.Image, time_s: float, ignore: Sequence[Rectangle], history: FrameHistory) -> str | None:
    obscured = history.obscured
    if not (obscured and obscured.window and obscured.picture and obscured.picture.size == picture.size):
        return None
    good = history.verified.picture if history.verified else None
    undrawn = [part for part in obscured.window.hidden if _is_undrawn(part, picture, obscured.picture, good)]
    # The program may draw a flat patch itself. It is accepted once time has passed and it has drawn something else.
    if not undrawn or (time_s != obscured.time_s and _differ(picture, obscured.picture, [*ignore, *undrawn])):
        return None
    return "a part of the window was hidden, and the program has not drawn it again; step the program"


def _is_undrawn(part: Rectangle, picture: Image.Image, obscured: Image.Image, good: Image.Image | None) -> bool:
    now = picture.crop(part.edges)
    if good and not _differ(now, good.crop(part.edges)):
        return False
    return now.getcolors(1) is not None or not _differ(now, obscured.crop(part.edges))


def _stale(picture: Image.Image, time_s: float, ignore: Sequence[Rectangle], last: CapturedFrame | None) -> str | None:
    if not (last and last.picture) or time_s == last.time_s or _differ(picture, last.picture, ignore):
        return None
    return (
        f"the picture is stale: it has not changed, though the program's time went from {last.time_s:g} s to "
        f"{time_s:g} s; check that the program is drawing, and step it until something in view moves"
    )


def _differ(one: Image.Image, other: Image.Image, ignore: Sequence[Rectangle] = ()) -> bool:
    if one.size != other.size:
        return True
    difference = ImageChops.difference(one, other)
    for rectangle in ignore:
        difference.paste(0, rectangle.edges)
    return difference.getbbox() is not None


def _share(pixels: int, window: WindowInfo) -> str:
    share = pixels / window.area.pixels
    return f"{share:.0%}" if share >= 0.01 else "under 1%"
