"""The kinds of ground that a computer player tells apart on its map."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from epochal.ai.geometry import GridWindow, Position
from epochal.sim.kernel.enums import Job
from epochal.sim.kernel.traits import are_in, set_of
from epochal.sim.maps.grids import Mask
from epochal.sim.view import BLOCKED, SHALLOWS, WATER


class GroundKind(IntEnum):
    """What a computer player remembers of a tile. Saves store the numbers, so add members only at the end."""

    UNKNOWN = 0
    OPEN = 1
    FARM = 2
    GATE = 3
    """Its own or a friend's, as for `WALL`. An enemy's gate or wall is a `BUILDING`."""
    WALL = 4
    BUILDING = 5
    BLOCKED = 6
    FORAGE = 7
    TREE = 8
    STONE = 9
    GOLD = 10
    IRON = 11
    SHALLOWS = 12
    WATER = 13
    FISH = 14


SITES = {
    Job.FORAGE: GroundKind.FORAGE,
    Job.WOOD: GroundKind.TREE,
    Job.STONE: GroundKind.STONE,
    Job.GOLD: GroundKind.GOLD,
    Job.IRON: GroundKind.IRON,
}
BARE_GROUND = {BLOCKED: GroundKind.BLOCKED, SHALLOWS: GroundKind.SHALLOWS, WATER: GroundKind.WATER}
SEA_GROUND = set_of(GroundKind.WATER, GroundKind.SHALLOWS, GroundKind.FISH)
WALKABLE_GROUND = set_of(GroundKind.OPEN, GroundKind.FARM, GroundKind.GATE, GroundKind.SHALLOWS)
HOPEFUL_GROUND = WALKABLE_GROUND | set_of(GroundKind.UNKNOWN)
"""What may be walkable."""
LAND_GROUND = HOPEFUL_GROUND | set_of(GroundKind.WALL, GroundKind.BUILDING)
"""What may be walkable once any building there has fallen."""


def is_walkable(ground: NDArray[np.int8]) -> Mask:
    return are_in(ground, WALKABLE_GROUND)


def footprint(position: Position, side: int) -> GridWindow:
    x, y = (each - side // 2 for each in position)
    return slice(max(y, 0), y + side), slice(max(x, 0), x + side)
