"""Recomputes what is derived when it is out of date: regions, drop-offs, air bases and stats."""

import numpy as np

from epochal.sim.kernel.access import has_bit
from epochal.sim.kernel.constants import MOVERS, NATURE, OWNERS
from epochal.sim.kernel.enums import EntityKind, EntityRole, MovementClass, TerrainKind
from epochal.sim.kernel.records import Integers, as_array
from epochal.sim.kernel.terrain import TERRAIN_OPEN_TO, mover_of
from epochal.sim.kernel.traits import Trait, are_in
from epochal.sim.pathfinding.regions import label_regions
from epochal.sim.spawning import apply_research
from epochal.sim.state import GameState

WALKING_CLASSES = (MovementClass.LAND, MovementClass.WOODLAND, MovementClass.AMPHIBIOUS, MovementClass.ALL_TERRAIN)


def refresh_derived_state(state: GameState) -> None:
    world = state.world
    if not world.lists_fresh:
        _update_lists(state)
    if stale := world.used_layers & ~world.fresh_layers:
        for layer in (layer for layer in range(MOVERS) if has_bit(stale, layer)):
            label_regions(world, layer)
        world.fresh_layers = world.used_layers


def refresh_stats(state: GameState, player: int) -> None:
    """Work out a player's effects again, and give its entities the stats that follow."""
    if state.update_effects(player):
        apply_research(state.world, player, 0, 0)


def finished_buildings(state: GameState) -> Integers:
    buildings = state.awake_ids(EntityKind.BUILDING)
    return np.asarray(buildings[state.column("finished", buildings) != 0])


def set_terrain(state: GameState, terrain: Integers) -> None:
    """Set each tile's `TerrainKind`, by row and column, on a map that has no entities yet."""
    world = state.world
    state.grid(world.terrain)[:] = terrain
    if (is_water := terrain == TerrainKind.WATER).any():
        state.grid(world.open_to)[:] = ~is_water << NATURE
        label_regions(world, NATURE)
        state.grid(world.landmass)[:] = state.grid(world.regions, NATURE)
    state.grid(world.open_to)[:] = np.array(TERRAIN_OPEN_TO)[terrain]


def _update_lists(state: GameState) -> None:
    world, slots = state.world, state.awake_slots()
    finished = state.column("id", slots[state.entities["finished"][slots]])
    traits = state.stat("traits", finished)
    depots, bases = (finished[are_in(trait, traits)] for trait in (Trait.DROP_OFF, Trait.AIR_BASE))
    as_array(world.depots)[: len(depots)], world.depot_count = depots, len(depots)
    as_array(world.air_bases)[: len(bases)], world.air_base_count = bases, len(bases)
    walls = finished[are_in(Trait.WALL, traits)]
    _choose_layers(state, set(state.column("player", walls[state.stat("role", walls) == EntityRole.GATE]).tolist()))
    world.lists_fresh = True


def _choose_layers(state: GameState, gate_owners: set[int]) -> None:
    """Only gates make regions differ between players, so those to whom the same gates are open share a layer."""
    world = state.world
    gates = [{owner for owner in gate_owners if has_bit(world.players[owner].friends, each)} for each in range(OWNERS)]
    world.used_layers = 0
    for movement in (each for each in MovementClass if has_bit(world.used_movement, each)):
        for player in range(OWNERS):
            layer = mover_of(movement, gates.index(gates[player]) if movement in WALKING_CLASSES else NATURE)
            world.region_layer[mover_of(movement, player)] = layer
            world.used_layers |= 1 << layer
    world.fresh_layers &= world.used_layers
