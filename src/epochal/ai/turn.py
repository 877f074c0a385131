"""The context of one turn of a computer player."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from epochal.ai.catalogue import TypeCatalogue
from epochal.ai.geometry import Position, Records, nearest, tile_centre
from epochal.ai.memory import CELL_TILES, AiMemory
from epochal.data.ai import AiLevel, AiRules
from epochal.sim.commands.schema import AnyCommand, MoveCommand, TargetCommand
from epochal.sim.kernel.constants import TICKS_PER_S
from epochal.sim.kernel.enums import EntityKind, EntityRole, Task
from epochal.sim.maps.grids import Mask, dilated
from epochal.sim.view import PlayerView

Send = Callable[[AnyCommand], bool]
"""Executes a command at once, and returns whether it was accepted."""


class Turn:
    """What a computer player knows in one turn, sorted by kind, and its means of sending commands.

    The cached properties that read the memory must not be used until `perception.observe` has updated it.
    """

    def __init__(
        self, view: PlayerView, send: Send, memory: AiMemory, catalogue: TypeCatalogue, ai: AiRules, level: AiLevel
    ) -> None:
        self.view = view
        self.send = send
        self.memory = memory
        self.notes = memory.notes
        self.catalogue = catalogue
        self.ai = ai
        self.level = level
        self.tick = view.tick
        self.own, self.in_sight = view.things()
        self.buildings = self.own.compress(self.own["kind"] == EntityKind.BUILDING)
        self.finished = self.buildings.compress(self.buildings["finished"])
        self.citizens = self.of_role(self.own, EntityRole.CITIZEN)
        self.soldiers = self.own.compress(catalogue.is_soldier[self.own["type"]])
        self.queues = view.queues()
        self.foundations_laid = 0
        self._finished_by_types: dict[tuple[int, ...], Records] = {}
        self._is_free = (self.citizens["task"] == Task.IDLE) | (self.citizens["task"] == Task.GATHER)

    @property
    def home(self) -> Position:
        assert self.notes.home
        return self.notes.home

    def is_due(self, period_s: int) -> bool:
        """True in one turn of each such period.

        The turn differs between players, so that expensive work is spread out.
        """
        turns = max(period_s // self.level.think_s, 1)
        return (self.tick // (self.level.think_s * TICKS_PER_S) + self.view.player) % turns == 0

    def seconds_since(self, tick: int) -> int:
        return (self.tick - tick) // TICKS_PER_S

    def of_role(self, records: Records, role: EntityRole) -> Records:
        return records.compress(self.catalogue.role[records["type"]] == role.value)

    def of_types(self, records: Records, types: list[int]) -> Records:
        is_chosen = np.zeros(len(self.catalogue.names), bool)
        is_chosen[types] = True
        return records.compress(is_chosen[records["type"]])

    def finished_of(self, types: tuple[int, ...]) -> Records:
        if types not in self._finished_by_types:
            self._finished_by_types[types] = self.of_types(self.finished, list(types))
        return self._finished_by_types[types]

    def with_queue_below(self, buildings: Records, length: int) -> Records:
        return buildings.compress([len(self.queues.get(each, ())) < length for each in buildings["id"].tolist()])

    @cached_property
    def enemies(self) -> Records:
        """Every enemy entity that it sees or remembers."""
        return self.memory.sightings.compress(self.memory.sightings["player"] != 0)

    @cached_property
    def armed_enemies(self) -> Records:
        return self.enemies.compress(self.catalogue.is_armed[self.enemies["type"]] & (self.enemies["finished"] != 0))

    @cached_property
    def threats(self) -> Records:
        """Enemy towers, and the armed enemy units that it has seen recently."""
        armed = self.armed_enemies
        is_fresh = self.tick - armed["tick"] <= self.ai.fighting.danger_s * TICKS_PER_S
        return armed.compress(is_fresh | (armed["kind"] == EntityKind.BUILDING))

    def cells_near(self, records: Records, tiles: int) -> Mask:
        cells = np.zeros(self.memory.seen_ticks.shape, bool)
        cells[records["y"] // CELL_TILES, records["x"] // CELL_TILES] = True
        return dilated(cells, tiles // CELL_TILES) if len(records) else cells

    @cached_property
    def danger(self) -> Mask:
        fighters = self.threats.compress(self.catalogue.role[self.threats["type"]] != EntityRole.CITIZEN)
        return self.cells_near(fighters, self.ai.fighting.danger_tiles)

    def safe(self, records: Records) -> Records:
        """The records that are not in a dangerous cell."""
        return records.compress(~in_cells(self.danger, records))

    def odds_percent(self, ours: Records, theirs: Records) -> int:
        return 100 * self.catalogue.strength(ours, theirs) // max(self.catalogue.strength(theirs, ours), 1)

    @property
    def free_citizens(self) -> Records:
        """The citizens who are idle or gathering, and have had no order in this turn."""
        return self.citizens.compress(self._is_free)

    def take(self, citizens: Records) -> Records:
        """Mark these citizens as busy for the rest of the turn, and return them."""
        self._is_free &= ~is_in(self.citizens["id"], citizens["id"])
        return citizens

    def take_nearest(self, position: Position, count: int) -> Records:
        free = self.free_citizens
        return self.take(nearest(free.compress(self.memory.reach[free["y"], free["x"]]), position, count))

    def go(self, verb: str, units: Records, position: Position) -> bool:
        return len(units) > 0 and self.send(
            MoveCommand.model_validate({"do": verb, "units": ids(units), "to": tile_centre(position)})
        )

    def work(self, verb: str, units: Records, target: int) -> bool:
        return len(units) > 0 and self.send(
            TargetCommand.model_validate({"do": verb, "units": ids(units), "target": target})
        )

    def ignore(self, entity_id: int) -> None:
        """Ignore an entity that could not be reached, for as long as an unseen unit is remembered."""
        self.notes.ignored_until_tick[entity_id] = self.tick + self.ai.scouting.forget_s * TICKS_PER_S

    def without_ignored(self, records: Records) -> Records:
        return records.compress(~is_in(records["id"], list(self.notes.ignored_until_tick)))


def ids(records: Records) -> list[int]:
    return list(records["id"].tolist())


def is_in(values: Records, chosen: Records | list[int]) -> Mask:
    """As `np.isin`, which takes several times as long over a few dozen ids."""
    if not len(chosen):
        return np.zeros(len(values), bool)
    ordered = np.sort(chosen)
    return np.asarray(ordered.take(ordered.searchsorted(values), mode="clip") == values)


def in_cells(cells: Mask, records: Records) -> Mask:
    return np.asarray(cells[records["y"] // CELL_TILES, records["x"] // CELL_TILES])
