"""Walks a citizen to within working reach of a site or building."""

from epochal.sim.kernel.constants import HALF_TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Posture, Route
from epochal.sim.kernel.geometry import gap_between
from epochal.sim.kernel.move_requests import face, follow, stop_moving
from epochal.sim.kernel.world import World


def approach(world: World, unit: Entity, target: Entity) -> bool:
    """Walk towards the target for one tick. Returns whether the unit is in reach, which a small push does not undo."""
    was_there = unit.route == Route.STILL and unit.goal_id == target.id
    if gap_between(unit, target) <= world.constants.work_reach + (HALF_TILE if was_there else 0):
        if not was_there:
            stop_moving(unit, Posture.ROOTED)
            face(unit, target.x - unit.x, target.y - unit.y)
            unit.goal_id = target.id
            # From here on each member of the group finds its own paths.
            unit.order.group = min(unit.order.group, -unit.order.group)
        return True
    if unit.route == Route.ENDED and not unit.cut_off:
        stop_moving(unit, Posture.RESTING)
    follow(world, unit, target, max(unit.order.group, 0))
    return False
