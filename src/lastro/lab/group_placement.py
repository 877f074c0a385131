"""The starting positions of a group's members. A comparison needs every engine to use the same ones."""

from collections.abc import Sequence
from math import ceil, floor, sqrt

Position = tuple[float, float]


def group_centre(at: Sequence[float] | None, area: Sequence[float] | None) -> Position:
    """The centre of `area` (x, y, width and height), or else `at`."""
    x, y, width, height = area or [*(at or ()), 0, 0]
    return x + width / 2, y + height / 2


def group_positions(
    count: int, at: Sequence[float] | None, area: Sequence[float] | None, spacing: float
) -> list[Position]:
    """Positions in rows that fill `area`, or else in a square whose mean position is `at`."""
    centre_x, centre_y = group_centre(at, area)
    if area:
        width, height = area[2:]
        columns = max(1, floor(min(sqrt(count * width / height) + 0.5, count)))
        offsets = _rows(count, columns, width / columns, height / ceil(count / columns))
    else:
        offsets = _rows(count, ceil(sqrt(count)), spacing, spacing)
        centre_y -= sum(y for _, y in offsets) / count
    return [(centre_x + x, centre_y + y) for x, y in offsets]


def _rows(count: int, columns: int, step_x: float, step_y: float) -> list[Position]:
    """Rows centred on (0, 0). A short last row is centred too."""
    lengths = [min(columns, count - first) for first in range(0, count, columns)]
    return [
        ((column - (length - 1) / 2) * step_x, (row - (len(lengths) - 1) / 2) * step_y)
        for row, length in enumerate(lengths)
        for column in range(length)
    ]
