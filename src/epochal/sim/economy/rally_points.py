"""Shared rally points: one for all of a player's buildings of a kind, or for all of its military buildings.

Setting one overwrites the rally point of each production queue that it covers, and a later queue starts with it. So the
latest command wins, and the rest of the simulation reads only the queue's own point.
"""

from collections.abc import Collection

from epochal.data.schema import GameRules
from epochal.sim.kernel.access import find_entity
from epochal.sim.kernel.entity import Entity
from epochal.sim.python_state import RallyPoint
from epochal.sim.state import GameState


def military_buildings(rules: GameRules) -> set[str]:
    """The buildings that train a land army. Towns, docks and air bases need points of their own."""
    trainers = {name for unit in rules.units.values() if unit.attack_hp for name in unit.trained_at}
    return {
        name
        for name, kind in rules.buildings.items()
        if name in trainers and not (kind.role == "town" or kind.on_shore or kind.carries)
    }


def of_same_kind(rules: GameRules, names: Collection[str]) -> set[str]:
    """These types, with all the towns if one is among them, because populating turns one town into another."""
    towns = {name for name, kind in rules.buildings.items() if kind.role == "town"}
    return {*names} if towns.isdisjoint(names) else {*names, *towns}


def share_rally(state: GameState, player: int, names: Collection[str], rally: RallyPoint) -> None:
    """Give a rally point to all that the player has of these types, now and later."""
    state.python_state.players[player].shared_rallies |= dict.fromkeys(sorted(names), rally)
    for building, queue in state.python_state.production_queues.items():
        if queue.player == player and state.type_names[find_entity(state.world, building).type] in names:
            queue.rally, queue.plane_rallies = rally, {}


def shared_rally_of(state: GameState, building: Entity) -> RallyPoint | None:
    return state.python_state.players[building.player].shared_rallies.get(state.type_names[building.type])
