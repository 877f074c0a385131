"""Automatic target selection: the nearest foe that a unit can see and harm, and any unit before a building."""

from epochal.sim.combat.damage import is_harmable
from epochal.sim.kernel.access import find_entity, has_bit, has_trait, stats_of
from epochal.sim.kernel.constants import EVERY_PLAYER, TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import EntityKind, Lobbing
from epochal.sim.kernel.fog import is_visible
from epochal.sim.kernel.footprints import is_wall
from epochal.sim.kernel.geometry import gap_between, length
from epochal.sim.kernel.spatial_index import FOOTPRINT_MARGIN, bodies_near, players_near, rows_near
from epochal.sim.kernel.terrain import SHOTS_BIT
from epochal.sim.kernel.tiles import can_reach, first_closed_tile
from epochal.sim.kernel.traits import Trait
from epochal.sim.kernel.world import World

ARMED_BUILDING_PENALTY = 100 * TILE
BUILDING_PENALTY = 200 * TILE
NO_FOE_SCORE = 400 * TILE


def can_harm(world: World, unit: Entity, target: Entity) -> bool:
    # A target may become a friend, by conversion or by diplomacy.
    is_friend = has_bit(world.players[unit.player].friends, target.player)
    return is_harmable(target) and not is_friend and has_bit(stats_of(world, unit).harms, target.family)


def is_overkill(world: World, unit: Entity, target: Entity) -> bool:
    """Whether the shots that are in the air will kill the target before one of this unit's arrives."""
    stats = stats_of(world, unit)
    return stats.shot_speed > 0 and stats.splash == 0 and target.incoming >= target.hp


def wall_between(world: World, unit: Entity, target: Entity) -> Entity:
    """The wall that a flat shot would hit, or the null entity. A wall is not shielded by the pieces beside it."""
    if world.counters.wall_count == 0 or is_wall(stats_of(world, target)):
        return world.entities[0]
    if has_trait(stats_of(world, unit), Trait.AIRBORNE) or has_trait(stats_of(world, target), Trait.AIRBORNE):
        return world.entities[0]
    return find_entity(world, world.occupant[first_closed_tile(world, unit.x, unit.y, target.x, target.y, SHOTS_BIT)])


def is_behind_wall(world: World, unit: Entity, target: Entity) -> bool:
    return stats_of(world, unit).lobs == Lobbing.NEVER and wall_between(world, unit, target).id != 0


def choose_foe(world: World, unit: Entity, within: int, breaching: bool) -> int:
    """The id of the best foe whose gap from the unit is at most `within`, or 0. With `breaching`, only walls count."""
    enemies = EVERY_PLAYER if unit.kind == EntityKind.ANIMAL else world.players[unit.player].enemies
    reach = within + unit.radius + FOOTPRINT_MARGIN
    if players_near(world, unit.x, unit.y, reach) & enemies == 0:
        return 0
    harms = stats_of(world, unit).harms
    best = 0
    best_score = NO_FOE_SCORE
    first_row, end_row = rows_near(world, unit.y, reach)
    # Rows are searched outwards from the unit's own, so that a near foe soon shrinks the search.
    for step in range(2 * (end_row - first_row)):
        row = unit.y // TILE + (step + 1) // 2 * (1 if step & 1 else -1)
        if (step - 1) // 2 * TILE > reach:
            break
        first, end = bodies_near(world, row, unit.x, reach) if first_row <= row < end_row else (0, 0)
        for index in range(first, end):
            body = world.bodies[index]
            dx = body.x - unit.x
            dy = body.y - unit.y
            if has_bit(enemies, body.player) and dx * dx + dy * dy < reach * reach and has_bit(harms, body.family):
                candidate = world.entities[body.slot]
                score = _score(world, unit, candidate, within)
                if score < best_score and _is_attackable(world, unit, candidate, breaching):
                    best = candidate.id
                    best_score = score
                    reach = min(reach, score)
    return best


def _is_attackable(world: World, unit: Entity, candidate: Entity, breaching: bool) -> bool:
    """Whether the unit can get to attack the candidate.

    A ranged unit may come within range of a foe that it cannot walk to, but a wall to be breached must be reachable.
    """
    stats = stats_of(world, unit)
    if unit.kind == EntityKind.ANIMAL and candidate.kind == EntityKind.BUILDING:
        return False
    if is_wall(stats_of(world, candidate)) != breaching or is_behind_wall(world, unit, candidate):
        return False
    if gap_between(unit, candidate) <= stats.range or (stats.shot_speed > 0 and not breaching):
        return True
    return can_reach(world, unit, candidate)


def _score(world: World, unit: Entity, candidate: Entity, within: int) -> int:
    """The candidate's rank as a target; lower is better.

    For a unit it is the distance, so nothing farther can beat it.
    """
    gap = gap_between(unit, candidate)
    if gap > within or gap < stats_of(world, unit).min_range or not can_harm(world, unit, candidate):
        return NO_FOE_SCORE
    if is_overkill(world, unit, candidate) or has_bit(candidate.hidden_from, unit.player):
        return NO_FOE_SCORE
    if gap > stats_of(world, unit).sight and not is_visible(world, unit.player, candidate.x, candidate.y):
        return NO_FOE_SCORE
    distance = length(candidate.x - unit.x, candidate.y - unit.y)
    if candidate.kind != EntityKind.BUILDING:
        return distance
    stats = stats_of(world, candidate)
    return distance + (ARMED_BUILDING_PENALTY if stats.harms != 0 and candidate.finished else BUILDING_PENALTY)
