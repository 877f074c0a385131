"""What one player may know of a game: its own things and books, and whatever its side sees now.

It keeps no memory, and is good for one moment. Places are whole tiles.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from epochal.data.objects import Purchase
from epochal.sim.economy import availability
from epochal.sim.kernel.constants import GRID_TILES, SLOTS, STRIDE, TILE
from epochal.sim.kernel.fog import EXPLORED
from epochal.sim.kernel.records import Integers, view
from epochal.sim.kernel.tiles import tile_at, tile_of
from epochal.sim.python_state import Item
from epochal.sim.rejection import RejectedError
from epochal.sim.state import Columns, State

BLOCKED = -1
"""In place of an occupant: water, a cliff, or a setup's blocked ground."""

_OUTWARD = ("id", "type", "player", "kind", "hp", "max_hp", "finished")
_INWARD = ("foe", "job", "load", "populated", "built_in_epoch")
SEEN = np.dtype([(name, np.int32) for name in ("x", "y", "tick", *_OUTWARD)])
"""What anybody can tell of a thing by looking. A building's tile is the one after its centre."""
OWN = np.dtype(SEEN.descr + [(name, np.int32) for name in ("task", "target", "goal_x", "goal_y", *_INWARD)])


class View:
    def __init__(self, state: State, player: int) -> None:
        self._state = state
        self._record = state.world.players[player]
        layer = self._record.side * GRID_TILES
        self._sight = view(state.world.sight)[layer : layer + tile_of(0, state.counters.height_tiles)]
        self.player = player
        self.rules = state.rules
        self.size = state.size
        self.tick = state.counters.tick
        self.epoch = self._record.epoch
        self.population = self._record.population
        self.population_limit = availability.population_limit(state, player)
        self.researched = tuple(state.books.players[player].researched)
        self.enemies = self._record.enemies
        """A bit for each."""
        self.player_count = len(state.books.players) - 1
        self.has_enemies = any(
            each.holdings and self.enemies >> number & 1 for number, each in enumerate(state.world.players)
        )
        """A defeat is known to all."""

    def stock(self) -> Integers:
        return view(self._record.stock).copy()

    def things(self) -> tuple[Columns, Columns]:
        """Its own, as `OWN`, and the other units, buildings and animals in sight, as `SEEN`."""
        entities = self._state.entities
        slots = np.flatnonzero(view(self._state.world.awake)[: self._state.counters.slots_used + 1])
        is_own = entities["player"][slots] == self.player
        others = slots[~is_own]
        others = others[self._sight[tile_at(entities["x"][others], entities["y"][others])] > EXPLORED]
        records = entities.take(slots[is_own])
        own, orders = self._describe(records, OWN, (*_OUTWARD, *_INWARD)), records["order"]
        own["task"], own["target"] = orders["task"], orders["target"]
        own["goal_x"], own["goal_y"] = orders["x"] // TILE, orders["y"] // TILE
        return own, self._describe(entities.take(others), SEEN, _OUTWARD)

    def ground(self) -> tuple[Integers, Integers, Integers]:
        """The column, row and occupant's id of each tile in sight. Bare ground has 0."""
        world = self._state.world
        tiles = np.flatnonzero(self._sight > EXPLORED)
        occupants = view(world.occupant)[tiles].astype(np.int64)
        occupants[(occupants == 0) & (view(world.open_to)[tiles] & 1 == 0)] = BLOCKED
        rows, columns = np.divmod(tiles, STRIDE)
        return columns - 1, rows - 1, occupants

    def sees(self, x: Columns, y: Columns) -> NDArray[np.bool_]:
        return np.asarray(self._sight[tile_of(x, y)] > EXPLORED)  # type: ignore[arg-type]

    def occupants(self, x: Columns, y: Columns) -> Columns:
        """What stands on these tiles, as `SEEN`. It is all zero for one that is bare or out of sight."""
        return self._describe(self._state.entities.take(self._occupant_slots(x, y)), SEEN, _OUTWARD)

    def amounts(self, x: Columns, y: Columns) -> Columns:
        """What is left in the sites on these tiles. It is 0 for one that is out of sight."""
        return np.asarray(self._state.entities["amount"][self._occupant_slots(x, y)])

    def stats(self) -> Columns:
        """The `Stats` of every type, as this player's researches have left them."""
        return view(self._state.world.rules[self.player].types)[: len(self._state.type_names)].copy()

    def jobs(self) -> Columns:
        return view(self._state.world.rules[self.player].jobs).copy()

    def queues(self) -> dict[int, tuple[Item, ...]]:
        """By building."""
        workshops = self._state.books.workshops.items()
        return {building: tuple(each.items) for building, each in workshops if each.player == self.player}

    def may_make(self, name: str, kind: Purchase) -> bool:
        return self._passes(availability.check_type, name, kind)

    def may_research(self, name: str) -> bool:
        return self._passes(availability.check_research, name)

    def advance_price(self) -> list[int]:
        return availability.advance_price(self._state, self.player)

    def _occupant_slots(self, x: Columns, y: Columns) -> Columns:
        return np.asarray(view(self._state.world.occupant)[tile_of(x, y)] * self.sees(x, y) % SLOTS)  # type: ignore[arg-type]

    def _passes(self, check: Callable[..., None], *arguments: Any) -> bool:
        try:
            check(self._state, self.player, *arguments)
        except RejectedError:
            return False
        return True

    def _describe(self, records: Columns, shape: np.dtype[Any], fields: tuple[str, ...]) -> Columns:
        things = np.empty(len(records), shape)
        things["x"], things["y"], things["tick"] = records["x"] // TILE, records["y"] // TILE, self.tick
        for field in fields:
            things[field] = records[field]
        return things
