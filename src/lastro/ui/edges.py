"""Where a form lies in the window, and a control on its form. Each edge has a mode and a value."""

import math
from collections.abc import Mapping
from typing import Any

from lastro.lab.ui_model import Rectangle

EDGES = ("left", "top", "right", "bottom")
MODES = ("from_start", "after_centre", "before_centre", "from_end", "fraction", "from_own_start")
"""Tables that store a mode as a number count in this order."""
DECIMALS = 2

Edges = Mapping[str, Mapping[str, Any]]


def resolve(edges: Edges, parent: Rectangle | None, scale: float = 1) -> Rectangle | None:
    """None if the parent has no place, a mode is unknown, a value is no number, or a start edge depends on itself."""
    if parent is None:
        return None
    x, y, width, height = parent
    left, top = _place(edges["left"], x, width, math.nan, scale), _place(edges["top"], y, height, math.nan, scale)
    right, bottom = _place(edges["right"], x, width, left, scale), _place(edges["bottom"], y, height, top, scale)
    if not all(map(math.isfinite, (left, top, right, bottom))):
        return None
    return round(left, DECIMALS), round(top, DECIMALS), round(right - left, DECIMALS), round(bottom - top, DECIMALS)


def sides(rectangle: Rectangle) -> Rectangle:
    """In the order of `EDGES`."""
    x, y, width, height = rectangle
    return x, y, x + width, y + height


def _place(edge: Mapping[str, Any], start: float, size: float, own_start: float, scale: float) -> float:
    value = math.nan if edge["value"] is None else float(edge["value"])
    places = (
        start + value * scale,
        start + size / 2 + value * scale,
        start + size / 2 - value * scale,
        start + size - value * scale,
        start + size * value,
        own_start + value * scale,
    )
    return dict(zip(MODES, places, strict=True)).get(edge["mode"], math.nan)
