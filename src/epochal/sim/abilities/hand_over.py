"""The rare part of a conversion: a building's queue, a carrier's passengers, and a gate that is now closed."""

import numpy as np

from epochal.sim.derived_state import refresh_derived_state
from epochal.sim.economy.production import refund_queue
from epochal.sim.kernel.access import find_entity
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Layer
from epochal.sim.kernel.lifecycle import set_carrier, set_owner
from epochal.sim.orders.group_orders import stop_units
from epochal.sim.spawning import move_aside
from epochal.sim.state import GameState
from epochal.sim.transport.unloading import passengers_of


def hand_over(state: GameState, entity: Entity) -> None:
    """Its queue is refunded to the old owner. Those inside change sides too, and planes in the air lose their base."""
    world = state.world
    refund_queue(state, entity.id)
    for passenger in (find_entity(world, each) for each in passengers_of(state, entity.id).tolist()):
        if passenger.layer == Layer.OFF_MAP:
            stop_units(state, np.array([passenger.id]))
            set_owner(world, passenger, entity.player)
        else:
            set_carrier(world, passenger, 0)
    refresh_derived_state(state)
    move_aside(world, 0)
