"""A computer player's view of the game: what `visibility.py` lets it know, as arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from epochal.data.objects import Purchase
from epochal.sim.economy import availability
from epochal.sim.kernel.access import has_bit
from epochal.sim.kernel.constants import GRID_TILES, SLOTS, STRIDE, TILE
from epochal.sim.kernel.enums import TerrainKind
from epochal.sim.kernel.records import Integers, as_array
from epochal.sim.kernel.tiles import tile_of
from epochal.sim.python_state import ProductionItem
from epochal.sim.rejection import RejectedError
from epochal.sim.state import Columns, GameState
from epochal.sim.visibility import Visibility, public_status

BLOCKED = -1
"""Stands for the occupant of water, a cliff, or ground that a setup blocks."""
SHALLOWS = -3

_PUBLIC_FIELDS = ("id", "type", "player", "kind", "hp", "max_hp", "finished")
_PRIVATE_FIELDS = ("foe", "job", "load", "populated", "built_in_epoch", "stance")
SEEN = np.dtype([(name, np.int32) for name in ("x", "y", "tick", *_PUBLIC_FIELDS)])
"""What any player knows of an entity in sight. A building's tile is the one after its centre."""
OWN = np.dtype(SEEN.descr + [(name, np.int32) for name in ("task", "target", "goal_x", "goal_y", *_PRIVATE_FIELDS)])
"""What a player knows of its own entities."""


class PlayerView:
    """A computer player's snapshot of the game, valid for one tick. It has no memory. Positions are whole tiles."""

    def __init__(self, state: GameState, player: int) -> None:
        self._state = state
        self._record = state.world.players[player]
        self._visibility = Visibility(state, player)
        self.player = player
        self.rules = state.rules
        self.size = state.size
        self.tick = state.counters.tick
        self.epoch = self._record.epoch
        self.population = self._record.population
        self.population_limit = state.population_limit(player)
        self.researched = tuple(state.python_state.players[player].researched)
        self.enemies = self._record.enemies
        """A bit mask, by player number."""
        self.names = [info.name or "" for info in state.python_state.players]
        infos, others = state.python_state.players, range(1, len(self.names))
        self.allies = {other for other in others if has_bit(self._record.friends, other)}
        self.allied_by = {other for other in others if has_bit(state.world.players[other].friends, player)}
        """Those whom it calls allies, and those who call it one."""
        self.team = {other for other in others if infos[player].team and infos[other].team == infos[player].team}
        self.player_count = len(state.python_state.players) - 1
        undefeated = np.flatnonzero(~public_status(state)["is_defeated"]).tolist()
        self.has_enemies = any(self.enemies >> number & 1 for number in undefeated)

    def stock(self) -> Integers:
        return as_array(self._record.stock).copy()

    def things(self) -> tuple[Columns, Columns]:
        """Returns the player's own entities as `OWN`, and the other units, buildings and animals in sight as `SEEN`."""
        entities = self._state.entities
        slots = self._visibility.visible_slots()
        is_own = entities["player"][slots] == self.player
        records = entities.take(slots[is_own])
        own, orders = self._describe(records, OWN, _PUBLIC_FIELDS), records["order"]
        own["task"], own["target"] = orders["task"], orders["target"]
        own["goal_x"], own["goal_y"] = orders["x"] // TILE, orders["y"] // TILE
        for field in _PRIVATE_FIELDS:
            own[field] = self._state.used_column(field)[slots[is_own]]
        return own, self._describe(entities.take(slots[~is_own]), SEEN, _PUBLIC_FIELDS)

    def ground(self) -> tuple[Integers, Integers, Integers]:
        """Returns the column, row and occupant's id of each tile in sight. Bare land has 0."""
        tiles = self._visibility.tile_numbers_in_sight()
        occupants, terrain = self._occupants(tiles), as_array(self._state.world.terrain)[tiles]
        occupants[(occupants == 0) & (terrain != TerrainKind.LAND.value)] = BLOCKED
        occupants[(occupants == BLOCKED) & (terrain == TerrainKind.SHALLOWS.value)] = SHALLOWS
        rows, columns = np.divmod(tiles, STRIDE)
        return columns - 1, rows - 1, occupants

    def sees(self, x: Columns, y: Columns) -> NDArray[np.bool_]:
        return self._visibility.sees(x, y)

    def occupants(self, x: Columns, y: Columns) -> Columns:
        """Returns the entity on each tile as `SEEN`. It is all zero for a tile that is bare or out of sight."""
        return self._describe(self._state.entities.take(self._occupant_slots(x, y)), SEEN, _PUBLIC_FIELDS)

    def amounts(self, x: Columns, y: Columns) -> Columns:
        """Returns the resources left in the site on each tile, or 0 for a tile that is out of sight."""
        return np.asarray(self._state.used_column("amount")[self._occupant_slots(x, y)])

    def stats(self) -> Columns:
        """Returns the `TypeStats` of every type, with this player's researches applied."""
        return as_array(self._state.world.rules[self.player].types)[: len(self._state.type_names)].copy()

    def jobs(self) -> Columns:
        return as_array(self._state.world.constants.jobs).copy()

    def queues(self) -> dict[int, tuple[ProductionItem, ...]]:
        """Returns the player's production queues, by building id."""
        workshops = self._state.python_state.production_queues.items()
        return {building: tuple(each.items) for building, each in workshops if each.player == self.player}

    def may_make(self, name: str, kind: Purchase) -> bool:
        return self._is_allowed(availability.check_type, name, kind)

    def may_research(self, name: str) -> bool:
        return self._is_allowed(availability.check_research, name)

    def advance_price(self) -> list[int]:
        return availability.advance_price(self._state, self.player)

    def _occupant_slots(self, x: Columns, y: Columns) -> Columns:
        return np.asarray(self._occupants(tile_of(x, y)) * self.sees(x, y) % SLOTS)  # type: ignore[arg-type]

    def _occupants(self, tiles: Columns) -> Integers:
        """The player's own planned foundations count as occupants."""
        world = self._state.world
        plans = as_array(world.plans)[self.player * GRID_TILES + tiles]
        return np.where(plans != 0, plans, as_array(world.occupant)[tiles]).astype(np.int64)

    def _is_allowed(self, check: Callable[..., None], *arguments: Any) -> bool:
        try:
            check(self._state, self.player, *arguments)
        except RejectedError:
            return False
        return True

    def _describe(self, records: Columns, shape: np.dtype[Any], fields: tuple[str, ...]) -> Columns:
        described = np.empty(len(records), shape)
        described["x"], described["y"], described["tick"] = records["x"] // TILE, records["y"] // TILE, self.tick
        for field in fields:
            described[field] = records[field]
        return described
