"""Runs the citizens whom `conduct.py` found at work."""

from epochal.sim.kernel.codes import Task
from epochal.sim.kernel.compiler import system
from epochal.sim.kernel.world import World
from epochal.sim.systems.construction import build, populate
from epochal.sim.systems.gathering import gather


@system
def work(world: World) -> None:
    for index in range(world.worker_count):
        unit = world.entities[world.workers[index]]
        if unit.order.task == Task.GATHER:
            gather(world, unit)
        elif unit.order.task == Task.BUILD:
            build(world, unit)
        else:
            populate(world, unit)
