"""Checks a loaded state before compiled code sees it. That checks no index, and players swap saves.

Every number that is used as an index, a divisor or a link must be one that the simulation could have made. Each
function raises `ValueError` with the first fault.
"""

from collections import Counter
from collections.abc import Collection, Mapping
from functools import partial
from typing import Any

import numpy as np

from epochal.data.customisation import ATTRIBUTES
from epochal.data.effects import VALUE_MAX
from epochal.data.fields import LAST_EPOCH
from epochal.data.schema import GameRules
from epochal.sim.abilities.absence import absent_ids
from epochal.sim.kernel.access import find_entity
from epochal.sim.kernel.constants import (
    ENTITIES_MAX,
    FLOW_FIELD_SLOTS,
    GRID_TILES,
    HALF_TILE,
    HEADING_LENGTH,
    INT32_MAX,
    MAP_TILES_MAX,
    NATURE,
    OWNERS,
    PROGRESS_PER_RESOURCE,
    QUEUED_ORDERS_MAX,
    SHOTS_MAX,
    SLOTS,
    STRIDE,
    TILE,
    WAYPOINTS_MAX,
)
from epochal.sim.kernel.enums import (
    EntityKind,
    EntityRole,
    Formation,
    Job,
    Layer,
    Posture,
    Route,
    SearchEffort,
    Stance,
    Task,
    TerrainKind,
)
from epochal.sim.kernel.records import Integers, as_array
from epochal.sim.kernel.stats import POPULATED_SLOTS
from epochal.sim.kernel.traits import MOBILE_KINDS, Trait, are_in, set_of
from epochal.sim.pathfinding.flow_field import JAM_MAX
from epochal.sim.pathfinding.paused_search import is_search_paused
from epochal.sim.python_state import PythonState
from epochal.sim.snapshot.arrays import arrays_of, columns_of
from epochal.sim.state import Columns, GameState

TICKS_MAX = 2**30
STOCK_MAX = 2**60
OWNED_KINDS = set_of(EntityKind.UNIT, EntityKind.BUILDING)
FIXED_TASKS = set_of(Task.IDLE, Task.ATTACK, Task.UNLOAD)
_POSITIONS = ("", "end_", "goal_", "post_", "second_")
Faults = Mapping[str, Any]
"""For each fault, whether the state has it, or a mask of the entries that do."""


def check_names(python_state: PythonState, rules: GameRules) -> None:
    known: dict[str, Collection[str]] = {"unit": rules.units, "research": rules.researches, "epoch": rules.epochs}
    items = [item for queue in python_state.production_queues.values() for item in queue.items]
    improving = [item for each in python_state.players for queue in each.improving.values() for item in queue.items]
    lines = {line for player in python_state.players for line in (*player.improved, *player.improving)}
    actives = python_state.active_abilities
    researched = {name for player in python_state.players for name in player.researched}
    _refuse(
        "the state has",
        {
            "a wrong number of players": not 1 <= len(python_state.players) <= OWNERS,
            "an unknown research": not researched <= rules.researches.keys(),
            "an unknown item in a queue": any(item.name not in known.get(item.kind, ()) for item in items),
            "an unknown unit to repeat": any(
                not {*queue.repeated} <= rules.units.keys() for queue in python_state.production_queues.values()
            ),
            "an unknown improvement": not lines <= rules.types.keys()
            or any(each.name not in ATTRIBUTES for each in improving),
            "an unknown bonus": any(not {*each.bonuses} <= rules.bonuses.keys() for each in python_state.players),
            "an unknown wonder": any(not {*each.wonders} <= rules.buildings.keys() for each in python_state.players),
            "an unknown ability": any(each.name not in rules.abilities for each in actives),
            "an ability with an unknown caster": any(
                each.player >= len(python_state.players)
                or each.caster_type > len(rules.types)
                or each.caster_tag >= len(python_state.tags)
                for each in actives
            ),
            "too many casts": python_state.casts > TICKS_MAX or any(each.id == 0 for each in actives),
            "improvements of another player": any(
                queue.player != number
                for number, each in enumerate(python_state.players)
                for queue in each.improving.values()
            ),
            "an unknown tag in a queue": any(item.tag >= len(python_state.tags) for item in items),
            "an unknown task": any(each.task not in list(Task) for each in python_state.multi_target_orders),
        },
    )


def check_counters(state: GameState) -> None:
    counters = state.counters
    bounds = {
        "tick": (0, TICKS_MAX),
        "width_tiles": (1, MAP_TILES_MAX),
        "height_tiles": (1, MAP_TILES_MAX),
        "random_key": (0, 2**32 - 1),
        "slots_used": (0, ENTITIES_MAX),
        "free_count": (0, counters.slots_used),
        "queued_used": (0, QUEUED_ORDERS_MAX),
        "shot_count": (0, SHOTS_MAX),
        "request_count": (0, 2 * SLOTS),
        "groups_formed": (0, TICKS_MAX),
    }
    _refuse("the state has a wrong", {name: _outside(getattr(counters, name), *each) for name, each in bounds.items()})
    _refuse("the state has a wrong", {"search": _outside(state.world.long_search.task.source_count, 0, GRID_TILES)})


def check_state(state: GameState) -> None:
    """The counters have been checked, and so the arrays have the right sizes."""
    exists = state.used["id"] != 0
    tables = [state.entities, *state.side_tables.values()]
    has_leftovers = any(column.any() for each in tables for _, column in columns_of(each[: len(exists)][~exists]))
    _refuse("the state has", {"data in a free slot": exists[0] or has_leftovers, **_world_faults(state)})
    slots = np.flatnonzero(exists)
    # Each of these relies on those before it.
    for faults_of in (_range_faults, _type_faults, _path_faults, _cargo_faults):
        _refuse("an entity has", faults_of(state, slots))
    _check_order_queues(state)
    if is_search_paused(state.world):
        _refuse("the paused search has", _search_faults(state))
    _refuse("the state has", _python_faults(state))


def _world_faults(state: GameState) -> Faults:
    arrays, everybody = arrays_of(state), set_of(*range(1, len(state.python_state.players)))
    players, shots, free = arrays["players"], arrays["shots"], arrays["free_ids"]
    return {
        "unknown terrain": _outside(arrays["terrain"], 0, len(TerrainKind) - 1),
        "an unknown epoch": _outside(players["epoch"], 0, LAST_EPOCH),
        "a stock out of range": _outside(players["stock"], 0, STOCK_MAX),
        "relations with nobody": (players["friends"] | players["enemies"] | players["sees_with"]) & ~everybody,
        "a shot off the map": _is_off_map(state, shots, "") | _is_off_map(state, shots, "from_"),
        "a shot of an unknown type": _outside(shots["source_type"], 1, len(state.type_names) - 1),
        "a shot of an unknown player": _outside(shots["source_player"], 0, len(state.python_state.players) - 1),
        "a shot with an unknown tag": _outside(shots["source_tag"], 0, len(state.python_state.tags) - 1),
        "a free id out of range": (free < 0) | _outside(free % SLOTS, 1, state.counters.slots_used),
        "a free id that is in use": state.column("id", free).any() or len(np.unique(free % SLOTS)) < len(free),
        "a waypoint off the map": _outside(arrays["legs"]["tiles"], 0, GRID_TILES - 1),
        "a queued order that is not valid": _is_bad_order(state, arrays["queued"]["order"]),
    }


def _range_faults(state: GameState, slots: Integers) -> Faults:
    entities = state.entities[slots]
    enumerations = {"posture": Posture, "route": Route, "stance": Stance, "formation": Formation, "layer": Layer}
    enumerations |= {"awaited_effort": SearchEffort, "job": Job, "load_job": Job, "kind": EntityKind}
    bounds = {name: (0, len(each) - 1) for name, each in enumerations.items()} | {
        "type": (1, len(state.type_names) - 1),
        "player": (0, len(state.python_state.players) - 1),
        "tag": (0, len(state.python_state.tags) - 1),
        "heading_x": (-HEADING_LENGTH - 1, HEADING_LENGTH + 1),
        "heading_y": (-HEADING_LENGTH - 1, HEADING_LENGTH + 1),
        "field": (0, FLOW_FIELD_SLOTS - 1),
        "legs_left": (0, WAYPOINTS_MAX),
        "populated": (0, POPULATED_SLOTS - 1),
        "gather_progress": (0, PROGRESS_PER_RESOURCE - 1),
        "altitude_percent": (0, 100),
        "power": (0, VALUE_MAX),
    }
    counts = ("hp", "amount", "built_us", "load", "places", "queued_count", "gate_before", "gate_after")
    bounds |= dict.fromkeys((*counts, "goal_side_tiles"), (0, INT32_MAX))
    return {
        "an id that does not fit its slot": (entities["id"] < 0) | (entities["id"] % SLOTS != slots),
        **{f"a wrong {name}": _outside(state.column(name, slots), *each) for name, each in bounds.items()},
        **{f"{name}x or {name}y off the map": _is_off_map(state, entities, name) for name in _POSITIONS},
        "an order that is not valid": _is_bad_order(state, entities["order"]),
    }


def _type_faults(state: GameState, slots: Integers) -> Faults:
    column, stat = (partial(each, ids=slots) for each in (state.column, state.stat))
    kind, layer, is_planned = column("kind"), column("layer"), column("finished") == 0
    is_carcass = (kind == EntityKind.CARCASS) & (stat("kind") == EntityKind.ANIMAL)
    is_fixed, is_plane = ~are_in(kind, MOBILE_KINDS), state.have_trait(slots, Trait.PLANE)
    is_hidden = (layer == Layer.OFF_MAP) & ((kind == EntityKind.UNIT) | is_planned)
    half = stat("radius") * (is_fixed & ~is_carcass)
    spans = np.array([column("gate_runs_down") == 0, column("gate_runs_down") != 0]).T * TILE
    centres = state.positions(slots)
    starts = centres - half[:, None] - spans * column("gate_before")[:, None]
    ends = centres + half[:, None] + spans * column("gate_after")[:, None]
    tasks = state.entities["order"]["task"][slots]
    return {
        "a kind that is not its type's": (kind != stat("kind")) & ~is_carcass,
        "an owner that it cannot have": (column("player") != NATURE) & ~are_in(kind, OWNED_KINDS),
        "a layer that is not its type's": (layer != stat("layer") * ~is_carcass) & ~is_hidden,
        "a posture that is not its type's": ((column("posture") == Posture.FLYING) != is_plane)
        | ((column("posture") == Posture.FIXED) != is_fixed),
        "a path that it cannot follow": (is_fixed | is_plane) & (column("route") != Route.STILL),
        "an order that it cannot obey": is_fixed & ~are_in(tasks, FIXED_TASKS),
        "too many hit points, or none": _outside(column("hp"), ~is_carcass, stat("max_hp")),
        "no building to finish": is_planned & (kind != EntityKind.BUILDING),
        "a span, and is no gate": ((column("gate_before") | column("gate_after")) != 0)
        & (stat("role") != EntityRole.GATE),
        "a footprint off the grid": (half > 0) & ((starts % TILE != 0) | (starts < 0)).any(axis=1),
        "a footprint off the map": (ends > np.array(state.size) * TILE).any(axis=1),
    }


def _path_faults(state: GameState, slots: Integers) -> Faults:
    slots = slots[state.column("route", slots) != Route.STILL]
    column = partial(state.column, ids=slots)
    half, goals = column("goal_side_tiles") * HALF_TILE, column("goal_id")
    is_square = np.isin(state.column("kind", goals), (EntityKind.BUILDING, EntityKind.SITE))
    is_known = (state.column("id", goals) == goals) & (goals != 0)
    halves = {"goal_": half, "end_": half * (column("cut_off") == 0)}
    return {
        "a path without waypoints": (column("route") == Route.LEGS) & (column("legs_left") == 0),
        "a goal of the wrong size": is_known & (half != state.stat("radius", goals) * is_square),
        "a goal that reaches off the map": any(
            _outside(column(name + axis), each, side * TILE - each).any()
            for name, each in halves.items()
            for axis, side in zip("xy", state.size, strict=True)
        ),
    }


def _cargo_faults(state: GameState, slots: Integers) -> Faults:
    column = partial(state.column, ids=slots)
    carriers, is_inside = column("carrier"), (column("layer") == Layer.OFF_MAP) & (column("kind") == EntityKind.UNIT)
    is_absent = np.isin(column("id"), absent_ids(state))
    is_taken = (state.column("id", carriers) == carriers) & (state.column("player", carriers) == column("player"))
    is_taken &= state.stat("carrier_kind", carriers) & state.stat("boards", slots) != 0
    return {
        "a carrier that does not take it": (carriers != 0) & ~is_taken,
        "no carrier to be inside": is_inside & (carriers == 0) & ~is_absent,
        "a time warp, and is not away": is_absent & (~is_inside | (carriers != 0)),
        "a carrier, and is outside it": (carriers != 0) & ~is_inside & (column("posture") != Posture.FLYING),
    }


def _check_order_queues(state: GameState) -> None:
    """Each link must be in exactly one list: a unit's, or that of the free ones."""
    counters, used = state.counters, state.used
    successors = as_array(state.world.queued)["next"][: counters.queued_used + 1].tolist()
    unseen = set(range(1, len(successors)))
    lists = used[used["queued_count"] > 0][["queued_first", "queued_count", "queued_last"]].tolist()
    if sum(count for _, count, _ in lists) != counters.queued_count:
        raise ValueError("the queued orders are miscounted")
    for link, count, last in [*lists, (counters.queued_free, counters.queued_used - counters.queued_count, None)]:
        reached = None
        for _ in range(count):
            if link not in unseen:
                raise ValueError("a list of queued orders is broken")
            unseen.remove(link)
            reached, link = link, successors[link]
        if reached != last if last is not None else link != 0:
            raise ValueError("a list of queued orders has the wrong end")


def _search_faults(state: GameState) -> Faults:
    task, arrays = state.world.long_search.task, arrays_of(state)
    rows, columns = np.divmod(arrays["search_sources"], STRIDE)
    width, height = state.size
    return {
        "two tasks": task.unit != 0 and task.group != 0,
        "an unknown player": _outside(task.player, 0, len(state.python_state.players) - 1),
        "a wrong count of tiles": _outside(task.tiles_done, 0, GRID_TILES),
        "no start": task.source_count == 0,
        "a start off the map": _outside(columns, 1, width) | _outside(rows, 1, height),
        "a goal off the map": task.unit != 0 and _is_off_map(state, arrays["search"], "goal_").any(),
        "a goal of the wrong size": _outside(task.goal_half, 0, MAP_TILES_MAX * TILE),
        "too large a crowd": _outside(arrays.get("search_crowds", 0), 0, 1 + JAM_MAX),
    }


def _python_faults(state: GameState) -> Faults:
    books, queues = state.python_state, state.python_state.production_queues
    producers = np.array(list(queues), np.int64)
    rallies = [each for queue in queues.values() for each in (queue.rally, *queue.plane_rallies.values()) if each]
    rallies += [each for player in books.players for each in player.shared_rallies.values()]
    positions = [(each.x, each.y) for each in rallies]
    for active in books.active_abilities:
        positions += [(each.x, each.y) for each in active.shells]
        positions += [(active.x, active.y), (active.from_x, active.from_y), (active.goal_x, active.goal_y)]
    points = np.array(positions, np.int64).reshape(-1, 2)
    owners = [queue.player for queue in queues.values()]
    advances = Counter(queue.player for queue in queues.values() for item in queue.items if item.kind == "epoch")
    trained = [(each, item.name) for each, queue in queues.items() for item in queue.items if item.kind == "unit"]
    trained += [(each, name) for each, queue in queues.items() for name in queue.repeated]
    return {
        "a queue without its building": (state.column("id", producers) != producers) | (producers == 0),
        "a queue of another player": state.column("player", producers) != owners,
        "a rally point or an ability off the map": _outside(points, 0, np.array(state.size) * TILE - 1),
        "a foundation that was not paid for": not books.foundations_paid.keys()
        >= {*state.ids_where(~state.used["finished"]).tolist()},
        "an advance beyond the last epoch": any(
            not 0 < player < OWNERS or state.world.players[player].epoch + count > LAST_EPOCH
            for player, count in advances.items()
        ),
        "a walker in the queue of a carrier": any(
            find_entity(state.world, each).kind != EntityKind.BUILDING and not state.rules.units[name].flight
            for each, name in trained
        ),
    }


def _is_bad_order(state: GameState, orders: Columns) -> Columns:
    is_unknown_cast = (orders["task"] == Task.CAST) & _outside(orders["option"], 0, len(state.rules.abilities))
    is_bad_number = _outside(orders["task"], 0, len(Task) - 1) | (orders["pace"] < 0) | is_unknown_cast
    return np.asarray(is_bad_number | _is_off_map(state, orders, ""))


def _is_off_map(state: GameState, records: Columns, prefix: str) -> Columns:
    width, height = (side * TILE - 1 for side in state.size)
    return np.asarray(_outside(records[f"{prefix}x"], 0, width) | _outside(records[f"{prefix}y"], 0, height))


def _outside(values: Any, least: Any, most: Any) -> Any:
    return (values < least) | (values > most)


def _refuse(subject: str, faults: Faults) -> None:
    for fault, has_it in faults.items():
        if np.any(has_it):
            raise ValueError(f"{subject} {fault}")
