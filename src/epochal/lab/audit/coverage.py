"""State coverage for the fuzzer: the game states that its commands should reach, and how each is detected."""

from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from typing import Any

import numpy as np

from epochal.data.fields import CARRIER_KINDS
from epochal.sim.kernel.access import caster_of, find_entity, flight_of, stats_of, work_of
from epochal.sim.kernel.constants import TICK_US
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import (
    EntityKind,
    EntityRole,
    Formation,
    Job,
    Layer,
    Posture,
    ResourceFlow,
    Route,
    Stance,
    StatusKind,
    Task,
    TerrainKind,
)
from epochal.sim.kernel.footprints import is_wall
from epochal.sim.kernel.records import as_array
from epochal.sim.kernel.tiles import tile_at
from epochal.sim.kernel.world import World
from epochal.sim.state import GameState
from epochal.sim.wonders import has_won_by_wonders

_CODES: dict[str, Sequence[IntEnum]] = {
    "order": list(Task),
    "job": list(Job)[1:],
    "stance": list(Stance),
    "formation": list(Formation),
    "route": list(Route),
    # Only a body squeezes, and only within a tick. The unit that it stands for is `held up`.
    "posture": [each for each in Posture if each not in (Posture.FIXED, Posture.SQUEEZING)],
}


def _is_at(unit: Entity, task: Task) -> bool:
    return unit.order.task == task and unit.route == Route.STILL and unit.goal_id == unit.order.target


def _role(world: World, entity_id: int) -> int:
    return stats_of(world, find_entity(world, entity_id)).role


def _terrain(world: World, unit: Entity) -> int:
    return world.terrain[tile_at(unit.x, unit.y)]


_CONDITIONS: dict[str, Callable[[World, Entity], bool]] = {
    "gathering": lambda world, unit: work_of(world, unit).claim != 0,
    "waiting for a turn": lambda _, unit: _is_at(unit, Task.GATHER) and unit.posture == Posture.RESTING,
    "delivering": lambda world, unit: work_of(world, unit).delivering,
    "raising": lambda world, unit: _is_at(unit, Task.BUILD) and not find_entity(world, unit.order.target).finished,
    "repairing": lambda world, unit: _is_at(unit, Task.BUILD) and find_entity(world, unit.order.target).finished,
    "with orders queued": lambda _, unit: unit.queued_count > 0,
    "held up": lambda _, unit: unit.stalled_s > 0,
    "cut off": lambda _, unit: unit.cut_off,
    "lobbing": lambda _, unit: unit.lobbing,
    "breaching": lambda world, unit: (
        unit.foe != unit.order.target and is_wall(stats_of(world, find_entity(world, unit.foe)))
    ),
    "in a gate": lambda world, unit: _role(world, world.occupant[tile_at(unit.x, unit.y)]) == EntityRole.GATE,
    "wading": lambda world, unit: unit.layer == Layer.GROUND and _terrain(world, unit) == TerrainKind.SHALLOWS,
    "ship fighting": lambda _, unit: unit.layer == Layer.WATER and unit.foe != 0,
    "plane attacking": lambda _, unit: unit.posture == Posture.FLYING and unit.foe != 0,
    "chanting": lambda world, unit: caster_of(world, unit).chant_tick == world.counters.tick,
    "out of fuel": lambda world, unit: unit.posture == Posture.FLYING and flight_of(world, unit).fuel_ticks <= 0,
}
_WORKS = ("gathering", "delivering", "raising", "repairing", "with orders queued")
_LASTING_KINDS = ("area", "volcano", "infection", "time_warp", "teleport")
_ITEMS = ("unit", "research", "epoch")

STATES = [
    *(f"{field} {code.name.lower()}" for field, codes in _CODES.items() for code in codes),
    *_CONDITIONS,
    *(f"gone while {work}" for work in _WORKS),
    *("site gone while worked", "foundation gone while raised", "drop-off gone on the way"),
    *(f"{item} in a queue" for item in _ITEMS),
    *("queue held up", "building gone with its queue", "gate locked", "carcass"),
    *(f"inside a carrier: {kind}" for kind in CARRIER_KINDS),
    *("carrier gone with its passengers", "foundation planned", "wide gate"),
    *(f"resources {flow.name.lower()}" for flow in ResourceFlow),
    *(f"status {kind.name.lower()}" for kind in StatusKind),
    *(f"{kind} in progress" for kind in _LASTING_KINDS),
    *(f"converted: {kind}" for kind in ("unit", "building", "carrier")),
    *("storm steered", "volcano risen", "infection spread", "cloaked", "animal born", "improvement in a queue"),
    *("improved", "civilisation", "wonder", "wonder countdown", "won by wonders", "one-way alliance", "resigned"),
]


class StateCoverage:
    """Tracks which of `STATES` a match has reached."""

    def __init__(self, state: GameState) -> None:
        self._state = state
        self._unseen = set(STATES)
        self._ledger_at_first = as_array(state.world.ledger).copy()
        self._before = state.used.copy()
        self._if_gone: list[tuple[int, str]] = []
        """Entity ids, each with the state that is reached if that entity disappears."""

    def newly_reached(self) -> list[str]:
        """Returns the states that are reached for the first time."""
        ends = [name for entity, name in self._if_gone if find_entity(self._state.world, entity).id == 0]
        self._if_gone = []
        seen = {*ends, *self._unit_states(), *self._queue_states(), *self._other_states()}
        seen |= {
            name for part in (self._ability_states(), self._player_states()) for name, has_it in part.items() if has_it
        }
        seen &= self._unseen
        self._unseen -= seen
        return sorted(seen)

    def _unit_states(self) -> Iterator[str]:
        state, world = self._state, self._state.world
        units = state.used[state.used["kind"] == EntityKind.UNIT]
        for field, codes in _CODES.items():
            present = set((units["order"]["task"] if field == "order" else state.column(field, units["id"])).tolist())
            yield from (f"{field} {code.name.lower()}" for code in codes if code in present)
        is_occupied = (units["order"]["task"] != Task.IDLE) | (units["foe"] != 0)
        for unit in (find_entity(world, each) for each in units["id"][is_occupied].tolist()):
            conditions = [name for name, condition in _CONDITIONS.items() if condition(world, unit)]
            yield from conditions
            self._if_gone += [(unit.id, f"gone while {name}") for name in conditions]
            target = unit.order.target * ("raising" in conditions)
            needed = {"site gone while worked": work_of(world, unit).claim, "foundation gone while raised": target}
            needed["drop-off gone on the way"] = work_of(world, unit).depot
            self._if_gone += [(entity, name) for name, entity in needed.items() if entity]

    def _ability_states(self) -> dict[str, Any]:
        state, used, actives = self._state, self._state.used, self._state.python_state.active_abilities
        before, self._before = self._before, used.copy()
        is_same = used["id"][: len(before)] == before["id"]
        converted = before["id"][is_same & (used["player"][: len(before)] != before["player"])].astype(np.int64)
        is_building = state.column("kind", converted) == EntityKind.BUILDING
        has_status = state.used_column("until_tick").max(axis=0) > state.counters.tick
        infections = state.used_column("infection")
        return {
            **{f"status {kind.name.lower()}": has_status[kind] for kind in StatusKind},
            **{f"{state.rules.abilities[each.name].kind} in progress": True for each in actives},
            "converted: unit": not is_building.all(),
            "converted: building": is_building.any(),
            "converted: carrier": state.stat("places", converted).any(),
            "storm steered": any((each.x, each.y) != (each.goal_x, each.goal_y) for each in actives),
            "volcano risen": (state.grid(state.world.terrain) == TerrainKind.VOLCANO).any(),
            "infection spread": np.count_nonzero(infections) > len(np.unique(infections[infections != 0])),
            "cloaked": used["hidden_from"].any(),
            "animal born": not np.isin(state.ids_where(used["kind"] == EntityKind.ANIMAL), before["id"]).all(),
        }

    def _player_states(self) -> dict[str, Any]:
        state, infos = self._state, self._state.python_state.players
        players = as_array(state.world.players)
        return {
            "improvement in a queue": any(queue.items for info in infos for queue in info.improving.values()),
            "improved": any(info.improved for info in infos),
            "civilisation": any(info.bonuses for info in infos),
            "wonder": any(info.wonders for info in infos),
            "wonder countdown": any(info.wonder_due_tick for info in infos),
            "won by wonders": has_won_by_wonders(state),
            "one-way alliance": (players["friends"] != players["sees_with"]).any(),
            "resigned": any(info.has_resigned for info in infos),
        }

    def _queue_states(self) -> Iterator[str]:
        for building, workshop in self._state.python_state.production_queues.items():
            if workshop.items:
                yield f"{workshop.items[0].kind} in a queue"
                self._if_gone.append((building, "building gone with its queue"))
            if workshop.items and workshop.due_us < self._state.now_us - TICK_US:
                yield "queue held up"

    def _other_states(self) -> Iterator[str]:
        used = self._state.used
        yield from ["gate locked"] * bool(self._state.used_column("locked").any())
        yield from ["carcass"] * bool((used["kind"] == EntityKind.CARCASS).any())
        state, is_hidden = self._state, used["layer"] == Layer.OFF_MAP
        yield from ["foundation planned"] * bool((is_hidden & ~used["finished"]).any())
        yield from ["wide gate"] * bool(state.used_column("gate_after").any())
        carriers = np.unique(state.used_column("carrier")[is_hidden & used["finished"]])
        carriers = carriers[carriers != 0]
        self._if_gone += [(each, "carrier gone with its passengers") for each in carriers.tolist()]
        for bit in set(state.stat("carrier_kind", carriers).tolist()):
            yield f"inside a carrier: {CARRIER_KINDS[bit.bit_length() - 1]}"
        has_flowed = (
            (as_array(self._state.world.ledger) != self._ledger_at_first).reshape(len(ResourceFlow), -1).any(axis=1)
        )
        yield from (f"resources {flow.name.lower()}" for flow in ResourceFlow if has_flowed[flow])
