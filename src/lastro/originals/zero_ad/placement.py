"""Where each member of a group stands, in tiles."""

from collections.abc import Sequence
from itertools import product
from math import ceil, floor

from lastro.core.errors import BadInputError
from lastro.core.names import quote
from lastro.lab.group_placement import Spot, centre, spread
from lastro.originals.zero_ad.catalogue import ThingType
from lastro.originals.zero_ad.schema import Group, Map

CROWD_SPACING_TILES = 0.6


def check_point(point: Sequence[float], ground: Map) -> None:
    if not all(0 <= coordinate <= side for coordinate, side in zip(point, ground.size, strict=True)):
        raise BadInputError(f"{quote(point)} is off the map, which is {ground.size[0]} by {ground.size[1]}")


def check_rectangle(rectangle: Sequence[float], ground: Map) -> None:
    x, y, width, height = rectangle
    if not (0 <= x < x + width <= ground.size[0] and 0 <= y < y + height <= ground.size[1]):
        problem = f"is empty or reaches off the map, which is {ground.size[0]} by {ground.size[1]}"
        raise BadInputError(f"{quote(rectangle)} {problem}; a rectangle is [x, y, width, height]")


def lay_out(group: Group, thing_type: ThingType, ground: Map) -> list[Spot]:
    if group.area:
        check_rectangle(group.area, ground)
    else:
        check_point(group.at or (), ground)
    if thing_type.kind == "unit":
        spots = spread(group.count, group.at, group.area, CROWD_SPACING_TILES)
    else:
        spots = _snap(group, thing_type.grid_tiles)
    for x, y in spots:
        if not _is_open(x, y, ground):
            raise BadInputError(f"one would stand at [{x:g}, {y:g}], which is blocked or off the map; move them")
    return spots


def _is_open(x: float, y: float, ground: Map) -> bool:
    is_blocked = any(
        left <= x < left + width and top <= y < top + height for left, top, width, height in ground.blocked
    )
    return 0 <= x <= ground.size[0] and 0 <= y <= ground.size[1] and not is_blocked


def _snap(group: Group, side: int) -> list[Spot]:
    """Buildings and sites stand on squares of whole tiles."""
    if group.count == 1:
        x, y = (floor(coordinate - side / 2 + 0.5) + side / 2 for coordinate in centre(group.at, group.area))
        return [(x, y)]
    if not group.area:
        raise BadInputError("in 0 A.D. several buildings or sites need an `area`; give one instead")
    x, y, width, height = group.area
    columns, rows = (
        range(floor(start), ceil(end) - side + 1, side) for start, end in ((x, x + width), (y, y + height))
    )
    squares = [(column + side / 2, row + side / 2) for row, column in product(rows, columns)]
    if len(squares) < group.count:
        raise BadInputError(f"{group.count:,} are too many for this area, which holds {len(squares):,}; enlarge it")
    return [squares[(2 * index + 1) * len(squares) // (2 * group.count)] for index in range(group.count)]
