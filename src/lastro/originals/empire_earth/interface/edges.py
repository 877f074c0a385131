"""Where a form lies on the screen, and a control or a background on its form. Each edge has a mode and a value."""

import math
from collections.abc import Mapping
from typing import Any

from lastro.originals.empire_earth.interface.codes import UNKNOWN
from lastro.originals.empire_earth.tables.rows import Row

SCREENS = {f"{width}x{height}": (width, height) for width, height in ((800, 600), (1024, 768), (1600, 1200))}
EDGES = ("left", "top", "right", "bottom")
MODES = ("from_start", "after_centre", "before_centre", "from_end", "fraction", "from_own_start")
"""In the order of their codes."""
DECIMALS = 2

Edges = Mapping[str, Mapping[str, Any]]
Rectangle = tuple[float, float, float, float]
"""The x, y, width and height, in pixels of the screen."""


def edges_of(row: Row) -> Edges:
    modes = dict(enumerate(MODES))
    codes = {edge: row[f"{edge}_mode"] for edge in EDGES}
    return {
        edge: {"mode": modes.get(code, UNKNOWN), "mode_code": code, "value": row[edge]} for edge, code in codes.items()
    }


def resolve(edges: Edges, parent: Rectangle | None) -> Rectangle | None:
    """None if the parent has no place, a mode is unknown, a value is no number, or a start edge depends on itself."""
    if parent is None:
        return None
    x, y, width, height = parent
    left, top = _place(edges["left"], x, width, math.nan), _place(edges["top"], y, height, math.nan)
    right, bottom = _place(edges["right"], x, width, left), _place(edges["bottom"], y, height, top)
    if not all(map(math.isfinite, (left, top, right, bottom))):
        return None
    return round(left, DECIMALS), round(top, DECIMALS), round(right - left, DECIMALS), round(bottom - top, DECIMALS)


def _place(edge: Mapping[str, Any], start: float, size: float, own_start: float) -> float:
    value = math.nan if edge["value"] is None else float(edge["value"])
    places = (
        start + value,
        start + size / 2 + value,
        start + size / 2 - value,
        start + size - value,
        start + size * value,
        own_start + value,
    )
    return dict(zip(MODES, places, strict=True)).get(edge["mode"], math.nan)
