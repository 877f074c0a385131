"""What a player may know of a game: the fog-of-war rules, for the computer players and the window alike.

A player knows its own entities, stock and queues; whatever its side has in sight; and every player's epoch and
defeat. `Visibility` and `public_status` decide this. `PlayerView` applies them for a computer player, and the client's
scene builder for a person. Each of those callers keeps its own memory of what it has seen before.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from epochal.data.objects import Purchase
from epochal.sim.economy import availability
from epochal.sim.kernel.constants import GRID_TILES, SLOTS, STRIDE, TILE
from epochal.sim.kernel.fog import EXPLORED
from epochal.sim.kernel.records import Integers, as_array
from epochal.sim.kernel.tiles import tile_at, tile_of
from epochal.sim.python_state import ProductionItem
from epochal.sim.rejection import RejectedError
from epochal.sim.state import Columns, GameState

BLOCKED = -1
"""Stands for the occupant of water, a cliff, or ground that a setup blocks."""
HOME_RADIUS_TILES = 14
"""How much ground round its starting town a player is shown as explored."""

_PUBLIC_FIELDS = ("id", "type", "player", "kind", "hp", "max_hp", "finished")
_PRIVATE_FIELDS = ("foe", "job", "load", "populated", "built_in_epoch")
SEEN = np.dtype([(name, np.int32) for name in ("x", "y", "tick", *_PUBLIC_FIELDS)])
"""What any player knows of an entity in sight. A building's tile is the one after its centre."""
OWN = np.dtype(SEEN.descr + [(name, np.int32) for name in ("task", "target", "goal_x", "goal_y", *_PRIVATE_FIELDS)])

"""What a player knows of its own entities."""
PUBLIC_STATUS = np.dtype([("epoch", np.int32), ("is_defeated", np.bool_)])
"""What every player knows of every other, in sight or not."""


def public_status(state: GameState) -> Columns:
    """Returns a `PUBLIC_STATUS` record for each player number."""
    players = as_array(state.world.players)
    status = np.empty(len(players), PUBLIC_STATUS)
    status["epoch"], status["is_defeated"] = players["epoch"], players["holdings"] == 0
    return status


class Visibility:
    """The fog-of-war rules for one player. It reads the live state, so it stays valid as the game goes on."""

    def __init__(self, state: GameState, player: int | None, home: Sequence[float] | None = None) -> None:
        """A `player` of None is a spectator, who sees everything. The ground round `home` counts as explored."""
        self.player = player
        self.sees_all = player is None
        """Set this to reveal the map. Other players' private details stay hidden."""
        self._state = state
        self._side = state.world.players[player or 0].side
        layer = self._side * GRID_TILES
        self._sight = as_array(state.world.sight)[layer : layer + tile_of(0, state.counters.height_tiles)]
        self._is_home: NDArray[np.bool_] | bool = False
        if home:
            rows, columns = np.ogrid[: state.size[1], : state.size[0]]
            self._is_home = np.hypot(columns + 0.5 - home[0], rows + 0.5 - home[1]) <= HOME_RADIUS_TILES

    def sees(self, columns: Columns, rows: Columns) -> NDArray[np.bool_]:
        """Returns whether each of these tiles is in sight."""
        if self.sees_all:
            return np.ones(np.shape(columns), bool)
        return np.asarray(self._sight[tile_of(columns, rows)] > EXPLORED)  # type: ignore[arg-type]

    def sees_entities(self, slots: Columns) -> NDArray[np.bool_]:
        """Returns whether the entity in each slot is in sight, or is the player's own: a foundation has no sight."""
        if self.sees_all:
            return np.ones(len(slots), bool)
        entities = self._state.entities
        tiles = tile_at(entities["x"][slots], entities["y"][slots])  # type: ignore[arg-type]
        in_sight = self._sight[tiles] > EXPLORED
        return np.asarray(in_sight | (entities["player"][slots] == self.player))

    def visible_slots(self) -> Columns:
        """Returns the slots of all visible entities except sites, which are found by their tiles."""
        slots = np.flatnonzero(as_array(self._state.world.awake)[: self._state.counters.slots_used + 1])
        return slots if self.sees_all else slots[self.sees_entities(slots)]

    def knows_private_details(self, owner: int) -> bool:
        """Returns whether the player may know this owner's stock, and the fields that `OWN` adds to `SEEN`."""
        return self.player in (None, owner)

    def tiles_in_sight(self) -> NDArray[np.bool_]:
        """Returns a mask of the map, by row and column."""
        return np.asarray((self._sight_grid() > EXPLORED) | self.sees_all)

    def tile_numbers_in_sight(self) -> Columns:
        """Returns the tiles that the player's side sees, as indices into the world's grids."""
        return np.flatnonzero(self._sight > EXPLORED)

    def tiles_explored(self) -> NDArray[np.bool_]:
        """Returns a mask of the map, by row and column."""
        return np.asarray((self._sight_grid() > 0) | self._is_home | self.sees_all)

    def _sight_grid(self) -> Columns:
        return self._state.grid(self._state.world.sight, self._side)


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
        self.population_limit = availability.population_limit(state, player)
        self.researched = tuple(state.python_state.players[player].researched)
        self.enemies = self._record.enemies
        """A bit mask, by player number."""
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
        own, orders = self._describe(records, OWN, (*_PUBLIC_FIELDS, *_PRIVATE_FIELDS)), records["order"]
        own["task"], own["target"] = orders["task"], orders["target"]
        own["goal_x"], own["goal_y"] = orders["x"] // TILE, orders["y"] // TILE
        return own, self._describe(entities.take(slots[~is_own]), SEEN, _PUBLIC_FIELDS)

    def ground(self) -> tuple[Integers, Integers, Integers]:
        """Returns the column, row and occupant's id of each tile in sight. Bare ground has 0."""
        world = self._state.world
        tiles = self._visibility.tile_numbers_in_sight()
        occupants = as_array(world.occupant)[tiles].astype(np.int64)
        occupants[(occupants == 0) & (as_array(world.open_to)[tiles] & 1 == 0)] = BLOCKED
        rows, columns = np.divmod(tiles, STRIDE)
        return columns - 1, rows - 1, occupants

    def sees(self, x: Columns, y: Columns) -> NDArray[np.bool_]:
        return self._visibility.sees(x, y)

    def occupants(self, x: Columns, y: Columns) -> Columns:
        """Returns the entity on each tile as `SEEN`. It is all zero for a tile that is bare or out of sight."""
        return self._describe(self._state.entities.take(self._occupant_slots(x, y)), SEEN, _PUBLIC_FIELDS)

    def amounts(self, x: Columns, y: Columns) -> Columns:
        """Returns the resources left in the site on each tile, or 0 for a tile that is out of sight."""
        return np.asarray(self._state.entities["amount"][self._occupant_slots(x, y)])

    def stats(self) -> Columns:
        """Returns the `TypeStats` of every type, with this player's researches applied."""
        return as_array(self._state.world.rules[self.player].types)[: len(self._state.type_names)].copy()

    def jobs(self) -> Columns:
        return as_array(self._state.world.rules[self.player].jobs).copy()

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
        return np.asarray(as_array(self._state.world.occupant)[tile_of(x, y)] * self.sees(x, y) % SLOTS)  # type: ignore[arg-type]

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
