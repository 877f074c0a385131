"""The state of one game, as Python code sees it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from epochal.data.names import fold_name
from epochal.data.schema import GameRules
from epochal.sim.ability_stats import write_abilities
from epochal.sim.effects import PLAYER, Effects, effects_of
from epochal.sim.kernel.access import has_bit
from epochal.sim.kernel.constants import ENTITIES_MAX, GRID_TILES, SLOTS, STRIDE, TICK_US, TILE
from epochal.sim.kernel.enums import MovementClass
from epochal.sim.kernel.lifecycle import use_movement_class
from epochal.sim.kernel.records import FixedArray, Integers, as_array
from epochal.sim.kernel.stats import TypeStats
from epochal.sim.kernel.traits import Trait, are_in
from epochal.sim.kernel.world import new_world
from epochal.sim.python_state import PythonState
from epochal.sim.rulebook import round_down, write_constants
from epochal.sim.type_stats import base_stats, write_player_rules

Columns = NDArray[Any]
SIDE_TABLES = ("work", "sites", "cargo", "flights", "statuses", "casters", "infections")


class GameState:
    """The world record, the Python state and the rules of one game, with NumPy queries over its entities."""

    def __init__(self, rules: GameRules, python_state: PythonState) -> None:
        self.rules = rules
        self.python_state = python_state
        self.world = new_world()
        self.counters = self.world.counters
        self.entities = as_array(self.world.entities)
        self.side_tables = {name: as_array(getattr(self.world, name)) for name in SIDE_TABLES}
        self._columns = {
            field: table[field]
            for table in (self.entities, *self.side_tables.values())
            for field in table.dtype.names or ()
        }
        self.batch = as_array(self.world.batch)
        self.type_stats = as_array(self.world.rules)["types"]
        """The `TypeStats`, indexed by player and type."""
        self.type_names = ["", *rules.types]
        self.type_numbers = {name: number for number, name in enumerate(self.type_names)}
        self.ability_names = ["", *rules.abilities]
        self.player_numbers = {player.name: number for number, player in enumerate(python_state.players)}
        self.events: list[Columns] = []
        self.python_events: list[dict[str, Any]] = []
        """The events that Python code reports, each with its kind under `event`."""
        self.next_due_us = 0
        """No production queue has an item due before this time."""
        self._events = as_array(self.world.events)
        self._tag_numbers = {tag and fold_name(tag): number for number, tag in enumerate(python_state.tags)}
        write_constants(self.world.constants, rules)
        self.effects = [Effects(rules)] * len(python_state.players)
        """Empty until `update_effects`, which needs the players' epochs and relations."""
        base = base_stats(rules)
        # Copied through NumPy, because ctypes would put the world in a reference cycle, which would outlive the game.
        self.type_stats[: len(python_state.players), : len(base)] = base
        write_abilities(self.world.constants, rules)
        use_movement_class(self.world, MovementClass.LAND)

    def update_effects(self, player: int) -> bool:
        """Work out a player's stats again. Returns whether those of a type may have changed."""
        before, infos, players = self.effects[player], self.python_state.players, self.world.players
        hostile = [info for other, info in enumerate(infos) if has_bit(players[other].enemies, player)]
        self.effects[player] = effects = effects_of(self.rules, infos[player], players[player].epoch, hostile)
        changed = effects.types_differing_from(before) - {PLAYER}
        write_player_rules(self.world.rules[player], self.rules, effects, changed)
        return bool(changed)

    @property
    def size(self) -> list[int]:
        return [self.counters.width_tiles, self.counters.height_tiles]

    @property
    def now_us(self) -> int:
        return self.counters.tick * TICK_US

    @property
    def free_slots(self) -> int:
        return ENTITIES_MAX - self.counters.slots_used + self.counters.free_count

    @property
    def used(self) -> Columns:
        """The slots that have been used, from slot 0. A free one has id 0."""
        return self.entities[: self.counters.slots_used + 1]

    def column(self, field: str, ids: Integers) -> Integers:
        """One field of `Entity` or of a side table, for each of these entities."""
        return self._columns[field][ids % SLOTS].astype(np.int64)

    def used_column(self, field: str) -> Columns:
        """A view of one field of `Entity` or of a side table, for the slots of `used`."""
        return self._columns[field][: self.counters.slots_used + 1]

    def tiles(self, ids: Integers, x: str = "x", y: str = "y") -> Integers:
        return (self.column(y, ids) // TILE + 1) * STRIDE + self.column(x, ids) // TILE + 1

    def positions(self, ids: Integers) -> Integers:
        return np.column_stack([self.column("x", ids), self.column("y", ids)])

    def stat(self, field: str, ids: Integers) -> Integers:
        """One field of `TypeStats`, for each of these entities."""
        return self.type_stats[field][self.column("player", ids), self.column("type", ids)].astype(np.int64)

    def have_trait(self, ids: Integers, trait: Trait) -> NDArray[np.bool_]:
        return are_in(trait, self.stat("traits", ids))

    def stats(self, player: int, type_name: str) -> TypeStats:
        return self.world.rules[player].types[self.type_numbers[type_name]]

    def ids_where(self, chosen: NDArray[np.bool_]) -> Integers:
        """The ids of the entities that a mask over `used` selects."""
        ids = self.used["id"][chosen].astype(np.int64)
        return np.asarray(ids[ids != 0])

    def awake_slots(self) -> Integers:
        """The slots of all entities but sites and passengers."""
        return np.flatnonzero(as_array(self.world.awake)[: self.counters.slots_used + 1])

    def awake_ids(self, kind: int) -> Integers:
        """The ids of all entities of one kind on the map, which must not be `SITE`.

        It skips the trees, so it is fast on a large map.
        """
        slots = self.awake_slots()
        return self.column("id", slots[self.entities["kind"][slots] == int(kind)])

    def living(self, ids: Integers) -> Integers:
        """The ids whose entities still exist."""
        return np.asarray(ids[(self.column("id", ids) == ids) & (ids != 0)])

    def grid(self, table: FixedArray[Any], layer: int = 0) -> Columns:
        """The part of a grid that the map covers, indexed by row and column."""
        whole = as_array(table)[layer * GRID_TILES : (layer + 1) * GRID_TILES].reshape(STRIDE, STRIDE)
        return whole[1 : self.counters.height_tiles + 1, 1 : self.counters.width_tiles + 1]

    def population_limit(self, player: int) -> int | None:
        if self.python_state.unit_limit is None:
            return None
        share = self.python_state.unit_limit // (len(self.python_state.players) - 1)
        return round_down(self.effects[player].apply(PLAYER, "unit_limit", share))

    def find_tag(self, tag: str) -> int | None:
        return self._tag_numbers.get(fold_name(tag))

    def add_tag(self, tag: str | None) -> int:
        number = self._tag_numbers.setdefault(tag and fold_name(tag), len(self.python_state.tags))
        if number == len(self.python_state.tags):
            self.python_state.tags.append(tag)
        return number

    def emit_event(self, event: str, **fields: Any) -> None:
        self.python_events.append({"event": event, **fields})

    def collect_events(self) -> None:
        """Empty the world's buffer of events into `events`."""
        if count := self.world.event_count:
            self.events.append(self._events[:count].copy())
            self.world.event_count = 0
