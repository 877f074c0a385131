"""What happens too rarely to be compiled: foundations, meetings, unloading, casts, idle citizens, and losses."""

from epochal.sim.abilities.hand_over import hand_over
from epochal.sim.abilities.lasting import complete_cast, explode
from epochal.sim.behaviour.apply_actions import apply_actions
from epochal.sim.derived_state import refresh_derived_state
from epochal.sim.economy.foundations import begin_foundation
from epochal.sim.economy.production import refund_queue
from epochal.sim.kernel.access import find_entity
from epochal.sim.kernel.enums import ActionKind, Task
from epochal.sim.kernel.records import as_array
from epochal.sim.spawning import remove_dead
from epochal.sim.state import GameState
from epochal.sim.transport.meeting import answer_call
from epochal.sim.transport.unloading import evacuate, passengers_of, try_to_unload
from epochal.sim.wonders import update_wonders


def apply_python_actions(state: GameState) -> None:
    world = state.world
    count, world.python_action_count = world.python_action_count, 0
    for unit_id, kind in as_array(world.python_actions)[:count].tolist() if count else ():
        unit = find_entity(world, unit_id)
        if kind == ActionKind.BEGIN_FOUNDATION and unit.order.task == Task.BUILD:
            begin_foundation(state, unit)
        elif kind == ActionKind.UNLOAD and unit.order.task == Task.UNLOAD:
            try_to_unload(state, unit)
        elif kind == ActionKind.CALL_CARRIER and unit.order.task == Task.BOARD:
            answer_call(state, unit)
        elif kind == ActionKind.CAST and unit.order.task == Task.CAST and unit.hp:
            complete_cast(state, unit)
        elif kind == ActionKind.HAND_OVER and unit.id:
            hand_over(state, unit)
    if count:
        remove_dead(world)


def finish_changes(state: GameState) -> None:
    """See to all that a tick or a command has left pending, so that the state is whole and can be saved."""
    world = state.world
    refresh_derived_state(state)
    while world.loss_count:
        for loss in (world.losses[index] for index in range(world.loss_count)):
            refund_queue(state, loss.id)
            if loss.index:
                evacuate(state, loss, passengers_of(state, loss.id))
            if loss.target:
                explode(state, loss)
        world.loss_count = 0
        remove_dead(world)
    if world.action_count:
        apply_actions(world)
        refresh_derived_state(state)
    if world.wonders_changed:
        update_wonders(state)
