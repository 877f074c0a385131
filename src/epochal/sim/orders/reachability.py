"""Which targets a group of one player's units can reach on the current map."""

import numpy as np

from epochal.sim.kernel.access import find_entity
from epochal.sim.kernel.constants import GRID_TILES, NATURE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Job
from epochal.sim.kernel.records import Integers, as_array
from epochal.sim.orders.assign import mark_reachable
from epochal.sim.state import GameState


def regions_at(state: GameState, units: Integers, x: str = "x", y: str = "y") -> Integers:
    """The region at each unit's position, or at the position in two other fields of its record.

    The numbers differ between layers. A closed tile has 0.
    """
    layers = as_array(state.world.region_layer)[state.column("mover", units)].astype(np.int64) * GRID_TILES
    labels = as_array(state.world.regions)[layers + state.tiles(units, x, y)]
    return np.where(labels == 0, 0, layers + labels)


def one_for_each_region(state: GameState, units: Integers) -> list[Entity]:
    firsts = units[np.unique(regions_at(state, units), return_index=True)[1]]
    return [find_entity(state.world, each) for each in firsts.tolist()]


def reachable(state: GameState, units: Integers, targets: Integers) -> Integers:
    """The targets that at least one of the units can reach."""
    candidates = as_array(state.world.candidates)[: len(targets)]
    candidates["id"], candidates["index"] = targets, 0
    for unit in one_for_each_region(state, units):
        mark_reachable(state.world, unit.id, len(targets))
    return np.asarray(targets[candidates["index"] != 0])


def reachable_sites(state: GameState, units: Integers, sites: Integers) -> Integers:
    """As `reachable`, but a tree deep in a forest is replaced by the nearest tree that can be reached."""
    if len(found := reachable(state, units, sites)) or (state.stat("job", sites) != Job.WOOD).any():
        return found
    wild = state.ids_where((state.used["player"] == NATURE) & (state.used_column("amount") > 0))
    trees = reachable(state, units, wild[state.stat("job", wild) == Job.WOOD])
    gaps = ((state.positions(trees) - state.positions(sites[:1])) ** 2).sum(axis=1)
    return np.asarray(trees[np.argsort(gaps, kind="stable")[:1]])
