"""Updates the units that `unit_update.py` listed as on their way to gather, build, populate, board, convert or cast."""

from epochal.sim.abilities.casting import go_to_cast
from epochal.sim.abilities.conversion import convert_as_ordered
from epochal.sim.economy.construction import go_to_build, go_to_populate
from epochal.sim.economy.gathering import gather
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Task
from epochal.sim.kernel.runtime.compiler import system
from epochal.sim.kernel.world import World
from epochal.sim.transport.boarding import go_to_board


@system
def update_workers(world: World) -> None:
    for index in range(world.worker_count):
        update_worker(world, world.entities[world.workers[index]])
    world.worker_count = 0


def update_worker(world: World, unit: Entity) -> None:
    task = unit.order.task
    if task == Task.GATHER:
        gather(world, unit)
    elif task == Task.BUILD:
        go_to_build(world, unit)
    elif task == Task.POPULATE:
        go_to_populate(world, unit)
    elif task == Task.BOARD:
        go_to_board(world, unit)
    elif task == Task.CONVERT:
        convert_as_ordered(world, unit)
    elif task == Task.CAST:
        go_to_cast(world, unit)
