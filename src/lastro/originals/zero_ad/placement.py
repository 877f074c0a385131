"""Computes the starting position of each entity in a group, in tiles."""

from collections.abc import Sequence
from itertools import product
from math import ceil, floor

from lastro.core.errors import BadInputError
from lastro.core.names import quote
from lastro.lab.group_placement import Position, group_centre, group_positions
from lastro.originals.zero_ad.catalogue import EntityType
from lastro.originals.zero_ad.schema import EntityGroup, MapSetup

CROWD_SPACING_TILES = 0.6


def check_point(point: Sequence[float], map_setup: MapSetup) -> None:
    if not all(0 <= coordinate <= side for coordinate, side in zip(point, map_setup.size, strict=True)):
        raise BadInputError(f"{quote(point)} is off the map, which is {map_setup.size[0]} by {map_setup.size[1]}")


def check_rectangle(rectangle: Sequence[float], map_setup: MapSetup) -> None:
    x, y, width, height = rectangle
    if not (0 <= x < x + width <= map_setup.size[0] and 0 <= y < y + height <= map_setup.size[1]):
        problem = f"is empty or reaches off the map, which is {map_setup.size[0]} by {map_setup.size[1]}"
        raise BadInputError(f"{quote(rectangle)} {problem}; a rectangle is [x, y, width, height]")


def lay_out(group: EntityGroup, entity_type: EntityType, map_setup: MapSetup) -> list[Position]:
    if group.area:
        check_rectangle(group.area, map_setup)
    else:
        check_point(group.at or (), map_setup)
    if entity_type.kind == "unit":
        spots = group_positions(group.count, group.at, group.area, CROWD_SPACING_TILES)
    else:
        spots = _snap(group, entity_type.grid_tiles)
    for x, y in spots:
        if not _is_open(x, y, map_setup):
            raise BadInputError(f"one would stand at [{x:g}, {y:g}], which is blocked or off the map; move them")
    return spots


def _is_open(x: float, y: float, map_setup: MapSetup) -> bool:
    is_blocked = any(
        left <= x < left + width and top <= y < top + height for left, top, width, height in map_setup.blocked
    )
    return 0 <= x <= map_setup.size[0] and 0 <= y <= map_setup.size[1] and not is_blocked


def _snap(group: EntityGroup, side: int) -> list[Position]:
    """Buildings and sites stand on squares of whole tiles."""
    if group.count == 1:
        x, y = (floor(coordinate - side / 2 + 0.5) + side / 2 for coordinate in group_centre(group.at, group.area))
        return [(x, y)]
    if not group.area:
        raise BadInputError("in 0 A.D. several buildings or sites need an `area`; give one instead")
    x, y, width, height = group.area
    columns, rows = (
        range(floor(start), ceil(end) - side + 1, side) for start, end in ((x, x + width), (y, y + height))
    )
    squares = [(column + side / 2, row + side / 2) for row, column in product(rows, columns)]
    if len(squares) < group.count:
        problem = f"{group.count:,} are too many for this area, which has room for {len(squares):,}"
        raise BadInputError(f"{problem}; enlarge it")
    return [squares[(2 * index + 1) * len(squares) // (2 * group.count)] for index in range(group.count)]
