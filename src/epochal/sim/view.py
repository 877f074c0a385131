"""A computer player's view of the game: what `visibility.py` lets it know, as arrays."""

from collections.abc import Callable
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from epochal.data.customisation import Attribute
from epochal.data.fields import RESOURCES
from epochal.data.objects import Building, Unit
from epochal.sim.economy import availability, improvements
from epochal.sim.kernel.access import has_bit
from epochal.sim.kernel.constants import GRID_TILES, NATURE, PLAYERS_MAX, SLOTS, STRIDE, TICKS_PER_S, TILE
from epochal.sim.kernel.enums import Layer, TerrainKind
from epochal.sim.kernel.records import Integers, as_array
from epochal.sim.kernel.tiles import tile_of
from epochal.sim.kernel.traits import are_in
from epochal.sim.python_state import ProductionItem
from epochal.sim.rejection import RejectedError
from epochal.sim.state import Columns, GameState
from epochal.sim.visibility import Visibility, public_status

BLOCKED = -1
"""Stands for the occupant of a cliff, or of ground that a setup blocks."""
SHALLOWS = -3
WATER = -4
_BARE_OCCUPANTS = np.array(
    [
        {TerrainKind.LAND: 0, TerrainKind.SHALLOWS: SHALLOWS, TerrainKind.WATER: WATER}.get(each, BLOCKED)
        for each in TerrainKind
    ]
)

_PUBLIC_FIELDS = ("id", "type", "player", "kind", "hp", "max_hp", "finished")
_PRIVATE_FIELDS = ("foe", "job", "load", "populated", "built_in_epoch", "stance", "formation", "power", "carrier")
SEEN = np.dtype([(name, np.int32) for name in ("x", "y", "tick", *_PUBLIC_FIELDS)])
"""What any player knows of an entity in sight. A building's tile is the one after its centre."""
_ORDER_FIELDS = ("task", "target", "goal_x", "goal_y")
OWN = np.dtype(
    SEEN.descr
    + [(name, np.int32) for name in (*_ORDER_FIELDS, *_PRIVATE_FIELDS, "attacker", "attacker_type", "reload_ms")]
)
"""What a player knows of its own entities.

`attacker` is the id of an enemy that has just hit it or a neighbour. A shot tells its type, and not its position.
"""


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
        info = state.python_state.players[player]
        self.improved = {line: dict(levels) for line, levels in info.improved.items()}
        """The level of each improved attribute, by the first type of each line of upgrades."""
        self.wonders = tuple(info.wonders)
        self.wonders_to_win = state.python_state.wonders_to_win
        self.enemies = self._record.enemies
        """A bit mask, by player number."""
        self.names = [info.name or "" for info in state.python_state.players]
        infos, others = state.python_state.players, range(1, len(self.names))
        self.allies = {other for other in others if has_bit(self._record.friends, other)}
        self.allied_by = {other for other in others if has_bit(state.world.players[other].friends, player)}
        """Those whom it calls allies, and those who call it one."""
        self.team = {other for other in others if infos[player].team and infos[other].team == infos[player].team}
        self.player_count = len(state.python_state.players) - 1
        self.undefeated = set(np.flatnonzero(~public_status(state)["is_defeated"]).tolist()) - {NATURE}
        self.has_enemies = any(self.enemies >> number & 1 for number in self.undefeated)
        self.enemy_epoch = max(
            (state.world.players[each].epoch for each in self.undefeated if self.enemies >> each & 1), default=0
        )
        """The latest epoch that an enemy has reached."""
        self.counting_down = {other for other in others if infos[other].wonder_due_tick}
        """Those who will win by their wonders, if they keep them."""

    def random_below(self, limit: int, draw: int = 0) -> int:
        """A random number that depends only on the game's seed, the player and `draw`."""
        return crc32(f"{self._state.counters.random_key} {self.player} {draw}".encode()) % limit

    def stock(self) -> Integers:
        return as_array(self._record.stock).copy()

    def things(self) -> tuple[Columns, Columns]:
        """Returns the player's own entities as `OWN`, and the other units, buildings and animals in sight as `SEEN`."""
        entities = self._state.entities
        slots = self._visibility.visible_slots()
        is_own = entities["player"][slots] == self.player
        return self._describe_own(slots[is_own]), self._describe(entities.take(slots[~is_own]), SEEN, _PUBLIC_FIELDS)

    def passengers(self) -> Columns:
        """Returns the player's passengers and parked planes as `OWN`. `things` leaves them out."""
        slots = np.flatnonzero(self._state.used_column("carrier"))
        entities = self._state.entities
        is_inside = (entities["layer"][slots] == Layer.OFF_MAP.value) & (entities["id"][slots] != 0)
        return self._describe_own(slots[is_inside & (entities["player"][slots] == self.player)])

    def hazards(self) -> list[tuple[int, int, int]]:
        """Returns the column, row and radius in tiles of each volcano and storm that is at or near ground in sight."""
        found = []
        for each in self._state.python_state.active_abilities:
            ability, x, y = self.rules.abilities[each.name], each.x // TILE, each.y // TILE
            if ability.kind == "volcano" or (ability.kind == "area" and ability.speed_tiles_per_s):
                tiles = int(ability.radius_tiles)
                steps = np.arange(-tiles, tiles + 1, 2)
                columns, rows = np.meshgrid(
                    (x + steps).clip(0, self.size[0] - 1), (y + steps).clip(0, self.size[1] - 1)
                )
                found += [(x, y, tiles)] * bool(self.sees(columns, rows).any())
        return found

    def saw_die(self, records: Columns) -> NDArray[np.bool_]:
        """Returns, for entities that were seen a moment ago, whether each has died in sight or of its wounds."""
        is_noticed = self.sees(records["x"], records["y"]) | (records["hp"] != records["max_hp"])
        return np.asarray((self._state.column("id", records["id"]) != records["id"]) & is_noticed)

    def ground(self, *, with_home: bool = False) -> tuple[Integers, Integers, Integers]:
        """Returns the column, row and occupant's id of each tile in sight. Bare land has 0.

        `with_home` adds the ground round its town that a player knows from the start, with nature's sites alone.
        """
        tiles = self._visibility.tile_numbers_in_sight()
        occupants = self._occupants(tiles)
        if with_home:
            rows, columns = np.nonzero(self._visibility.tiles_explored() & ~self._visibility.tiles_seen())
            tiles = np.append(tiles, tile_of(columns, rows))  # type: ignore[arg-type]
            occupants = np.append(occupants, self._state.column("id", self._known_slots(columns, rows)))
        terrain = as_array(self._state.world.terrain)[tiles]
        is_bare = occupants == 0
        occupants[is_bare] = _BARE_OCCUPANTS[terrain[is_bare]]
        rows, columns = np.divmod(tiles, STRIDE)
        return columns - 1, rows - 1, occupants

    def sees(self, x: Columns, y: Columns) -> NDArray[np.bool_]:
        return self._visibility.sees(x, y)

    def occupants(self, x: Columns, y: Columns) -> Columns:
        """Returns the entity on each tile as `SEEN`. It is all zero for one that is bare, or unknown to the player."""
        return self._describe(self._state.entities.take(self._known_slots(x, y)), SEEN, _PUBLIC_FIELDS)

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

    def queued_ms(self) -> dict[int, int]:
        """Returns the time that each of the player's buildings needs to finish its queue, if it has one."""
        now_us = self._state.now_us
        return {
            building: (max(each.due_us - now_us, 0) + sum(item.time_us for item in each.items[1:])) // 1000
            for building, each in self._state.python_state.production_queues.items()
            if each.player == self.player and each.items
        }

    def improvement_price(self, type_name: str, attribute: Attribute) -> list[int] | None:
        """Returns the price of the attribute's next level, or None if there is none or the type is being improved."""
        queue = improvements.queued_improvements(self._state, self.player, type_name)
        if queue and queue.items:
            return None
        try:
            return improvements.next_level(self._state, self.player, type_name, attribute).paid
        except RejectedError:
            return None

    def may_make(self, name: str, kind: object) -> bool:
        """Whether it may train or build the type now, whatever that costs."""
        is_built = isinstance(kind, Building) and kind.built != "never"
        is_trained = isinstance(kind, Unit) and bool(kind.trained_at)
        return (is_built or is_trained) and self._is_allowed(availability.check_type, name, kind)

    def may_research(self, name: str) -> bool:
        return self._is_allowed(availability.check_research, name)

    def advance_price(self) -> list[int]:
        """Returns the price of the next epoch, which is all zero in the last."""
        if self.epoch >= self.rules.advancing.last_epoch:
            return [0] * len(RESOURCES)
        return availability.advance_price(self._state, self.player)

    def _occupant_slots(self, x: Columns, y: Columns) -> Columns:
        return np.asarray(self._occupants(tile_of(x, y)) * self.sees(x, y) % SLOTS)  # type: ignore[arg-type]

    def _known_slots(self, x: Columns, y: Columns) -> Columns:
        slots = self._occupants(tile_of(x, y)) % SLOTS  # type: ignore[arg-type]
        is_wild = (self._state.entities["player"][slots] == NATURE) & self._visibility.has_explored(x, y)
        return np.asarray(slots * (is_wild | self.sees(x, y)))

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

    def _describe_own(self, slots: Columns) -> Columns:
        records = self._state.entities.take(slots)
        own, orders = self._describe(records, OWN, _PUBLIC_FIELDS), records["order"]
        own["task"], own["target"] = orders["task"], orders["target"]
        own["goal_x"], own["goal_y"] = orders["x"] // TILE, orders["y"] // TILE
        for field in _PRIVATE_FIELDS:
            own[field] = self._state.used_column(field)[slots]
        own["attacker"], own["attacker_type"], own["reload_ms"] = 0, 0, records["cooldown_us"] // 1000
        if len(hit := np.flatnonzero(records["grudge_until_tick"] > self.tick)):
            attackers = records["attacker"][hit]
            is_enemy = are_in(self._state.column("player", attackers), self.enemies & ~(1 << NATURE))
            own["attacker"][hit] = attackers * (is_enemy & (self._state.column("id", attackers) == attackers))
            own["attacker_type"][hit] = self._state.column("type", attackers) * (own["attacker"][hit] != 0)
        return own

    def _describe(self, records: Columns, shape: np.dtype[Any], fields: tuple[str, ...]) -> Columns:
        described = np.empty(len(records), shape)
        described["x"], described["y"], described["tick"] = records["x"] // TILE, records["y"] // TILE, self.tick
        for field in fields:
            described[field] = records[field]
        return described


def is_turn_tick(tick: int, player: int, every_s: int) -> bool:
    """Whether a player who acts this often does so in this tick. No two players act in the same one."""
    return tick % (every_s * TICKS_PER_S) == (player - 1) * (TICKS_PER_S // PLAYERS_MAX)
