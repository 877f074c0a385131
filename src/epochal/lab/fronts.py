"""How a war stands. It is read from the simulation, so it does not rest on what a computer player believes."""

import numpy as np

from epochal.sim.kernel.codes import Kind, Role, Task
from epochal.sim.kernel.records import Integers, view
from epochal.sim.kernel.scales import SLOTS, TILE
from epochal.sim.state import State


def is_walled(state: State, player: int) -> bool:
    """Whether finished walls keep every enemy's capital from the player's, while its own people can walk to one."""
    buildings = _awake(state, Kind.BUILDING)
    walls = buildings[np.isin(state.stat("role", buildings), (Role.WALL, Role.GATE))]
    walls = walls[state.column("player", walls) == player]
    capitals = _capitals(state, buildings)
    if player not in capitals or not len(walls) or not state.column("finished", walls).all():
        return False
    enemies = [each for each in capitals if state.world.players[player].enemies >> each & 1]

    def can_walk(walker: int, enemy: int) -> bool:
        return bool(_regions_round(state, capitals[player], walker) & _regions_round(state, capitals[enemy], walker))

    return any(can_walk(player, each) for each in enemies) and not any(can_walk(each, each) for each in enemies)


def invaders(state: State, player: int) -> int:
    """Its units that have an order to attack a place or thing which is nearer an enemy's capital than its own."""
    units, capitals = _awake(state, Kind.UNIT), _capitals(state, _awake(state, Kind.BUILDING))
    orders = state.entities["order"][units[state.column("player", units) == player] % SLOTS]
    orders = orders[np.isin(orders["task"], (Task.ATTACK, Task.ATTACK_MOVE))]
    if player not in capitals:
        return 0
    gaps = np.column_stack([orders["x"], orders["y"]])[:, None] - state.places(np.array(list(capitals.values())))
    nearest_owners = np.array(list(capitals))[(gaps**2).sum(axis=2).argmin(axis=1)]
    return int((state.world.players[player].enemies >> nearest_owners & 1).sum())


def _awake(state: State, kind: Kind) -> Integers:
    slots = np.flatnonzero(view(state.world.awake)[: len(state.used)])
    return state.column("id", slots[state.column("kind", slots) == kind])


def _capitals(state: State, buildings: Integers) -> dict[int, int]:
    """By player, the id of its oldest town."""
    towns = np.sort(buildings[state.stat("role", buildings) == Role.TOWN])[::-1]
    return dict(zip(state.column("player", towns).tolist(), towns.tolist(), strict=True))


def _regions_round(state: State, building: int, walker: int) -> set[int]:
    entity = state.world.entities[building % SLOTS]
    regions = state.grid(state.world.regions, state.world.region_layer[walker])
    rows, columns = (
        slice(max((centre - entity.radius) // TILE - 1, 0), (centre + entity.radius) // TILE + 1)
        for centre in (entity.y, entity.x)
    )
    return set(regions[rows, columns].ravel().tolist()) - {0}
