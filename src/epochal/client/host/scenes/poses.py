"""Converts the simulation's entities to scene records: position, heading, animation and wall links."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from epochal.client.world.gates import OPEN, WIDE_GATE, GateShape, with_gates_as_tiles
from epochal.client.world.scene import LINK_OFFSETS, SCENE_ENTITY, EntityAction, Medium
from epochal.sim.kernel.constants import NATURE, TILE
from epochal.sim.kernel.enums import EntityKind, Layer, Posture, Task
from epochal.sim.kernel.records import as_array
from epochal.sim.kernel.traits import HARMABLE_KINDS, MOBILE_KINDS, MOVING_POSTURES, Trait, are_in
from epochal.sim.state import Columns, GameState
from epochal.sim.visibility import public_status

GATE_OPENS_WITHIN_TILES = 3


def scene_entities(state: GameState, records: Columns) -> Columns:
    """Returns a `SCENE_ENTITY` for each of the simulation's records."""
    entities = np.zeros(len(records), SCENE_ENTITY)
    for field in ("id", "type", "player", "kind"):
        entities[field] = records[field]
    for field in ("x", "y", "radius"):
        entities[field] = records[field] / TILE
    entities["heading"] = np.arctan2(records["heading_y"], records["heading_x"])
    entities["epoch"] = public_status(state)["epoch"][entities["player"]]
    entities["health"] = np.where(
        are_in(entities["kind"], HARMABLE_KINDS), records["hp"] / np.maximum(records["max_hp"], 1), 1
    )
    entities["progress"] = 1
    entities["action"][are_in(records["posture"], MOVING_POSTURES)] = EntityAction.WALK
    entities["action"][entities["kind"] == EntityKind.CARCASS] = EntityAction.DIE
    _pose_fighters(state, entities, records)
    _pose_workers(entities, records)
    _pose_buildings(state, entities, records)
    for field in ("x", "y", "heading"):
        entities[f"from_{field}"] = entities[field]
    return entities


def join_walls(state: GameState, buildings: Columns) -> None:
    """Sets the `links` of walls and narrow gates from their owners' neighbouring walls, gates and towers.

    A planned piece reaches towards what stands, but nothing that stands reaches towards a plan.
    """
    traits = state.type_stats["traits"][NATURE, buildings["type"]]
    is_wall = are_in(Trait.WALL, traits) & (buildings["links"] < WIDE_GATE)
    joins, is_planned = are_in(Trait.JOINS_WALLS, traits), buildings["is_planned"]
    for walls, neighbours in ((is_wall & ~is_planned, joins & ~is_planned), (is_wall & is_planned, joins)):
        if walls.any():
            joining = with_gates_as_tiles(buildings[neighbours], only_ends=True)
            buildings["links"][walls] = _links(state, buildings[walls], joining)


def open_gates(state: GameState, entities: Columns) -> None:
    """Opens the doors of each wide gate that is not locked and has a friendly unit near it."""
    gates = np.flatnonzero((entities["links"] >= WIDE_GATE) & (entities["progress"] >= 1))
    if not len(gates := gates[state.column("locked", entities["id"][gates]) == 0]):
        return
    reach, is_unit = GATE_OPENS_WITHIN_TILES, entities["kind"] == EntityKind.UNIT
    columns, rows = (entities[axis].astype(int) for axis in "xy")
    owners = np.zeros(np.add(state.size[::-1], 2 * reach), np.uint8)
    is_walker = is_unit & (entities["medium"] == Medium.LAND)
    owners[rows[is_walker] + reach, columns[is_walker] + reach] = entities["player"][is_walker]
    near = sliding_window_view(owners, (2 * reach + 1,) * 2)[rows[gates], columns[gates]]
    friends = as_array(state.world.players)["friends"][entities["player"][gates]]
    entities["links"][gates[(are_in(near, friends[:, None, None]) & (near != NATURE)).any(axis=(1, 2))]] |= OPEN


def _links(state: GameState, walls: Columns, joining: Columns) -> Columns:
    width, height = state.size
    # With a border, so that every piece has eight neighbours.
    owners = np.zeros((height + 2, width + 2), np.uint8)
    owners[joining["y"].astype(int) + 1, joining["x"].astype(int) + 1] = joining["player"] + 1
    columns, rows = (walls[axis].astype(int) + 1 for axis in "xy")

    def meets(across: int, down: int) -> Columns:
        return np.asarray(owners[rows + down, columns + across] == walls["player"] + 1)

    links = np.zeros(len(walls), np.uint8)
    for link, (across, down) in LINK_OFFSETS.items():
        is_rounded = (meets(across, 0) | meets(0, down)) & bool(across and down)
        links[meets(across, down) & ~is_rounded] |= np.uint8(link)
    return links


def _pose_fighters(state: GameState, entities: Columns, records: Columns) -> None:
    rows = np.flatnonzero((records["posture"] == Posture.FIGHTING) & are_in(entities["kind"], MOBILE_KINDS))
    reload_us = state.type_stats["reload_us"][entities["player"][rows], entities["type"][rows]]
    entities["action"][rows] = EntityAction.ATTACK
    entities["progress"][rows] = np.clip(1 - records["cooldown_us"][rows] / np.maximum(reload_us, 1), 0, 1)


def _pose_workers(entities: Columns, records: Columns) -> None:
    tasks = records["order"]["task"]
    has_work = (tasks == Task.GATHER) | (tasks == Task.BUILD)
    entities["action"][has_work & (records["posture"] == Posture.ROOTED)] = EntityAction.WORK


def _pose_buildings(state: GameState, entities: Columns, records: Columns) -> None:
    rows = np.flatnonzero(entities["kind"] == EntityKind.BUILDING)
    spans = (state.column(f"gate_{field}", records["id"][rows]) for field in GateShape._fields)
    entities["links"][rows] = GateShape(*spans).links
    plans = rows[records["layer"][rows] == Layer.OFF_MAP]
    entities["is_planned"][plans], entities["health"][plans] = True, 1
    rows = rows[~records["finished"][rows]]
    build_us = state.type_stats["build_us"][entities["player"][rows], entities["type"][rows]]
    entities["progress"][rows] = state.column("built_us", records["id"][rows]) / np.maximum(build_us, 1)
