"""Time warps and teleports: a unit leaves the map, and later returns near a position."""

from epochal.sim.derived_state import refresh_derived_state
from epochal.sim.kernel.access import find_entity, random_below, stats_of
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import EventKind, Layer
from epochal.sim.kernel.events import emit
from epochal.sim.kernel.geometry import length
from epochal.sim.kernel.lifecycle import queue_removal, set_carrier, set_layer
from epochal.sim.kernel.orders import finish_order, suspend_orders
from epochal.sim.kernel.tiles import centre_x, centre_y, clamp_to_map, region_of
from epochal.sim.pathfinding.regions import find_open_tile
from epochal.sim.python_state import ActiveAbility
from epochal.sim.state import GameState
from epochal.sim.transport.unloading import passengers_of

ABSENCES = ("time_warp", "teleport")


def vanish(state: GameState, unit: Entity) -> None:
    """It keeps its passengers and its queued orders. A plane loses its base, and a base its planes in the air."""
    world = state.world
    emit(world, EventKind.VANISHED, unit)
    for plane in (find_entity(world, each) for each in [unit.id, *passengers_of(state, unit.id).tolist()]):
        if plane.layer != Layer.OFF_MAP:
            set_carrier(world, plane, 0)
    suspend_orders(world, unit)
    set_layer(world, unit, Layer.OFF_MAP)


def reappear(state: GameState, active: ActiveAbility, radius: int) -> None:
    """If the map has no ground left for the unit, it dies."""
    world = state.world
    unit = find_entity(world, active.target)
    if not unit.id:
        return
    refresh_derived_state(state)
    if not (tile := _return_tile(state, unit, active, radius)):
        unit.hp = 0
        queue_removal(world, unit)
        return
    unit.x = unit.second_x = centre_x(tile)
    unit.y = unit.second_y = centre_y(tile)
    set_layer(world, unit, stats_of(world, unit).layer)
    finish_order(world, unit)
    emit(world, EventKind.RETURNED, unit)


def absent_ids(state: GameState) -> list[int]:
    abilities = state.rules.abilities
    return [each.target for each in state.python_state.active_abilities if abilities[each.name].kind in ABSENCES]


def _return_tile(state: GameState, unit: Entity, active: ActiveAbility, radius: int) -> int:
    """A random tile within the radius that is connected to the position, so that no wall is crossed by chance."""
    world, half = state.world, max(radius * 2 // 3, 1)
    nearest = find_open_tile(world, active.x, active.y, 0, unit.mover, 0)
    offsets = (random_below(world, unit.id, draw, 2 * half) - half for draw in (0, 1))
    x, y = clamp_to_map(world, active.x + next(offsets), active.y + next(offsets))
    tile = find_open_tile(world, x, y, 0, unit.mover, region_of(world, nearest, unit.mover))
    return tile if tile and length(centre_x(tile) - active.x, centre_y(tile) - active.y) <= radius else nearest
