"""Gives orders to groups of units, and sends units on to the next target of a command that has several."""

import numpy as np
from numpy.typing import NDArray

from epochal.sim.kernel.access import find_entity
from epochal.sim.kernel.constants import SLOTS, TICKS_PER_S
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Formation, Layer, Task
from epochal.sim.kernel.move_requests import facing_code
from epochal.sim.kernel.records import Integers, as_array
from epochal.sim.kernel.tiles import is_open, region_of, tile_at
from epochal.sim.kernel.traits import HARMABLE_KINDS, are_in
from epochal.sim.orders.assign import assign_targets, give_orders
from epochal.sim.orders.destinations import destinations, most_common, nearest_open_position
from epochal.sim.orders.reachability import reachable
from epochal.sim.python_state import MultiTargetOrder
from epochal.sim.state import GameState

HOSTILE_TASKS = (Task.ATTACK, Task.CONVERT)


def send_to_position(
    state: GameState, units: Integers, task: Task, goal: Integers, *, queue: bool, facing: Integers | None = None
) -> None:
    """Order one player's units to a position. Those on the ground, at sea, and in the air go as separate groups."""
    layers = state.stat("layer", units)
    for group in split_by(units, np.where(layers == Layer.UNDERWATER, Layer.WATER, layers)):
        _send_together(state, group, task, goal, facing, queue=queue)


def split_by(ids: Integers, keys: Integers) -> list[Integers]:
    return [ids] if keys.min() == keys.max() else [ids[keys == key] for key in np.unique(keys).tolist()]


def _send_together(
    state: GameState, units: Integers, task: Task, goal: Integers, facing: Integers | None, *, queue: bool
) -> None:
    """They take the formation that most of them have, and keep to the pace of the slowest."""
    formation = Formation(most_common(state.column("formation", units)))
    starts = _final_positions(state, units) if queue else state.positions(units)
    movers, speeds = state.column("mover", units), state.stat("speed", units)
    if task == Task.MOVE and len(units) > 1:
        leader = find_entity(state.world, int(units[movers == most_common(movers)][0]))
        goal = _goal_off_obstacles(state, leader, goal)
    positions = destinations(state, units, starts, goal, formation, facing)
    option = 0 if facing is None else facing_code(*facing.tolist())
    pace = int(speeds.min()) if speeds.min() < speeds.max() else 0
    # A flow field is for one mover.
    for rows in split_by(np.arange(len(units)), movers):
        batch = state.batch[: len(rows)]
        batch["id"], batch["target"] = units[rows], 0
        batch["x"], batch["y"] = positions[rows].T
        give_orders(state.world, len(rows), task, _new_group(state, rows), pace, option, queue)


def give_same_order(
    state: GameState, units: Integers, task: Task, position: Integers, target: int = 0, *, queue: bool, option: int = 0
) -> None:
    """Each finds its own path."""
    batch = state.batch[: len(units)]
    batch["id"], batch["x"], batch["y"], batch["target"] = units, position[0], position[1], target
    give_orders(state.world, len(units), task, 0, 0, option, queue)


def send_to_targets(
    state: GameState, units: Integers, task: Task, targets: Integers, *, queue: bool, group: int = 0
) -> int:
    """Assign the targets to the units, nearest first. Returns how many units were given a suitable one."""
    parts = split_by(units, state.column("mover", units))
    return sum(_assign_targets(state, each, task, targets, queue=queue, group=group) for each in parts)


def _assign_targets(
    state: GameState, units: Integers, task: Task, targets: Integers, *, queue: bool, group: int
) -> int:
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
    give_orders(state.world, len(matched), task, group, 0, 0, queue)
    return len(matched)


def stop_units(state: GameState, units: Integers) -> None:
    give_same_order(state, units, Task.IDLE, np.zeros(2, np.int64), queue=False)


def can_be_attacked(state: GameState, targets: Integers) -> NDArray[np.bool_]:
    is_on_map = state.column("layer", targets) != Layer.OFF_MAP
    return np.asarray(are_in(state.column("kind", targets), HARMABLE_KINDS) & is_on_map)


def remaining_targets(state: GameState, task: int, targets: Integers) -> Integers:
    """The targets on which the task is not done: those still to be killed, won, used up, filled, built or repaired."""
    targets = state.living(targets)
    if task in HOSTILE_TASKS:
        return np.asarray(targets[can_be_attacked(state, targets)])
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
        if order.task in HOSTILE_TASKS:
            friends = state.world.players[int(state.column("player", idle)[0])].friends
            targets = targets[~are_in(state.column("player", targets), friends)]
        if not len(targets):
            return False
        # Attackers break through walls or reach over them, and workers do not.
        if len(targets := targets if order.task in HOSTILE_TASKS else reachable(state, idle, targets)):
            send_to_targets(state, idle, Task(order.task), targets, queue=False, group=order.group)
    return bool(is_member.any() or state.column("queued_count", units).any())


def _goal_off_obstacles(state: GameState, leader: Entity, goal: Integers) -> Integers:
    """Move a group's goal off an obstacle, to a side of it that the leader can reach.

    This is only for a plain move, because a group that attacks may break through.
    """
    if is_open(state.world, tile_at(*goal.tolist()), leader.mover):
        return goal
    region = region_of(state.world, tile_at(leader.x, leader.y), leader.mover)
    return nearest_open_position(state, leader.mover, goal, region=region)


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
