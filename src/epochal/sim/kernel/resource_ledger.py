"""The resource ledger: the totals that have entered and left the game.

Every other change only moves resources, and the lab's conservation audit checks that.
"""

from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import ResourceFlow
from epochal.sim.kernel.stats import RESOURCE_COUNT
from epochal.sim.kernel.world import World


def record_flow(world: World, flow: int, resource: int, amount: int) -> None:
    world.ledger[flow * RESOURCE_COUNT + resource] += amount


def record_job_flow(world: World, flow: int, entity: Entity, job: int, amount: int) -> None:
    """As `record_flow`, for the resource that a job yields."""
    record_flow(world, flow, world.rules[entity.player].jobs[job].resource, amount)


def drop_load(world: World, unit: Entity) -> None:
    record_job_flow(world, ResourceFlow.LOST, unit, unit.load_job, unit.load)
    unit.load = unit.gather_progress = 0
