"""Compiled systems that assign orders and targets to the units in `world.batch`."""

from epochal.sim.combat.susceptibility import is_convertible
from epochal.sim.combat.targeting import can_harm
from epochal.sim.kernel.access import find_entity, stats_of
from epochal.sim.kernel.constants import TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Route, Task
from epochal.sim.kernel.geometry import length
from epochal.sim.kernel.move_requests import request_path
from epochal.sim.kernel.orders import give_order
from epochal.sim.kernel.runtime.compiler import system
from epochal.sim.kernel.tiles import can_reach
from epochal.sim.kernel.world import World

PAIRS_MAX = 8_000_000
"""Past this many pairs of unit and target, each unit considers an even sample of the targets."""
SHARING_COST = TILE // 2
"""Each unit already sent to a target makes it seem this much farther."""
UNREACHABLE_COST = 1000 * TILE


@system
def give_orders(world: World, count: int, task: int, group: int, pace: int, option: int, queue: bool) -> None:
    order = world.queued[0].order
    order.task = task
    order.group = group
    order.pace = pace
    order.option = option
    for index in range(count):
        row = world.batch[index]
        order.x = row.x
        order.y = row.y
        order.target = row.target
        give_order(world, find_entity(world, row.id), order, queue)


@system
def request_individual_paths(world: World, count: int) -> None:
    """Make each member of a group that gets no flow field search for its own path."""
    for index in range(count):
        unit = find_entity(world, world.batch[index].id)
        unit.goal_group = 0
        if unit.route == Route.NEEDS_FIELD:
            request_path(world, unit)


@system
def assign_targets(world: World, count: int, candidate_count: int, task: int) -> None:
    """Give each unit in the batch the best of `world.candidates` as its target, or 0 if none is suitable."""
    stride = 1 + count * candidate_count // PAIRS_MAX
    for index in range(count):
        row = world.batch[index]
        unit = find_entity(world, row.id)
        best = _best_candidate(world, unit, index % stride, candidate_count, stride, task)
        row.target = 0
        if best >= 0:
            chosen = world.candidates[best]
            chosen.index += 1
            row.target = chosen.id
            row.x = chosen.x
            row.y = chosen.y


@system
def mark_reachable(world: World, unit_id: int, candidate_count: int) -> None:
    """Set `index` to 1 in each of `world.candidates` that the unit can reach."""
    for index in range(candidate_count):
        candidate = world.candidates[index]
        if can_reach(world, find_entity(world, unit_id), find_entity(world, candidate.id)):
            candidate.index = 1


def _best_candidate(world: World, unit: Entity, first: int, end: int, stride: int, task: int) -> int:
    best = -1
    best_cost = 1 << 62
    for index in range(first, end, stride):
        candidate = world.candidates[index]
        cost = length(candidate.x - unit.x, candidate.y - unit.y) + candidate.index * SHARING_COST
        if cost >= best_cost:
            continue
        target = find_entity(world, candidate.id)
        if not can_reach(world, unit, target):
            cost += UNREACHABLE_COST
        if cost < best_cost and _suits(world, unit, target, task):
            best = index
            best_cost = cost
    return best


def _suits(world: World, unit: Entity, target: Entity, task: int) -> bool:
    if task == Task.GATHER:
        return stats_of(world, unit).gather_rate[stats_of(world, target).job] > 0
    if task == Task.CONVERT:
        return is_convertible(world, unit, target)
    return task != Task.ATTACK or can_harm(world, unit, target)
