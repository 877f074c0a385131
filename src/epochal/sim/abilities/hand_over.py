"""The rare part of a conversion: a building's queue, a carrier's passengers, and a gate that is now closed."""

from epochal.sim.derived_state import refresh_derived_state
from epochal.sim.economy.production import refund_queue
from epochal.sim.kernel.entity import Entity
from epochal.sim.spawning import move_aside
from epochal.sim.state import GameState
from epochal.sim.transport.unloading import evacuate, passengers_of


def hand_over(state: GameState, entity: Entity) -> None:
    """Its queue is refunded to the old owner. Passengers who have not changed sides fare as if it were destroyed."""
    world = state.world
    refund_queue(state, entity.id)
    passengers = passengers_of(state, entity.id)
    refresh_derived_state(state)
    evacuate(state, entity, passengers[state.column("player", passengers) != entity.player])
    move_aside(world, 0)
