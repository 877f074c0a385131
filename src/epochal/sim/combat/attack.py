"""One unit against one foe: closing in, backing off and striking."""

from epochal.sim.combat.targeting import is_sheltered, wall_between
from epochal.sim.kernel.access import stats_of
from epochal.sim.kernel.constants import HEADING, SHOTS_MAX, TILE, WHOLE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Happening, Lobbing, Posture, Route
from epochal.sim.kernel.events import emit
from epochal.sim.kernel.footprints import is_wall
from epochal.sim.kernel.geometry import clamp, gap_between, gap_to, half_side, length, scale
from epochal.sim.kernel.navigation import follow, halt, head_for
from epochal.sim.kernel.tiles import on_map
from epochal.sim.kernel.world import World
from epochal.sim.movement.steering import face

CLOSING_GAP = TILE
"""From this far outside its range, a unit no longer slips between those who fight."""


def engage(world: World, unit: Entity, foe: Entity, may_move: bool, ordered: bool) -> bool:
    """Spend this tick on the foe. False if the unit cannot get at it."""
    stats = stats_of(world, unit)
    gap = gap_between(unit, foe)
    if stats.min_range <= gap <= stats.range and not is_sheltered(world, unit, foe):
        halt(unit, Posture.FIGHTING)
        if unit.cooldown_us <= 0 and world.counters.shot_count < SHOTS_MAX:
            _strike(world, unit, foe)
        return True
    if not may_move or stats.speed == 0:
        return False
    if gap < stats.min_range:
        return not is_sheltered(world, unit, foe) and _back_away(world, unit, foe, stats.min_range - gap + TILE)
    if unit.route == Route.ENDED and not unit.cut_off:
        halt(unit, Posture.RESTING)
    follow(world, unit, foe, unit.order.group if ordered else 0)
    unit.nearby_only = not (ordered or is_wall(stats_of(world, foe)))
    is_closing = unit.route == Route.DIRECT and not unit.cut_off and stats.range < gap < stats.range + CLOSING_GAP
    unit.posture = Posture.CLOSING if is_closing else Posture.CHASING
    if not ordered and unit.cut_off and gap_to(foe, unit.end_x, unit.end_y) > stats.range + unit.radius:
        # Even the nearest place that it can reach is out of range, so the walk would be for nothing.
        unit.route = Route.ENDED
    return unit.route != Route.ENDED


def run_from(world: World, unit: Entity, threat: Entity, distance: int) -> None:
    face(unit, unit.x - threat.x, unit.y - threat.y)
    x, y = on_map(
        world, unit.x + scale(unit.heading_x, distance, HEADING), unit.y + scale(unit.heading_y, distance, HEADING)
    )
    head_for(world, unit, x, y, 0)
    unit.nearby_only = True


def _back_away(world: World, unit: Entity, foe: Entity, distance: int) -> bool:
    if unit.route == Route.STILL or unit.goal_id != 0:
        run_from(world, unit, foe, distance)
        # With its back to the edge of the map, it has nowhere to go.
        return length(unit.goal_x - foe.x, unit.goal_y - foe.y) > length(unit.x - foe.x, unit.y - foe.y) + TILE // 4
    if unit.route == Route.ENDED:
        halt(unit, Posture.RESTING)
        return not unit.cut_off
    return True


def _strike(world: World, unit: Entity, foe: Entity) -> None:
    stats = stats_of(world, unit)
    # Added, not set: the cooldown is what the last reload overshot by, and the remainder must carry.
    unit.cooldown_us += scale(stats.reload_us, world.constants.lob_reload_ratio if unit.lobbing else WHOLE, WHOLE)
    target = foe
    if stats.lobs == Lobbing.WHEN_BLOCKED and not unit.lobbing and wall_between(world, unit, foe).id != 0:
        target = wall_between(world, unit, foe)
        unit.lobbing = True
    half = half_side(target)
    shot = world.shots[world.counters.shot_count]
    world.counters.shot_count += 1
    shot.x = clamp(unit.x, target.x - half, target.x + half)
    shot.y = clamp(unit.y, target.y - half, target.y + half)
    shot.target = target.id
    shot.source = unit.id
    shot.source_tag = unit.tag
    shot.source_type = unit.type
    shot.source_player = unit.player
    shot.from_x = unit.x
    shot.from_y = unit.y
    shot.lands_tick = world.counters.tick
    if stats.shot_speed > 0:
        shot.lands_tick += scale(length(shot.x - unit.x, shot.y - unit.y), 1, stats.shot_speed)
    face(unit, shot.x - unit.x, shot.y - unit.y)
    emit(world, Happening.FIRED, unit)
