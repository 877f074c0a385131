"""A unit's current order, and its queue of later orders.

Every change of order goes through `_begin`, which clears all state left by the last order. So a unit obeys at once
whatever it was doing, even waiting its turn at a mine, and never keeps a claim on a site that it has left.
"""

from epochal.sim.kernel.access import cargo_of, caster_of, find_entity, site_of, stats_of, work_of
from epochal.sim.kernel.constants import THINK_TICKS
from epochal.sim.kernel.entity import Entity, Order
from epochal.sim.kernel.enums import ActionKind, Posture, Queue, Task
from epochal.sim.kernel.move_requests import stop_moving
from epochal.sim.kernel.queues import enqueue, queue_action
from epochal.sim.kernel.world import World

RETURNS_TO_POST = 3
CARRIER_WAIT_TICKS = 3 * THINK_TICKS
"""A transport stops waiting when no passenger on the way to it has asked it to for this long."""


def give_order(world: World, unit: Entity, order: Order, queue: bool) -> None:
    if queue and unit.order.task != Task.IDLE:
        _append(world, unit, order)
    else:
        clear_order_queue(world, unit)
        unit.order = order
        _begin(world, unit)


def finish_order(world: World, unit: Entity) -> None:
    """Go on to the next order, or stand idle."""
    if unit.queued_count > 0:
        unit.order = world.queued[unit.queued_first].order
        _drop_first(world, unit)
    else:
        unit.order.task = Task.IDLE
        unit.order.pace = 0
    _begin(world, unit)


def abandon_order(world: World, unit: Entity) -> None:
    """Finish an order that cannot be carried out.

    The unit leaves its group, so that it is not given the order again.
    """
    unit.order.group = 0
    finish_order(world, unit)


def suspend_orders(world: World, unit: Entity) -> None:
    """End the current order, and keep the queued ones for the next `finish_order`."""
    unit.order.task = Task.IDLE
    unit.order.group = unit.order.pace = 0
    _begin(world, unit)


def clear_order_queue(world: World, unit: Entity) -> None:
    while unit.queued_count > 0:
        _drop_first(world, unit)


def release_claim(world: World, unit: Entity) -> None:
    """Stop counting the unit as a worker at its site. This writes to the site, unlike `leave_site`."""
    work = work_of(world, unit)
    site = find_entity(world, work.claim)
    if site.id != 0:
        site_of(world, site).workers -= 1
    work.claim = 0


def leave_site(world: World, unit: Entity) -> None:
    if work_of(world, unit).claim != 0:
        queue_action(world, unit, ActionKind.RELEASE_CLAIM)


def _begin(world: World, unit: Entity) -> None:
    leave_site(world, unit)
    stop_moving(unit, Posture.RESTING)
    work = work_of(world, unit)
    unit.foe = unit.goal_id = unit.attacker = unit.wary_until_tick = work.depot = work.patient = 0
    work.delivering = unit.lobbing = False
    if stats_of(world, unit).conversion != 0:
        caster_of(world, unit).subject = 0
    unit.post_x = unit.x
    unit.post_y = unit.y
    unit.returns_left = RETURNS_TO_POST
    if unit.order.task == Task.GATHER:
        work.job = stats_of(world, find_entity(world, unit.order.target)).job
        jobs = world.constants.jobs
        is_same_resource = jobs[work.load_job].resource == jobs[work.job].resource
        work.delivering = is_same_resource and work.load > 0 and work.load >= jobs[work.job].load
    elif unit.order.task == Task.MEET:
        cargo_of(world, unit).waits_until_tick = world.counters.tick + CARRIER_WAIT_TICKS


def _append(world: World, unit: Entity, order: Order) -> None:
    counters = world.counters
    link = counters.queued_free
    if link == 0:
        counters.queued_used += 1
        link = counters.queued_used
    counters.queued_free = world.queued[link].next
    counters.queued_count += 1
    world.queued[link].order = order
    world.queued[link].next = 0
    if unit.queued_count == 0:
        unit.queued_first = link
    else:
        world.queued[unit.queued_last].next = link
    unit.queued_last = link
    unit.queued_count += 1


def _drop_first(world: World, unit: Entity) -> None:
    link = unit.queued_first
    unit.queued_first = world.queued[link].next
    unit.queued_count -= 1
    enqueue(world, unit, Queue.FREE_LINKS, link)
