"""Entities coming and going in bulk."""

from epochal.sim.kernel.access import find, stats_of
from epochal.sim.kernel.compiler import system
from epochal.sim.kernel.constants import TILE
from epochal.sim.kernel.enums import Happening, Kind, Posture
from epochal.sim.kernel.events import emit
from epochal.sim.kernel.fog import look
from epochal.sim.kernel.geometry import clamp, half_side
from epochal.sim.kernel.lifecycle import create, refit, remove
from epochal.sim.kernel.navigation import halt, request_plan
from epochal.sim.kernel.tiles import centre_x, centre_y, is_open, nearest_open, tile_at
from epochal.sim.kernel.world import World

FOUNDATION = -1
"""In place of a happening: the buildings are unfinished, and nothing is reported until they are built."""
EDGE_INSET = TILE // 4


@system
def create_entries(world: World, count: int, happening: int) -> None:
    """Create what `world.entries` describes, and write each new id there."""
    for index in range(count):
        entry = world.entries[index]
        entity = create(world, entry, happening != FOUNDATION)
        entry.id = entity.id
        if happening != FOUNDATION:
            emit(world, happening, entity).amount = entry.index


@system
def bury_fallen(world: World) -> None:
    for index in range(world.fallen_count):
        entity = find(world, world.fallen[index])
        if entity.id == 0:
            continue
        # One that ran out of food or went into a town leaves with its hit points, and does not die.
        if entity.hp == 0:
            emit(world, Happening.DIED, entity)
        if entity.kind == Kind.ANIMAL and entity.amount > 0:
            entity.kind = Kind.CARCASS
            entity.foe = 0
            halt(entity, Posture.FIXED)
        else:
            remove(world, entity)
    world.fallen_count = 0


@system
def refit_all(world: World, player: int, old_type: int, new_type: int) -> None:
    """Bring a player's things up to date after a research, turning one type into another on the way."""
    for slot in range(1, world.counters.slots_used + 1):
        entity = world.entities[slot]
        if world.awake[slot] and entity.player == player:
            refit(world, entity, new_type if entity.type == old_type else entity.type)


@system
def evict(world: World) -> None:
    """Move whatever stands on a tile that has closed under it just inside the nearest open one."""
    for slot in range(1, world.counters.slots_used + 1):
        unit = world.entities[slot]
        if not world.awake[slot] or half_side(unit) > 0 or is_open(world, tile_at(unit.x, unit.y), unit.player):
            continue
        tile = nearest_open(world, unit.x, unit.y, 0, unit.player, 0)[0]
        if tile != 0:
            unit.x = clamp(unit.x, centre_x(tile) - EDGE_INSET, centre_x(tile) + EDGE_INSET)
            unit.y = clamp(unit.y, centre_y(tile) - EDGE_INSET, centre_y(tile) + EDGE_INSET)
            look(world, unit, stats_of(world, unit).sight)
            request_plan(world, unit)
