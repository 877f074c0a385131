"""Hands a command's orders to the units in `world.entries`."""

from epochal.sim.combat.targeting import can_harm
from epochal.sim.kernel.access import find
from epochal.sim.kernel.compiler import system
from epochal.sim.kernel.constants import TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Route, Task
from epochal.sim.kernel.geometry import length
from epochal.sim.kernel.navigation import request_plan
from epochal.sim.kernel.orders import give_order
from epochal.sim.kernel.tiles import can_reach
from epochal.sim.kernel.world import World

PAIRS_MAX = 8_000_000
"""Past this many pairs of unit and target, each unit considers an even sample of the targets."""
SHARING_COST = TILE // 2
"""Each unit already sent to a target makes it seem this much farther."""
UNREACHABLE_COST = 1000 * TILE


@system
def give_orders(world: World, count: int, task: int, group: int, pace: int, queue: bool) -> None:
    order = world.queued[0].order
    order.task = task
    order.group = group
    order.pace = pace
    for index in range(count):
        entry = world.entries[index]
        order.x = entry.x
        order.y = entry.y
        order.target = entry.target
        give_order(world, find(world, entry.id), order, queue)


@system
def plan_alone(world: World, count: int) -> None:
    """Make each member of a group that gets no flow field find its own way."""
    for index in range(count):
        unit = find(world, world.entries[index].id)
        unit.goal_group = 0
        if unit.route == Route.NEEDS_FIELD:
            request_plan(world, unit)


@system
def share_targets(world: World, count: int, candidate_count: int, task: int) -> None:
    """Give each entry the best of `world.candidates` as its target, or 0 if none will do."""
    stride = 1 + count * candidate_count // PAIRS_MAX
    for index in range(count):
        entry = world.entries[index]
        unit = find(world, entry.id)
        best = _best_candidate(world, unit, index % stride, candidate_count, stride, task)
        entry.target = 0
        if best >= 0:
            chosen = world.candidates[best]
            chosen.index += 1
            entry.target = chosen.id
            entry.x = chosen.x
            entry.y = chosen.y


@system
def mark_reachable(world: World, unit_id: int, candidate_count: int) -> None:
    """Set the `index` of each of `world.candidates` that the unit can walk up to."""
    for index in range(candidate_count):
        candidate = world.candidates[index]
        if can_reach(world, find(world, unit_id), find(world, candidate.id)):
            candidate.index = 1


def _best_candidate(world: World, unit: Entity, first: int, end: int, stride: int, task: int) -> int:
    best = -1
    best_cost = 1 << 62
    for index in range(first, end, stride):
        candidate = world.candidates[index]
        cost = length(candidate.x - unit.x, candidate.y - unit.y) + candidate.index * SHARING_COST
        if cost >= best_cost:
            continue
        target = find(world, candidate.id)
        if not can_reach(world, unit, target):
            cost += UNREACHABLE_COST
        if cost < best_cost and (task != Task.ATTACK or can_harm(world, unit, target)):
            best = index
            best_cost = cost
    return best
