"""What the game puts into a control. A control is painted again only when this changes."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

import pygame

from epochal.client.art.model import Model
from epochal.client.world.scene import Color

Spot = tuple[float, float]
"""A place in a control, from (0, 0) at its top left to (1, 1)."""


@dataclass(frozen=True)
class Icon:
    """A portrait, a glyph, or a portrait with a glyph as its badge."""

    model: Model | None = None
    color: Color = (255, 255, 255)
    glyph: str = ""


@dataclass(frozen=True)
class Tip:
    name: str
    text: str = ""
    price: tuple[int, ...] = ()
    reason: str | None = None
    """Why the control is disabled."""


@dataclass(frozen=True)
class Rows:
    """Of a list, each with a text at either side; of a combo box, its choices."""

    texts: tuple[tuple[str, str], ...]
    chosen: int | None


@dataclass(frozen=True)
class Curves:
    times_s: tuple[float, ...]
    lines: tuple[tuple[str, Color, tuple[int, ...]], ...]


@dataclass(frozen=True)
class Chart:
    """A minimap: its picture, the outline of the view, and the places of alerts."""

    picture: pygame.Surface
    outline: tuple[Spot, ...]
    alerts: tuple[Spot, ...]


@dataclass(frozen=True)
class Look:
    text: str | None = None
    """In place of the table's, as `hotkey` is."""
    hotkey: str | None = None
    icon: Icon | None = None
    color: Color | None = None
    enabled: bool = True
    checked: bool = False
    """Of an edit box: its text is selected, and typing replaces it."""
    share: float | None = None
    """How full a bar is."""
    content: Rows | Curves | Chart | None = None
    tip: Tip | None = None
    payload: Hashable = None
    """Handed to the control's action."""


Looks = Mapping[str, Mapping[str, Look]]
"""By form and control. Only the forms in it are shown."""
