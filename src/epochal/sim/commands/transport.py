"""Handlers of the commands board and unload. Each gets the selected ids of one player."""

import numpy as np

from epochal.sim.commands.schema import TargetCommand, UnloadCommand
from epochal.sim.commands.selection import filter_or_reject, owner_of
from epochal.sim.commands.unit_orders import check_queue_room, targets_of
from epochal.sim.coordinates import point_in_steps
from epochal.sim.kernel.access import find_entity, has_trait, stats_of
from epochal.sim.kernel.enums import Layer, Task
from epochal.sim.kernel.lifecycle import set_carrier
from epochal.sim.kernel.records import Integers
from epochal.sim.kernel.traits import Trait
from epochal.sim.orders.group_orders import give_same_order, send_to_position
from epochal.sim.rejection import RejectedError
from epochal.sim.state import GameState
from epochal.sim.transport.meeting import arrange_meeting, meeting_points, share_places
from epochal.sim.transport.unloading import landing_goal


def board(state: GameState, command: TargetCommand, selected: Integers) -> None:
    units = filter_or_reject(selected, state.stat("boards", selected) != 0, "none of them can board anything")
    units = filter_or_reject(units, state.column("layer", units) != Layer.OFF_MAP, "they have landed already")
    # Otherwise a plane that was sent from base to base would never have to land.
    is_homing = (state.column("carrier", units) != 0) & (state.column("fuel_ticks", units) <= 0)
    units = filter_or_reject(units, ~is_homing, "they are out of fuel or bombs, and must land at their own base")
    carriers = targets_of(state, command)
    carriers = filter_or_reject(carriers, state.stat("places", carriers) > 0, "the target carries nobody")
    is_own = state.column("player", carriers) == owner_of(state, units)
    carriers = filter_or_reject(carriers, is_own, "the target is another player's")
    carriers = filter_or_reject(carriers, state.column("finished", carriers) != 0, "the building is not finished")
    kinds = np.bitwise_or.reduce(state.stat("boards", units))
    carriers = filter_or_reject(carriers, state.stat("carrier_kind", carriers) & kinds != 0, "it does not take them")
    check_queue_room(state, units, int(command.queue))
    if not (shares := list(share_places(state, units, carriers))):
        raise RejectedError("there is no room for them")
    if not (shares := [each for each in shares if meeting_points(state, *each)]):
        raise RejectedError("there is no shore at which they can meet")
    for carrier, passengers in shares:
        give_same_order(state, passengers, Task.BOARD, state.positions(passengers).T, carrier.id, queue=command.queue)
        stats = stats_of(state.world, carrier)
        if has_trait(stats, Trait.AIR_BASE):
            for plane in passengers.tolist():
                set_carrier(state.world, find_entity(state.world, plane), carrier.id)
        elif stats.speed and carrier.order.task != Task.UNLOAD:
            # Those who have other orders first will call it when they are ready.
            ready = passengers[state.column("queued_count", passengers) == 0]
            if len(ready):
                arrange_meeting(state, carrier, ready)


def unload(state: GameState, command: UnloadCommand, selected: Integers) -> None:
    carriers = filter_or_reject(selected, state.stat("places", selected) > 0, "none of them carries anybody")
    inside = state.ids_where((state.used["layer"] == Layer.OFF_MAP) & np.isin(state.used_column("carrier"), carriers))
    # One that is picking passengers up will have some by the time its turn comes.
    is_loading = command.queue & state.have_trait(carriers, Trait.TRANSPORT)
    is_loaded = np.isin(carriers, state.column("carrier", inside))
    carriers = filter_or_reject(carriers, is_loaded | is_loading, "nobody is inside")
    check_queue_room(state, carriers, int(command.queue))
    for carrier in (find_entity(state.world, each) for each in carriers.tolist()):
        goal = np.array(point_in_steps(command.to, state.size) if command.to else (carrier.x, carrier.y))
        if has_trait(stats_of(state.world, carrier), Trait.AIR_BASE):
            planes = inside[state.column("carrier", inside) == carrier.id]
            send_to_position(state, planes, Task.ATTACK_MOVE, goal, queue=False)
            continue
        goal = landing_goal(state, carrier.player, goal)
        give_same_order(state, np.array([carrier.id]), Task.UNLOAD, goal, queue=command.queue)
