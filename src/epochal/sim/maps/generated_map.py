"""The result of the map generator."""

from dataclasses import dataclass

from epochal.sim.kernel.records import Integers
from epochal.sim.setup import EntityPlacement


@dataclass(frozen=True)
class GeneratedMap:
    """A generated map: its terrain, its heights and the entities on it."""

    terrain: Integers
    """Each tile's `TerrainKind`, by row and column."""
    heights: Integers
    """In hundredths, by row and column."""
    towns: list[EntityPlacement]
    citizens: list[EntityPlacement]
    """These and the towns are in the order of the players, and are laid out like a setup's own `units`."""
    nature: list[tuple[EntityPlacement, Integers]]
    """Sites and animals, with their positions in steps."""
