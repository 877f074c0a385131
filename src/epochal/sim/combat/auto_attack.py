"""Automatic attacks: the fights that a unit starts and ends by itself while idle, patrolling or attack-moving."""

from epochal.sim.combat.attack import engage
from epochal.sim.combat.targeting import can_harm, choose_foe, is_overkill
from epochal.sim.kernel.access import find_entity, has_bit, is_think_tick, stats_of
from epochal.sim.kernel.constants import THINK_TICKS, TICKS_PER_S, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import EntityKind, Layer, Posture, Rank, Route, Stance, Task
from epochal.sim.kernel.fog import is_visible
from epochal.sim.kernel.footprints import is_wall
from epochal.sim.kernel.geometry import gap_between, gap_to
from epochal.sim.kernel.move_requests import stop_moving
from epochal.sim.kernel.orders import RETURNS_TO_POST
from epochal.sim.kernel.traits import PEACEFUL_STANCES, is_in
from epochal.sim.kernel.world import World

NO_CHASE_TICKS = 30 * TICKS_PER_S
"""After failing to reach a foe, a unit chases none for this long."""
BREACH_SEARCH_RADIUS = 12 * TILE


def auto_attack(world: World, unit: Entity) -> bool:
    """Choose, keep or drop a foe, and attack it. Returns whether the unit spends this tick fighting."""
    foe = find_entity(world, unit.foe)
    was_fighting = unit.foe != 0
    needs_another = was_fighting and (foe.hp <= 0 or (unit.cooldown_us <= 0 and is_overkill(world, unit, foe)))
    if is_think_tick(world, unit) or needs_another:
        foe = _review_foe(world, unit, foe)
        # Otherwise a unit that gave up a foe during a detour would turn back, see it again, and repeat that for ever.
        if foe.id == 0 and unit.route == Route.LEGS and find_entity(world, unit.foe).hp > 0:
            unit.wary_until_tick = world.counters.tick + NO_CHASE_TICKS
        unit.foe = foe.id
    if foe.id != 0 and foe.layer != Layer.OFF_MAP:
        if engage(world, unit, foe, _may_chase(world, unit, foe), False):
            unit.returns_left = RETURNS_TO_POST
            return True
        if unit.route == Route.ENDED:
            unit.wary_until_tick = world.counters.tick + NO_CHASE_TICKS
        unit.foe = 0
    if was_fighting or unit.goal_id != 0:
        unit.foe = unit.goal_id = 0
        stop_moving(unit, Posture.RESTING)
    return False


def start_breach(world: World, unit: Entity) -> bool:
    """Make a unit whose goal is unreachable attack the nearest enemy wall. Returns whether it found one."""
    if is_in(unit.stance, PEACEFUL_STANCES):
        return False
    unit.wary_until_tick = 0
    unit.foe = choose_foe(world, unit, BREACH_SEARCH_RADIUS, True)
    return unit.foe != 0 and unit.foe != unit.order.target


def breach_is_stale(world: World, unit: Entity) -> bool:
    """Whether the map has changed since the unit turned on a wall, so that there may be a way through."""
    return unit.map_version != world.counters.map_version and unit.cooldown_us > 0


def _review_foe(world: World, unit: Entity, foe: Entity) -> Entity:
    stats = stats_of(world, unit)
    if stats.harms == 0 or is_in(unit.stance, PEACEFUL_STANCES):
        return world.entities[0]
    still_good = _is_worth_keeping(world, unit, foe)
    if (
        still_good
        and foe.kind != EntityKind.BUILDING
        and unit.route == Route.STILL
        and gap_between(unit, foe) <= stats.range
        and not is_overkill(world, unit, foe)
    ):
        return foe
    if _looks_for_foes(world, unit):
        is_on_detour = still_good and unit.route == Route.LEGS and foe.kind != EntityKind.BUILDING
        within = max(stats.sight, stats.range) if _is_free_to_move(world, unit) and not is_on_detour else stats.range
        nearest = find_entity(world, choose_foe(world, unit, within, False))
        keeps_building = still_good and foe.kind == EntityKind.BUILDING and unit.route == Route.LEGS
        is_better = nearest.kind != EntityKind.BUILDING or not (keeps_building or _can_retaliate(world, unit))
        if nearest.id != 0 and is_better and _may_engage(world, unit, nearest):
            return nearest
    attacker = find_entity(world, unit.attacker)
    if (not still_good or foe.kind == EntityKind.BUILDING) and _can_retaliate(world, unit):
        return attacker
    return foe if still_good else world.entities[0]


def _looks_for_foes(world: World, unit: Entity) -> bool:
    period = stats_of(world, unit).prey_every_ticks
    if period > 0 and (world.counters.tick + unit.phase) % period >= THINK_TICKS:
        return False
    return unit.stance != Stance.FIGHT_BACK or unit.order.task != Task.IDLE


def _is_worth_keeping(world: World, unit: Entity, foe: Entity) -> bool:
    if not can_harm(world, unit, foe):
        return False
    if has_bit(foe.hidden_from, unit.player):
        return world.counters.tick < unit.grudge_until_tick
    if is_wall(stats_of(world, foe)):
        return not breach_is_stale(world, unit)
    # A detour may lead out of sight of the foe. A unit that gave up there would turn back, see it again, and repeat
    # that. The last, straight part may be out of sight too, but a foe that stands still is where it was seen.
    return (
        foe.kind == EntityKind.BUILDING
        or unit.route == Route.LEGS
        or (unit.route == Route.DIRECT and not foe.was_walking)
        or world.counters.tick < unit.grudge_until_tick
        or is_visible(world, unit.player, foe.x, foe.y)
    )


def _can_retaliate(world: World, unit: Entity) -> bool:
    """Whether the unit was recently hit by an attacker that it can fight."""
    attacker = find_entity(world, unit.attacker)
    if world.counters.tick >= unit.grudge_until_tick or not can_harm(world, unit, attacker):
        return False
    return _may_engage(world, unit, attacker)


def _may_engage(world: World, unit: Entity, foe: Entity) -> bool:
    """Whether the foe may be chased or is in range.

    Without this check a unit could drop its foe for one that it may not chase, walk home, and set out again.
    """
    gap = gap_between(unit, foe)
    stats = stats_of(world, unit)
    return gap >= stats.min_range and (gap <= stats.range or _may_chase(world, unit, foe))


def _is_free_to_move(world: World, unit: Entity) -> bool:
    stats = stats_of(world, unit)
    is_posted = unit.stance == Stance.STAND_GROUND or (unit.stance == Stance.GUARD and stats.rank != Rank.MELEE)
    is_stationary = stats.speed == 0 or (is_posted and unit.order.task == Task.IDLE)
    return not is_stationary and world.counters.tick >= unit.wary_until_tick


def _may_chase(world: World, unit: Entity, foe: Entity) -> bool:
    if not _is_free_to_move(world, unit):
        return False
    if unit.stance == Stance.AGGRESSIVE or unit.order.task != Task.IDLE:
        return True
    return gap_to(foe, unit.post_x, unit.post_y) <= world.constants.leash + stats_of(world, unit).range
