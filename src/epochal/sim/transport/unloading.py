"""Puts passengers back on the map: when their carrier unloads, or is destroyed."""

import numpy as np

from epochal.sim.kernel.access import find_entity, has_trait, stats_of
from epochal.sim.kernel.constants import TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Formation, Layer, Route, Task
from epochal.sim.kernel.geometry import length
from epochal.sim.kernel.lifecycle import queue_removal, set_carrier
from epochal.sim.kernel.orders import abandon_order, finish_order
from epochal.sim.kernel.records import Integers
from epochal.sim.kernel.tiles import centre_x, centre_y, is_open, region_of, tile_at
from epochal.sim.kernel.traits import Trait
from epochal.sim.kernel.world import BatchRow
from epochal.sim.orders.destinations import crowd_round, nearest_open_position, spacing_of
from epochal.sim.orders.group_orders import send_to_position
from epochal.sim.pathfinding.exits import find_landing
from epochal.sim.state import GameState
from epochal.sim.transport.boarding import put_on_map


def passengers_of(state: GameState, carrier_id: int) -> Integers:
    """Those inside the carrier, and the planes in the air that are based at it."""
    return state.ids_where(state.used_column("carrier") == carrier_id)


def try_to_unload(state: GameState, carrier: Entity) -> None:
    """A transport that can still come nearer unloads only where its passengers can walk to their goal."""
    world, x, y = state.world, carrier.order.x, carrier.order.y
    is_last_try = carrier.route == Route.ENDED or stats_of(world, carrier).speed == 0
    tile = find_landing(world, carrier.id, x, y)
    leads_there = region_of(world, tile, carrier.player) == region_of(world, tile_at(x, y), carrier.player)
    if tile and (is_last_try or leads_there):
        leaving = _within_unit_limit(state, passengers_of(state, carrier.id))
        put_down(state, leaving, centre_x(tile), centre_y(tile))
        if len(leaving) and length(centre_x(tile) - x, centre_y(tile) - y) > TILE:
            send_to_position(state, leaving, Task.MOVE, np.array([x, y]), queue=False)
        finish_order(world, carrier)
    elif is_last_try:
        abandon_order(world, carrier)


def evacuate(state: GameState, loss: BatchRow) -> None:
    """See to the passengers of a carrier that is gone. Its planes in the air will look for another base."""
    world = state.world
    everybody = passengers_of(state, loss.id)
    is_inside = state.column("layer", everybody) == Layer.OFF_MAP
    for plane in everybody[~is_inside].tolist():
        set_carrier(world, find_entity(world, plane), 0)
    inside = everybody[is_inside]
    has_way_out = has_trait(world.rules[loss.player].types[loss.type], Trait.PASSENGERS_SURVIVE)
    survivors = _within_unit_limit(state, inside) if has_way_out else inside[:0]
    put_down(state, survivors, loss.x, loss.y)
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
