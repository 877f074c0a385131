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
    """Whether a tile under a footprint, or along one of its sides, is of one of these kinds."""
    column, row = corner
    across = terrain[row : row + side, max(column - 1, 0) : column + side + 1]
    down = terrain[max(row - 1, 0) : row + side + 1, column : column + side]
    return bool(are_in(across, kinds).any() or are_in(down, kinds).any())
