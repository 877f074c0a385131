"""Hands an entity to another player."""

import numpy as np

from epochal.sim.behaviour.python_steps import finish_changes
from epochal.sim.economy.production import refund_queue
from epochal.sim.kernel.access import find_entity
from epochal.sim.kernel.enums import Task
from epochal.sim.kernel.lifecycle import is_passenger, set_carrier, set_owner
from epochal.sim.orders.group_orders import stop_units
from epochal.sim.spawning import move_aside
from epochal.sim.state import GameState
from epochal.sim.transport.unloading import passengers_of


def change_owner(state: GameState, entity_id: int, player: int) -> None:
    """Those inside it change sides too. Its queue is refunded to the old owner, and its orders are dropped.

    It must be a finished building, or a unit that is not inside another.
    """
    world = state.world
    refund_queue(state, entity_id)
    set_carrier(world, find_entity(world, entity_id), 0)
    ids = np.array([entity_id, *passengers_of(state, entity_id)])
    for entity in (find_entity(world, each) for each in ids.tolist()):
        if entity.id == entity_id or is_passenger(entity):
            stop_units(state, np.array([entity.id]))
            set_owner(world, entity, player)
        else:
            set_carrier(world, entity, 0)
    attackers = state.used["foe"] == entity_id
    state.used["foe"][attackers] = 0
    is_ordered = (state.used["order"]["task"] == Task.ATTACK) & (state.used["order"]["target"] == entity_id)
    state.used["order"]["target"][is_ordered] = 0
    state.used["attacker"][state.used["attacker"] == entity_id] = 0
    finish_changes(state)
    move_aside(world, 0)
