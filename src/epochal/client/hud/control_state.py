"""The changing content of controls, supplied by the screens. A control is repainted only when its state changes."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass

import pygame

from epochal.client.art.portraits import Subject
from epochal.client.world.scene import Color

RelativePoint = tuple[float, float]
"""A point in a control, from (0, 0) at its top left to (1, 1)."""
RowDetails = tuple[str, pygame.Surface | None]
"""The second line and the picture of a row in a list."""


@dataclass(frozen=True)
class Icon:
    """A portrait, a glyph, or a portrait with a glyph as its badge."""

    model: Subject | None = None
    color: Color = (255, 255, 255)
    glyph: str = ""


@dataclass(frozen=True)
class Tooltip:
    """The name, description and price that are shown while the pointer is over a control."""

    name: str
    text: str = ""
    price: tuple[int, ...] = ()
    reason: str | None = None
    """Why the control is disabled."""
    hint: str = ""
    """A last line, which is shown only if there is room."""


@dataclass(frozen=True)
class ListItems:
    """The rows of a list, each with a left and a right text, or the choices of a combo box."""

    texts: tuple[tuple[str, str], ...]
    selected: int | None
    details: Callable[[int], RowDetails] | None = None
    """It is called only for the rows in view, so it may read a file."""


@dataclass(frozen=True)
class Picture:
    """An image that fills a `picture` control. With none, the control is an empty frame."""

    surface: pygame.Surface | None


@dataclass(frozen=True)
class GraphData:
    """The sample times of a line graph, and each line's name, colour and values."""

    times_s: tuple[float, ...]
    lines: tuple[tuple[str, Color, tuple[int, ...]], ...]


@dataclass(frozen=True)
class MinimapImage:
    """The minimap's picture, the outline of the camera's view, and the positions of alerts."""

    picture: pygame.Surface
    outline: tuple[RelativePoint, ...]
    alerts: tuple[RelativePoint, ...]


@dataclass(frozen=True)
class ControlState:
    """Everything that decides how a control is drawn, apart from its `ControlSpec`."""

    text: str | None = None
    """Overrides the text in the form's table. So does `hotkey`."""
    hotkey: str | None = None
    icon: Icon | None = None
    color: Color | None = None
    enabled: bool = True
    checked: bool = False
    """In an edit box, this means that the text is selected, so typing replaces it."""
    share: float | None = None
    """How full a progress bar is, from 0 to 1."""
    content: ListItems | GraphData | MinimapImage | Picture | None = None
    tooltip: Tooltip | None = None
    payload: Hashable = None
    """Passed to the control's action."""
    takes_alt: bool = False
    """Whether its hotkey also works with Alt, which then varies the action."""


HudContent = Mapping[str, Mapping[str, ControlState]]
"""Control states by form name and control name. Only these forms are shown."""
