"""Relations between players. Each calls each other one an ally or an enemy, and the rest follows from that.

- A player's units attack its enemies, and its gates and auras serve its allies.
- Two players share their sight, and can win together, only while each calls the other an ally.
"""

from collections.abc import Collection, Mapping

from epochal.sim.derived_state import finished_buildings, refresh_derived_state
from epochal.sim.kernel.access import find_entity, has_bit
from epochal.sim.kernel.enums import EntityRole
from epochal.sim.kernel.footprints import apply_footprint
from epochal.sim.kernel.traits import set_of
from epochal.sim.spawning import move_aside
from epochal.sim.state import GameState


def set_allies(state: GameState, allies: Mapping[int, Collection[int]]) -> None:
    """Set whom some players call their allies. All others are their enemies."""
    world, numbers = state.world, range(1, len(state.python_state.players))
    for number, own in allies.items():
        player = world.players[number]
        player.friends = set_of(number, *own)
        player.enemies = set_of(*numbers) & ~player.friends
    for number in numbers:
        world.players[number].sees_with = set_of(*(other for other in numbers if are_allied(state, number, other)))
    buildings = finished_buildings(state)
    for gate in buildings[state.stat("role", buildings) == EntityRole.GATE].tolist():
        apply_footprint(world, find_entity(world, gate))
    world.lists_fresh = False
    refresh_derived_state(state)
    move_aside(world, 0)


def are_allied(state: GameState, first: int, second: int) -> bool:
    players = state.world.players
    return has_bit(players[first].friends, second) and has_bit(players[second].friends, first)


def alliance_of(state: GameState, player: int) -> list[int]:
    """The player, and those with whom it has a mutual alliance."""
    return [other for other in range(1, len(state.python_state.players)) if are_allied(state, player, other)]
