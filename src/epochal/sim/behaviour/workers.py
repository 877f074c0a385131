"""Updates the citizens that `unit_update.py` listed as gathering, building or populating."""

from epochal.sim.economy.construction import build, populate
from epochal.sim.economy.gathering import gather
from epochal.sim.kernel.compiler import system
from epochal.sim.kernel.enums import Task
from epochal.sim.kernel.world import World


@system
def update_workers(world: World) -> None:
    for index in range(world.worker_count):
        unit = world.entities[world.workers[index]]
        if unit.order.task == Task.GATHER:
            gather(world, unit)
        elif unit.order.task == Task.BUILD:
            build(world, unit)
        elif unit.order.task == Task.POPULATE:
            populate(world, unit)
