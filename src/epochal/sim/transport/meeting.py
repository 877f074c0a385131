"""Shares passengers between transports, and chooses where each transport meets its own."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from epochal.sim.kernel.access import cargo_of, find_entity, has_trait, stats_of
from epochal.sim.kernel.constants import TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Task
from epochal.sim.kernel.geometry import gap_between, length
from epochal.sim.kernel.orders import abandon_order
from epochal.sim.kernel.records import Integers
from epochal.sim.kernel.tiles import region_of, tile_at
from epochal.sim.kernel.traits import Trait
from epochal.sim.orders.group_orders import give_same_order
from epochal.sim.state import GameState
from epochal.sim.transport.shores import distances, region_labels, shore_points

PASSENGER_WEIGHT = 2
"""A tile for the passengers to walk counts as this many for the transport."""
JOINING_DISTANCE = 12 * TILE
"""Passengers join a meeting this near to where they would have met the transport."""


def share_places(state: GameState, units: Integers, carriers: Integers) -> Iterator[tuple[Entity, Integers]]:
    """Each carrier, nearest first, with the nearest of the remaining units that it has places for."""
    world = state.world
    centre = state.positions(units).sum(axis=0) // len(units)
    for carrier in (find_entity(world, each) for each in _nearest_first(state, carriers, centre).tolist()):
        stats = stats_of(world, carrier)
        fitting = units[state.stat("boards", units) & stats.carrier_kind != 0]
        fitting = _nearest_first(state, fitting, np.array([carrier.x, carrier.y]))
        # A plane that is based there has its places already.
        needed = state.stat("population", fitting).clip(1) * (state.column("carrier", fitting) != carrier.id)
        free, chosen = stats.places - cargo_of(world, carrier).places_used, []
        for unit, places in zip(fitting.tolist(), needed.tolist(), strict=True):
            if places <= free:
                chosen.append(unit)
                free -= places
            elif free == 0 and not has_trait(stats, Trait.AIR_BASE):
                break
        if chosen:
            units = units[~np.isin(units, chosen)]
            yield carrier, np.array(chosen)


def meeting_points(state: GameState, carrier: Entity, passengers: Integers) -> tuple[Integers, Integers] | None:
    """Neighbouring tiles that the carrier and the passengers can reach, or None if there are none."""
    world, here = state.world, np.array([carrier.x, carrier.y])
    leader = find_entity(world, int(passengers[0]))
    there = np.array([leader.x, leader.y])
    if not stats_of(world, carrier).speed or gap_between(leader, carrier) <= stats_of(world, carrier).load_range:
        return here, here
    if region_of(world, tile_at(leader.x, leader.y), carrier.mover) == _region(state, carrier):
        return there, there
    points = shore_points(_own_region(state, carrier), _own_region(state, leader))
    if not len(points):
        return None
    cost = distances(points[:, 0], here) + PASSENGER_WEIGHT * distances(points[:, 1], there)
    return points[cost.argmin(), 0], points[cost.argmin(), 1]


def arrange_meeting(state: GameState, carrier: Entity, passengers: Integers) -> None:
    """Send a transport to meet the first of those who are to board it, and all who can join that one."""
    leader = find_entity(state.world, int(passengers[0]))
    if (points := meeting_points(state, carrier, passengers)) is None:
        abandon_order(state.world, leader)
        return
    if carrier.order.task != Task.MEET:
        give_same_order(state, np.array([carrier.id]), Task.MEET, points[0], queue=False)
    elif length(carrier.order.x - int(points[0][0]), carrier.order.y - int(points[0][1])) <= JOINING_DISTANCE:
        points = (np.array([carrier.order.x, carrier.order.y]),) * 2
    else:
        return
    for unit in (find_entity(state.world, each) for each in passengers.tolist()):
        if region_of(state.world, tile_at(unit.x, unit.y), leader.mover) == _region(state, leader):
            unit.order.x, unit.order.y = points[1].tolist()


def answer_call(state: GameState, caller: Entity) -> None:
    """Have the transport fetch a passenger that waits for it, unless another has just called it."""
    carrier, orders = find_entity(state.world, caller.order.target), state.used["order"]
    if carrier.id and carrier.order.task == Task.IDLE:
        others = state.ids_where((orders["task"] == Task.BOARD.value) & (orders["target"] == carrier.id))
        arrange_meeting(state, carrier, np.append(caller.id, others[others != caller.id]))


def _own_region(state: GameState, unit: Entity) -> NDArray[np.bool_]:
    return np.asarray(region_labels(state, unit.mover) == _region(state, unit))


def _region(state: GameState, unit: Entity) -> int:
    return region_of(state.world, tile_at(unit.x, unit.y), unit.mover)


def _nearest_first(state: GameState, ids: Integers, origin: Integers) -> Integers:
    return np.asarray(ids[np.argsort(distances(state.positions(ids), origin), kind="stable")])
