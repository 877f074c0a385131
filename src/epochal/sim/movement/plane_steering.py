"""Steers a plane. It flies at a constant speed, and turns no faster than its type allows."""

from epochal.sim.kernel.access import stats_of
from epochal.sim.kernel.constants import HEADING_LENGTH, RATIO_ONE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.geometry import gap_between, length
from epochal.sim.kernel.move_requests import face
from epochal.sim.kernel.tiles import clamp_to_map
from epochal.sim.kernel.world import World

ORBIT_RADII = 3
"""A plane that circles a point turns back towards it when it is this many turning radii away."""


def turning_radius(world: World, plane: Entity) -> int:
    stats = stats_of(world, plane)
    return stats.speed * HEADING_LENGTH // stats.turn


def steer_towards(world: World, plane: Entity, x: int, y: int, sharpness: int) -> None:
    """Turn towards a position, `sharpness` times as fast as usual."""
    turn = stats_of(world, plane).turn * sharpness
    dx = x - plane.x
    dy = y - plane.y
    ahead = plane.heading_x * dx + plane.heading_y * dy
    aside = plane.heading_x * dy - plane.heading_y * dx
    if abs(aside) * HEADING_LENGTH <= ahead * turn:
        face(plane, dx, dy)
        return
    side = 1 if aside >= 0 else -1
    radius = turning_radius(world, plane) // sharpness
    pivot_x = plane.x - side * plane.heading_y * radius // HEADING_LENGTH
    pivot_y = plane.y + side * plane.heading_x * radius // HEADING_LENGTH
    # It would circle a point inside its turning circle for ever, so it flies on first, if the map has room.
    if length(x - pivot_x, y - pivot_y) >= radius * 7 // 8 or _is_at_edge(world, plane):
        _turn(plane, side * turn)


def circle(world: World, plane: Entity, x: int, y: int) -> None:
    if length(x - plane.x, y - plane.y) > ORBIT_RADII * turning_radius(world, plane):
        steer_towards(world, plane, x, y, 1)
    else:
        _turn(plane, stats_of(world, plane).turn * (1 if plane.phase & 1 else -1))


def is_ahead(world: World, plane: Entity, target: Entity) -> bool:
    """Whether the target is in the plane's firing arc, or right under it."""
    dx = target.x - plane.x
    dy = target.y - plane.y
    aside = abs(plane.heading_x * dy - plane.heading_y * dx)
    ahead = plane.heading_x * dx + plane.heading_y * dy
    return aside * RATIO_ONE <= ahead * world.constants.firing_arc_ratio or gap_between(plane, target) == 0


def _turn(plane: Entity, turn: int) -> None:
    x = plane.heading_x * HEADING_LENGTH - plane.heading_y * turn
    y = plane.heading_y * HEADING_LENGTH + plane.heading_x * turn
    # Scaled down to keep the squared length exact.
    face(plane, x >> 6, y >> 6)


def _is_at_edge(world: World, plane: Entity) -> bool:
    x, y = clamp_to_map(world, plane.x + plane.heading_x, plane.y + plane.heading_y)
    return x != plane.x + plane.heading_x or y != plane.y + plane.heading_y
