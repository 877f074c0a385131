"""Airports and carriers repair their parked planes, and launch one at a time."""

import numpy as np

from epochal.sim.kernel.access import cargo_of, find_entity
from epochal.sim.kernel.constants import SLOTS, TICKS_PER_S
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Layer, Posture, Task
from epochal.sim.kernel.records import Integers
from epochal.sim.orders.group_orders import send_to_position
from epochal.sim.state import GameState
from epochal.sim.transport.boarding import put_on_map

LAUNCH_EVERY_TICKS = 5


def update_air_bases(state: GameState) -> None:
    tick = state.counters.tick
    if not state.world.air_base_count or tick % LAUNCH_EVERY_TICKS:
        return
    based = np.flatnonzero(state.used_column("carrier"))
    based = based[state.column("layer", based) == Layer.OFF_MAP]
    parked = state.column("id", based[state.column("posture", based) == Posture.FLYING])
    if tick % TICKS_PER_S == 0:
        repaired = state.column("hp", parked) + state.stat("repair", state.column("carrier", parked))
        state.entities["hp"][parked % SLOTS] = np.minimum(repaired, state.column("max_hp", parked))
    bases = state.column("carrier", parked)
    parked = parked[(state.column("waits_until_tick", bases) <= tick) & (state.column("layer", bases) != Layer.OFF_MAP)]
    if len(parked):
        _launch(state, parked)


def _launch(state: GameState, parked: Integers) -> None:
    """A plane with an order goes first. One without goes to its rally point, if it has one, once it is repaired."""
    is_ordered = state.entities["order"]["task"][parked % SLOTS] != Task.IDLE
    queues = state.python_state.production_queues
    rallying = [base for base, queue in queues.items() if queue.rally or queue.plane_rallies]
    is_whole = state.column("hp", parked) == state.column("max_hp", parked)
    is_spare = ~is_ordered & is_whole & np.isin(state.column("carrier", parked), rallying)
    for plane in (
        find_entity(state.world, each) for each in [*parked[is_ordered].tolist(), *parked[is_spare].tolist()]
    ):
        base = find_entity(state.world, cargo_of(state.world, plane).carrier)
        if cargo_of(state.world, base).waits_until_tick > state.counters.tick:
            continue
        if plane.order.task == Task.IDLE:
            queue = queues[base.id]
            family = state.rules.units[state.type_names[plane.type]].family
            if not (rally := queue.plane_rallies.get(family) or queue.rally):
                continue
            send_to_position(state, np.array([plane.id]), Task.ATTACK_MOVE, np.array([rally.x, rally.y]), queue=False)
        _take_off(state, plane, base)


def _take_off(state: GameState, plane: Entity, base: Entity) -> None:
    world, row = state.world, state.world.batch[0]
    cargo_of(world, base).waits_until_tick = state.counters.tick + world.constants.runway_ticks
    plane.heading_x, plane.heading_y = base.heading_x, base.heading_y
    row.id, row.x, row.y = plane.id, base.x, base.y
    put_on_map(world, 1)
