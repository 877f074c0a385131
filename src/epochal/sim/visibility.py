"""What a player may know of a game: the fog-of-war rules, for people and computer players alike.

A player knows its own entities, stock and queues; whatever it or its allies have in sight, unless it is cloaked; the
buildings that it has seen; the ground that it has explored, with its resources; and every player's epoch and defeat.
Its commands may name only those. `PlayerView` applies this for a computer player, and the scene builder for a person.
"""

from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from epochal.sim.kernel.access import has_bit
from epochal.sim.kernel.constants import GRID_TILES, NATURE, OWNERS, SLOTS, TILE
from epochal.sim.kernel.enums import EntityKind, Layer
from epochal.sim.kernel.fog import EXPLORED
from epochal.sim.kernel.records import Integers, as_array
from epochal.sim.kernel.tiles import tile_at, tile_of
from epochal.sim.kernel.traits import are_in
from epochal.sim.state import Columns, GameState

HOME_RADIUS_TILES = 14
"""How much ground round its starting town a player knows from the start."""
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

    def __init__(self, state: GameState, player: int | None) -> None:
        """A `player` of None is a spectator, who sees everything."""
        self.player = player
        self.sees_all = player is None
        """Set this to reveal the map. Other players' private details stay hidden."""
        self._state, self._record = state, state.world.players[player or 0]
        self._home = state.python_state.players[player or 0].home
        layers = as_array(state.world.sight).reshape(OWNERS, GRID_TILES)
        self._layers = layers[:, : tile_of(0, state.counters.height_tiles)]

    def sees(self, columns: Columns, rows: Columns) -> NDArray[np.bool_]:
        """Returns whether each of these tiles is in sight."""
        return np.asarray((self._sight(tile_of(columns, rows)) > EXPLORED) | self.sees_all)  # type: ignore[arg-type]

    def has_explored(self, columns: Columns, rows: Columns) -> NDArray[np.bool_]:
        is_seen = self._sight(tile_of(columns, rows)) > 0  # type: ignore[arg-type]
        return np.asarray(is_seen | self._is_home(columns, rows) | self.sees_all)

    def sees_entities(self, slots: Columns) -> NDArray[np.bool_]:
        """Returns whether the entity in each slot is in sight, or is the player's own.

        Passengers and planned foundations are known only to their own side.
        """
        if self.player is None:
            return np.ones(len(slots), bool)
        entities = self._state.entities
        owners, is_seen = entities["player"][slots], np.ones(len(slots), bool)
        if not self.sees_all:
            tiles = tile_at(entities["x"][slots], entities["y"][slots])  # type: ignore[arg-type]
            is_seen = (self._sight(tiles) > EXPLORED) & (owners != self.player)
            # Cloaks are in another cache line, so only these few are looked up.
            is_seen[is_seen] = entities["hidden_from"][slots[is_seen]] >> self.player & 1 == 0
        if self._state.world.rules[self.player].sees_buildings:
            is_seen |= entities["kind"][slots] == EntityKind.BUILDING.value
        if len(hidden := np.flatnonzero(entities["layer"][slots] == Layer.OFF_MAP.value)):
            is_seen[hidden] = are_in(owners[hidden], self._record.sees_with)
        return np.asarray(is_seen | (owners == self.player))

    def knows(self, ids: Integers) -> NDArray[np.bool_]:
        """Returns whether the player may name each of these entities in a command."""
        state = self._state
        is_wild = (state.column("player", ids) == NATURE) & self.has_explored(*(state.positions(ids) // TILE).T)
        is_remembered = are_in(self.player or NATURE, state.column("seen_by", ids))
        return np.asarray(self.sees_entities(ids % SLOTS) | is_wild | is_remembered)

    def visible_slots(self) -> Columns:
        """Returns the slots of all visible entities except passengers, and sites, which are found by their tiles."""
        slots = self._state.awake_slots()
        return slots if self.player is None else slots[self.sees_entities(slots)]

    def knows_private_details(self, owner: int) -> bool:
        """Returns whether the player may know this owner's stock and orders, and what its units carry."""
        return self.player in (None, owner)

    def tiles_in_sight(self) -> NDArray[np.bool_]:
        """Returns a mask of the map, by row and column."""
        return np.asarray((self._sight_grid() > EXPLORED) | self.sees_all)

    def tile_numbers_in_sight(self) -> Columns:
        """Returns the tiles that the player's side sees, as indices into the world's grids."""
        return np.flatnonzero(self._sight(slice(None)) > EXPLORED)

    def tiles_seen(self) -> NDArray[np.bool_]:
        """Returns a mask of the tiles that have ever been in sight, by row and column."""
        return np.asarray(self._sight_grid() > 0)

    def tiles_explored(self) -> NDArray[np.bool_]:
        """Returns a mask of the map, by row and column."""
        return np.asarray(self.tiles_seen() | self._home_grid | self.sees_all)

    @cached_property
    def _home_grid(self) -> NDArray[np.bool_] | bool:
        rows, columns = np.ogrid[: self._state.size[1], : self._state.size[0]]
        return self._is_home(columns, rows)

    def _is_home(self, columns: Columns, rows: Columns) -> NDArray[np.bool_] | bool:
        if not self._home:
            return False
        across, down = 2 * (columns - self._home[0]) + 1, 2 * (rows - self._home[1]) + 1
        return np.asarray(across**2 + down**2 <= (2 * HOME_RADIUS_TILES) ** 2)

    def _sharers(self) -> list[int]:
        return [each for each in range(OWNERS) if has_bit(self._record.sees_with, each)] or [NATURE]

    def _sight(self, tiles: Any) -> Columns:
        return np.asarray(reduce(np.maximum, (self._layers[each][tiles] for each in self._sharers())))

    def _sight_grid(self) -> Columns:
        grids = (self._state.grid(self._state.world.sight, each) for each in self._sharers())
        return np.asarray(reduce(np.maximum, grids))
