"""Describes an entity in the message of a violated invariant."""

from epochal.sim.kernel.access import find_entity
from epochal.sim.kernel.constants import TILE
from epochal.sim.state import GameState


def describe(state: GameState, entity_id: int) -> str:
    entity = find_entity(state.world, entity_id)
    owner = state.python_state.players[entity.player].name or "nature"
    return f"{owner}'s {state.type_names[entity.type]} {entity_id} at ({entity.x / TILE:.2f}, {entity.y / TILE:.2f})"
