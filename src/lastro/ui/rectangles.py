"""Computes the rectangle of a form in the window, or of a control on its form, from a mode and a value per edge."""

import math
from collections.abc import Mapping
from typing import Any

from lastro.lab.ui_model import Rectangle

EDGES = ("left", "top", "right", "bottom")
MODES = ("from_start", "after_centre", "before_centre", "from_end", "fraction", "from_own_start")
"""Tables that store a mode as a number use its index here."""
DECIMALS = 2

Edges = Mapping[str, Mapping[str, Any]]


def resolve(edges: Edges, parent: Rectangle | None, scale: float = 1) -> Rectangle | None:
    """The rectangle, or None if the parent has none, a mode or value is invalid, or a start edge depends on itself."""
    if parent is None:
        return None
    x, y, width, height = parent
    left, top = _position(edges["left"], x, width, math.nan, scale), _position(edges["top"], y, height, math.nan, scale)
    right, bottom = _position(edges["right"], x, width, left, scale), _position(edges["bottom"], y, height, top, scale)
    if not all(map(math.isfinite, (left, top, right, bottom))):
        return None
    return round(left, DECIMALS), round(top, DECIMALS), round(right - left, DECIMALS), round(bottom - top, DECIMALS)


def sides(rectangle: Rectangle) -> Rectangle:
    """The left, top, right and bottom coordinates."""
    x, y, width, height = rectangle
    return x, y, x + width, y + height


def _position(edge: Mapping[str, Any], start: float, size: float, own_start: float, scale: float) -> float:
    value = math.nan if edge["value"] is None else float(edge["value"])
    positions = (
        start + value * scale,
        start + size / 2 + value * scale,
        start + size / 2 - value * scale,
        start + size - value * scale,
        start + size * value,
        own_start + value * scale,
    )
    return dict(zip(MODES, positions, strict=True)).get(edge["mode"], math.nan)
