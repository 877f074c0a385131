"""The `walled` gauge and the `invaded` event. Both read the simulation, not what a computer player believes."""

import numpy as np

from epochal.sim.kernel.constants import SLOTS, TICKS_PER_S, TILE
from epochal.sim.kernel.enums import EntityKind, EntityRole, Task
from epochal.sim.kernel.records import Integers, as_array
from epochal.sim.state import GameState


def is_walled(state: GameState, player: int) -> bool:
    """Whether finished walls keep every enemy's capital from the player's, while its own units can walk to one."""
    buildings = state.awake_ids(EntityKind.BUILDING)
    walls = buildings[np.isin(state.stat("role", buildings), (EntityRole.WALL, EntityRole.GATE))]
    walls = walls[state.column("player", walls) == player]
    capitals = _capitals(state, buildings)
    if player not in capitals or not len(walls) or not state.column("finished", walls).all():
        return False
    enemies = [each for each in capitals if state.world.players[player].enemies >> each & 1]

    def can_walk(walker: int, enemy: int) -> bool:
        return bool(_regions_round(state, capitals[player], walker) & _regions_round(state, capitals[enemy], walker))

    return any(can_walk(player, each) for each in enemies) and not any(can_walk(each, each) for each in enemies)


class InvasionDetector:
    """Reports each unit once, when it first has an attack order aimed nearer an enemy's capital than its own."""

    def __init__(self) -> None:
        self._known = np.zeros(0, np.int64)

    def watch(self, state: GameState) -> None:
        if state.counters.tick % TICKS_PER_S:
            return
        new = np.setdiff1d(_invaders(state), self._known, assume_unique=True)
        self._known = np.concatenate([state.living(self._known), new])
        for unit in (state.world.entities[each % SLOTS] for each in new.tolist()):
            names = {"type": state.type_names[unit.type], "player": state.python_state.players[unit.player].name}
            state.emit_event("invaded", unit=unit.id, tag=state.python_state.tags[unit.tag], **names)


def _invaders(state: GameState) -> Integers:
    units, capitals = state.awake_ids(EntityKind.UNIT), _capitals(state, state.awake_ids(EntityKind.BUILDING))
    units = units[np.isin(state.entities["order"]["task"][units % SLOTS], (Task.ATTACK, Task.ATTACK_MOVE))]
    if not capitals:
        return units[:0]
    goals = np.column_stack([state.entities["order"][axis][units % SLOTS] for axis in "xy"])
    gaps = goals[:, None] - state.positions(np.array(list(capitals.values())))
    nearest_owners = np.array(list(capitals))[(gaps**2).sum(axis=2).argmin(axis=1)]
    enemies = as_array(state.world.players)["enemies"][state.column("player", units)]
    return np.asarray(units[enemies >> nearest_owners & 1 == 1])


def _capitals(state: GameState, buildings: Integers) -> dict[int, int]:
    """By player, the id of its oldest town."""
    towns = np.sort(buildings[state.stat("role", buildings) == EntityRole.TOWN])[::-1]
    return dict(zip(state.column("player", towns).tolist(), towns.tolist(), strict=True))


def _regions_round(state: GameState, building: int, walker: int) -> set[int]:
    entity = state.world.entities[building % SLOTS]
    regions = state.grid(state.world.regions, state.world.region_layer[walker])
    rows, columns = (
        slice(max((centre - entity.radius) // TILE - 1, 0), (centre + entity.radius) // TILE + 1)
        for centre in (entity.y, entity.x)
    )
    return set(regions[rows, columns].ravel().tolist()) - {0}
