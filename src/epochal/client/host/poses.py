"""How each thing looks: where it stands, which way it faces and what it is doing."""

import numpy as np

from epochal.client.world.scene import LINK_STEPS, THING, Action
from epochal.sim.kernel.constants import NATURE, TILE
from epochal.sim.kernel.enums import Kind, Posture, Role, Task
from epochal.sim.state import Columns, State
from epochal.sim.view import public_status


def describe(state: State, records: Columns) -> Columns:
    """Entities as `THING`."""
    things = np.zeros(len(records), THING)
    for field in ("id", "type", "player", "kind"):
        things[field] = records[field]
    for field in ("x", "y", "radius"):
        things[field] = records[field] / TILE
    things["heading"] = np.arctan2(records["heading_y"], records["heading_x"])
    things["epoch"] = public_status(state)["epoch"][things["player"]]
    things["health"] = np.where(things["kind"] <= Kind.BUILDING, records["hp"] / np.maximum(records["max_hp"], 1), 1)
    things["progress"] = 1
    things["action"][records["posture"] >= Posture.WALKING] = Action.WALK
    things["action"][things["kind"] == Kind.CARCASS] = Action.DIE
    _pose_fighters(state, things, records)
    _pose_workers(things, records)
    _raise_foundations(state, things, records)
    for field in ("x", "y", "heading"):
        things[f"from_{field}"] = things[field]
    return things


def join_walls(state: State, buildings: Columns) -> None:
    roles = state.type_stats["role"][NATURE, buildings["type"]]
    walls = np.flatnonzero((roles == Role.WALL) | (roles == Role.GATE))
    if not len(walls):
        return
    width, height = state.size
    # With a border, so that every piece has eight neighbours.
    owners = np.zeros((height + 2, width + 2), np.uint8)
    joining = buildings[roles >= Role.TOWER]
    owners[joining["y"].astype(int) + 1, joining["x"].astype(int) + 1] = joining["player"] + 1
    columns, rows = (buildings[axis][walls].astype(int) + 1 for axis in "xy")

    def meets(across: int, down: int) -> Columns:
        return np.asarray(owners[rows + down, columns + across] == owners[rows, columns])

    links = np.zeros(len(walls), np.uint8)
    for link, (across, down) in LINK_STEPS.items():
        is_rounded = (meets(across, 0) | meets(0, down)) & bool(across and down)
        links[meets(across, down) & ~is_rounded] |= np.uint8(link)
    buildings["links"][walls] = links


def _pose_fighters(state: State, things: Columns, records: Columns) -> None:
    rows = np.flatnonzero((records["posture"] == Posture.FIGHTING) & (things["kind"] < Kind.BUILDING))
    reload_us = state.type_stats["reload_us"][things["player"][rows], things["type"][rows]]
    things["action"][rows] = Action.ATTACK
    things["progress"][rows] = np.clip(1 - records["cooldown_us"][rows] / np.maximum(reload_us, 1), 0, 1)


def _pose_workers(things: Columns, records: Columns) -> None:
    tasks = records["order"]["task"]
    has_work = (tasks == Task.GATHER) | (tasks == Task.BUILD)
    things["action"][has_work & (records["posture"] == Posture.ROOTED)] = Action.WORK


def _raise_foundations(state: State, things: Columns, records: Columns) -> None:
    rows = np.flatnonzero((things["kind"] == Kind.BUILDING) & ~records["finished"])
    build_us = state.type_stats["build_us"][things["player"][rows], things["type"][rows]]
    things["progress"][rows] = records["built_us"][rows] / np.maximum(build_us, 1)
