"""Which targets a group of one player's units can reach on the current map."""

import numpy as np

from epochal.sim.kernel.constants import GRID_TILES, NATURE
from epochal.sim.kernel.enums import Job
from epochal.sim.kernel.records import Integers, as_array
from epochal.sim.kernel.tiles import tile_at
from epochal.sim.orders.assign import mark_reachable
from epochal.sim.state import GameState


def regions_at(state: GameState, units: Integers, x: str = "x", y: str = "y") -> Integers:
    """The region at each unit's position, or at the position in two other fields of its record."""
    layer = state.world.region_layer[int(state.column("player", units[:1])[0])]
    tiles: Integers = tile_at(state.column(x, units), state.column(y, units))  # type: ignore[arg-type, assignment]
    return as_array(state.world.regions)[layer * GRID_TILES + tiles].astype(np.int64)


def reachable(state: GameState, units: Integers, targets: Integers) -> Integers:
    """The targets that at least one of the units can reach."""
    candidates = as_array(state.world.candidates)[: len(targets)]
    candidates["id"], candidates["index"] = targets, 0
    for unit in units[np.unique(regions_at(state, units), return_index=True)[1]].tolist():
        mark_reachable(state.world, unit, len(targets))
    return np.asarray(targets[candidates["index"] != 0])


def reachable_sites(state: GameState, units: Integers, sites: Integers) -> Integers:
    """As `reachable`, but a tree deep in a forest is replaced by the nearest tree that can be reached."""
    if len(found := reachable(state, units, sites)) or (state.stat("job", sites) != Job.WOOD).any():
        return found
    wild = state.ids_where((state.used["player"] == NATURE) & (state.used["amount"] > 0))
    trees = reachable(state, units, wild[state.stat("job", wild) == Job.WOOD])
    gaps = ((state.positions(trees) - state.positions(sites[:1])) ** 2).sum(axis=1)
    return np.asarray(trees[np.argsort(gaps, kind="stable")[:1]])
