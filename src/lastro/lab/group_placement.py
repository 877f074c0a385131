"""Where the members of a group stand. A comparison needs every engine to start them from the same places."""

from collections.abc import Sequence
from math import ceil, floor, sqrt

Spot = tuple[float, float]


def centre(at: Sequence[float] | None, area: Sequence[float] | None) -> Spot:
    x, y, width, height = area or [*(at or ()), 0, 0]
    return x + width / 2, y + height / 2


def spread(count: int, at: Sequence[float] | None, area: Sequence[float] | None, spacing: float) -> list[Spot]:
    """Rows that fill an `area`, or a square crowd whose mean place is `at`."""
    centre_x, centre_y = centre(at, area)
    if area:
        width, height = area[2:]
        columns = max(1, floor(min(sqrt(count * width / height) + 0.5, count)))
        offsets = _rows(count, columns, width / columns, height / ceil(count / columns))
    else:
        offsets = _rows(count, ceil(sqrt(count)), spacing, spacing)
        centre_y -= sum(y for _, y in offsets) / count
    return [(centre_x + x, centre_y + y) for x, y in offsets]


def _rows(count: int, columns: int, step_x: float, step_y: float) -> list[Spot]:
    """Round (0, 0), with a short last row centred."""
    lengths = [min(columns, count - first) for first in range(0, count, columns)]
    return [
        ((column - (length - 1) / 2) * step_x, (row - (len(lengths) - 1) / 2) * step_y)
        for row, length in enumerate(lengths)
        for column in range(length)
    ]
