"""The context of one turn of a computer player."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property
from math import isqrt

import numpy as np

from epochal.ai.catalogue import TypeCatalogue
from epochal.ai.geometry import (
    Position,
    Records,
    distance,
    distances,
    goals_of,
    mark_disc,
    middle,
    nearest,
    on_map,
    points_between,
    position_of,
    tile_centre,
    values_at,
    window,
)
from epochal.ai.ground import LAND_GROUND
from epochal.ai.memory import CELL_TILES, AiMemory
from epochal.data.ai import AiLevel, AiOpening, AiRules
from epochal.sim.commands.schema import AnyCommand, MoveCommand, TargetCommand
from epochal.sim.kernel.constants import MAP_TILES_MAX, TICKS_PER_S
from epochal.sim.kernel.enums import EntityKind, EntityRole, Formation, Task
from epochal.sim.kernel.records import Integers
from epochal.sim.kernel.traits import ABILITY_TASKS, are_in, set_of
from epochal.sim.maps.grids import Mask, dilated, label_components
from epochal.sim.python_state import ProductionItem
from epochal.sim.view import SEEN, PlayerView

Send = Callable[[AnyCommand], bool]
"""Executes a command at once, and returns whether it was accepted."""

TOWER_MARGIN_TILES = 2
"""A tower's range counts from its edge, and positions are rounded to whole tiles."""
_SEEN_FIELDS = list(SEEN.names or ())
DISCS_MAX = 64
"""The danger of more enemies than this is marked more coarsely."""
LINE_SAMPLES = 8
"""The number of points along a straight line at which danger is sampled."""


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
        self.army = self.own.compress((catalogue.is_soldier | catalogue.is_support)[self.own["type"]])
        self.soldiers = self.of(self.army, catalogue.is_soldier)
        self.seen_dying = self.in_sight[:0]
        """The enemy units that have died in its sight since the last turn."""
        self.foundations_laid = 0
        self.taken: list[int] = []
        """The ids of the citizens who have been given a job in this turn."""
        self._finished_by_types: dict[tuple[int, ...], Records] = {}
        self._is_free = are_in(self.citizens["task"], set_of(Task.IDLE, Task.GATHER))

    @property
    def home(self) -> Position:
        assert self.notes.home
        return self.notes.home

    @property
    def opening(self) -> AiOpening:
        opening: AiOpening = getattr(self.ai.openings, self.notes.opening or "balanced")
        return opening

    def is_due(self, period_s: int) -> bool:
        """True in one turn of each such period.

        The turn differs between players, so that expensive work is spread out.
        """
        turns = max(period_s // self.level.think_s, 1)
        return (self.tick // (self.level.think_s * TICKS_PER_S) + self.view.player) % turns == 0

    def seconds_since(self, tick: int) -> int:
        return (self.tick - tick) // TICKS_PER_S

    def was_raided_within(self, seconds: int) -> bool:
        return self.notes.raided_tick > 0 and self.seconds_since(self.notes.raided_tick) < seconds

    def of(self, records: Records, is_chosen: Mask) -> Records:
        """The records whose types a mask of the catalogue chooses."""
        return records.compress(is_chosen[records["type"]])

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

    @cached_property
    def queues(self) -> dict[int, tuple[ProductionItem, ...]]:
        return self.view.queues()

    @cached_property
    def queued_ms(self) -> dict[int, int]:
        return self.view.queued_ms()

    @cached_property
    def queued(self) -> Counter[str]:
        """The number of queued items with each name."""
        return Counter(item.name for items in self.queues.values() for item in items)

    def enqueue(self, command: AnyCommand) -> bool:
        """Send a command that changes a production queue."""
        for name in ("queues", "queued_ms", "queued"):
            vars(self).pop(name, None)
        return self.send(command)

    @cached_property
    def passengers(self) -> Records:
        """Its units that are inside another, parked planes among them."""
        has_carriers = self.catalogue.stats["places"][self.own["type"]].any()
        return self.view.passengers() if has_carriers else self.own[:0]

    @cached_property
    def towns(self) -> Records:
        """Its drop-offs for all resources, unfinished ones too."""
        return self.of_role(self.buildings, EntityRole.TOWN)

    @cached_property
    def allied(self) -> Records:
        """The entities of its allies that it sees."""
        return self.in_sight.compress(are_in(self.in_sight["player"], set_of(*self.view.allies & self.view.allied_by)))

    def with_queue_below(self, buildings: Records, length: int) -> Records:
        return buildings.compress([len(self.queues.get(each, ())) < length for each in buildings["id"].tolist()])

    @cached_property
    def enemies(self) -> Records:
        """Every enemy entity that it sees or remembers."""
        return self.memory.sightings.compress(self.memory.sightings["player"] != 0)

    @cached_property
    def enemy_soldiers(self) -> Records:
        return self.of(
            self.enemies, self.catalogue.is_dangerous & (self.catalogue.is_soldier | self.catalogue.is_support)
        )

    @cached_property
    def enemy_towers(self) -> Records:
        """The finished ones. Those far from its own towns are taken to have the morale that a town gives."""
        towers = self.of(self.enemies, self.catalogue.is_tower)
        towers = towers.compress(towers["finished"] != 0)
        return self.with_morale(towers, distances(towers, self.home) > self.ai.fighting.town_tiles)

    @cached_property
    def own_towers(self) -> Records:
        towers = self.of(self.finished, self.catalogue.is_tower)
        return self.with_morale(towers, distances(towers, self.home) <= self.ai.fighting.town_tiles)

    def with_morale(self, towers: Records, has_morale: Mask) -> Records:
        """Copies of the towers, with the hit points that morale makes theirs worth."""
        towers = towers.copy()
        towers["hp"] += towers["hp"] // 100 * self.ai.fighting.tower_morale_percent * has_morale
        return towers

    @cached_property
    def recent_enemies(self) -> Records:
        """The enemy units that it has seen, or been hit by, recently."""
        enemies = self.enemies
        is_recent = self.tick - enemies["tick"] <= self.ai.fighting.danger_s * TICKS_PER_S
        return enemies.compress(is_recent & (enemies["kind"] == EntityKind.UNIT.value))

    @cached_property
    def threats(self) -> Records:
        """The dangerous ones among `recent_enemies`. Citizens count only where some of them are fighting."""
        recent, catalogue = self.recent_enemies, self.catalogue
        is_citizen = catalogue.is_citizen[recent["type"]]
        is_threat = catalogue.is_dangerous[recent["type"]] & ~is_citizen
        if is_citizen.any() and (is_fighting := is_citizen & is_in(recent["id"], self.own["attacker"])).any():
            is_threat |= is_citizen & in_cells(self.cells_near(recent.compress(is_fighting), CELL_TILES), recent)
        return recent.compress(is_threat)

    @cached_property
    def land_threats(self) -> Records:
        return self.of(self.threats, ~self.catalogue.is_plane & ~self.catalogue.is_ship)

    def cells_near(self, records: Records, tiles: int) -> Mask:
        cells = np.zeros(self.memory.seen_ticks.shape, bool)
        cells[records["y"] // CELL_TILES, records["x"] // CELL_TILES] = True
        return dilated(cells, tiles // CELL_TILES) if len(records) else cells

    @cached_property
    def danger(self) -> Mask:
        """The tiles that enemy towers, soldiers and warships can shoot at, or soon could. Nobody outruns a plane."""
        catalogue, danger = self.catalogue, self.tower_cover.copy()
        fighters = self.of(self.threats, ~catalogue.is_citizen & ~catalogue.is_plane)
        side = 2 if len(fighters) <= DISCS_MAX else 2 * CELL_TILES
        tiles = np.maximum(catalogue.reach_tiles[fighters["type"]] + 2, self.ai.fighting.danger_tiles - 1) + side // 2
        longest_first = np.argsort(-tiles, kind="stable")
        blocks = (fighters["y"] // side * MAP_TILES_MAX + fighters["x"] // side)[longest_first]
        for index in longest_first[np.unique(blocks, return_index=True)[1]].tolist():
            mark_disc(danger, position_of(fighters[index]), int(tiles[index]))
        return danger

    @cached_property
    def hazards(self) -> list[tuple[int, int, int]]:
        return self.view.hazards()

    @cached_property
    def ambushes(self) -> list[Position]:
        """The places where unseen enemies keep killing its citizens. Each new death keeps them away for longer."""
        step_s = self.ai.fighting.raid_s
        return [
            each.at for each in self.notes.ambushes if self.seconds_since(each.tick) < step_s * (each.times - 1) ** 2
        ]

    @property
    def has_cover(self) -> bool:
        """Whether `tower_cover` has any tile."""
        return bool(len(self.enemy_towers) or self.hazards or self.ambushes or self.notes.hidden_towers)

    @cached_property
    def tower_cover(self) -> Mask:
        """The tiles that enemy towers can shoot at, with a margin. A calamity or an ambush counts as a tower."""
        cover = np.zeros(self.memory.ground.shape, bool)
        for x, y, number in self.enemy_towers[["x", "y", "type"]].tolist():
            mark_disc(cover, (x, y), int(self.catalogue.range_tiles[number]) + TOWER_MARGIN_TILES)
        for each in self.notes.hidden_towers:
            mark_disc(cover, each.likeliest, each.range_tiles + TOWER_MARGIN_TILES)
            mark_disc(cover, each.victim, TOWER_MARGIN_TILES)
        for x, y, tiles in self.hazards:
            mark_disc(cover, (x, y), tiles + TOWER_MARGIN_TILES)
        for position in self.ambushes:
            mark_disc(cover, position, self.ai.fighting.crowd_tiles)
        return cover

    def are_safe(self, records: Records) -> Mask:
        """Whether each is out of the reach of enemy towers, and of the soldiers that it knows of."""
        return ~values_at(self.danger, records)

    def safe(self, records: Records) -> Records:
        return records.compress(self.are_safe(records)) if len(self.threats) or self.has_cover else records

    def beyond_towers(self, records: Records) -> Records:
        return records.compress(~values_at(self.tower_cover, records)) if self.has_cover else records

    def unsafe_tiles_to(self, start: Position, ends: Records) -> Integers:
        """For each end, an estimate of the unsafe tiles on the straight line to it."""
        if not (len(self.threats) or self.has_cover):
            return np.zeros(len(ends), np.int64)
        unsafe = (~self.are_safe(points_between(start, ends, LINE_SAMPLES))).sum(axis=0)
        return np.asarray(unsafe * distances(ends, start) // LINE_SAMPLES)

    @cached_property
    def landmasses(self) -> Integers:
        """A label for each tile. Soldiers may be able to walk between those with the same one, other than 0."""
        return label_components(are_in(self.memory.ground, LAND_GROUND))

    def may_walk(self, start: Position, goal: Position) -> bool:
        ours, theirs = (set(self.landmasses[window(each, 1)].flat) for each in (start, goal))
        return bool(ours & theirs - {0})

    def odds_percent(self, ours: Records, theirs: Records) -> int:
        return 100 * self.catalogue.strength(ours, theirs) // max(self.catalogue.strength(theirs, ours), 1)

    @property
    def free_citizens(self) -> Records:
        """The citizens who are idle or gathering, and have had no order in this turn."""
        return self.citizens.compress(self._is_free)

    def take(self, citizens: Records) -> Records:
        """Mark these citizens as busy for the rest of the turn, and return them."""
        self.taken += ids(citizens)
        self._is_free &= ~is_in(self.citizens["id"], citizens["id"])
        return citizens

    @cached_property
    def enemy_capitals(self) -> list[Position]:
        """For each enemy whose buildings it has seen, the position of the most important of them; nearest first."""
        buildings = self.enemies.compress(self.enemies["kind"] == EntityKind.BUILDING)
        # What an enemy builds in this player's town does not tell where its own is.
        is_far = distances(buildings, self.home) > self.ai.fighting.town_tiles
        buildings = buildings.compress(is_far | self.catalogue.advances[buildings["type"]])
        ranks = self.catalogue.advances.astype(np.int64) + ~self.catalogue.is_wall
        capitals = []
        for player in sorted(set(buildings["player"].tolist())):
            own = buildings.compress(buildings["player"] == player)
            capitals.append(middle(own.compress(ranks[own["type"]] == ranks[own["type"]].max())))
        return sorted(capitals, key=lambda position: distance(position, self.home))

    def take_nearest(self, position: Position, count: int) -> Records:
        free = self.free_citizens
        return self.take(nearest(free.compress(self.memory.reach[free["y"], free["x"]]), position, count))

    def go(self, verb: str, units: Records, position: Position) -> bool:
        return len(units) > 0 and self.send(
            MoveCommand.model_validate(
                {"do": verb, "units": ids(units), "to": tile_centre(on_map(position, self.view.size))}
            )
        )

    def direct(self, verb: str, units: Records, position: Position) -> None:
        """As `go`, but leave alone those who are there or on their way, and in an attack those who are busy."""
        position = on_map(position, self.view.size)
        slack = crowd_tiles(self, units)
        is_on_way = (units["task"] == Task[verb.upper()].value) & (distances(goals_of(units), position) <= slack)
        is_there = (units["task"] == Task.IDLE.value) & (distances(units, position) < slack - 1)
        is_busy = (units["foe"] != 0) & (units["task"] != Task.MOVE.value)
        is_left = (is_on_way | is_there | is_busy) if verb == "attack_move" else (is_on_way | (is_there & ~is_busy))
        self.go(verb, units.compress(~(is_left | are_in(units["task"], ABILITY_TASKS))), position)

    def work(self, verb: str, units: Records, target: int) -> bool:
        return len(units) > 0 and self.send(
            TargetCommand.model_validate({"do": verb, "units": ids(units), "target": target})
        )

    def ignore(self, entity_id: int) -> None:
        """Ignore an entity that could not be reached, for as long as an unseen unit is remembered."""
        self.notes.ignored_until_tick[entity_id] = self.tick + self.ai.scouting.forget_s * TICKS_PER_S

    def without_ignored(self, records: Records) -> Records:
        return records.compress(~is_in(records["id"], list(self.notes.ignored_until_tick)))


def crowd_tiles(turn: Turn, units: Records) -> int:
    """The radius that they fill when gathered."""
    is_loose = len(units) > 0 and units["formation"][0] == Formation.LOOSE.value
    return turn.ai.fighting.crowd_tiles + isqrt(len(units)) // (1 if is_loose else 2)


def without(records: Records, others: Records) -> Records:
    return records.compress(~is_in(records["id"], others["id"])) if len(others) else records


def joined(*groups: Records) -> Records:
    """Own and other entities in one array, with the fields that both have."""
    together, start = np.empty(sum(map(len, groups)), SEEN), 0
    for group in groups:
        together[start : start + len(group)] = group[_SEEN_FIELDS]
        start += len(group)
    return together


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
