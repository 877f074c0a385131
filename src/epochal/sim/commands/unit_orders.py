"""The commands that give units orders. Each gets the selected ids of one player."""

import numpy as np

from epochal.sim.commands.schema import Choose, Form, Go, Plain, Work
from epochal.sim.commands.selection import citizens, keep, mobile, owner, select
from epochal.sim.coordinates import point_in_steps
from epochal.sim.kernel.constants import NATURE, QUEUED_ORDERS_MAX, SLOTS
from epochal.sim.kernel.enums import Formation, Kind, Stance, Task
from epochal.sim.kernel.records import Integers
from epochal.sim.orders.group_orders import send_to_place, send_to_targets, still_wanting, stop
from epochal.sim.orders.reachability import reachable, reachable_sites
from epochal.sim.rejection import RejectedError
from epochal.sim.state import State

ORDERS_PER_UNIT_MAX = 1024


def go(state: State, command: Go, selected: Integers) -> None:
    units = mobile(state, selected)
    check_queue_room(state, units, int(command.queue))
    goal = np.array(point_in_steps(command.to, state.size))
    send_to_place(state, units, Task[command.do.upper()], goal, queue=command.queue)


def attack(state: State, command: Work, selected: Integers) -> None:
    units = keep(
        selected,
        (state.stat("harms", selected) != 0) & (state.column("finished", selected) != 0),
        "none of them can attack",
    )
    targets = _targets(state, command)
    targets = keep(targets, state.column("kind", targets) <= Kind.BUILDING, "the target cannot be attacked")
    friends = state.world.players[owner(state, units)].friends
    targets = keep(targets, (friends >> state.column("player", targets)) & 1 == 0, "the target is a friend")
    check_queue_room(state, units, int(command.queue))
    if not send_to_targets(state, units, Task.ATTACK, targets, queue=command.queue):
        raise RejectedError("the target is immune to their attack")


def gather(state: State, command: Work, selected: Integers) -> None:
    units, targets = citizens(state, selected), _targets(state, command)
    targets = keep(targets, state.column("amount", targets) > 0, "the target holds nothing to gather")
    targets = keep(
        targets,
        np.isin(state.column("player", targets), (NATURE, owner(state, units))),
        "the target is another player's",
    )
    targets = keep(targets, state.column("finished", targets) != 0, "the farm is not finished")
    _send(state, command, units, Task.GATHER, targets)


def repair(state: State, command: Work, selected: Integers) -> None:
    units, targets = citizens(state, selected), _targets(state, command)
    friends = state.world.players[owner(state, units)].friends
    targets = keep(targets, state.column("kind", targets) == Kind.BUILDING, "only buildings can be repaired")
    targets = keep(targets, (friends >> state.column("player", targets)) & 1 == 1, "the building is not a friend's")
    # A queued repair may find damage by the time its turn comes.
    if not command.queue:
        targets = keep(
            targets, np.isin(targets, still_wanting(state, Task.BUILD, targets)), "the building is undamaged"
        )
    _send(state, command, units, Task.BUILD, targets)


def populate(state: State, command: Work, selected: Integers) -> None:
    units, targets = citizens(state, selected), _targets(state, command)
    targets = keep(targets, state.stat("populated_max", targets) > 0, "the target cannot be populated")
    targets = keep(targets, state.column("player", targets) == owner(state, units), "the building is another player's")
    targets = keep(targets, state.column("finished", targets) != 0, "the building is not finished")
    targets = keep(
        targets, state.column("populated", targets) < state.stat("populated_max", targets), "the building is full"
    )
    _send(state, command, units, Task.POPULATE, targets)


def halt(state: State, command: Plain, selected: Integers) -> None:
    can_stop = (state.column("kind", selected) == Kind.UNIT) | (state.stat("harms", selected) != 0)
    stop(state, keep(selected, can_stop, "none of them takes orders; `cancel` empties a building's queue"))


def take_stance(state: State, command: Choose, selected: Integers) -> None:
    units = mobile(state, selected)
    state.entities["stance"][units % SLOTS] = Stance[command.type.upper()]
    stop(state, _idle(state, units))


def take_formation(state: State, command: Form, selected: Integers) -> None:
    units = mobile(state, selected)
    check_queue_room(state, units, int(command.queue))
    formation = Formation[command.type.upper()]
    state.entities["formation"][units % SLOTS] = formation
    if command.to:
        send_to_place(state, units, Task.MOVE, np.array(point_in_steps(command.to, state.size)), queue=command.queue)
    elif formation != Formation.NONE:
        _form_up(state, units)


def check_queue_room(state: State, units: Integers, orders_each: int) -> None:
    if not orders_each:
        return
    if state.column("queued_count", units).max() + orders_each > ORDERS_PER_UNIT_MAX:
        raise RejectedError(f"a unit can queue at most {ORDERS_PER_UNIT_MAX:,} orders")
    if state.counters.queued_count + orders_each * len(units) > QUEUED_ORDERS_MAX:
        raise RejectedError(f"at most {QUEUED_ORDERS_MAX:,} orders can be queued in all")


def _form_up(state: State, units: Integers) -> None:
    """The idle form where they stand. Those on a single march go on, and arrive in the new formation."""
    orders = state.entities["order"][units % SLOTS]
    if len(idle := _idle(state, units)):
        send_to_place(state, idle, Task.MOVE, state.places(idle).sum(axis=0) // len(idle), queue=False)
    for task in (Task.MOVE, Task.ATTACK_MOVE):
        marching = (orders["task"] == task) & (state.column("queued_count", units) == 0)
        for group in np.unique(orders["group"][marching & (orders["group"] != 0)]):
            members = marching & (orders["group"] == group)
            goal = np.array([orders[axis][members].sum(dtype=np.int64) for axis in "xy"]) // members.sum()
            send_to_place(state, units[members], task, goal, queue=False)


def _idle(state: State, units: Integers) -> Integers:
    return np.asarray(units[state.entities["order"]["task"][units % SLOTS] == Task.IDLE])


def _targets(state: State, command: Work) -> Integers:
    targets = select(state, command.target)
    return keep(targets, targets != 0, "the target does not exist")


def _send(state: State, command: Work, units: Integers, task: Task, targets: Integers) -> None:
    check_queue_room(state, units, int(command.queue))
    # The way to a queued target may be open by the time its turn comes.
    if not command.queue:
        within_reach = (reachable_sites if task == Task.GATHER else reachable)(state, units, targets)
        if not len(within_reach):
            raise RejectedError("none of them can reach the target")
        targets = np.union1d(targets, within_reach) if len(targets) > 1 else within_reach
    send_to_targets(state, units, task, targets, queue=command.queue)
