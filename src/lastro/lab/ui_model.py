"""The model of an engine's user interface: its control tree and its input. Lengths are pixels from the top left."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

Point = tuple[float, float]
Size = tuple[int, int]
Rectangle = tuple[float, float, float, float]
"""The x, y, width and height."""
Button = Literal["left", "middle", "right"]

WINDOW_SIZE = (1280, 720)
SIDE_PIXELS_MAX = 8_192


@dataclass(frozen=True)
class Control:
    """One widget, as it was last drawn rather than as a file describes it."""

    name: str
    kind: str
    rectangle: Rectangle
    text: str = ""
    hotkey: str = ""
    """As a step writes a key, such as "ctrl+s"."""
    enabled: bool = True
    checked: bool = False
    clipped: bool = False
    """Whether some of its text did not fit."""
    title: str = ""
    """Its tooltip or accessible name, which distinguishes buttons that show only a picture."""


@dataclass(frozen=True)
class Form:
    """A panel or dialog that contains controls."""

    name: str
    rectangle: Rectangle
    controls: Sequence[Control] = ()
    """In drawing order."""
    modal: bool = False
    """Whether it blocks input to the forms drawn before it."""


@dataclass(frozen=True)
class View:
    """The control tree: all that a window shows at one moment."""

    size: Size
    forms: Sequence[Form] = ()
    """In drawing order."""
    scale: float = 1
    """What the lengths in the reference tables are multiplied by, for an interface that grows with its window."""


@dataclass(frozen=True)
class Input:
    """One mouse or keyboard event. Buttons and the wheel act where the pointer last moved to."""

    kind: Literal["move", "button_down", "button_up", "wheel", "key_down", "key_up"]
    point: Point | None = None
    button: Button | None = None
    notches: float | None = None
    """Of the wheel, away from the user."""
    key: str | None = None
    """In lower case, such as "a", "f5", "escape" or "shift"."""
    text: str | None = None
    """What a key that goes down types, if anything."""


@dataclass(frozen=True)
class Interface:
    """An engine's declarations about its user interface, which are the same for every scenario."""

    tables: Mapping[str, Any] = field(default_factory=dict)
    """The forms and controls that it should show, in the format of a reference file."""
    screens: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """By name, scenarios that each end on something worth checking."""
    sizes: Sequence[Size] = ((1024, 768), WINDOW_SIZE, (1920, 1080))


class Window(Protocol):
    """A run's user interface. It needs no display, and is closed with the run."""

    def look(self) -> View: ...

    def send(self, inputs: Sequence[Input]) -> None:
        """Handles these as the real window does. The events that they cause are reported after the next step."""

    def resize(self, size: Size) -> None: ...

    def locate(self, places: Sequence[Sequence[float]]) -> Sequence[Point] | None:
        """Brings these scenario positions into view together, and returns their pixels. None if that is impossible."""

    def fingerprint(self) -> str | None:
        """A digest of whatever input can change that is neither in the view nor in the run's state hash."""

    def screenshot(self, *, whole: bool) -> bytes | None:
        """A PNG file of the window's size. Unless `whole`, what lies behind the forms may be left transparent."""
