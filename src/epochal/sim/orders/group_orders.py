"""Giving orders to many units at once."""

import numpy as np

from epochal.sim.kernel.access import find
from epochal.sim.kernel.constants import SLOTS, TICKS_PER_S
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Formation, Kind, Task
from epochal.sim.kernel.records import Integers, view
from epochal.sim.kernel.tiles import is_open, region_of, tile_at
from epochal.sim.orders.assign import give_orders, share_targets
from epochal.sim.orders.destinations import destinations, nearest_place
from epochal.sim.orders.reachability import reachable
from epochal.sim.python_state import Campaign
from epochal.sim.state import State


def send_to_place(state: State, units: Integers, task: Task, goal: Integers, *, queue: bool) -> None:
    """`units` belong to one player. They take the formation that most of them have."""
    formation = Formation(int(np.bincount(state.column("formation", units)).argmax()))
    starts = _last_places(state, units) if queue else state.places(units)
    if task == Task.MOVE and len(units) > 1:
        goal = _off_obstacles(state, find(state.world, int(units[0])), goal)
    places = destinations(state, units, starts, goal, formation)
    entries = state.entries[: len(units)]
    entries["id"], entries["target"] = units, 0
    entries["x"], entries["y"] = places.T
    pace = 0 if formation == Formation.NONE else int(state.stat("speed", units).min())
    give_orders(state.world, len(units), task, _new_group(state, units), pace, queue)


def send_to_targets(
    state: State, units: Integers, task: Task, targets: Integers, *, queue: bool, group: int = 0
) -> int:
    """Share the targets out, nearest first. Returns how many units found one that will do."""
    state.entries["id"][: len(units)] = units
    candidates = view(state.world.candidates)[: len(targets)]
    candidates["id"], candidates["index"] = targets, 0
    candidates["x"], candidates["y"] = state.places(targets).T
    share_targets(state.world, len(units), len(targets), task)
    matched = state.entries[: len(units)][state.entries["target"][: len(units)] != 0]
    state.entries[: len(matched)] = matched
    if len(matched) and not group:
        is_campaign = len(targets) > 1
        group = _new_group(state, units, always=is_campaign)
        if is_campaign:
            campaign = Campaign(task=task, group=group, units=matched["id"].tolist(), targets=targets.tolist())
            state.books.campaigns.append(campaign)
    give_orders(state.world, len(matched), task, group, 0, queue)
    return len(matched)


def stop(state: State, units: Integers) -> None:
    state.entries["id"][: len(units)] = units
    for field in ("x", "y", "target"):
        state.entries[field][: len(units)] = 0
    give_orders(state.world, len(units), Task.IDLE, 0, 0, False)


def still_wanting(state: State, task: int, targets: Integers) -> Integers:
    """The targets that are still to be killed, used up, filled, built or mended."""
    targets = state.living(targets)
    if task == Task.ATTACK:
        return np.asarray(targets[state.column("kind", targets) <= Kind.BUILDING])
    if task == Task.GATHER:
        return np.asarray(targets[state.column("amount", targets) > 0])
    if task == Task.POPULATE:
        return np.asarray(targets[state.column("populated", targets) < state.stat("populated_max", targets)])
    is_hurt = state.column("hp", targets) < state.column("max_hp", targets)
    return np.asarray(targets[is_hurt | (state.column("finished", targets) == 0)])


def press_campaigns(state: State) -> None:
    if state.books.campaigns and state.counters.tick % TICKS_PER_S == 0:
        state.books.campaigns = [campaign for campaign in state.books.campaigns if _press(state, campaign)]


def _press(state: State, campaign: Campaign) -> bool:
    """Send the members who have fallen idle to the targets that are left. Returns whether it goes on."""
    units = state.living(np.array(campaign.units, np.int64))
    orders = state.entities["order"][units % SLOTS]
    is_member = abs(orders["group"]) == campaign.group
    idle = units[is_member & (orders["task"] == Task.IDLE) & (state.column("foe", units) == 0)]
    if len(idle):
        targets = still_wanting(state, campaign.task, np.array(campaign.targets, np.int64))
        if not len(targets):
            return False
        # Attackers break through walls, and workers do not.
        if len(targets := targets if campaign.task == Task.ATTACK else reachable(state, idle, targets)):
            send_to_targets(state, idle, Task(campaign.task), targets, queue=False, group=campaign.group)
    return bool(is_member.any() or state.column("queued_count", units).any())


def _off_obstacles(state: State, leader: Entity, goal: Integers) -> Integers:
    """A group sent onto an obstacle gathers on a side of it that it can reach. One that attacks may break through."""
    if is_open(state.world, tile_at(*goal.tolist()), leader.player):
        return goal
    region = region_of(state.world, tile_at(leader.x, leader.y), leader.player)
    return nearest_place(state, leader.player, goal, region=region)


def _new_group(state: State, units: Integers, *, always: bool = False) -> int:
    if len(units) == 1 and not always:
        return 0
    state.counters.groups_formed += 1
    return state.counters.groups_formed


def _last_places(state: State, units: Integers) -> Integers:
    """Where each unit's orders so far leave it."""
    orders = state.entities["order"][units % SLOTS]
    has_queue = state.column("queued_count", units) > 0
    orders[has_queue] = view(state.world.queued)["order"][state.column("queued_last", units[has_queue])]
    return np.where(
        (orders["task"] == Task.IDLE)[:, None], state.places(units), np.column_stack([orders["x"], orders["y"]])
    )
