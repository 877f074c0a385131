"""One turn of a computer player: what it knows now, sorted as its managers need it, and its way to give commands."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from epochal.ai.catalogue import Catalogue
from epochal.ai.geometry import Place, Things, nearest, point
from epochal.ai.memory import CELL_TILES, Memory
from epochal.data.ai import Ai, Level
from epochal.sim.commands.schema import AnyCommand, Go, Work
from epochal.sim.kernel.constants import TICKS_PER_S
from epochal.sim.kernel.enums import Kind, Role, Task
from epochal.sim.maps.grids import Mask, grown
from epochal.sim.view import View

Send = Callable[[AnyCommand], bool]
"""Carries a command out at once, and says whether it was accepted."""


class Turn:
    """The cached properties that read the memory must not be used until it has been brought up to date."""

    def __init__(self, view: View, send: Send, memory: Memory, catalogue: Catalogue, ai: Ai, level: Level) -> None:
        self.view = view
        self.send = send
        self.memory = memory
        self.notes = memory.notes
        self.catalogue = catalogue
        self.ai = ai
        self.level = level
        self.tick = view.tick
        self.own, self.in_sight = view.things()
        self.buildings = self.own.compress(self.own["kind"] == Kind.BUILDING)
        self.finished = self.buildings.compress(self.buildings["finished"])
        self.citizens = self.of_role(self.own, Role.CITIZEN)
        self.soldiers = self.own.compress(catalogue.is_soldier[self.own["type"]])
        self.queues = view.queues()
        self.foundations_laid = 0
        self._finished_by_types: dict[tuple[int, ...], Things] = {}
        self._is_free = (self.citizens["task"] == Task.IDLE) | (self.citizens["task"] == Task.GATHER)

    @property
    def home(self) -> Place:
        assert self.notes.home
        return self.notes.home

    def is_due(self, period_s: int) -> bool:
        """True in one turn of each such period. Players differ in which, so that their dear turns do not coincide."""
        turns = max(period_s // self.level.think_s, 1)
        return (self.tick // (self.level.think_s * TICKS_PER_S) + self.view.player) % turns == 0

    def seconds_since(self, tick: int) -> int:
        return (self.tick - tick) // TICKS_PER_S

    def of_role(self, things: Things, role: Role) -> Things:
        return things.compress(self.catalogue.role[things["type"]] == role.value)

    def of_types(self, things: Things, types: list[int]) -> Things:
        is_chosen = np.zeros(len(self.catalogue.names), bool)
        is_chosen[types] = True
        return things.compress(is_chosen[things["type"]])

    def finished_of(self, types: tuple[int, ...]) -> Things:
        if types not in self._finished_by_types:
            self._finished_by_types[types] = self.of_types(self.finished, list(types))
        return self._finished_by_types[types]

    def with_queue_below(self, buildings: Things, length: int) -> Things:
        return buildings.compress([len(self.queues.get(each, ())) < length for each in buildings["id"].tolist()])

    @cached_property
    def enemies(self) -> Things:
        """All that it remembers, with those in sight."""
        return self.memory.sightings.compress(self.memory.sightings["player"] != 0)

    @cached_property
    def armed_enemies(self) -> Things:
        return self.enemies.compress(self.catalogue.is_armed[self.enemies["type"]] & (self.enemies["finished"] != 0))

    @cached_property
    def threats(self) -> Things:
        """Towers, and the armed units seen lately."""
        armed = self.armed_enemies
        is_fresh = self.tick - armed["tick"] <= self.ai.fighting.danger_s * TICKS_PER_S
        return armed.compress(is_fresh | (armed["kind"] == Kind.BUILDING))

    def cells_near(self, things: Things, tiles: int) -> Mask:
        cells = np.zeros(self.memory.seen_ticks.shape, bool)
        cells[things["y"] // CELL_TILES, things["x"] // CELL_TILES] = True
        return grown(cells, tiles // CELL_TILES) if len(things) else cells

    @cached_property
    def danger(self) -> Mask:
        fighters = self.threats.compress(self.catalogue.role[self.threats["type"]] != Role.CITIZEN)
        return self.cells_near(fighters, self.ai.fighting.danger_tiles)

    def safe(self, things: Things) -> Things:
        return things.compress(~in_cells(self.danger, things))

    def odds_percent(self, ours: Things, theirs: Things) -> int:
        return 100 * self.catalogue.strength(ours, theirs) // max(self.catalogue.strength(theirs, ours), 1)

    @property
    def free_citizens(self) -> Things:
        """Those who are idle or gathering, and have had no order in this turn."""
        return self.citizens.compress(self._is_free)

    def take(self, citizens: Things) -> Things:
        self._is_free &= ~among(self.citizens["id"], citizens["id"])
        return citizens

    def take_nearest(self, place: Place, count: int) -> Things:
        free = self.free_citizens
        return self.take(nearest(free.compress(self.memory.reach[free["y"], free["x"]]), place, count))

    def go(self, verb: str, units: Things, place: Place) -> bool:
        return len(units) > 0 and self.send(Go.model_validate({"do": verb, "units": ids(units), "to": point(place)}))

    def work(self, verb: str, units: Things, target: int) -> bool:
        return len(units) > 0 and self.send(Work.model_validate({"do": verb, "units": ids(units), "target": target}))

    def shun(self, thing_id: int) -> None:
        self.notes.shunned[thing_id] = self.tick + self.ai.scouting.forget_s * TICKS_PER_S

    def unshunned(self, things: Things) -> Things:
        return things.compress(~among(things["id"], list(self.notes.shunned)))


def ids(things: Things) -> list[int]:
    return list(things["id"].tolist())


def among(values: Things, chosen: Things | list[int]) -> Mask:
    """As `np.isin`, which takes several times as long over a few dozen ids."""
    if not len(chosen):
        return np.zeros(len(values), bool)
    ordered = np.sort(chosen)
    return np.asarray(ordered.take(ordered.searchsorted(values), mode="clip") == values)


def in_cells(cells: Mask, things: Things) -> Mask:
    return np.asarray(cells[things["y"] // CELL_TILES, things["x"] // CELL_TILES])
