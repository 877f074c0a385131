"""Systems that create, remove, upgrade and relocate entities in bulk."""

from epochal.sim.kernel.access import find_entity, stats_of
from epochal.sim.kernel.compiler import system
from epochal.sim.kernel.constants import TILE
from epochal.sim.kernel.enums import EntityKind, EventKind, Posture
from epochal.sim.kernel.events import emit
from epochal.sim.kernel.fog import update_vision
from epochal.sim.kernel.geometry import clamp, half_side
from epochal.sim.kernel.lifecycle import apply_type, create_entity, remove_entity
from epochal.sim.kernel.move_requests import request_path, stop_moving
from epochal.sim.kernel.tiles import centre_x, centre_y, is_open, nearest_open_tile, tile_at
from epochal.sim.kernel.world import World

FOUNDATION = -1
"""Passed instead of an `EventKind`: create unfinished buildings, and report nothing until they are built."""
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
    """Remove the entities in `world.pending_removal`. An animal with food on it becomes a carcass."""
    for index in range(world.pending_removal_count):
        entity = find_entity(world, world.pending_removal[index])
        if entity.id == 0:
            continue
        # A used-up site, or a citizen who has moved into a building, still has hit points and does not count as dying.
        if entity.hp == 0:
            emit(world, EventKind.DIED, entity)
        if entity.kind == EntityKind.ANIMAL and entity.amount > 0:
            entity.kind = EntityKind.CARCASS
            entity.foe = 0
            stop_moving(entity, Posture.FIXED)
        else:
            remove_entity(world, entity)
    world.pending_removal_count = 0


@system
def apply_research(world: World, player: int, old_type: int, new_type: int) -> None:
    """Update the stats of a player's entities after a research, and turn those of `old_type` into `new_type`."""
    for slot in range(1, world.counters.slots_used + 1):
        entity = world.entities[slot]
        if world.awake[slot] and entity.player == player:
            apply_type(world, entity, new_type if entity.type == old_type else entity.type)


@system
def move_off_closed_tiles(world: World) -> None:
    """Move each unit whose tile has been closed, as by a new building, to just inside the nearest open tile."""
    for slot in range(1, world.counters.slots_used + 1):
        unit = world.entities[slot]
        if not world.awake[slot] or half_side(unit) > 0 or is_open(world, tile_at(unit.x, unit.y), unit.player):
            continue
        tile = nearest_open_tile(world, unit.x, unit.y, 0, unit.player, 0)[0]
        if tile != 0:
            unit.x = clamp(unit.x, centre_x(tile) - EDGE_INSET, centre_x(tile) + EDGE_INSET)
            unit.y = clamp(unit.y, centre_y(tile) - EDGE_INSET, centre_y(tile) + EDGE_INSET)
            update_vision(world, unit, stats_of(world, unit).sight)
            request_path(world, unit)
