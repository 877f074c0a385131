"""Puts passengers back on the map: when their carrier unloads, or is destroyed."""

import numpy as np

from epochal.sim.kernel.access import find_entity, has_trait, stats_of
from epochal.sim.kernel.constants import TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Formation, Layer, MovementClass, Route, Task
from epochal.sim.kernel.geometry import length
from epochal.sim.kernel.lifecycle import queue_removal, set_carrier
from epochal.sim.kernel.move_requests import set_goal
from epochal.sim.kernel.orders import abandon_order, finish_order
from epochal.sim.kernel.records import Integers
from epochal.sim.kernel.tiles import centre_x, centre_y, is_open, region_of, tile_at
from epochal.sim.kernel.traits import Trait
from epochal.sim.kernel.world import BatchRow
from epochal.sim.orders.destinations import crowd_round, nearest_open_position, spacing_of
from epochal.sim.orders.group_orders import send_to_position, split_by
from epochal.sim.pathfinding.exits import find_landing
from epochal.sim.pathfinding.flow_field import flood_fill
from epochal.sim.state import GameState
from epochal.sim.transport.boarding import put_on_map
from epochal.sim.transport.shores import centres, distances, region_labels, shore_points, tiles_with_room

GAP_TILES = 16
"""A smaller region is only a gap between obstacles."""
DETOUR_DISTANCE = 24 * TILE
"""The farthest that a ship sails on for a better shore, unless it has none here and that one leads to its goal."""


def passengers_of(state: GameState, carrier_id: int) -> Integers:
    """Those inside the carrier, and the planes in the air that are based at it."""
    return state.ids_where(state.used_column("carrier") == carrier_id)


def landing_goal(state: GameState, player: int, position: Integers) -> Integers:
    """The position if it is open, and otherwise the nearest open ground that has room."""
    world = state.world
    if is_open(world, tile_at(*position.tolist()), player):
        return position
    nearest = nearest_open_position(state, player, position, region=0)
    if flood_fill(world, int(nearest[0]), int(nearest[1]), player, GAP_TILES) >= GAP_TILES:
        return nearest
    points = centres(np.flatnonzero(tiles_with_room(region_labels(state, player), GAP_TILES)))
    return np.asarray(points[distances(points, position).argmin()]) if len(points) else nearest


def try_to_unload(state: GameState, carrier: Entity) -> None:
    """A transport that can still come nearer unloads only where its passengers can walk to their goal."""
    world, x, y = state.world, carrier.order.x, carrier.order.y
    is_last_try = carrier.route == Route.ENDED or stats_of(world, carrier).speed == 0
    tile = find_landing(world, carrier.id, x, y)
    leads_there = region_of(world, tile, carrier.player) == region_of(world, tile_at(x, y), carrier.player)
    if is_last_try and not (tile and leads_there) and _sail_to_better_shore(state, carrier, tile):
        return
    if tile and (is_last_try or leads_there):
        leaving = _within_unit_limit(state, passengers_of(state, carrier.id))
        unordered = leaving[state.column("queued_count", leaving) == 0]
        put_down(state, leaving, centre_x(tile), centre_y(tile))
        if len(unordered) and length(centre_x(tile) - x, centre_y(tile) - y) > TILE:
            send_to_position(state, unordered, Task.MOVE, np.array([x, y]), queue=False)
        finish_order(world, carrier)
    elif is_last_try:
        abandon_order(world, carrier)


def _sail_to_better_shore(state: GameState, ship: Entity, landing: int) -> bool:
    """Send a ship on to a shore that leads to its goal, or at least has room. Returns whether it has found one.

    `landing` is the best tile that it has in range, or 0.
    """
    if stats_of(state.world, ship).movement != MovementClass.SEA or ship.returns_left == 0:
        return False
    goal, here = np.array([ship.order.x, ship.order.y]), np.array([ship.x, ship.y])
    water, land = region_labels(state, ship.mover), region_labels(state, ship.player)
    ours, is_roomy = water == water[tile_at(ship.x, ship.y)], tiles_with_room(land, GAP_TILES)
    points = shore_points(ours, (land > 0) & (land == land[tile_at(ship.order.x, ship.order.y)]))
    if is_roomy[landing]:
        points = points[distances(points[:, 0], here) <= DETOUR_DISTANCE]
    elif not len(points):
        points = shore_points(ours, is_roomy)
        points = points[distances(points[:, 1], goal) <= distances(here[None], goal) + DETOUR_DISTANCE // 4]
    if not len(points):
        return False
    ship.returns_left -= 1
    x, y = points[distances(points[:, 1], goal).argmin(), 0].tolist()
    set_goal(state.world, ship, x, y, 0)
    return True


def evacuate(state: GameState, loss: BatchRow | Entity, everybody: Integers) -> None:
    """See to the passengers of a carrier that they have lost. Its planes in the air will look for another base."""
    world = state.world
    is_inside = state.column("layer", everybody) == Layer.OFF_MAP
    for plane in everybody[~is_inside].tolist():
        set_carrier(world, find_entity(world, plane), 0)
    inside = everybody[is_inside]
    has_way_out = has_trait(world.rules[loss.player].types[loss.type], Trait.PASSENGERS_SURVIVE)
    survivors = inside[:0]
    # They have different owners if it is destroyed in the tick in which it is converted.
    for group in split_by(inside, state.column("player", inside)) if has_way_out and len(inside) else ():
        put_down(state, leaving := _within_unit_limit(state, group), loss.x, loss.y)
        survivors = np.concatenate([survivors, leaving])
    for unit in (find_entity(world, each) for each in np.setdiff1d(inside, survivors).tolist()):
        unit.x, unit.y, unit.hp = loss.x, loss.y, 0
        queue_removal(world, unit)


def put_down(state: GameState, units: Integers, x: int, y: int) -> None:
    """Put passengers in a crowd, on ground that is connected to the position."""
    if not len(units):
        return
    player, centre = int(state.column("player", units[:1])[0]), np.array([x, y])
    if not is_open(state.world, tile_at(x, y), player):
        centre = nearest_open_position(state, player, centre, region=0)
    positions = crowd_round(state, player, centre, len(units), spacing_of(state, units, Formation.NONE))
    batch = state.batch[: len(units)]
    batch["id"] = units
    batch["x"], batch["y"] = positions.T
    put_on_map(state.world, len(units))


def _within_unit_limit(state: GameState, units: Integers) -> Integers:
    """Those who may come out. Units in a fortress do not count towards the limit until they do."""
    if not len(units):
        return units
    player = int(state.column("player", units[:1])[0])
    limit = state.population_limit(player)
    added = np.cumsum(state.stat("population", units) * state.column("is_uncounted", units))
    return units if limit is None else units[added <= max(limit - state.world.players[player].population, 0)]
