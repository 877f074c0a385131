"""A citizen's work on a building: raising it, repairing it, or moving in."""

from epochal.sim.economy.approach import approach, is_cut_off
from epochal.sim.kernel.access import find, stats_of
from epochal.sim.kernel.constants import TICK_US, WHOLE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Flow, Happening, Job, Role, Task
from epochal.sim.kernel.events import emit
from epochal.sim.kernel.ledger import declare
from epochal.sim.kernel.lifecycle import complete, refit
from epochal.sim.kernel.orders import abandon_order, finish_order
from epochal.sim.kernel.stats import RESOURCE_COUNT
from epochal.sim.kernel.world import World


def build(world: World, unit: Entity) -> None:
    building = find(world, unit.order.target)
    if building.id == 0 or (building.finished and building.hp >= building.max_hp):
        _leave_building(world, unit, building)
    elif not approach(world, unit, building):
        if is_cut_off(unit):
            abandon_order(world, unit)
    elif not building.finished:
        _raise(world, building)
    elif not _repair(world, unit, building):
        abandon_order(world, unit)


def populate(world: World, unit: Entity) -> None:
    building = find(world, unit.order.target)
    stats = stats_of(world, building)
    if building.populated >= stats.populated_max:
        finish_order(world, unit)
    elif is_cut_off(unit):
        abandon_order(world, unit)
    elif approach(world, unit, building):
        building.populated += 1
        if building.populated == stats.populated_max and stats.populates_into != 0:
            refit(world, building, stats.populates_into)
        emit(world, Happening.POPULATED, unit)
        world.fallen[world.fallen_count] = unit.id
        world.fallen_count += 1


def _leave_building(world: World, unit: Entity, building: Entity) -> None:
    """Whoever has built a farm, and has nothing else to do, farms."""
    if stats_of(world, building).role == Role.FARM and unit.queued_count == 0:
        unit.order.task = Task.GATHER
        unit.job = Job.FARM
    else:
        finish_order(world, unit)


def _work_tick(world: World, building: Entity, work_us: int) -> int:
    """The hit points that this much more work adds. They come from the running total, so no remainder is lost."""
    total_us = max(stats_of(world, building).build_us, 1)
    before = building.built_us * building.max_hp // total_us
    after = (building.built_us + work_us) * building.max_hp // total_us
    building.built_us = (building.built_us + work_us) % total_us
    return min(after - before, building.max_hp - building.hp)


def _raise(world: World, building: Entity) -> None:
    is_done = building.built_us + TICK_US >= stats_of(world, building).build_us
    building.hp += _work_tick(world, building, TICK_US)
    if is_done:
        complete(world, building)


def _repair(world: World, unit: Entity, building: Entity) -> bool:
    """Returns False, having changed no hit points, if the player cannot pay."""
    mended_hp = building.hp + _work_tick(world, building, TICK_US * world.constants.repair_speed_ratio // WHOLE)
    stock = world.players[unit.player].stock
    for resource in range(RESOURCE_COUNT):
        if stock[resource] < _repair_price(world, building, resource, mended_hp):
            return False
    for resource in range(RESOURCE_COUNT):
        price = _repair_price(world, building, resource, mended_hp)
        stock[resource] -= price
        declare(world, Flow.SPENT, resource, price)
    building.hp = mended_hp
    return True


def _repair_price(world: World, building: Entity, resource: int, mended_hp: int) -> int:
    """Rounded up, so that each whole resource is paid before the hit points that it buys."""
    whole = stats_of(world, building).cost[resource] * world.constants.repair_cost_ratio // WHOLE
    return -whole * building.hp // building.max_hp - (-whole * mended_hp // building.max_hp)
