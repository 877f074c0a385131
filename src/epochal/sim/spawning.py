"""Systems that create, remove, upgrade and relocate entities in bulk."""

from epochal.sim.kernel.access import find_entity, site_of, stats_of
from epochal.sim.kernel.constants import GRID_TILES, NATURE, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import EntityKind, EventKind, Layer, Posture, Task
from epochal.sim.kernel.events import emit
from epochal.sim.kernel.fog import update_vision
from epochal.sim.kernel.geometry import clamp, half_side
from epochal.sim.kernel.lifecycle import apply_type, create_entity, register, remove_entity
from epochal.sim.kernel.move_requests import request_path, stop_moving
from epochal.sim.kernel.runtime.compiler import system
from epochal.sim.kernel.tiles import centre_x, centre_y, is_open, nearest_open_tile, region_of, tile_at
from epochal.sim.kernel.world import World
from epochal.sim.pathfinding.exits import exit_of

FOUNDATION = -1
"""Passed instead of an `EventKind`: create planned foundations, and report nothing until they are built."""
EDGE_INSET = TILE // 4


@system
def spawn_batch(world: World, count: int, event_kind: int) -> None:
    """Create the entities that `world.batch` describes, and write each new id there."""
    for index in range(count):
        row = world.batch[index]
        entity = create_entity(world, row, event_kind != FOUNDATION)
        row.id = entity.id
        if event_kind != FOUNDATION:
            emit(world, event_kind, entity).amount = row.index


@system
def remove_dead(world: World) -> None:
    """Remove the entities in `world.pending_removal`. An animal with food on it becomes a carcass, on open land."""
    for index in range(world.pending_removal_count):
        entity = find_entity(world, world.pending_removal[index])
        if entity.id == 0:
            continue
        # A used-up site, or a citizen who has moved into a building, still has hit points and does not count as dying.
        if entity.hp == 0:
            emit(world, EventKind.DIED, entity)
        is_prey = entity.kind == EntityKind.ANIMAL and site_of(world, entity).amount > 0
        if is_prey and is_open(world, tile_at(entity.x, entity.y), NATURE):
            entity.kind = EntityKind.CARCASS
            entity.layer = Layer.NONE
            entity.foe = 0
            site_of(world, entity).worked_tick = world.counters.tick
            stop_moving(entity, Posture.FIXED)
        else:
            remove_entity(world, entity)
    world.pending_removal_count = 0


@system
def apply_research(world: World, player: int, old_type: int, new_type: int) -> None:
    """Update the stats of a player's entities after a research, and turn those of `old_type` into `new_type`."""
    for slot in range(1, world.counters.slots_used + 1):
        entity = world.entities[slot]
        if entity.player == player:
            apply_type(world, entity, new_type if entity.type == old_type else entity.type)


@system
def register_all(world: World) -> None:
    """Work out all that is derived from the entities of a loaded game."""
    for slot in range(1, world.counters.slots_used + 1):
        entity = world.entities[slot]
        if entity.id != 0:
            entity.seen_tiles = 0
            register(world, entity)


@system
def move_aside(world: World, plan_id: int) -> None:
    """Move each unit whose tile has been closed, as by a new building, to just outside that footprint.

    With the id of a planned foundation, move its player's idle units off that instead.
    """
    plan = find_entity(world, plan_id)
    for slot in range(1, world.counters.slots_used + 1):
        unit = world.entities[slot]
        if not world.awake[slot] or half_side(unit) > 0:
            continue
        tile = tile_at(unit.x, unit.y)
        if not is_open(world, tile, unit.mover):
            obstacle = find_entity(world, world.occupant[tile])
            exit_tile = exit_of(world, obstacle, unit.mover, unit.x, unit.y, 0) if obstacle.id != 0 else 0
            _put_on(world, unit, exit_tile or nearest_open_tile(world, unit.x, unit.y, 0, unit.mover, 0)[0])
        elif plan_id != 0 and world.plans[unit.player * GRID_TILES + tile] == plan_id:
            region = region_of(world, tile, unit.mover)
            if unit.layer == Layer.GROUND and unit.order.task == Task.IDLE and unit.foe == 0:
                _put_on(world, unit, exit_of(world, plan, unit.mover, unit.x, unit.y, region))


def _put_on(world: World, unit: Entity, tile: int) -> None:
    if tile != 0:
        unit.x = clamp(unit.x, centre_x(tile) - EDGE_INSET, centre_x(tile) + EDGE_INSET)
        unit.y = clamp(unit.y, centre_y(tile) - EDGE_INSET, centre_y(tile) + EDGE_INSET)
        update_vision(world, unit, stats_of(world, unit).sight)
        request_path(world, unit)
