"""Converts the simulation's entities to scene records: position, heading, animation and wall links."""

import numpy as np

from epochal.client.world.scene import LINK_OFFSETS, SCENE_ENTITY, EntityAction
from epochal.sim.kernel.constants import NATURE, TILE
from epochal.sim.kernel.enums import EntityKind, Posture, Task
from epochal.sim.kernel.traits import HARMABLE_KINDS, MOBILE_KINDS, MOVING_POSTURES, Trait, are_in
from epochal.sim.state import Columns, GameState
from epochal.sim.visibility import public_status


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
    _set_build_progress(state, entities, records)
    for field in ("x", "y", "heading"):
        entities[f"from_{field}"] = entities[field]
    return entities


def join_walls(state: GameState, buildings: Columns) -> None:
    """Sets the `links` of each wall and gate from its owner's neighbouring walls, gates and towers."""
    traits = state.type_stats["traits"][NATURE, buildings["type"]]
    walls = np.flatnonzero(are_in(Trait.WALL, traits))
    if not len(walls):
        return
    width, height = state.size
    # With a border, so that every piece has eight neighbours.
    owners = np.zeros((height + 2, width + 2), np.uint8)
    joining = buildings[are_in(Trait.JOINS_WALLS, traits)]
    owners[joining["y"].astype(int) + 1, joining["x"].astype(int) + 1] = joining["player"] + 1
    columns, rows = (buildings[axis][walls].astype(int) + 1 for axis in "xy")

    def meets(across: int, down: int) -> Columns:
        return np.asarray(owners[rows + down, columns + across] == owners[rows, columns])

    links = np.zeros(len(walls), np.uint8)
    for link, (across, down) in LINK_OFFSETS.items():
        is_rounded = (meets(across, 0) | meets(0, down)) & bool(across and down)
        links[meets(across, down) & ~is_rounded] |= np.uint8(link)
    buildings["links"][walls] = links


def _pose_fighters(state: GameState, entities: Columns, records: Columns) -> None:
    rows = np.flatnonzero((records["posture"] == Posture.FIGHTING) & are_in(entities["kind"], MOBILE_KINDS))
    reload_us = state.type_stats["reload_us"][entities["player"][rows], entities["type"][rows]]
    entities["action"][rows] = EntityAction.ATTACK
    entities["progress"][rows] = np.clip(1 - records["cooldown_us"][rows] / np.maximum(reload_us, 1), 0, 1)


def _pose_workers(entities: Columns, records: Columns) -> None:
    tasks = records["order"]["task"]
    has_work = (tasks == Task.GATHER) | (tasks == Task.BUILD)
    entities["action"][has_work & (records["posture"] == Posture.ROOTED)] = EntityAction.WORK


def _set_build_progress(state: GameState, entities: Columns, records: Columns) -> None:
    rows = np.flatnonzero((entities["kind"] == EntityKind.BUILDING) & ~records["finished"])
    build_us = state.type_stats["build_us"][entities["player"][rows], entities["type"][rows]]
    entities["progress"][rows] = state.column("built_us", records["id"][rows]) / np.maximum(build_us, 1)
