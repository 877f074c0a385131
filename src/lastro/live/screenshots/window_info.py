"""The position of a program's window and of what covers it, in the same form for each window system."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from lastro.core.errors import EngineError

Size = tuple[int, int]


class CaptureError(EngineError):
    """The screen cannot be captured. The message gives the remedy."""


class Rectangle(NamedTuple):
    """A rectangle of pixels."""

    x: int
    y: int
    width: int
    height: int

    @classmethod
    def between(cls, left: int, top: int, right: int, bottom: int) -> "Rectangle":
        return cls(left, top, max(right - left, 0), max(bottom - top, 0))

    @property
    def edges(self) -> tuple[int, int, int, int]:
        """Left, top, right and bottom. The last two are just outside it."""
        return self.x, self.y, self.x + self.width, self.y + self.height

    @property
    def size(self) -> Size:
        return self.width, self.height

    @property
    def pixels(self) -> int:
        return self.width * self.height

    def overlap(self, other: "Rectangle") -> "Rectangle":
        lefts, tops, rights, bottoms = zip(self.edges, other.edges, strict=True)
        return self.between(max(lefts), max(tops), min(rights), min(bottoms))

    def seen_from(self, other: "Rectangle") -> "Rectangle":
        """With the other's top left corner as the origin."""
        return Rectangle(self.x - other.x, self.y - other.y, self.width, self.height)

    def without(self, others: Iterable["Rectangle"]) -> list["Rectangle"]:
        """What is left of it, in pieces that do not overlap."""
        pieces = [self]
        for other in others:
            pieces = [rest for piece in pieces for rest in piece._around(piece.overlap(other)) if rest.pixels]
        return pieces

    def _around(self, hole: "Rectangle") -> list["Rectangle"]:
        if not hole.pixels:
            return [self]
        left, top, right, bottom = self.edges
        hole_left, hole_top, hole_right, hole_bottom = hole.edges
        return [
            self.between(left, top, right, hole_top),
            self.between(left, hole_top, hole_left, hole_bottom),
            self.between(hole_right, hole_top, right, hole_bottom),
            self.between(left, hole_bottom, right, bottom),
        ]


@dataclass(frozen=True)
class CoveringWindow:
    """A window that is above the program's in the stacking order."""

    area: Rectangle
    title: str = ""
    pid: int | None = None


@dataclass(frozen=True)
class WindowInfo:
    """A program's window. All rectangles are in the screen's coordinates."""

    area: Rectangle
    """Where the program draws, without a frame or a title bar."""
    screens: tuple[Rectangle, ...] = ()
    covers: tuple[CoveringWindow, ...] = ()
    is_minimised: bool = False

    @property
    def hidden(self) -> list[Rectangle]:
        """The parts that are covered or off screen, in the window's own coordinates."""
        parts = [self.area.overlap(cover.area) for cover in self.covers] + self.area.without(self.screens)
        return [part.seen_from(self.area) for part in parts if part.pixels]

    def rank(self, expected: Size | None) -> tuple[bool, int, bool]:
        """A sort key. Of a program's windows, the one with the highest is captured."""
        return self.area.size == expected, self.area.pixels, not self.is_minimised
