"""Handlers of the commands that give units orders. Each gets the selected ids of one player."""

import numpy as np

from epochal.sim.commands.schema import (
    CastCommand,
    ChoiceCommand,
    FormationCommand,
    MoveCommand,
    SimpleCommand,
    TargetCommand,
)
from epochal.sim.commands.selection import (
    filter_or_reject,
    only_citizens,
    only_mobile,
    only_with_fuel,
    owner_of,
    select,
    without_absent,
)
from epochal.sim.coordinates import direction_in_steps, point_in_steps
from epochal.sim.kernel.constants import NATURE, QUEUED_ORDERS_MAX, SLOTS
from epochal.sim.kernel.enums import EntityKind, Formation, Layer, Stance, Task
from epochal.sim.kernel.records import Integers
from epochal.sim.kernel.traits import Trait
from epochal.sim.orders.group_orders import (
    can_be_attacked,
    give_same_order,
    remaining_targets,
    send_to_position,
    send_to_targets,
    stop_units,
)
from epochal.sim.orders.reachability import reachable, reachable_sites
from epochal.sim.rejection import RejectedError
from epochal.sim.state import GameState

ORDERS_PER_UNIT_MAX = 1024


def move(state: GameState, command: MoveCommand, selected: Integers) -> None:
    units = only_with_fuel(state, only_mobile(state, selected))
    if command.do == "patrol":
        units = filter_or_reject(units, ~state.have_trait(units, Trait.PLANE), "planes do not patrol")
    check_queue_room(state, units, int(command.queue))
    goal = np.array(point_in_steps(command.to, state.size))
    send_to_position(state, units, Task[command.do.upper()], goal, queue=command.queue, facing=_facing(command))


def explore(state: GameState, command: SimpleCommand, selected: Integers) -> None:
    units = only_with_fuel(state, only_mobile(state, selected))
    is_able = (state.stat("sight", units) > 0) & (state.stat("speed", units) > 0)
    units = filter_or_reject(units, is_able, "none of them can both move and see")
    check_queue_room(state, units, int(command.queue))
    give_same_order(state, units, Task.EXPLORE, state.positions(units).T, queue=command.queue)


def attack(state: GameState, command: TargetCommand, selected: Integers) -> None:
    units = filter_or_reject(
        selected,
        (state.stat("harms", selected) != 0) & (state.column("finished", selected) != 0),
        "none of them can attack",
    )
    units, targets = only_with_fuel(state, units), targets_of(state, command)
    targets = filter_or_reject(targets, can_be_attacked(state, targets), "the target cannot be attacked")
    friends = state.world.players[owner_of(state, units)].friends
    targets = filter_or_reject(targets, (friends >> state.column("player", targets)) & 1 == 0, "the target is a friend")
    check_queue_room(state, units, int(command.queue))
    if not send_to_targets(state, units, Task.ATTACK, targets, queue=command.queue):
        raise RejectedError("the target is immune to their attack")


def gather(state: GameState, command: TargetCommand, selected: Integers) -> None:
    units = filter_or_reject(
        selected, state.have_trait(selected, Trait.GATHERS), "only citizens and fishing boats gather"
    )
    targets = targets_of(state, command)
    targets = filter_or_reject(targets, state.column("amount", targets) > 0, "the target holds nothing to gather")
    jobs = state.type_stats["gather_rate"][owner_of(state, units), np.unique(state.column("type", units))].any(axis=0)
    targets = filter_or_reject(
        targets, jobs[state.stat("job", targets)], "citizens gather on land, and boats only fish"
    )
    targets = filter_or_reject(
        targets,
        np.isin(state.column("player", targets), (NATURE, owner_of(state, units))),
        "the target is another player's",
    )
    targets = filter_or_reject(targets, state.column("finished", targets) != 0, "the farm is not finished")
    _send(state, command, units, Task.GATHER, targets)


def repair(state: GameState, command: TargetCommand, selected: Integers) -> None:
    units, targets = only_citizens(state, selected), targets_of(state, command)
    friends = state.world.players[owner_of(state, units)].friends
    targets = filter_or_reject(
        targets, state.column("kind", targets) == EntityKind.BUILDING, "only buildings can be repaired"
    )
    targets = filter_or_reject(
        targets, (friends >> state.column("player", targets)) & 1 == 1, "the building is not a friend's"
    )
    # A queued repair may find damage by the time its turn comes.
    if not command.queue:
        targets = filter_or_reject(
            targets, np.isin(targets, remaining_targets(state, Task.BUILD, targets)), "the building is undamaged"
        )
    _send(state, command, units, Task.BUILD, targets)


def populate(state: GameState, command: TargetCommand, selected: Integers) -> None:
    units, targets = only_citizens(state, selected), targets_of(state, command)
    targets = filter_or_reject(targets, state.stat("populated_max", targets) > 0, "the target cannot be populated")
    targets = filter_or_reject(
        targets, state.column("player", targets) == owner_of(state, units), "the building is another player's"
    )
    targets = filter_or_reject(targets, state.column("finished", targets) != 0, "the building is not finished")
    targets = filter_or_reject(
        targets, state.column("populated", targets) < state.stat("populated_max", targets), "the building is full"
    )
    _send(state, command, units, Task.POPULATE, targets)


def stop(state: GameState, command: SimpleCommand, selected: Integers) -> None:
    can_stop = (state.column("kind", selected) == EntityKind.UNIT) | (state.stat("harms", selected) != 0)
    units = filter_or_reject(selected, can_stop, "none of them takes orders; `cancel` empties a building's queue")
    stop_units(state, only_with_fuel(state, units))


def set_stance(state: GameState, command: ChoiceCommand, selected: Integers) -> None:
    units = only_mobile(state, selected)
    state.entities["stance"][units % SLOTS] = Stance[command.type.upper()]
    stop_units(state, _idle(state, units))


def set_formation(state: GameState, command: FormationCommand, selected: Integers) -> None:
    units = only_with_fuel(state, only_mobile(state, selected))
    check_queue_room(state, units, int(command.queue))
    formation = Formation[command.type.upper()]
    state.entities["formation"][units % SLOTS] = formation
    if command.to:
        goal = np.array(point_in_steps(command.to, state.size))
        send_to_position(state, units, Task.MOVE, goal, queue=command.queue, facing=_facing(command))
    elif formation != Formation.NONE:
        _form_up(state, units, _facing(command))


def check_queue_room(state: GameState, units: Integers, orders_each: int) -> None:
    if not orders_each:
        return
    if state.column("queued_count", units).max() + orders_each > ORDERS_PER_UNIT_MAX:
        raise RejectedError(f"a unit can queue at most {ORDERS_PER_UNIT_MAX:,} orders")
    if state.counters.queued_count + orders_each * len(units) > QUEUED_ORDERS_MAX:
        raise RejectedError(f"at most {QUEUED_ORDERS_MAX:,} orders can be queued in all")


def _facing(command: MoveCommand | FormationCommand) -> Integers | None:
    return direction_in_steps(command.facing) if command.facing else None


def _form_up(state: GameState, units: Integers, facing: Integers | None) -> None:
    """Idle units form up where they stand. Those with a single move order go on, and arrive in the new formation."""
    orders = state.entities["order"][units % SLOTS]
    if len(idle := _idle(state, units)):
        send_to_position(
            state, idle, Task.MOVE, state.positions(idle).sum(axis=0) // len(idle), queue=False, facing=facing
        )
    for task in (Task.MOVE, Task.ATTACK_MOVE):
        marching = (orders["task"] == task) & (state.column("queued_count", units) == 0)
        for group in np.unique(orders["group"][marching & (orders["group"] != 0)]):
            members = marching & (orders["group"] == group)
            goal = np.array([orders[axis][members].sum(dtype=np.int64) for axis in "xy"]) // members.sum()
            send_to_position(state, units[members], task, goal, queue=False, facing=facing)


def _idle(state: GameState, units: Integers) -> Integers:
    is_idle = state.entities["order"]["task"][units % SLOTS] == Task.IDLE
    return np.asarray(units[is_idle & (state.column("layer", units) != Layer.OFF_MAP)])


def targets_of(state: GameState, command: TargetCommand | CastCommand) -> Integers:
    targets = select(state, command.target or [])
    targets = filter_or_reject(targets, targets != 0, "the target does not exist")
    return without_absent(state, targets, "the target is away in a time warp")


def _send(state: GameState, command: TargetCommand, units: Integers, task: Task, targets: Integers) -> None:
    check_queue_room(state, units, int(command.queue))
    # The way to a queued target may be open by the time its turn comes.
    if not command.queue:
        within_reach = (reachable_sites if task == Task.GATHER else reachable)(state, units, targets)
        if not len(within_reach):
            raise RejectedError("none of them can reach the target")
        targets = np.union1d(targets, within_reach) if len(targets) > 1 else within_reach
    send_to_targets(state, units, task, targets, queue=command.queue)
