"""The resource ledger: the totals that have entered and left the game.

Every other change only moves resources, and the lab's conservation audit checks that.
"""

from epochal.sim.kernel.access import work_of
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import ResourceFlow
from epochal.sim.kernel.stats import RESOURCE_COUNT
from epochal.sim.kernel.world import World


def record_flow(world: World, flow: int, resource: int, amount: int) -> None:
    world.ledger[flow * RESOURCE_COUNT + resource] += amount


def record_job_flow(world: World, flow: int, job: int, amount: int) -> None:
    """As `record_flow`, for the resource that a job yields."""
    record_flow(world, flow, world.constants.jobs[job].resource, amount)


def drop_load(world: World, unit: Entity) -> None:
    work = work_of(world, unit)
    record_job_flow(world, ResourceFlow.LOST, work.load_job, work.load)
    work.load = work.gather_progress = 0
