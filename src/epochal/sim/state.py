"""All that a game is: the world record, the books kept in Python, and the rules that both follow."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from epochal.data.names import fold
from epochal.data.schema import Rules
from epochal.sim.kernel.constants import ENTITIES_MAX, GRID_TILES, SLOTS, STRIDE, TICK_US
from epochal.sim.kernel.records import Integers, Table, view
from epochal.sim.kernel.stats import Stats
from epochal.sim.kernel.world import new_world
from epochal.sim.python_state import Books
from epochal.sim.rulebook import write_constants, write_player_rules

Columns = NDArray[Any]


class State:
    def __init__(self, rules: Rules, books: Books) -> None:
        self.rules = rules
        self.books = books
        self.world = new_world()
        self.counters = self.world.counters
        self.entities = view(self.world.entities)
        self.entries = view(self.world.entries)
        self.type_stats = view(self.world.rules)["types"]
        """By player and type."""
        self.type_names = ["", *rules.types]
        self.type_numbers = {name: number for number, name in enumerate(self.type_names)}
        self.player_numbers = {player.name: number for number, player in enumerate(books.players)}
        self.events: list[Columns] = []
        self.announcements: list[dict[str, Any]] = []
        """The events that Python reports, each with its kind under `event`."""
        self.next_due_us = 0
        """No workshop needs attention before this."""
        self._events = view(self.world.events)
        self._tag_numbers = {tag and fold(tag): number for number, tag in enumerate(books.tags)}
        write_constants(self.world.constants, rules)
        written: dict[tuple[str, ...], int] = {}
        for number, player in enumerate(books.players):
            twin = written.setdefault(tuple(player.researched), number)
            if twin == number:
                write_player_rules(self.world.rules[number], rules, player.researched)
            # Through NumPy, as ctypes would tie the world's memory into a cycle, where it outlives its game.
            view(self.world.rules)[number] = view(self.world.rules)[twin]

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
        return self.entities[field][ids % SLOTS].astype(np.int64)

    def places(self, ids: Integers) -> Integers:
        return np.column_stack([self.column("x", ids), self.column("y", ids)])

    def stat(self, field: str, ids: Integers) -> Integers:
        """One of the `Stats`, for each of these entities."""
        return self.type_stats[field][self.column("player", ids), self.column("type", ids)].astype(np.int64)

    def stats(self, player: int, type_name: str) -> Stats:
        return self.world.rules[player].types[self.type_numbers[type_name]]

    def ids_where(self, chosen: NDArray[np.bool_]) -> Integers:
        """`chosen` is a mask over `used`."""
        ids = self.used["id"][chosen].astype(np.int64)
        return np.asarray(ids[ids != 0])

    def awake_ids(self, kind: int) -> Integers:
        """Those of any kind but a site. It does not read the trees, which are most of a large map's records."""
        slots = np.flatnonzero(view(self.world.awake)[: self.counters.slots_used + 1])
        return self.column("id", slots[self.entities["kind"][slots] == int(kind)])

    def living(self, ids: Integers) -> Integers:
        return np.asarray(ids[(self.column("id", ids) == ids) & (ids != 0)])

    def grid(self, table: Table[Any], layer: int = 0) -> Columns:
        """The part of a grid that the map covers, indexed by row and column."""
        whole = view(table)[layer * GRID_TILES : (layer + 1) * GRID_TILES].reshape(STRIDE, STRIDE)
        return whole[1 : self.counters.height_tiles + 1, 1 : self.counters.width_tiles + 1]

    def find_tag(self, tag: str) -> int | None:
        return self._tag_numbers.get(fold(tag))

    def add_tag(self, tag: str | None) -> int:
        number = self._tag_numbers.setdefault(tag and fold(tag), len(self.books.tags))
        if number == len(self.books.tags):
            self.books.tags.append(tag)
        return number

    def announce(self, event: str, **fields: Any) -> None:
        self.announcements.append({"event": event, **fields})

    def collect_events(self) -> None:
        """Empty the world's buffer of events into `events`."""
        if count := self.world.event_count:
            self.events.append(self._events[:count].copy())
            self.world.event_count = 0
