"""Gives orders to groups of units, and sends units on to the next target of a command that has several."""

import numpy as np

from epochal.sim.kernel.access import find_entity
from epochal.sim.kernel.constants import SLOTS, TICKS_PER_S
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Formation, Task
from epochal.sim.kernel.records import Integers, as_array
from epochal.sim.kernel.tiles import is_open, region_of, tile_at
from epochal.sim.kernel.traits import HARMABLE_KINDS, are_in
from epochal.sim.orders.assign import assign_targets, give_orders
from epochal.sim.orders.destinations import destinations, nearest_open_position
from epochal.sim.orders.reachability import reachable
from epochal.sim.python_state import MultiTargetOrder
from epochal.sim.state import GameState


def send_to_position(state: GameState, units: Integers, task: Task, goal: Integers, *, queue: bool) -> None:
    """Order one player's units to a position. They take the formation that most of them have."""
    formation = Formation(int(np.bincount(state.column("formation", units)).argmax()))
    starts = _final_positions(state, units) if queue else state.positions(units)
    if task == Task.MOVE and len(units) > 1:
        goal = _goal_off_obstacles(state, find_entity(state.world, int(units[0])), goal)
    positions = destinations(state, units, starts, goal, formation)
    batch = state.batch[: len(units)]
    batch["id"], batch["target"] = units, 0
    batch["x"], batch["y"] = positions.T
    pace = 0 if formation == Formation.NONE else int(state.stat("speed", units).min())
    give_orders(state.world, len(units), task, _new_group(state, units), pace, queue)


def send_to_targets(
    state: GameState, units: Integers, task: Task, targets: Integers, *, queue: bool, group: int = 0
) -> int:
    """Assign the targets to the units, nearest first. Returns how many units were given a suitable one."""
    state.batch["id"][: len(units)] = units
    candidates = as_array(state.world.candidates)[: len(targets)]
    candidates["id"], candidates["index"] = targets, 0
    candidates["x"], candidates["y"] = state.positions(targets).T
    assign_targets(state.world, len(units), len(targets), task)
    matched = state.batch[: len(units)][state.batch["target"][: len(units)] != 0]
    state.batch[: len(matched)] = matched
    if len(matched) and not group:
        is_multi_target = len(targets) > 1
        group = _new_group(state, units, always=is_multi_target)
        if is_multi_target:
            order = MultiTargetOrder(task=task, group=group, units=matched["id"].tolist(), targets=targets.tolist())
            state.python_state.multi_target_orders.append(order)
    give_orders(state.world, len(matched), task, group, 0, queue)
    return len(matched)


def stop_units(state: GameState, units: Integers) -> None:
    state.batch["id"][: len(units)] = units
    for field in ("x", "y", "target"):
        state.batch[field][: len(units)] = 0
    give_orders(state.world, len(units), Task.IDLE, 0, 0, False)


def remaining_targets(state: GameState, task: int, targets: Integers) -> Integers:
    """The targets on which the task is not done: those still to be killed, used up, filled, built or repaired."""
    targets = state.living(targets)
    if task == Task.ATTACK:
        return np.asarray(targets[are_in(state.column("kind", targets), HARMABLE_KINDS)])
    if task == Task.GATHER:
        return np.asarray(targets[state.column("amount", targets) > 0])
    if task == Task.POPULATE:
        return np.asarray(targets[state.column("populated", targets) < state.stat("populated_max", targets)])
    is_hurt = state.column("hp", targets) < state.column("max_hp", targets)
    return np.asarray(targets[is_hurt | (state.column("finished", targets) == 0)])


def update_multi_target_orders(state: GameState) -> None:
    if state.python_state.multi_target_orders and state.counters.tick % TICKS_PER_S == 0:
        state.python_state.multi_target_orders = [
            order for order in state.python_state.multi_target_orders if _reassign_idle(state, order)
        ]


def _reassign_idle(state: GameState, order: MultiTargetOrder) -> bool:
    """Send the order's idle units to its remaining targets. Returns whether the order is still in progress."""
    units = state.living(np.array(order.units, np.int64))
    orders = state.entities["order"][units % SLOTS]
    is_member = abs(orders["group"]) == order.group
    idle = units[is_member & (orders["task"] == Task.IDLE) & (state.column("foe", units) == 0)]
    if len(idle):
        targets = remaining_targets(state, order.task, np.array(order.targets, np.int64))
        if not len(targets):
            return False
        # Attackers break through walls, and workers do not.
        if len(targets := targets if order.task == Task.ATTACK else reachable(state, idle, targets)):
            send_to_targets(state, idle, Task(order.task), targets, queue=False, group=order.group)
    return bool(is_member.any() or state.column("queued_count", units).any())


def _goal_off_obstacles(state: GameState, leader: Entity, goal: Integers) -> Integers:
    """Move a group's goal off an obstacle, to a side of it that the leader can reach.

    This is only for a plain move, because a group that attacks may break through.
    """
    if is_open(state.world, tile_at(*goal.tolist()), leader.player):
        return goal
    region = region_of(state.world, tile_at(leader.x, leader.y), leader.player)
    return nearest_open_position(state, leader.player, goal, region=region)


def _new_group(state: GameState, units: Integers, *, always: bool = False) -> int:
    if len(units) == 1 and not always:
        return 0
    state.counters.groups_formed += 1
    return state.counters.groups_formed


def _final_positions(state: GameState, units: Integers) -> Integers:
    """Where each unit will be after the orders that it already has."""
    orders = state.entities["order"][units % SLOTS]
    has_queue = state.column("queued_count", units) > 0
    orders[has_queue] = as_array(state.world.queued)["order"][state.column("queued_last", units[has_queue])]
    return np.where(
        (orders["task"] == Task.IDLE)[:, None], state.positions(units), np.column_stack([orders["x"], orders["y"]])
    )
