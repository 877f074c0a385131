"""Where resources enter and leave the game. Every other change only moves them, and the lab's audit checks that."""

from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Flow
from epochal.sim.kernel.stats import RESOURCE_COUNT
from epochal.sim.kernel.world import World


def declare(world: World, flow: int, resource: int, amount: int) -> None:
    world.ledger[flow * RESOURCE_COUNT + resource] += amount


def declare_yield(world: World, flow: int, entity: Entity, job: int, amount: int) -> None:
    """As `declare`, for the resource that a job yields."""
    declare(world, flow, world.rules[entity.player].jobs[job].resource, amount)


def drop_load(world: World, unit: Entity) -> None:
    declare_yield(world, Flow.LOST, unit, unit.load_job, unit.load)
    unit.load = unit.gather_progress = 0
