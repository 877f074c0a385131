"""Shares passengers between transports, and chooses where each transport meets its own."""

from collections.abc import Iterator

import numpy as np

from epochal.sim.kernel.access import cargo_of, find_entity, has_trait, stats_of
from epochal.sim.kernel.constants import GRID_TILES, HALF_TILE, STRIDE, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.geometry import gap_between
from epochal.sim.kernel.records import Integers, as_array
from epochal.sim.kernel.tiles import SIDE_STEPS, region_of, tile_at, tile_of
from epochal.sim.kernel.traits import Trait
from epochal.sim.state import GameState

PASSENGER_WEIGHT = 2
"""A tile for the passengers to walk counts as this many for the transport."""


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
    regions, size = as_array(world.regions), tile_of(0, state.counters.height_tiles + 1)
    ours, theirs = (
        regions[world.region_layer[each.mover] * GRID_TILES :][:size] == _region(state, each)
        for each in (carrier, leader)
    )
    tiles = np.flatnonzero(theirs)
    pairs = np.concatenate([np.column_stack([tiles + step, tiles])[ours[tiles + step]] for step in SIDE_STEPS])
    if not len(pairs):
        return None
    points = np.stack([pairs % STRIDE - 1, pairs // STRIDE - 1], axis=-1) * TILE + HALF_TILE
    cost = _distances(points[:, 0], here) + PASSENGER_WEIGHT * _distances(points[:, 1], there)
    return points[cost.argmin(), 0], points[cost.argmin(), 1]


def _region(state: GameState, unit: Entity) -> int:
    return region_of(state.world, tile_at(unit.x, unit.y), unit.mover)


def _distances(points: Integers, origin: Integers) -> Integers:
    return np.asarray(np.sqrt(((points - origin) ** 2).sum(axis=1)).astype(np.int64))


def _nearest_first(state: GameState, ids: Integers, origin: Integers) -> Integers:
    return np.asarray(ids[np.argsort(_distances(state.positions(ids), origin), kind="stable")])
