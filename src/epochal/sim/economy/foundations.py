"""Turns a planned foundation into a real one, when its first builder arrives."""

from functools import reduce
from operator import or_

import numpy as np

from epochal.sim.derived_state import refresh_derived_state
from epochal.sim.economy.payments import refund
from epochal.sim.kernel.access import find_entity, has_trait, stats_of
from epochal.sim.kernel.constants import STRIDE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import ActionKind, EntityKind, EntityRole, Layer, Task
from epochal.sim.kernel.footprints import footprint_of
from epochal.sim.kernel.lifecycle import remove_entity, set_layer
from epochal.sim.kernel.orders import abandon_order
from epochal.sim.kernel.queues import queue_action
from epochal.sim.kernel.terrain import EVERY_MOVER
from epochal.sim.kernel.tiles import SIDE_STEPS
from epochal.sim.kernel.traits import Trait, are_in
from epochal.sim.spawning import move_aside
from epochal.sim.state import GameState


def begin_foundation(state: GameState, builder: Entity) -> None:
    """Begin the builder's foundation, unless another has just done so, and do this tick's work on it."""
    world = state.world
    if find_entity(world, builder.order.target).layer == Layer.OFF_MAP:
        _put_on_map(state, builder)
    building = find_entity(world, builder.order.target)
    if builder.order.task == Task.BUILD and building.id and building.layer != Layer.OFF_MAP:
        queue_action(world, builder, ActionKind.BUILD)


def _put_on_map(state: GameState, builder: Entity) -> None:
    """If the ground has been taken since the plan was made, the plan is cancelled and refunded."""
    world = state.world
    plan = find_entity(world, builder.order.target)
    tiles = tiles_under(state, plan)
    occupants = [find_entity(world, world.occupant[tile]) for tile in tiles]
    if stats_of(world, plan).role == EntityRole.GATE:
        is_free = all(each.id == 0 or is_own_wall(state, plan.player, each) for each in occupants)
    else:
        is_free = not any(each.id for each in occupants)
    if not is_free:
        refund(state, plan.player, state.python_state.foundations_paid.pop(plan.id))
        remove_entity(world, plan)
    elif _would_trap(state, plan, tiles):
        abandon_order(world, builder)
    else:
        for wall in (each for each in occupants if each.id):
            remove_entity(world, wall)
        set_layer(world, plan, Layer.NONE)
        refresh_derived_state(state)
        move_aside(world, 0)


def tiles_under(state: GameState, entity: Entity) -> list[int]:
    corner, columns, rows = footprint_of(state.world, entity)
    return [corner + row * STRIDE + column for row in range(rows) for column in range(columns)]


def is_own_wall(state: GameState, player: int, piece: Entity) -> bool:
    return piece.player == player and piece.finished and stats_of(state.world, piece).role == EntityRole.WALL


def _would_trap(state: GameState, plan: Entity, tiles: list[int]) -> bool:
    """Whether somebody on the site could not step off it."""
    world = state.world
    beside = {tile + step for tile in tiles for step in SIDE_STEPS} - {*tiles}
    inside, outside = (reduce(or_, (world.open_to[tile] for tile in each)) for each in (tiles, beside))
    trapped = inside & ~outside & EVERY_MOVER
    if not trapped or has_trait(stats_of(world, plan), Trait.PASSABLE):
        return False
    slots = state.awake_slots()
    slots = slots[are_in(state.column("mover", slots), trapped) & (state.column("kind", slots) != EntityKind.BUILDING)]
    return bool(np.isin(state.tiles(slots), tiles).any())
