"""Walking up to a piece of work."""

from epochal.sim.kernel.constants import HALF_TILE
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Posture, Route
from epochal.sim.kernel.geometry import gap_between
from epochal.sim.kernel.navigation import follow, halt
from epochal.sim.kernel.world import World
from epochal.sim.movement.steering import face


def approach(world: World, unit: Entity, target: Entity) -> bool:
    """Returns whether the unit is there. Once it is, a jostle does not take it away."""
    was_there = unit.route == Route.STILL and unit.goal_id == target.id
    if gap_between(unit, target) <= world.constants.work_reach + (HALF_TILE if was_there else 0):
        if not was_there:
            halt(unit, Posture.ROOTED)
            face(unit, target.x - unit.x, target.y - unit.y)
            unit.goal_id = target.id
            # From here on each member of the group goes its own way.
            unit.order.group = min(unit.order.group, -unit.order.group)
        return True
    if unit.route == Route.ENDED and not unit.cut_off:
        halt(unit, Posture.RESTING)
    follow(world, unit, target, max(unit.order.group, 0))
    return False


def is_cut_off(unit: Entity) -> bool:
    """Whether `approach` has taken the unit as near as it can get."""
    return unit.route == Route.ENDED and unit.cut_off
