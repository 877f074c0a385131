"""What the generator hands over."""

from dataclasses import dataclass

from epochal.sim.kernel.records import Integers
from epochal.sim.setup import Placement


@dataclass(frozen=True)
class Country:
    terrain: Integers
    """Each tile's `Terrain`, by row and column."""
    heights: Integers
    """In hundredths, by row and column."""
    towns: list[Placement]
    citizens: list[Placement]
    """These and the towns are in the order of the players, and are laid out like a setup's own `units`."""
    nature: list[tuple[Placement, Integers]]
    """Sites and animals, with their places in steps."""
