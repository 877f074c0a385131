"""Collision avoidance: pushes overlapping units apart.

If every overlap pushed both bodies equally, the pressure in a crowd would add up until those at the front were crushed
into one spot. So one of the two has the right of way:

- Of two going the same way, the one behind gives way, and a queue forms.
- Two going opposite ways both step aside, and neither is pushed back, so they cannot block a passage.
- A resting unit steps aside for a walking friend. A walker steps round anybody else who stands still.
- A walker that is stuck, as between a wall and a unit that will not move, squeezes straight through. So, for a few
  seconds, does one that was pushed behind a corner and had to plan its path again.
- A unit closing on its foe cannot squeeze through units that are fighting, which limits how many can strike at once.

Only bodies in the same layer collide. Narrow ones on the ground touch only within neighbouring rows, which makes their
test cheap. Ships, helicopters and anything wider than a tile have a general test of their own.
"""

from epochal.sim.kernel.access import has_bit
from epochal.sim.kernel.constants import HEADING_LENGTH, TILE
from epochal.sim.kernel.enums import Layer, Posture
from epochal.sim.kernel.geometry import length
from epochal.sim.kernel.spatial_index import bodies_near, bodies_of_row, is_narrow, rows_near
from epochal.sim.kernel.traits import (
    CHASING_POSTURES,
    COLLIDING_LAYERS,
    COMBAT_POSTURES,
    FIRM_POSTURES,
    MOVING_POSTURES,
    is_in,
)
from epochal.sim.kernel.world import CollisionBody, World

OVERLAP_TOLERANCE = TILE // 128
"""An overlap up to this size is ignored, so that a crowd comes to rest."""
NEIGHBOURS_MAX = 32
"""The most neighbours that a body checks in one row. It bounds the work in an impossibly dense crowd."""
WIDE_NEIGHBOURS_MAX = 4 * NEIGHBOURS_MAX
WARSHIP_GAP = TILE
"""Ships in a fight keep this far apart. A fleet that bunched up would lose to any splash, even one that it counters."""


def resolve_collisions(world: World, row: int) -> None:
    """Detect the collisions between the narrow bodies of one row, and add the resulting pushes to them.

    Each pair is checked once: a body checks only those after it in its own row, and those in the row below.
    """
    row_first, row_end = bodies_of_row(world, row)
    for index in range(row_first, row_end):
        body = world.bodies[index]
        if not is_narrow(body):
            continue
        reach = body.radius + world.largest_narrow_radius
        _collide_with_range(world, body, index + 1, bodies_near(world, row, body.x, reach)[1])
        if (body.y + reach) // TILE > row and row + 1 < world.counters.height_tiles:
            first, last = bodies_near(world, row + 1, body.x, reach)
            _collide_with_range(world, body, first, last)


def resolve_other_collisions(world: World) -> None:
    """Detect the collisions of the bodies that are not narrow, with the headings that they had in the last tick."""
    for index in range(world.body_count):
        body = world.bodies[index]
        if is_narrow(body) or not is_in(body.layer, COLLIDING_LAYERS):
            continue
        margin = WARSHIP_GAP if body.layer == Layer.WATER and is_in(body.posture, COMBAT_POSTURES) else 0
        reach = body.radius + world.largest_radius[body.layer] + margin
        first_row, end_row = rows_near(world, body.y, reach)
        # Each pair is checked by its earlier body, but a narrow one checks no wide one.
        for row in range(first_row if body.layer == Layer.GROUND else body.y // TILE, end_row):
            first, end = bodies_near(world, row, body.x, reach)
            for other_index in range(first, min(end, first + WIDE_NEIGHBOURS_MAX)):
                other = world.bodies[other_index]
                if other.layer != body.layer or not (other_index > index or is_narrow(other)):
                    continue
                gap = margin if is_in(other.posture, COMBAT_POSTURES) else 0
                if _overlap(body, other, gap):
                    _separate(world, body, other, gap)


def _collide_with_range(world: World, body: CollisionBody, first: int, last: int) -> None:
    for index in range(first, min(last, first + NEIGHBOURS_MAX)):
        other = world.bodies[index]
        if _overlap(body, other, -_slack(body, other)) and is_narrow(other):
            _separate(world, body, other, 0)


def _slack(body: CollisionBody, other: CollisionBody) -> int:
    """The overlap that pushes neither. Most pairs in a battle stand and fight, so this saves most of the work."""
    are_firm = is_in(body.posture, FIRM_POSTURES) & is_in(other.posture, FIRM_POSTURES)
    return max(min(body.radius, other.radius) // 2 - OVERLAP_TOLERANCE, 0) * are_firm


def _overlap(body: CollisionBody, other: CollisionBody, gap: int) -> bool:
    dx = body.x - other.x
    dy = body.y - other.y
    apart = body.radius + other.radius + gap - OVERLAP_TOLERANCE
    return dx * dx + dy * dy < apart * apart


def _separate(world: World, body: CollisionBody, other: CollisionBody, gap: int) -> None:
    dx = body.x - other.x
    dy = body.y - other.y
    if dx == 0 and dy == 0:
        # Any direction will do, as long as bodies at one point do not all separate along a single line.
        dx = (body.slot * 7 + other.slot) % 16 * 2 - 15
        dy = (body.slot + other.slot * 5) % 16 * 2 - 15
    distance = length(dx, dy)
    overlap = body.radius + other.radius + gap - distance
    away_x = dx * overlap // distance
    away_y = dy * overlap // distance
    friends = has_bit(world.players[body.player].friends, other.player)
    _give_way(body, other, away_x, away_y, overlap, friends)
    _give_way(other, body, -away_x, -away_y, overlap, friends)


def _give_way(body: CollisionBody, other: CollisionBody, away_x: int, away_y: int, overlap: int, friends: bool) -> None:
    if not is_in(body.posture, MOVING_POSTURES):
        _give_way_standing(body, other, away_x, away_y, overlap, friends)
    elif not is_in(other.posture, MOVING_POSTURES):
        if not (friends and other.posture == Posture.RESTING):
            _step_aside(body, body, away_x, away_y, overlap // 4)
            if body.posture == Posture.CLOSING and other.posture == Posture.FIGHTING:
                _push(body, away_x // 2, away_y // 2)
    elif not _is_queue(body, other, friends):
        _step_aside(body, body, away_x, away_y, overlap // 4)
    elif (body.heading_x + other.heading_x) * away_x + (body.heading_y + other.heading_y) * away_y <= 0:
        _push(body, away_x // 2, away_y // 2)
        _step_aside(body, body, away_x, away_y, overlap // 16)


def _give_way_standing(
    body: CollisionBody, other: CollisionBody, away_x: int, away_y: int, overlap: int, friends: bool
) -> None:
    if is_in(other.posture, MOVING_POSTURES):
        if friends and body.posture == Posture.RESTING:
            _step_aside(body, other, away_x, away_y, overlap // 2)
    elif body.posture == Posture.RESTING or (is_in(other.posture, FIRM_POSTURES) and 2 * overlap > body.radius):
        _push(body, away_x // 4, away_y // 4)


def _is_queue(body: CollisionBody, other: CollisionBody, friends: bool) -> bool:
    """Whether two walkers form a queue. A unit that is only passing does not wait behind those who chase a foe."""
    same_way = body.heading_x * other.heading_x + body.heading_y * other.heading_y > 0
    return (
        friends and same_way and (is_in(body.posture, CHASING_POSTURES) or not is_in(other.posture, CHASING_POSTURES))
    )


def _step_aside(body: CollisionBody, walker: CollisionBody, away_x: int, away_y: int, distance: int) -> None:
    """Push the body at right angles to the walker's heading, to the side that it is already on."""
    if body.posture == Posture.SQUEEZING:
        return
    if away_y * walker.heading_x - away_x * walker.heading_y < 0:
        distance = -distance
    _push(body, -walker.heading_y * distance // HEADING_LENGTH, walker.heading_x * distance // HEADING_LENGTH)


def _push(body: CollisionBody, x: int, y: int) -> None:
    body.push_x += x
    body.push_y += y
