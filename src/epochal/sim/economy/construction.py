"""A citizen's work on a building: constructing, repairing or populating it.

Each `go_to_` function walks there and queues an action, which the function after it carries out.
"""

from epochal.sim.economy.approach import approach
from epochal.sim.kernel.access import find_entity, has_bit, site_of, stats_of, work_of
from epochal.sim.kernel.constants import RATIO_ONE, TICK_US
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import ActionKind, EntityRole, EventKind, Job, Layer, ResourceFlow, Task
from epochal.sim.kernel.events import emit
from epochal.sim.kernel.lifecycle import apply_type, complete_building, queue_removal
from epochal.sim.kernel.move_requests import is_cut_off
from epochal.sim.kernel.orders import abandon_order, finish_order
from epochal.sim.kernel.queues import queue_action
from epochal.sim.kernel.resource_ledger import record_flow
from epochal.sim.kernel.stats import RESOURCE_COUNT
from epochal.sim.kernel.world import World

NEW_BUILDING_TICKS = 2
"""By then all who were sent to build it have seen that it is finished. Any who come later were sent to repair."""


def go_to_build(world: World, unit: Entity) -> None:
    building = find_entity(world, unit.order.target)
    if not has_bit(world.players[unit.player].friends, building.player):
        finish_order(world, unit)
    elif building.finished and building.hp >= building.max_hp:
        _leave_building(world, unit, building)
    elif approach(world, unit, building):
        is_planned = building.layer == Layer.OFF_MAP
        queue_action(world, unit, ActionKind.BEGIN_FOUNDATION if is_planned else ActionKind.BUILD)
    elif is_cut_off(unit):
        abandon_order(world, unit)


def build(world: World, unit: Entity) -> None:
    building = find_entity(world, unit.order.target)
    if not building.finished:
        _construct(world, building)
    elif building.hp < building.max_hp and not _repair(world, unit, building):
        abandon_order(world, unit)


def go_to_populate(world: World, unit: Entity) -> None:
    building = find_entity(world, unit.order.target)
    if not _has_room(world, building) or building.player != unit.player:
        finish_order(world, unit)
    elif is_cut_off(unit):
        abandon_order(world, unit)
    elif approach(world, unit, building):
        queue_action(world, unit, ActionKind.POPULATE)


def populate(world: World, unit: Entity) -> None:
    building = find_entity(world, unit.order.target)
    stats = stats_of(world, building)
    if _has_room(world, building):
        site_of(world, building).populated += 1
        if not _has_room(world, building) and stats.populates_into != 0:
            apply_type(world, building, stats.populates_into)
        emit(world, EventKind.POPULATED, unit)
        queue_removal(world, unit)


def _has_room(world: World, building: Entity) -> bool:
    return site_of(world, building).populated < stats_of(world, building).populated_max


def _leave_building(world: World, unit: Entity, building: Entity) -> None:
    """End a build order. A citizen with no queued order farms the farm that it built, or gathers near its drop-off."""
    stats = stats_of(world, building)
    is_free = unit.queued_count == 0 and building.player == unit.player
    is_new = world.counters.tick - NEW_BUILDING_TICKS <= site_of(world, building).worked_tick != 0
    if is_free and is_new and stats.accepts != 0 and world.constants.first_site_tiles > 0:
        queue_action(world, unit, ActionKind.FIND_FIRST_SITE)
    elif is_free and stats.role == EntityRole.FARM:
        unit.order.task = Task.GATHER
        work_of(world, unit).job = Job.FARM
    else:
        finish_order(world, unit)


def _add_work(world: World, building: Entity, work_us: int) -> int:
    """Add work to the building, and return the hit points that it earns.

    They are computed from the running total of work, so no remainder is lost.
    """
    site = site_of(world, building)
    total_us = max(stats_of(world, building).build_us, 1)
    before = site.built_us * building.max_hp // total_us
    after = (site.built_us + work_us) * building.max_hp // total_us
    site.built_us = (site.built_us + work_us) % total_us
    return min(after - before, building.max_hp - building.hp)


def _construct(world: World, building: Entity) -> None:
    is_done = site_of(world, building).built_us + TICK_US >= stats_of(world, building).build_us
    building.hp += _add_work(world, building, TICK_US)
    if is_done:
        complete_building(world, building)
        site_of(world, building).worked_tick = world.counters.tick


def _repair(world: World, unit: Entity, building: Entity) -> bool:
    """Repair for one tick. Returns False, with the hit points unchanged, if the player cannot pay."""
    repaired_hp = building.hp + _add_work(world, building, TICK_US * world.constants.repair_speed_ratio // RATIO_ONE)
    stock = world.players[unit.player].stock
    for resource in range(RESOURCE_COUNT):
        if stock[resource] < _repair_price(world, building, resource, repaired_hp):
            return False
    for resource in range(RESOURCE_COUNT):
        price = _repair_price(world, building, resource, repaired_hp)
        stock[resource] -= price
        record_flow(world, ResourceFlow.SPENT, resource, price)
    building.hp = repaired_hp
    return True


def _repair_price(world: World, building: Entity, resource: int, repaired_hp: int) -> int:
    """The cost in one resource of repairing up to `repaired_hp`.

    It is rounded up, so that each whole resource is paid before the hit points that it buys.
    """
    full_price = stats_of(world, building).cost[resource] * world.constants.repair_cost_ratio // RATIO_ONE
    return -full_price * building.hp // building.max_hp - (-full_price * repaired_hp // building.max_hp)
