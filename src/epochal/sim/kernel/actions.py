"""The queue of actions: what units ask to have done to anything but themselves.

A system that updates units writes only to the unit in hand, and appends to queues. What it reads of other units is not
written in that system. So the units could be updated in any order, or at once. `behaviour/apply_actions.py` then
carries out the actions one by one.
"""

from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.world import World


def queue_action(world: World, unit: Entity, kind: int) -> None:
    action = world.actions[world.action_count]
    world.action_count += 1
    action.unit = unit.id
    action.kind = kind
