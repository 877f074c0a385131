"""The gathering cycle: walk to the site, wait for room, gather a load, and carry it to a drop-off.

The site and the drop-off are looked up by id on every tick, so if either disappears at any point, the gatherer finds
another.
"""

from epochal.sim.economy.approach import approach, is_cut_off
from epochal.sim.economy.resource_search import has_room, is_workable, nearest_depot, next_site
from epochal.sim.kernel.access import find_entity, is_think_tick, stats_of
from epochal.sim.kernel.constants import PROGRESS_PER_RESOURCE, RATIO_ONE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import EntityKind, EntityRole, EventKind, Posture, ResourceFlow
from epochal.sim.kernel.events import emit
from epochal.sim.kernel.geometry import gap_to, scale
from epochal.sim.kernel.move_requests import stop_moving
from epochal.sim.kernel.orders import abandon_order, finish_order, release_claim
from epochal.sim.kernel.resource_ledger import drop_load, record_job_flow
from epochal.sim.kernel.tiles import can_reach
from epochal.sim.kernel.traits import MINING_JOBS, is_in
from epochal.sim.kernel.world import World

ALTERNATIVE_SITE_TILES = 5
"""A gatherer who is waiting at a full site goes this far to one that has room."""


def gather(world: World, unit: Entity) -> None:
    site = find_entity(world, unit.order.target)
    if unit.delivering:
        _deliver(world, unit)
    elif not is_workable(world, unit, site) or (unit.goal_id != site.id and not can_reach(world, unit, site)):
        _choose_next_site(world, unit)
    elif site.kind == EntityKind.ANIMAL:
        unit.foe = site.id
    elif approach(world, unit, site):
        _work_site(world, unit, site)
    else:
        release_claim(world, unit)
        if is_cut_off(unit):
            unit.goal_id = 0


def _choose_next_site(world: World, unit: Entity) -> None:
    release_claim(world, unit)
    unit.order.target = next_site(world, unit, world.constants.next_site_tiles) if unit.queued_count == 0 else 0
    if unit.order.target == 0 and unit.load > 0:
        unit.delivering = True
    elif unit.order.target == 0:
        finish_order(world, unit)


def _work_site(world: World, unit: Entity, site: Entity) -> None:
    unit.order.x = site.x
    unit.order.y = site.y
    if unit.claim == site.id:
        _gather_tick(world, unit, site)
    elif has_room(world, site):
        unit.claim = site.id
        site.workers += 1
        stop_moving(unit, Posture.ROOTED)
        jobs = world.rules[unit.player].jobs
        if jobs[unit.load_job].resource != jobs[unit.job].resource:
            drop_load(world, unit)
        unit.load_job = unit.job
        _gather_tick(world, unit, site)
    else:
        unit.posture = Posture.RESTING
        if is_think_tick(world, unit):
            unit.order.target = next_site(world, unit, ALTERNATIVE_SITE_TILES) or site.id


def _gather_tick(world: World, unit: Entity, site: Entity) -> None:
    job = world.rules[unit.player].jobs[unit.job]
    progress = unit.gather_progress + job.progress_per_tick
    unit.gather_progress = progress % PROGRESS_PER_RESOURCE
    amount = min(progress // PROGRESS_PER_RESOURCE, job.load - unit.load, site.amount)
    if amount > 0:
        unit.load += amount
        site.amount -= amount
        _report(world, EventKind.GATHERED, unit, amount)
        if site.amount == 0:
            emit(world, EventKind.DEPLETED, site)
            site.hp = max(site.hp, 1)
            world.pending_removal[world.pending_removal_count] = site.id
            world.pending_removal_count += 1
    if unit.load >= job.load:
        release_claim(world, unit)
        unit.delivering = True


def _deliver(world: World, unit: Entity) -> None:
    if find_entity(world, unit.depot).id == 0 or (is_cut_off(unit) and unit.goal_id == unit.depot):
        unit.depot = nearest_depot(world, unit)
        unit.goal_id = 0
    depot = find_entity(world, unit.depot)
    if depot.id == 0:
        abandon_order(world, unit)
    elif approach(world, unit, depot):
        bonus = scale(unit.load, _bonus_ratio(world, unit, depot), RATIO_ONE)
        record_job_flow(world, ResourceFlow.BONUS, unit, unit.load_job, bonus)
        amount = unit.load + bonus
        world.players[unit.player].stock[world.rules[unit.player].jobs[unit.load_job].resource] += amount
        _report(world, EventKind.DEPOSITED, unit, amount)
        unit.load = unit.depot = 0
        unit.delivering = False


def _bonus_ratio(world: World, unit: Entity, depot: Entity) -> int:
    """The bonus that the citizens who populate the drop-off add to a load."""
    constants = world.constants
    if stats_of(world, depot).role == EntityRole.GRANARY:
        return depot.populated * constants.farm_bonus_ratio_each
    if is_in(unit.load_job, MINING_JOBS) and gap_to(depot, unit.order.x, unit.order.y) <= constants.mine_bonus_radius:
        return constants.mine_bonus_ratio[depot.populated]
    return 0


def _report(world: World, event_kind: int, unit: Entity, amount: int) -> None:
    event = emit(world, event_kind, unit)
    event.amount = amount
    event.resource = world.rules[unit.player].jobs[unit.load_job].resource
