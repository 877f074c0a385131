"""One unit attacking one foe: moving into range and striking."""

from epochal.sim.combat.targeting import is_behind_wall, is_overkill, wall_between
from epochal.sim.kernel.access import has_bit, stats_of
from epochal.sim.kernel.constants import HEADING_LENGTH, RATIO_ONE, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Lobbing, Posture, Queue, Route
from epochal.sim.kernel.footprints import is_wall
from epochal.sim.kernel.geometry import clamp, gap_between, gap_to, half_side, scale
from epochal.sim.kernel.move_requests import face, follow, set_goal, stop_moving
from epochal.sim.kernel.queues import enqueue
from epochal.sim.kernel.tiles import clamp_to_map
from epochal.sim.kernel.world import World

CLOSING_GAP = TILE
"""Within this distance of being in range, a unit cannot slip between units that are fighting."""
FLEE_DISTANCE = 6 * TILE
"""How far a unit withdraws from an attacker."""


def engage(world: World, unit: Entity, foe: Entity, may_move: bool, ordered: bool) -> bool:
    """Attack or approach the foe for one tick. Returns False if the unit cannot get in range, or is too near."""
    stats = stats_of(world, unit)
    gap = gap_between(unit, foe)
    if gap < stats.min_range:
        return False
    if gap <= stats.range and not is_behind_wall(world, unit, foe) and (ordered or _sees(unit, foe)):
        stop_moving(unit, Posture.FIGHTING)
        if is_ready_to_strike(world, unit, foe):
            strike(world, unit, foe)
        return True
    if not may_move or stats.speed == 0:
        return False
    if unit.route == Route.ENDED and not unit.cut_off:
        stop_moving(unit, Posture.RESTING)
    follow(world, unit, foe, unit.order.group if ordered else 0)
    unit.nearby_only = not (ordered or is_wall(stats_of(world, foe)))
    is_closing = unit.route == Route.DIRECT and not unit.cut_off and stats.range < gap < stats.range + CLOSING_GAP
    unit.posture = Posture.CLOSING if is_closing else Posture.CHASING
    if not ordered and unit.cut_off and gap_to(foe, unit.end_x, unit.end_y) > stats.range + unit.radius:
        # Even the nearest position that it can reach is out of range, so it does not walk there.
        unit.route = Route.ENDED
    return unit.route != Route.ENDED


def withdraw_from(world: World, unit: Entity, threat: Entity, distance: int) -> None:
    """Send the unit away from the threat, to a new post."""
    face(unit, unit.x - threat.x, unit.y - threat.y)
    x, y = clamp_to_map(
        world,
        unit.x + scale(unit.heading_x, distance, HEADING_LENGTH),
        unit.y + scale(unit.heading_y, distance, HEADING_LENGTH),
    )
    set_goal(world, unit, x, y, 0)
    unit.nearby_only = True
    unit.post_x = x
    unit.post_y = y


def _sees(unit: Entity, foe: Entity) -> bool:
    """A unit that knows of a cloaked attacker must go near enough to see it."""
    return not has_bit(foe.hidden_from, unit.player)


def is_ready_to_strike(world: World, unit: Entity, foe: Entity) -> bool:
    return unit.cooldown_us <= 0 and not is_overkill(world, unit, foe)


def strike(world: World, unit: Entity, foe: Entity) -> None:
    """Queue a shot, which `launch_shots` may still hold back."""
    stats = stats_of(world, unit)
    # The cooldown is zero or negative here. Adding to it carries over the part of a tick that the last reload left.
    unit.cooldown_us += scale(
        stats.reload_us, world.constants.lob_reload_ratio if unit.lobbing else RATIO_ONE, RATIO_ONE
    )
    target = foe
    if stats.lobs == Lobbing.WHEN_BLOCKED and not unit.lobbing and wall_between(world, unit, foe).id != 0:
        target = wall_between(world, unit, foe)
        unit.lobbing = True
    enqueue(world, unit, Queue.SHOTS, target.id)
    if unit.posture != Posture.FLYING:
        x, y = aim_at(unit, target)
        face(unit, x - unit.x, y - unit.y)


def aim_at(unit: Entity, target: Entity) -> tuple[int, int]:
    """The middle of a round target, or the nearest point of a square one."""
    half = half_side(target)
    return clamp(unit.x, target.x - half, target.x + half), clamp(unit.y, target.y - half, target.y + half)
