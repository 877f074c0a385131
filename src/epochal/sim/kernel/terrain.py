"""Passability: which movers each kind of terrain is open to. `footprints.py` closes tiles further.

A mover is a movement class and a player. A set of movers is an integer with a bit for each, as in `World.open_to`.
"""

from epochal.sim.kernel.constants import MOVERS, OWNERS
from epochal.sim.kernel.enums import MovementClass, TerrainKind

EVERY_MOVER = (1 << MOVERS) - 1
SHOTS_BIT = 1 << MOVERS
"""The bit of `World.open_to` that lets flat shots pass. Only a finished wall lacks it."""
CLEAR_BIT = SHOTS_BIT << 1
"""The bit of land or water with no obstacle on it, across which passengers board and land."""


def mover_of(movement: int, player: int) -> int:
    """On land, it is the player's own number."""
    return movement * OWNERS + player


def _movers(*classes: MovementClass) -> int:
    return sum(((1 << OWNERS) - 1) << mover_of(each, 0) for each in classes)


AIR_MOVERS = _movers(MovementClass.AIR)
WOODLAND_MOVERS = _movers(MovementClass.WOODLAND)
WALKERS = _movers(MovementClass.LAND, MovementClass.WOODLAND, MovementClass.AMPHIBIOUS, MovementClass.ALL_TERRAIN)
NATURE_MOVERS = sum(1 << mover_of(each, 0) for each in MovementClass)
"""Times a set of players, it is the set of all their movers."""

_OPEN_TO = {
    TerrainKind.LAND: WALKERS | CLEAR_BIT,
    TerrainKind.SHALLOWS: WALKERS | _movers(MovementClass.SEA) | CLEAR_BIT,
    TerrainKind.WATER: _movers(MovementClass.SEA, MovementClass.AMPHIBIOUS, MovementClass.ALL_TERRAIN) | CLEAR_BIT,
    TerrainKind.CLIFF: _movers(MovementClass.ALL_TERRAIN),
    TerrainKind.BLOCKED: 0,
    TerrainKind.VOLCANO: 0,
}
TERRAIN_OPEN_TO = tuple(_OPEN_TO[kind] | AIR_MOVERS | SHOTS_BIT for kind in TerrainKind)
"""By `TerrainKind`, the value of `World.open_to` for a bare tile."""
