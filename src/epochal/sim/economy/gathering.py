"""The gathering cycle: walk to the site, wait for room, gather a load, and carry it to a drop-off.

The site and the drop-off are looked up by id on every tick, so if either disappears at any point, the gatherer finds
another.
"""

from epochal.sim.economy.approach import approach
from epochal.sim.economy.resource_search import ASK_AGAIN, has_room, is_workable, nearest_depot, next_site
from epochal.sim.kernel.access import find_entity, is_think_tick, site_of, stats_of, work_of
from epochal.sim.kernel.constants import PROGRESS_PER_RESOURCE, RATIO_ONE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import (
    ActionKind,
    EntityKind,
    EntityRole,
    EventKind,
    Job,
    Posture,
    ResourceFlow,
    Stance,
    Task,
)
from epochal.sim.kernel.events import emit
from epochal.sim.kernel.geometry import gap_between, gap_to, scale
from epochal.sim.kernel.lifecycle import queue_removal
from epochal.sim.kernel.move_requests import is_cut_off, stop_moving
from epochal.sim.kernel.orders import abandon_order, finish_order, give_order, leave_site, release_claim
from epochal.sim.kernel.queues import queue_action
from epochal.sim.kernel.resource_ledger import drop_load, record_job_flow
from epochal.sim.kernel.stats import JOB_SLOTS
from epochal.sim.kernel.tiles import can_reach
from epochal.sim.kernel.traits import MINING_JOBS, is_in
from epochal.sim.kernel.world import World

ALTERNATIVE_SITE_TILES = 5
"""A gatherer who is waiting at a full site goes this far to one that has room."""


def gather(world: World, unit: Entity) -> None:
    """Walk for one tick, or queue the action that is due. The other public functions here carry those out."""
    work = work_of(world, unit)
    site = find_entity(world, unit.order.target)
    attacker = find_entity(world, unit.attacker)
    is_hit = attacker.hp > 0 and world.counters.tick < unit.grudge_until_tick
    if unit.stance == Stance.SCOUT and is_hit and (attacker.kind != EntityKind.ANIMAL or work.job != Job.HUNT):
        abandon_order(world, unit)
        unit.attacker = attacker.id
    elif work.delivering:
        _carry_load(world, unit)
    elif not is_workable(world, unit, site) or (unit.goal_id != site.id and not can_reach(world, unit, site)):
        queue_action(world, unit, ActionKind.FIND_SITE)
    elif site.kind == EntityKind.ANIMAL:
        unit.foe = site.id
    elif approach(world, unit, site):
        queue_action(world, unit, ActionKind.WORK_SITE)
    else:
        leave_site(world, unit)
        if is_cut_off(unit):
            unit.goal_id = 0


def _carry_load(world: World, unit: Entity) -> None:
    depot = find_entity(world, work_of(world, unit).depot)
    if depot.player != unit.player or (is_cut_off(unit) and unit.goal_id == depot.id):
        queue_action(world, unit, ActionKind.FIND_DEPOT)
    elif approach(world, unit, depot):
        queue_action(world, unit, ActionKind.DEPOSIT)


def choose_next_site(world: World, unit: Entity) -> None:
    release_claim(world, unit)
    unit.order.target = next_site(world, unit, world.constants.next_site_tiles) if unit.queued_count == 0 else 0
    if unit.order.target == 0 and work_of(world, unit).load > 0:
        work_of(world, unit).delivering = True
    elif unit.order.target == 0:
        finish_order(world, unit)


def choose_first_site(world: World, unit: Entity) -> None:
    """Set a citizen who has built a drop-off to the nearest work there, if there is any."""
    work = work_of(world, unit)
    best = world.entities[0]
    depot = find_entity(world, unit.order.target)
    for job in range(JOB_SLOTS):
        if (
            job != Job.HUNT
            and is_in(job, stats_of(world, depot).accepts)
            and stats_of(world, unit).gather_rate[job] > 0
        ):
            work.job = job
            site = find_entity(world, next_site(world, unit, world.constants.first_site_tiles))
            if site.id != 0 and (best.id == 0 or gap_between(depot, site) < gap_between(depot, best)):
                best = site
    if best.id == 0:
        finish_order(world, unit)
        return
    unit.order.task = Task.GATHER
    unit.order.target = best.id
    unit.order.group = 0
    give_order(world, unit, unit.order, False)


def choose_depot(world: World, unit: Entity) -> None:
    found = nearest_depot(world, unit)
    if found == 0:
        abandon_order(world, unit)
    elif found != ASK_AGAIN:
        work_of(world, unit).depot = found
        unit.goal_id = 0
        if approach(world, unit, find_entity(world, found)):
            deposit(world, unit)


def work_site(world: World, unit: Entity) -> None:
    work = work_of(world, unit)
    site = find_entity(world, unit.order.target)
    unit.order.x = site.x
    unit.order.y = site.y
    if work.claim == site.id:
        _gather_tick(world, unit, site)
    elif has_room(world, site):
        work.claim = site.id
        site_of(world, site).workers += 1
        stop_moving(unit, Posture.ROOTED)
        jobs = world.constants.jobs
        if jobs[work.load_job].resource != jobs[work.job].resource or work.load > jobs[work.job].load:
            drop_load(world, unit)
        work.load_job = work.job
        _gather_tick(world, unit, site)
    else:
        unit.posture = Posture.RESTING
        if is_think_tick(world, unit):
            unit.order.target = next_site(world, unit, ALTERNATIVE_SITE_TILES) or site.id


def _gather_tick(world: World, unit: Entity, site: Entity) -> None:
    work = work_of(world, unit)
    contents = site_of(world, site)
    full_load = world.constants.jobs[work.job].load
    progress = work.gather_progress + stats_of(world, unit).gather_rate[work.job]
    work.gather_progress = progress % PROGRESS_PER_RESOURCE
    amount = min(progress // PROGRESS_PER_RESOURCE, full_load - work.load, contents.amount)
    if amount > 0:
        work.load += amount
        contents.amount -= amount
        contents.worked_tick = world.counters.tick
        _report(world, EventKind.GATHERED, unit, amount)
        if contents.amount == 0:
            emit(world, EventKind.DEPLETED, site)
            site.hp = max(site.hp, 1)
            queue_removal(world, site)
    if work.load >= full_load:
        release_claim(world, unit)
        work.delivering = True


def deposit(world: World, unit: Entity) -> None:
    work = work_of(world, unit)
    bonus = scale(work.load, _bonus_ratio(world, unit, find_entity(world, work.depot)), RATIO_ONE)
    record_job_flow(world, ResourceFlow.BONUS, work.load_job, bonus)
    amount = work.load + bonus
    world.players[unit.player].stock[world.constants.jobs[work.load_job].resource] += amount
    _report(world, EventKind.DEPOSITED, unit, amount)
    work.load = work.depot = 0
    work.delivering = False


def _bonus_ratio(world: World, unit: Entity, depot: Entity) -> int:
    """The bonus that the citizens who populate the drop-off add to a load."""
    constants = world.constants
    populated = site_of(world, depot).populated
    if stats_of(world, depot).role == EntityRole.GRANARY:
        return populated * constants.farm_bonus_ratio_each
    is_mined = is_in(work_of(world, unit).load_job, MINING_JOBS)
    if is_mined and gap_to(depot, unit.order.x, unit.order.y) <= constants.mine_bonus_radius:
        return constants.mine_bonus_ratio[populated]
    return 0


def _report(world: World, event_kind: int, unit: Entity, amount: int) -> None:
    event = emit(world, event_kind, unit)
    event.amount = amount
    event.resource = world.constants.jobs[work_of(world, unit).load_job].resource
