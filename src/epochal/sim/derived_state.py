"""Recomputes what is derived from the map and the buildings when it is out of date: regions, drop-offs and morale."""

import numpy as np

from epochal.sim.kernel.constants import HALF_TILE, TILE
from epochal.sim.kernel.enums import EntityKind, EntityRole
from epochal.sim.kernel.records import Integers, as_array
from epochal.sim.kernel.traits import Trait
from epochal.sim.pathfinding.regions import label_regions
from epochal.sim.rulebook import to_steps
from epochal.sim.state import GameState


def refresh_derived_state(state: GameState) -> None:
    if not state.world.regions_fresh:
        _label_regions(state)
    if not state.world.towns_fresh:
        _update_depots_and_morale(state)


def finished_buildings(state: GameState) -> Integers:
    buildings = state.awake_ids(EntityKind.BUILDING)
    return np.asarray(buildings[state.column("finished", buildings) != 0])


def _label_regions(state: GameState) -> None:
    """Label the connected regions. Only gates make them differ between players, so sides without any share layer 0."""
    world = state.world
    buildings = finished_buildings(state)
    gate_owners = state.column("player", buildings[state.stat("role", buildings) == EntityRole.GATE])
    gated_sides = {world.players[owner].side for owner in set(gate_owners.tolist())}
    for number, player in enumerate(world.players):
        world.region_layer[number] = player.side if player.side in gated_sides else 0
    for layer in gated_sides | {0}:
        label_regions(world, layer)
    world.regions_fresh = True


def _update_depots_and_morale(state: GameState) -> None:
    world = state.world
    buildings = finished_buildings(state)
    roles = state.stat("role", buildings)
    depots = buildings[state.have_trait(buildings, Trait.DROP_OFF)]
    as_array(world.depots)[: len(depots)] = depots
    world.depot_count = len(depots)
    owners = state.column("player", buildings)
    gives_morale = state.stat("morale_max", buildings) > 0
    for player in range(1, len(state.python_state.players)):
        own = owners == player
        _update_morale(state, player, buildings[own & gives_morale], buildings[own & (roles == EntityRole.HOUSE)])
    world.towns_fresh = True


def _update_morale(state: GameState, player: int, towns: Integers, houses: Integers) -> None:
    morale = state.grid(state.world.morale, player)
    if morale.any():
        morale[:] = 0
    if not len(houses):
        return
    radius = to_steps(state.rules.combat.morale_radius_tiles)
    house_positions = state.positions(houses)
    for (x, y), most in zip(state.positions(towns).tolist(), state.stat("morale_max", towns).tolist(), strict=True):
        points = min(np.count_nonzero(((house_positions - (x, y)) ** 2).sum(axis=1) <= radius**2), most)
        rows = slice(max(y - radius, 0) // TILE, min((y + radius) // TILE + 1, morale.shape[0]))
        columns = slice(max(x - radius, 0) // TILE, min((x + radius) // TILE + 1, morale.shape[1]))
        row, column = np.ogrid[rows, columns]
        within = (column * TILE + HALF_TILE - x) ** 2 + (row * TILE + HALF_TILE - y) ** 2 <= radius**2
        morale[rows, columns] = np.maximum(morale[rows, columns], within * points)
