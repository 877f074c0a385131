"""Terrain: whether a tile is land, water or a cliff.

It is stored in the bits of `World.open_to` above `SHOTS_BIT`, so it is saved and hashed with them. Only blocked tiles
have any of those bits set, and nothing is ever built there to overwrite them.
"""

from enum import IntEnum

import numpy as np

from epochal.sim.kernel.records import Integers
from epochal.sim.kernel.tiles import SHOTS_BIT
from epochal.sim.state import GameState

TERRAIN_SHIFT = SHOTS_BIT.bit_length()


class TerrainKind(IntEnum):
    """What a tile is made of."""

    LAND = 0
    """Also a setup's `blocked` ground, which does not say what blocks it."""
    WATER = 1
    CLIFF = 2


def terrain_of(state: GameState) -> Integers:
    """Each tile's `TerrainKind`, by row and column."""
    return state.grid(state.world.open_to).astype(np.int64) >> TERRAIN_SHIFT


def set_terrain(state: GameState, terrain: Integers) -> None:
    is_blocked = terrain != TerrainKind.LAND
    state.grid(state.world.open_to)[is_blocked] = SHOTS_BIT | terrain[is_blocked] << TERRAIN_SHIFT
