"""Which terrain a building or a resource site may stand on."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from epochal.data.objects import Building, ResourceSite
from epochal.sim.kernel.enums import TerrainKind
from epochal.sim.kernel.traits import are_in, set_of

WET = set_of(TerrainKind.WATER, TerrainKind.SHALLOWS)
WALKABLE = set_of(TerrainKind.LAND, TerrainKind.SHALLOWS)


def terrain_for(kind: Building | ResourceSite) -> int:
    """The set of the kinds of terrain that may be under it."""
    if isinstance(kind, ResourceSite):
        return WET if kind.in_water else set_of(TerrainKind.LAND)
    return WET | WALKABLE if kind.on_shore else set_of(TerrainKind.LAND)


def touches(terrain: NDArray[Any], corner: Sequence[int], side: int, kinds: int) -> bool:
    """Whether a tile along one of the sides of a footprint is of one of these kinds."""
    column, row = corner
    sides = [terrain[row : row + side, max(each, 0) : each + 1] for each in (column - 1, column + side)]
    sides += [terrain[max(each, 0) : each + 1, column : column + side] for each in (row - 1, row + side)]
    return any(are_in(each, kinds).any() for each in sides)
